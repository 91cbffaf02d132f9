// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Posting requests and waiting for their completions.
 */
#include <endian.h>
#include <inttypes.h>

#include "lib.h"

void work_to_wr(const struct end *end, struct work work, struct ibv_send_wr *wr,
		struct ibv_sge *sge)
{
	*sge = buf_sge(work.local);
	*wr = (struct ibv_send_wr){
		.wr_id = work.id,
		.opcode = work.opcode,
		.sg_list = sge,
		.num_sge = !!work.local.data,
		.send_flags = work.flags,
		.imm_data = htobe32(work.imm),
	};
	if (!work.unsignaled)
		wr->send_flags |= IBV_SEND_SIGNALED;

	if (end->qp->qp_type == IBV_QPT_UD) {
		wr->wr.ud.ah = end->ah;
		wr->wr.ud.remote_qpn = end->peer_qpn;
		wr->wr.ud.remote_qkey = QKEY;
	} else if (work.opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
		   work.opcode == IBV_WR_ATOMIC_FETCH_AND_ADD) {
		wr->wr.atomic.remote_addr = (uintptr_t)work.remote.data;
		wr->wr.atomic.rkey = work.remote.rkey;
		wr->wr.atomic.compare_add = work.compare_add;
		wr->wr.atomic.swap = work.swap;
	} else {
		wr->wr.rdma.remote_addr = (uintptr_t)work.remote.data;
		wr->wr.rdma.rkey = work.remote.rkey;
	}
}

int try_post(struct end *end, struct work work)
{
	struct ibv_send_wr wr, *bad;
	struct ibv_sge sge;

	work_to_wr(end, work, &wr, &sge);
	return ibv_post_send(end->qp, &wr, &bad);
}

void post_chain(struct end *end, struct work first, struct work second)
{
	struct ibv_send_wr wr[2], *bad;
	struct ibv_sge sge[2];

	work_to_wr(end, first, &wr[0], &sge[0]);
	work_to_wr(end, second, &wr[1], &sge[1]);
	wr[0].next = &wr[1];
	must_0(ibv_post_send(end->qp, wr, &bad));
}

int try_post_recv(struct end *end, uint64_t id, struct buf buf)
{
	struct ibv_sge sge = buf_sge(buf);
	struct ibv_recv_wr *bad, wr = {
		.wr_id = id,
		.sg_list = &sge,
		.num_sge = !!buf.data,
	};

	if (end->qp->srq)
		return ibv_post_srq_recv(end->qp->srq, &wr, &bad);
	return ibv_post_recv(end->qp, &wr, &bad);
}

static bool got_completion(struct ibv_cq *cq, struct ibv_wc *wc)
{
	int n = ibv_poll_cq(cq, 1, wc);

	if (n < 0)
		fail("ibv_poll_cq() returned %d", n);
	return n;
}

struct ibv_wc wait_wc(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	wait_until(got_completion(cq, &wc));
	return wc;
}

struct ibv_wc wait_ok(struct ibv_cq *cq)
{
	struct ibv_wc wc = wait_wc(cq);

	if (wc.status != IBV_WC_SUCCESS)
		fail("request %" PRIu64 " of QP %u: %s", wc.wr_id, wc.qp_num,
		     ibv_wc_status_str(wc.status));
	return wc;
}

bool cq_is_empty(struct ibv_cq *cq)
{
	struct ibv_wc wc;

	return !got_completion(cq, &wc);
}
