// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Two ends with memory, and the less common things to do with an end.
 */
#include <arpa/inet.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rig.h"

#define MAX_GIDS	128

struct rig rig_prepare_attr(int peer, struct end_attr attr)
{
	struct rig rig = {
		.a = end_create_attr(nic_open(0), attr),
		.b = end_create_attr(nic_open(peer), attr),
	};

	rig.local = buf_alloc(rig.a->nic, RIG_BYTES, ACCESS_ALL);
	rig.remote = buf_alloc(rig.b->nic, RIG_BYTES, ACCESS_ALL);
	buf_fill(rig.local, RIG_SEED);
	return rig;
}

struct rig rig_connect(struct rig rig)
{
	end_set_state(rig.a, IBV_QPS_RESET);
	end_set_state(rig.b, IBV_QPS_RESET);
	pair_connect(rig.a, rig.b);
	return rig;
}

void rig_settle(struct rig rig)
{
	post_recv(rig.b, 0, (struct buf){});
	post(rig.a, IBV_WR_SEND);
	wait_ok(rig.a->send_cq);
	wait_ok(rig.b->recv_cq);
}

enum ibv_wc_status rig_access(struct rig rig, enum ibv_wr_opcode opcode,
			      struct buf remote)
{
	enum ibv_wc_status status;

	post(rig.a, opcode, .local = slice(rig.local, 0, remote.len),
	     .remote = remote);
	status = wait_wc(rig.a->send_cq).status;
	if (status)
		rig_connect(rig);
	else
		rig_settle(rig);
	return status;
}

struct ibv_qp_attr end_query(const struct end *end)
{
	/* The mask is only a hint, of the least that is wanted. */
	int mask = (IBV_QP_DEST_QPN << 1) - 1;
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	must_0(ibv_query_qp(end->qp, &attr, mask, &init));
	return attr;
}

void end_set_retries(struct end *end, struct retries retries)
{
	end_set_state(end, IBV_QPS_SQD);
	modify(end, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
	       IBV_QP_RNR_RETRY, .qp_state = IBV_QPS_SQD,
	       .timeout = retries.timeout, .retry_cnt = retries.retry_cnt,
	       .rnr_retry = retries.rnr_retry);
	end_set_state(end, IBV_QPS_RTS);
}

uint64_t ack_timeout_ns(uint8_t timeout)
{
	return 4096ULL << timeout;
}

struct ibv_qp_ex *end_extend(struct end *end, uint64_t send_ops)
{
	struct ibv_qp_init_attr_ex init = {
		.qp_type = end->qp->qp_type,
		.send_cq = end->send_cq,
		.recv_cq = end->recv_cq,
		.srq = end->attr.srq,
		.cap = end->cap,
		.comp_mask = IBV_QP_INIT_ATTR_PD | IBV_QP_INIT_ATTR_SEND_OPS_FLAGS,
		.pd = end->nic->pd,
		.send_ops_flags = send_ops,
	};

	must_0(ibv_destroy_qp(end->qp));
	end->qp = must(ibv_create_qp_ex(end->nic->ctx, &init));
	end->cap = init.cap;
	return must(ibv_qp_to_qp_ex(end->qp));
}

struct ibv_qp_ex *batch_start(struct end *end)
{
	struct ibv_qp_ex *qp = must(ibv_qp_to_qp_ex(end->qp));

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	return qp;
}

struct buf post_bind(struct end *end, struct ibv_mw *mw, struct buf range,
		     unsigned int access)
{
	struct ibv_mw_bind bind = {
		.send_flags = IBV_SEND_SIGNALED,
		.bind_info = { range.mr, (uintptr_t)range.data, range.len, access },
	};
	struct ibv_send_wr *bad, wr = {
		.opcode = IBV_WR_BIND_MW,
		.send_flags = IBV_SEND_SIGNALED,
		.bind_mw = { mw, ibv_inc_rkey(mw->rkey), bind.bind_info },
	};

	if (mw->type == IBV_MW_TYPE_1) {
		must_0(ibv_bind_mw(end->qp, mw, &bind));
	} else {
		must_0(ibv_post_send(end->qp, &wr, &bad));
		mw->rkey = wr.bind_mw.rkey;
	}
	range.rkey = mw->rkey;
	return range;
}

void post_invalidate(struct end *end, struct work work, uint32_t rkey)
{
	struct ibv_send_wr wr, *bad;
	struct ibv_sge sge;

	work_to_wr(end, work, &wr, &sge);
	wr.invalidate_rkey = rkey;
	must_0(ibv_post_send(end->qp, &wr, &bad));
}

uint8_t *map_repeating(size_t len)
{
	uint8_t *area = mmap(NULL, len + REPEAT_BYTES + HUGE_PAGE, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	int fd = memfd_create("repeating", MFD_HUGETLB);

	must(area != MAP_FAILED && fd >= 0);
	must_0(write_file("/proc/sys/vm/nr_hugepages",
			  format("%lu", REPEAT_BYTES / HUGE_PAGE)));
	must_0(ftruncate(fd, REPEAT_BYTES));
	area += -(uintptr_t)area % HUGE_PAGE;
	for (size_t at = 0; at < len; at += REPEAT_BYTES)
		must(mmap(area + at, REPEAT_BYTES, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED);
	buf_fill((struct buf){ area, REPEAT_BYTES }, RIG_SEED);
	return area;
}

struct ibv_device_attr_ex device_attr(const struct nic *nic)
{
	struct ibv_device_attr_ex attr;

	must_0(ibv_query_device_ex(nic->ctx, NULL, &attr));
	return attr;
}

struct ibv_port_attr port_attr(const struct nic *nic)
{
	struct ibv_port_attr attr;

	must_0(ibv_query_port(nic->ctx, PORT, &attr));
	return attr;
}

int gid_index_of(const struct nic *nic, const char *address)
{
	struct ibv_gid_entry table[MAX_GIDS];
	ssize_t count = ibv_query_gid_table(nic->ctx, table, MAX_GIDS, 0);
	union ibv_gid gid;

	must(count >= 0 && inet_pton(AF_INET6, address, &gid));
	while (count--)
		if (!memcmp(&table[count].gid, &gid, sizeof(gid)))
			return table[count].gid_index;
	return -1;
}

void give_it_time(void)
{
	usleep(10000);
}
