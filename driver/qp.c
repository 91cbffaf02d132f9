// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating and destroying queue pairs, and their events.
 */
#include "verbs.h"

static void ronic_qp_report(struct ronic_qp *qp, enum ib_event_type type)
{
	struct ib_event event = {
		.device = qp->ibqp.device,
		.element.qp = &qp->ibqp,
		.event = type,
	};

	if (qp->ibqp.event_handler)
		qp->ibqp.event_handler(&event, qp->ibqp.qp_context);
}

static void ronic_qp_notify(struct ronic_listener *listener, unsigned int event)
{
	static const enum ib_event_type types[RONIC_NUM_EVENTS] = {
		[RONIC_EVENT_COMM_EST]		= IB_EVENT_COMM_EST,
		[RONIC_EVENT_SQ_DRAINED]	= IB_EVENT_SQ_DRAINED,
		[RONIC_EVENT_QP_FATAL]		= IB_EVENT_QP_FATAL,
		[RONIC_EVENT_QP_REQ_ERROR]	= IB_EVENT_QP_REQ_ERR,
		[RONIC_EVENT_QP_ACCESS_ERROR]	= IB_EVENT_QP_ACCESS_ERR,
		[RONIC_EVENT_LAST_WQE]		= IB_EVENT_QP_LAST_WQE_REACHED,
	};
	struct ronic_qp *qp = container_of(listener, struct ronic_qp, listener);

	if (event != RONIC_EVENT_DEAD) {
		ronic_qp_report(qp, types[event]);
	} else if (qp->ibqp.srq && !qp->death_reported) {
		/* Whoever drains the QP is waiting for this, or soon will be. */
		qp->death_reported = true;
		ronic_qp_report(qp, IB_EVENT_QP_LAST_WQE_REACHED);
	}
}

void ronic_qp_get_cap(const struct ronic_qp *qp, struct ib_qp_cap *cap)
{
	cap->max_send_wr = qp->sq.depth;
	cap->max_send_sge = qp->sq.max_sge;
	cap->max_inline_data = qp->sq.max_inline;
	cap->max_recv_wr = qp->rq.depth;
	cap->max_recv_sge = qp->rq.max_sge;
}

static int ronic_qp_type(const struct ib_qp_init_attr *init, bool user)
{
	switch (init->qp_type) {
	case IB_QPT_RC:
		return RONIC_QP_RC;
	case IB_QPT_UC:
		return RONIC_QP_UC;
	case IB_QPT_UD:
		return RONIC_QP_UD;
	case IB_QPT_GSI:
		return user ? -EOPNOTSUPP : RONIC_QP_GSI;
	default:
		return -EOPNOTSUPP;
	}
}

static int ronic_qp_plan(struct ronic_qp *qp, const struct ib_qp_cap *cap)
{
	int err = ronic_sq_plan(&qp->sq, cap->max_send_wr, cap->max_send_sge,
				cap->max_inline_data);

	if (!err && !qp->ibqp.srq)
		err = ronic_rq_plan(&qp->rq, cap->max_recv_wr, cap->max_recv_sge);
	if (err)
		ibdev_dbg(qp->ibqp.device, "a QP's capacities exceed the limits\n");
	return err;
}

/* Even after a failure, call ronic_qp_free_rings(). */
static int ronic_qp_get_rings(struct ronic_qp *qp, struct ib_udata *udata)
{
	struct ib_device *ibdev = qp->ibqp.device;
	struct ronic_dev *dev = to_ronic_dev(ibdev);
	struct ronic_ib_create_qp cmd;
	int err;

	if (!udata) {
		err = ronic_wq_alloc(dev, &qp->sq, &qp->sq_mem);
		if (err || qp->ibqp.srq)
			return err;
		return ronic_wq_alloc(dev, &qp->rq, &qp->rq_mem);
	}

	err = ronic_user_request(udata, &cmd, sizeof(cmd), 0) ?:
	      ronic_ring_mem_pin(ibdev, &qp->sq_mem, &qp->sq.ring, &cmd.sq);
	if (err)
		return err;
	if (qp->ibqp.srq)
		return memchr_inv(&cmd.rq, 0, sizeof(cmd.rq)) ? -EINVAL : 0;
	return ronic_ring_mem_pin(ibdev, &qp->rq_mem, &qp->rq.ring, &cmd.rq);
}

static void ronic_qp_free_rings(struct ronic_dev *dev, struct ronic_qp *qp)
{
	ronic_wq_free(dev, &qp->rq, &qp->rq_mem);
	ronic_wq_free(dev, &qp->sq, &qp->sq_mem);
}

/* Makes a process's QP known to its device, and the kernel's to its CQs. */
static int ronic_qp_link(struct ronic_qp *qp)
{
	struct ronic_ib *ib = to_ronic_ib(qp->ibqp.device);

	if (ronic_qp_is_user(qp)) {
		guard(mutex)(&ib->mutex);
		list_add(&qp->user_node, &ib->user_qps);
		return 0;
	}

	return ronic_qp_join_cqs(qp);
}

static void ronic_qp_unlink(struct ronic_qp *qp)
{
	struct ib_qp *ibqp = &qp->ibqp;
	struct ronic_ib *ib = to_ronic_ib(ibqp->device);

	if (ronic_qp_is_user(qp)) {
		guard(mutex)(&ib->mutex);
		list_del(&qp->user_node);
		return;
	}

	/* Not after the destroy: by then another QP may have the number. */
	ronic_cmd_reset_qp(ib->dev, ibqp->qp_num);
	ronic_qp_drop_work(qp);
	ronic_qp_leave_cqs(qp);
}

/*
 * The device is going away. A process that only polls would never read the
 * fatal event, but it does see its work complete in error.
 */
void ronic_flush_user_qps(struct ronic_ib *ib)
{
	struct ronic_qp *qp;

	guard(mutex)(&ib->mutex);
	list_for_each_entry(qp, &ib->user_qps, user_node)
		ronic_cmd_set_qp_state(ib->dev, qp->ibqp.qp_num, RONIC_QPS_ERR);
}

static int ronic_qp_create_hw(struct ronic_qp *qp, enum ronic_qp_type type)
{
	struct ronic_srq *srq = ronic_qp_srq(qp);
	struct ib_qp *ibqp = &qp->ibqp;
	const struct ronic_qp_init_attr attr = {
		.pd = cpu_to_le32(to_ronic_pd(ibqp->pd)->pdn),
		.send_cq = cpu_to_le32(to_ronic_cq(ibqp->send_cq)->cqn),
		.recv_cq = cpu_to_le32(to_ronic_cq(ibqp->recv_cq)->cqn),
		.srq = cpu_to_le32(srq ? srq->srqn : 0),
		.type = type,
		.flags = (qp->signal_all ? RONIC_QP_SIGNAL_ALL : 0) |
			 (srq ? RONIC_QP_HAS_SRQ : 0),
	};

	return ronic_cmd_create_qp(to_ronic_dev(ibqp->device), &attr,
				   &qp->sq_mem, &qp->rq_mem, &ibqp->qp_num);
}

static int ronic_create_qp(struct ib_qp *ibqp, struct ib_qp_init_attr *init,
			   struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibqp->device);
	struct ronic_qp *qp = to_ronic_qp(ibqp);
	int type = ronic_qp_type(init, udata);
	int err;

	if (type < 0 || init->create_flags || init->rwq_ind_tbl)
		return -EOPNOTSUPP;
	if (!init->send_cq || !init->recv_cq)
		return -EINVAL;

	mutex_init(&qp->mutex);
	spin_lock_init(&qp->sq_lock);
	spin_lock_init(&qp->rq_lock);
	qp->listener.notify = ronic_qp_notify;
	qp->signal_all = init->sq_sig_type == IB_SIGNAL_ALL_WR;
	qp->state = IB_QPS_RESET;

	err = ronic_qp_plan(qp, &init->cap) ?:
	      ronic_qp_get_rings(qp, udata) ?:
	      ronic_qp_create_hw(qp, type);
	if (err)
		goto err_free_rings;

	err = ronic_listen(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_QP,
			   ibqp->qp_num, &qp->listener);
	if (err)
		goto err_destroy;

	err = ronic_qp_link(qp);
	if (err)
		goto err_unlisten;

	ronic_qp_get_cap(qp, &init->cap);
	return 0;

err_unlisten:
	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_QP, ibqp->qp_num);
err_destroy:
	ronic_cmd_destroy_qp(dev, ibqp->qp_num);
err_free_rings:
	ronic_qp_free_rings(dev, qp);
	return err;
}

static int ronic_destroy_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibqp->device);
	struct ronic_qp *qp = to_ronic_qp(ibqp);

	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_QP, ibqp->qp_num);
	ronic_qp_unlink(qp);
	ronic_cmd_destroy_qp(dev, ibqp->qp_num);
	ronic_qp_free_rings(dev, qp);
	return 0;
}

const struct ib_device_ops ronic_qp_ops = {
	.create_qp = ronic_create_qp,
	.destroy_qp = ronic_destroy_qp,

	INIT_RDMA_OBJ_SIZE(ib_qp, ronic_qp, ibqp),
};
