// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * An RC QP that is connected to itself.
 */
#include <rdma/ib_cache.h>

#include "selftest.h"

#define PORT		1

static bool in_poll_context(const struct ib_cq *cq)
{
	switch (cq->poll_ctx) {
	case IB_POLL_SOFTIRQ:
		return in_serving_softirq();
	case IB_POLL_DIRECT:
		return in_task() && !current_work();
	default:
		return in_task() && current_work();
	}
}

static void loop_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct loop *loop = container_of(wc->wr_cqe, struct loop, cqe);

	if (wc->qp != loop->qp || !in_poll_context(cq))
		atomic_inc(&loop->misplaced);
	if (wc->status == IB_WC_SUCCESS)
		atomic_inc(&loop->successes);
	if (wc->status == IB_WC_WR_FLUSH_ERR)
		atomic_inc(&loop->flushes);
}

static void loop_event(struct ib_event *event, void *context)
{
	struct loop *loop = context;

	if (event->event == IB_EVENT_QP_FATAL)
		atomic_inc(&loop->fatal_events);
}

static int loop_connect(struct ib_qp *qp, const struct ib_gid_attr *gid)
{
	struct ib_qp_attr attr = {
		.qp_state = IB_QPS_INIT,
		.port_num = PORT,
		.qp_access_flags = IB_ACCESS_REMOTE_WRITE,
		.ah_attr.type = RDMA_AH_ATTR_TYPE_ROCE,
		.path_mtu = IB_MTU_1024,
		.dest_qp_num = qp->qp_num,
		.min_rnr_timer = IB_RNR_TIMER_000_64,
		.timeout = 18,
		.retry_cnt = 7,
		.rnr_retry = 7,
	};
	union ib_gid dgid = gid->gid;
	int err;

	rdma_ah_set_port_num(&attr.ah_attr, PORT);
	rdma_ah_set_grh(&attr.ah_attr, &dgid, 0, gid->index, 64, 0);
	err = rdma_read_gid_l2_fields(gid, NULL, attr.ah_attr.roce.dmac);
	if (err)
		return err;

	err = ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX |
			   IB_QP_PORT | IB_QP_ACCESS_FLAGS);
	if (err)
		return err;

	attr.qp_state = IB_QPS_RTR;
	err = ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_AV | IB_QP_PATH_MTU |
			   IB_QP_DEST_QPN | IB_QP_RQ_PSN |
			   IB_QP_MAX_DEST_RD_ATOMIC | IB_QP_MIN_RNR_TIMER);
	if (err)
		return err;

	attr.qp_state = IB_QPS_RTS;
	return ib_modify_qp(qp, &attr, IB_QP_STATE | IB_QP_SQ_PSN |
			    IB_QP_TIMEOUT | IB_QP_RETRY_CNT | IB_QP_RNR_RETRY |
			    IB_QP_MAX_QP_RD_ATOMIC);
}

int loop_create(struct test *test, struct loop *loop)
{
	struct ib_qp_init_attr init = {
		.event_handler = loop_event,
		.qp_context = loop,
		.send_cq = test->cq,
		.recv_cq = test->cq,
		.cap = { LOOP_DEPTH, LOOP_DEPTH, 1, 1 },
		.sq_sig_type = IB_SIGNAL_ALL_WR,
		.qp_type = IB_QPT_RC,
	};
	const struct ib_gid_attr *gid;
	struct ib_qp *qp;
	int err;

	qp = ib_create_qp(test->pd, &init);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	loop->qp = qp;
	/* Only ib_alloc_cq() gives a CQ an array to poll into. */
	if (test->cq->wc)
		loop->cqe.done = loop_done;

	gid = rdma_get_gid_attr(test->device, PORT, 0);
	if (IS_ERR(gid))
		return PTR_ERR(gid);
	err = loop_connect(qp, gid);
	rdma_put_gid_attr(gid);
	return err;
}

static u64 next_wr_id(struct loop *loop)
{
	return loop->cqe.done ? (uintptr_t)&loop->cqe : loop->posted++;
}

int loop_post(struct loop *loop, enum ib_wr_opcode opcode, unsigned int count)
{
	struct ib_rdma_wr wr = { .wr.opcode = opcode };
	int err = 0;

	while (count-- && !err) {
		wr.wr.wr_id = next_wr_id(loop);
		err = ib_post_send(loop->qp, &wr.wr, NULL);
	}
	return err;
}

int loop_post_recv(struct loop *loop, unsigned int count)
{
	struct ib_recv_wr wr = {};
	int err = 0;

	while (count-- && !err) {
		wr.wr_id = next_wr_id(loop);
		err = ib_post_recv(loop->qp, &wr, NULL);
	}
	return err;
}
