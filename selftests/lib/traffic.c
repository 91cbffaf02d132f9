// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Traffic to disrupt.
 */
#include <arpa/inet.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rdma/rdma_cma.h>

#include "traffic.h"

#define BYTES		5001
#define WINDOW		4
#define RESOLVE_MS	200
/* More than can have been under way already. */
#define PROGRESS	(4 * WINDOW)

static const char *peer_name;
static atomic_ulong *steps;

static void step(void)
{
	++*steps;
	sched_yield();
}

static struct sockaddr_in address_of(const struct nic *nic)
{
	struct sockaddr_in address = { .sin_family = AF_INET };
	union ibv_gid gid = nic_gid(nic);

	memcpy(&address.sin_addr, gid.raw + 12, sizeof(address.sin_addr));
	return address;
}

/* Returns false after an error. @channel is NULL for a CQ that is only polled. */
static bool complete(struct ibv_cq *cq, struct ibv_comp_channel *channel)
{
	struct ibv_wc wc;
	void *context;
	int count;

	while (!(count = ibv_poll_cq(cq, 1, &wc))) {
		if (!channel) {
			sched_yield();
			continue;
		}
		if (ibv_get_cq_event(channel, &cq, &context))
			return false;
		ibv_ack_cq_events(cq, 1);
		if (ibv_req_notify_cq(cq, 0))
			return false;
	}
	return count == 1 && wc.status == IBV_WC_SUCCESS;
}

/* Until an error. It is the completions of @from that count. */
static void send_messages(struct end *from, struct end *to)
{
	struct buf out = buf_alloc(from->nic, BYTES, 0);
	struct buf in = buf_alloc(to->nic, WINDOW * BYTES, ACCESS_RELAXED);
	struct work work = { .opcode = IBV_WR_SEND, .local = out };

	for (unsigned int i = 0;; i++, step()) {
		struct buf slot = slice(in, i % WINDOW * BYTES, BYTES);

		if (i >= WINDOW && (!complete(from->send_cq, from->send_cq->channel) ||
				    !complete(to->recv_cq, NULL)))
			return;
		post_recv(to, i, slot);
		must_0(try_post(from, work));
	}
}

static void poll_in_loopback(struct nic *nic)
{
	struct pair pair = pair_create(nic, nic);

	send_messages(pair.a, pair.b);
}

static void sleep_for_events(struct nic *nic)
{
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(nic->ctx));
	struct ibv_cq *cq = must(ibv_create_cq(nic->ctx, WINDOW, NULL, channel, 0));
	struct pair pair = pair_connect(end_create(nic, .send_cq = cq),
					end_create(nic_open_name(peer_name)));

	must_0(ibv_req_notify_cq(cq, 0));
	send_messages(pair.a, pair.b);
}

/* It has no work of its own that could be flushed. */
static void poll_shared_queue(struct nic *nic)
{
	struct ibv_srq_init_attr srq = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_cq_init_attr_ex init = { .cqe = 1 };
	struct ibv_cq_ex *cq = must(ibv_create_cq_ex(nic->ctx, &init));
	struct end *end = end_create(nic, .recv_cq = ibv_cq_ex_to_cq(cq),
				     .srq = must(ibv_create_srq(nic->pd, &srq)));

	end_connect(end, end_address(end));
	post_recv(end, 0, (struct buf){});
	while (ibv_start_poll(cq, &(struct ibv_poll_cq_attr){}) == ENOENT) {
		usleep(1000);
		step();
	}
}

static void sleep_for_fatal_event(struct nic *nic)
{
	struct ibv_async_event event;

	step();
	do {
		must_0(ibv_get_async_event(nic->ctx, &event));
		ibv_ack_async_event(&event);
	} while (event.event_type != IBV_EVENT_DEVICE_FATAL);
}

static struct rdma_cm_id *cm_id_create(void)
{
	struct rdma_cm_id *id;

	must_0(rdma_create_id(must(rdma_create_event_channel()), &id, NULL,
			      RDMA_PS_TCP));
	return id;
}

static struct rdma_cm_event cm_next(struct rdma_cm_id *id)
{
	struct rdma_cm_event *event, copy;

	must_0(rdma_get_cm_event(id->channel, &event));
	copy = *event;
	rdma_ack_cm_event(event);
	return copy;
}

static struct rdma_cm_id *cm_expect(struct rdma_cm_id *id,
				    enum rdma_cm_event_type type)
{
	struct rdma_cm_event event = cm_next(id);

	if (event.event != type)
		fail("%s, not %s", rdma_event_str(event.event), rdma_event_str(type));
	return event.id;
}

static struct end *cm_end_create(struct rdma_cm_id *id)
{
	struct nic *nic = must(calloc(1, sizeof(*nic)));
	struct end *end = must(calloc(1, sizeof(*end)));
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.cap = { WINDOW, WINDOW, 1, 1 },
	};

	nic->ctx = id->verbs;
	nic->pd = must(ibv_alloc_pd(nic->ctx));
	init.send_cq = cq_create(nic, WINDOW);
	init.recv_cq = cq_create(nic, WINDOW);
	must_0(rdma_create_qp(id, nic->pd, &init));
	*end = (struct end){ nic, id->qp, init.send_cq, init.recv_cq };
	return end;
}

static void use_rdma_cm(struct nic *nic)
{
	struct rdma_conn_param param = { .retry_count = 7, .rnr_retry_count = 7 };
	struct sockaddr_in source = address_of(nic);
	struct sockaddr_in target = address_of(nic_open_name(peer_name));
	struct rdma_cm_id *listener = cm_id_create(), *client = cm_id_create();
	struct rdma_cm_id *server;
	struct end *from, *to;

	must_0(rdma_bind_addr(listener, (struct sockaddr *)&target));
	must_0(rdma_listen(listener, 1));
	/* Linux can miss an ARP reply that comes at once, and sit out the time. */
	do {
		must_0(rdma_resolve_addr(client, (struct sockaddr *)&source,
					 rdma_get_local_addr(listener), RESOLVE_MS));
	} while (cm_next(client).event == RDMA_CM_EVENT_ADDR_ERROR);
	must_0(rdma_resolve_route(client, PATIENCE_S * 1000));
	cm_expect(client, RDMA_CM_EVENT_ROUTE_RESOLVED);
	must(!strcmp(ibv_get_device_name(client->verbs->device), nic->name));

	from = cm_end_create(client);
	must_0(rdma_connect(client, &param));
	server = cm_expect(listener, RDMA_CM_EVENT_CONNECT_REQUEST);
	to = cm_end_create(server);
	must_0(rdma_accept(server, &param));
	cm_expect(client, RDMA_CM_EVENT_ESTABLISHED);
	send_messages(from, to);
}

/*
 * Datagrams have no errors to report. So this one ends with its RDMA context,
 * if it gets that far: the socket is so small that each frame makes it wait.
 */
static void send_datagrams(struct nic *nic)
{
	struct sockaddr_in source = address_of(nic);
	struct sockaddr_in target = address_of(nic_open_name(peer_name));
	int out = socket(AF_INET, SOCK_DGRAM, 0), in = socket(AF_INET, SOCK_DGRAM, 0);
	struct ibv_cq *cq = cq_create(nic, 1);
	static char data[BYTES];
	struct ibv_wc wc;

	must_0(bind(in, (struct sockaddr *)&target, sizeof(target)));
	must_0(getsockname(in, (struct sockaddr *)&target, &(socklen_t){ sizeof(target) }));
	must_0(bind(out, (struct sockaddr *)&source, sizeof(source)));
	must_0(setsockopt(out, SOL_SOCKET, SO_SNDBUF, &(int){ 1 }, sizeof(int)));

	while (!ibv_poll_cq(cq, 1, &wc)) {
		sendto(out, data, BYTES, 0, (struct sockaddr *)&target, sizeof(target));
		while (recv(in, data, BYTES, MSG_DONTWAIT) == BYTES)
			step();
	}
}

static struct process {
	const char *name;
	void (*run)(struct nic *nic);
	bool idle;
	pid_t pid;
	atomic_ulong *steps;
} processes[] = {
	{ "a poller", poll_in_loopback },
	{ "a sleeper on a completion channel", sleep_for_events },
	{ "a poller with an SRQ", poll_shared_queue },
	{ "a sleeper on asynchronous events", sleep_for_fatal_event, true },
	{ "a user of rdma_cm", use_rdma_cm },
	{ "a sender of UDP", send_datagrams },
};

static struct process * const last = &processes[ARRAY_SIZE(processes) - 1];

void traffic_start(const char *nic, const char *peer)
{
	peer_name = peer;

	for (struct process *p = processes; p <= last; p++) {
		steps = mmap(NULL, sizeof(*steps), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
		must(steps != MAP_FAILED);
		p->steps = steps;
		p->pid = fork();
		must(p->pid >= 0);
		if (!p->pid) {
			prctl(PR_SET_PDEATHSIG, SIGKILL);
			p->run(nic_open_name(nic));
			_exit(0);
		}
	}
	traffic_must_flow();
}

static bool has_ended(struct process *p, int *status)
{
	return waitpid(p->pid, status, WNOHANG) == p->pid;
}

static void pause_for(struct process *p, struct waiter *waiter, const char *or)
{
	/* The processes need the CPUs more. */
	waiter->spins += 63;
	usleep(2000);
	if (!keep_waiting(waiter))
		fail("%s %s", p->name, or);
}

void traffic_must_flow(void)
{
	for (struct process *p = processes; p <= last; p++) {
		unsigned long goal = p->idle ? 1 : *p->steps + PROGRESS;
		struct waiter waiter = {};

		do {
			if (has_ended(p, NULL))
				fail("%s has had an error", p->name);
			pause_for(p, &waiter, "makes no progress");
		} while (*p->steps < goal);
	}
}

static void reap_all(int expected)
{
	for (struct process *p = processes; p <= last; p++) {
		struct waiter waiter = {};
		int status;

		while (!has_ended(p, &status))
			pause_for(p, &waiter, "hangs");
		if (status != expected)
			fail("%s ended with status %#x", p->name, status);
	}
}

void traffic_must_fail(void)
{
	reap_all(0);
}

void traffic_kill(void)
{
	for (struct process *p = processes; p <= last; p++)
		must_0(kill(p->pid, SIGKILL));
	reap_all(SIGKILL);
}
