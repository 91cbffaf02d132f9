// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "rc.h"

#define PORT		1
#define GID_INDEX	1	/* the IPv4 address */
#define SPINS		100000
#define PATIENCE_S	5

/* For the verbs that return an errno. */
static void check(int error, const char *verb)
{
	if (error)
		errx(EXIT_TROUBLE, "%s: %s", verb, strerror(error));
}

/* For those that return an object. */
static void *made(void *object, const char *verb)
{
	if (!object)
		err(EXIT_TROUBLE, "%s", verb);
	return object;
}

struct ibv_pd *rc_open(const char *name)
{
	struct ibv_device **list, **dev;
	struct ibv_context *context;

	list = made(ibv_get_device_list(NULL), "ibv_get_device_list");
	for (dev = list; *dev; dev++)
		if (!name || !strcmp(name, ibv_get_device_name(*dev)))
			break;
	if (!*dev)
		errx(EXIT_TROUBLE, "there is no RDMA device %s; see ibv_devices",
		     name ?: "at all");

	context = made(ibv_open_device(*dev), "ibv_open_device");
	ibv_free_device_list(list);
	return made(ibv_alloc_pd(context), "ibv_alloc_pd");
}

struct ibv_cq *rc_create_cq(struct ibv_pd *pd, int depth)
{
	return made(ibv_create_cq(pd->context, depth, NULL, NULL, 0),
		    "ibv_create_cq");
}

struct ibv_cq *rc_create_event_cq(struct ibv_pd *pd, int depth)
{
	struct ibv_comp_channel *channel;

	channel = made(ibv_create_comp_channel(pd->context),
		       "ibv_create_comp_channel");
	return made(ibv_create_cq(pd->context, depth, NULL, channel, 0),
		    "ibv_create_cq");
}

struct ibv_mr *rc_create_buffer(struct ibv_pd *pd, size_t size, int access)
{
	void *buffer = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (buffer == MAP_FAILED)
		err(EXIT_TROUBLE, "mmap");
	access |= IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE;
	return made(ibv_reg_mr(pd, buffer, size, access), "ibv_reg_mr");
}

struct ibv_qp *rc_create_qp(struct ibv_pd *pd, struct ibv_cq *cq, int sends,
			    int receives)
{
	struct ibv_qp_init_attr attr = {
		.qp_type = IBV_QPT_RC,
		.send_cq = cq,
		.recv_cq = cq,
		.cap = {
			.max_send_wr = sends,
			.max_recv_wr = receives,
			.max_send_sge = 1,
			.max_recv_sge = 1,
		},
	};

	return made(ibv_create_qp(pd, &attr), "ibv_create_qp");
}

void rc_connect(struct ibv_qp *qp, const struct ibv_qp *peer)
{
	struct ibv_qp_attr attr = {
		.port_num = PORT,
		.qp_access_flags = IBV_ACCESS_REMOTE_WRITE,
		.dest_qp_num = peer->qp_num,
		.ah_attr = {
			.port_num = PORT,
			.is_global = 1,
			.grh = { .sgid_index = GID_INDEX, .hop_limit = 1 },
		},
		.min_rnr_timer = 12,	/* 0.64 ms */
		.timeout = 18,		/* 1 s */
		.retry_cnt = 7,
		.rnr_retry = 7,		/* for ever */
	};
	struct ibv_port_attr port;

	check(ibv_query_port(qp->context, PORT, &port), "ibv_query_port");
	attr.path_mtu = port.active_mtu;
	if (ibv_query_gid(qp->context, PORT, GID_INDEX, &attr.ah_attr.grh.dgid))
		err(EXIT_TROUBLE, "ibv_query_gid");

	attr.qp_state = IBV_QPS_INIT;
	check(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			    IBV_QP_ACCESS_FLAGS),
	      "ibv_modify_qp to INIT");

	attr.qp_state = IBV_QPS_RTR;
	check(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
			    IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
			    IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER),
	      "ibv_modify_qp to RTR");

	attr.qp_state = IBV_QPS_RTS;
	check(ibv_modify_qp(qp, &attr,
			    IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
			    IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			    IBV_QP_MAX_QP_RD_ATOMIC),
	      "ibv_modify_qp to RTS");
}

void rc_post(struct ibv_qp *qp, struct ibv_send_wr *wr)
{
	struct ibv_send_wr *bad;

	check(ibv_post_send(qp, wr, &bad), "ibv_post_send");
}

bool rc_poll(struct ibv_cq *cq)
{
	struct ibv_wc wc;
	int n = ibv_poll_cq(cq, 1, &wc);

	if (n < 0)
		errx(EXIT_TROUBLE, "ibv_poll_cq failed");
	if (n && wc.status != IBV_WC_SUCCESS)
		errx(EXIT_TROUBLE, "completion: %s", ibv_wc_status_str(wc.status));
	return n;
}

/* Sleeps a little. A CQ that has failed says so only in an event. */
static void watch_events(struct ibv_cq *cq)
{
	struct pollfd events = { .fd = cq->context->async_fd, .events = POLLIN };
	struct ibv_async_event event;

	if (poll(&events, 1, 1) < 1 || ibv_get_async_event(cq->context, &event))
		return;
	if (event.event_type == IBV_EVENT_DEVICE_FATAL ||
	    (event.event_type == IBV_EVENT_CQ_ERR && event.element.cq == cq))
		errx(EXIT_TROUBLE, "event: %s", ibv_event_type_str(event.event_type));
	ibv_ack_async_event(&event);
}

void rc_wait(struct ibv_cq *cq)
{
	time_t deadline = 0;

	for (long spins = 0; !rc_poll(cq); spins++) {
		if (spins < SPINS)
			continue;
		deadline = deadline ?: time(NULL) + PATIENCE_S;
		if (time(NULL) > deadline)
			errx(EXIT_TROUBLE, "no completion came in %d s", PATIENCE_S);
		watch_events(cq);
	}
}

void rc_arm(struct ibv_cq *cq)
{
	check(ibv_req_notify_cq(cq, 0), "ibv_req_notify_cq");
}

void rc_sleep(struct ibv_cq *cq)
{
	void *context;

	if (ibv_get_cq_event(cq->channel, &cq, &context))
		err(EXIT_TROUBLE, "ibv_get_cq_event");
	ibv_ack_cq_events(cq, 1);
}
