// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Shared receive queues.
 */
#include "verbs.h"

static void ronic_srq_notify(struct ronic_listener *listener, unsigned int event)
{
	struct ronic_srq *srq = container_of(listener, struct ronic_srq, listener);
	struct ib_event report = {
		.device = srq->ibsrq.device,
		.element.srq = &srq->ibsrq,
		.event = event == RONIC_EVENT_SRQ_LIMIT ?
			 IB_EVENT_SRQ_LIMIT_REACHED : IB_EVENT_SRQ_ERR,
	};

	if (event != RONIC_EVENT_DEAD && srq->ibsrq.event_handler)
		srq->ibsrq.event_handler(&report, srq->ibsrq.srq_context);
}

static int ronic_srq_pin(struct ib_device *ibdev, struct ronic_ring_mem *mem,
			 const struct ronic_wq *wq, struct ib_udata *udata)
{
	struct ronic_ib_create_srq cmd;

	return ronic_user_request(udata, &cmd, sizeof(cmd), 0) ?:
	       ronic_ring_mem_pin(ibdev, mem, &wq->ring, &cmd.ring);
}

static int ronic_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init,
			    struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibsrq->device);
	struct ronic_srq *srq = to_ronic_srq(ibsrq);
	struct ronic_wq *wq = &srq->rq.wq;
	int err;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;

	err = ronic_srq_plan(wq, init->attr.max_wr, init->attr.max_sge);
	if (err)
		return err;

	if (udata)
		err = ronic_srq_pin(ibsrq->device, &srq->mem, wq, udata);
	else
		err = ronic_wq_alloc(dev, wq, &srq->mem);
	if (err)
		return err;

	if (!udata)
		ronic_srq_init(&srq->rq, wq->ring.header, wq->wr_ids);
	mutex_init(&srq->mutex);
	spin_lock_init(&srq->lock);
	srq->listener.notify = ronic_srq_notify;

	err = ronic_cmd_create_srq(dev, to_ronic_pd(ibsrq->pd)->pdn, &srq->mem,
				   &srq->srqn);
	if (err)
		goto err_free_ring;

	err = ronic_listen(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_SRQ, srq->srqn,
			   &srq->listener);
	if (err)
		goto err_destroy;

	init->attr.max_sge = wq->max_sge;
	return 0;

err_destroy:
	ronic_cmd_destroy_srq(dev, srq->srqn);
err_free_ring:
	ronic_wq_free(dev, wq, &srq->mem);
	return err;
}

static int ronic_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibsrq->device);
	struct ronic_srq *srq = to_ronic_srq(ibsrq);

	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_SRQ, srq->srqn);
	ronic_cmd_destroy_srq(dev, srq->srqn);
	ronic_wq_free(dev, &srq->rq.wq, &srq->mem);
	return 0;
}

/* The provider has copied the entries, and keeps posters out meanwhile. */
static int ronic_resize_srq(struct ronic_srq *srq, u32 depth,
			    struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(srq->ibsrq.device);
	struct ronic_ring_mem mem;
	struct ronic_wq wq = {};
	int err;

	lockdep_assert_held(&srq->mutex);

	/* The kernel's posters cannot wait for a command, which sleeps. */
	if (!udata)
		return -EOPNOTSUPP;

	err = ronic_srq_plan(&wq, depth, srq->rq.wq.max_sge) ?:
	      ronic_srq_pin(srq->ibsrq.device, &mem, &wq, udata);
	if (err)
		return err;

	err = ronic_cmd_resize_srq(dev, srq->srqn, &mem);
	if (!err) {
		swap(srq->mem, mem);
		srq->rq.wq = wq;
	}
	ronic_ring_mem_free(dev, &mem);
	return err;
}

static int ronic_modify_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr,
			    enum ib_srq_attr_mask mask, struct ib_udata *udata)
{
	struct ronic_srq *srq = to_ronic_srq(ibsrq);
	u32 depth;
	int err;

	if (mask & ~(IB_SRQ_MAX_WR | IB_SRQ_LIMIT))
		return -EINVAL;

	guard(mutex)(&srq->mutex);

	/* Check first: a bad limit must not leave a resize half reported. */
	depth = mask & IB_SRQ_MAX_WR ? attr->max_wr : srq->rq.wq.depth;
	if (mask & IB_SRQ_LIMIT && attr->srq_limit > depth)
		return -EINVAL;

	if (mask & IB_SRQ_MAX_WR) {
		err = ronic_resize_srq(srq, depth, udata);
		if (err)
			return err;
	}

	if (!(mask & IB_SRQ_LIMIT))
		return 0;
	return ronic_cmd_arm_srq(to_ronic_dev(ibsrq->device), srq->srqn,
				 attr->srq_limit);
}

static int ronic_query_srq(struct ib_srq *ibsrq, struct ib_srq_attr *attr)
{
	struct ronic_srq *srq = to_ronic_srq(ibsrq);

	guard(mutex)(&srq->mutex);

	attr->max_wr = srq->rq.wq.depth;
	attr->max_sge = srq->rq.wq.max_sge;
	return ronic_cmd_query_srq(to_ronic_dev(ibsrq->device), srq->srqn,
				   &attr->srq_limit);
}

const struct ib_device_ops ronic_srq_ops = {
	.create_srq = ronic_create_srq,
	.destroy_srq = ronic_destroy_srq,
	.modify_srq = ronic_modify_srq,
	.query_srq = ronic_query_srq,

	INIT_RDMA_OBJ_SIZE(ib_srq, ronic_srq, ibsrq),
};
