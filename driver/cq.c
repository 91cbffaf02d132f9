// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating, resizing and destroying completion queues, and their events.
 */
#include "verbs.h"

#define RONIC_CQ_CREATE_FLAGS	(IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION | \
				 IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN)

/*
 * Tells a process that the device will add no more entries, so that the provider
 * flushes its work. Returns false if it has been told before.
 */
static bool ronic_cq_abandon(struct ronic_cq *cq)
{
	unsigned long irq_flags;
	bool first;

	spin_lock_irqsave(&cq->lock, irq_flags);
	first = !cq->abandoned;
	if (first)
		ronic_ring_mem_set_flushing(&cq->mem);
	cq->abandoned = true;
	spin_unlock_irqrestore(&cq->lock, irq_flags);
	return first;
}

static void ronic_cq_notify(struct ronic_listener *listener, unsigned int event)
{
	struct ronic_cq *cq = container_of(listener, struct ronic_cq, listener);
	bool kernel = READ_ONCE(cq->was_armed);
	struct ib_cq *ibcq = &cq->ibcq;

	/*
	 * Without QPs a CQ is empty, and ib_free_cq() may have stopped its poller,
	 * which a late event must not restart. Stay armed for the next QP instead.
	 */
	if (kernel && xa_empty(&cq->qps)) {
		if (event == RONIC_EVENT_COMPLETION)
			ronic_cq_arm(to_ronic_dev(ibcq->device)->doorbells,
				     cq->cqn, false);
		return;
	}

	/* A dead device's work is flushed by polling: have the consumer poll. */
	if (event == RONIC_EVENT_DEAD &&
	    !(ibcq->uobject ? ronic_cq_abandon(cq) : kernel))
		return;

	if (ibcq->comp_handler)
		ibcq->comp_handler(ibcq, ibcq->cq_context);
}

static void ronic_cq_notify_error(struct ronic_listener *listener,
				  unsigned int event)
{
	struct ronic_cq *cq = container_of(listener, struct ronic_cq,
					   error_listener);
	struct ib_event error = {
		.device = cq->ibcq.device,
		.element.cq = &cq->ibcq,
		.event = IB_EVENT_CQ_ERR,
	};

	if (event == RONIC_EVENT_CQ_ERROR && cq->ibcq.event_handler)
		cq->ibcq.event_handler(&error, cq->ibcq.cq_context);
}

static int ronic_cq_listen(struct ronic_dev *dev, struct ronic_cq *cq)
{
	int err;

	cq->listener.notify = ronic_cq_notify;
	err = ronic_listen(dev, cq->vector, RONIC_SOURCE_CQ, cq->cqn,
			   &cq->listener);
	if (err)
		return err;

	cq->error_listener.notify = ronic_cq_notify_error;
	err = ronic_listen(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_CQ, cq->cqn,
			   &cq->error_listener);
	if (err)
		ronic_unlisten(dev, cq->vector, RONIC_SOURCE_CQ, cq->cqn);
	return err;
}

/*
 * Asks the device for a depth, and gets a ring of the shape that it grants. A
 * process has done the same already, and passes the ring that it made.
 */
static int ronic_cq_get_ring(struct ib_device *ibdev, u32 requested,
			     struct ib_udata *udata, size_t response_size,
			     struct ronic_ring_mem *mem, u32 *depth)
{
	struct ronic_dev *dev = to_ronic_dev(ibdev);
	struct ronic_ib_create_cq cmd;
	struct ronic_ring plan;
	int err;

	err = ronic_cmd_negotiate_cq(dev, requested, depth, &plan);
	if (err)
		return err;
	if (!udata)
		return ronic_ring_mem_alloc(dev, mem, &plan);

	err = ronic_user_request(udata, &cmd, sizeof(cmd), response_size);
	if (err)
		return err;
	if (cmd.reserved)
		return -EOPNOTSUPP;
	if (cmd.depth != *depth) {
		ibdev_dbg(ibdev, "a request for %u entries gets %u, not %u\n",
			  requested, *depth, cmd.depth);
		return -EINVAL;
	}
	return ronic_ring_mem_pin(ibdev, mem, &plan, &cmd.ring);
}

static u16 ronic_cq_flags(u32 flags)
{
	return (flags & IB_UVERBS_CQ_FLAGS_TIMESTAMP_COMPLETION ?
		RONIC_CQ_TIMESTAMPS : 0) |
	       (flags & IB_UVERBS_CQ_FLAGS_IGNORE_OVERRUN ?
		RONIC_CQ_IGNORE_OVERRUN : 0);
}

static int ronic_create_cq(struct ib_cq *ibcq,
			   const struct ib_cq_init_attr *init,
			   struct uverbs_attr_bundle *attrs)
{
	struct ib_udata *udata = attrs ? &attrs->driver_udata : NULL;
	struct ronic_dev *dev = to_ronic_dev(ibcq->device);
	struct ronic_ib_create_cq_resp resp = {};
	struct ronic_cq *cq = to_ronic_cq(ibcq);
	u16 flags = ronic_cq_flags(init->flags);
	struct ronic_cq_attr attr = {};
	u32 depth;
	int err;

	if (init->flags & ~RONIC_CQ_CREATE_FLAGS)
		return -EOPNOTSUPP;
	if (init->comp_vector >= ronic_num_comp_vectors(dev))
		return -EINVAL;

	err = ronic_cq_get_ring(ibcq->device, init->cqe, udata, sizeof(resp),
				&cq->mem, &depth);
	if (err)
		return err;

	ibcq->cqe = depth;
	cq->vector = ronic_comp_to_vector(init->comp_vector);
	mutex_init(&cq->mutex);
	spin_lock_init(&cq->lock);
	xa_init(&cq->qps);
	if (!udata) {
		cq->ring.ring = cq->mem.ring;
		ronic_cq_init(&cq->ring, cq->mem.ring.header,
			      flags & RONIC_CQ_IGNORE_OVERRUN);
	}

	attr.requested = cpu_to_le32(init->cqe);
	attr.depth = cpu_to_le32(depth);
	attr.context = cpu_to_le32(ronic_context_id(udata));
	attr.vector = cpu_to_le16(cq->vector);
	attr.flags = cpu_to_le16(flags);
	err = ronic_cmd_create_cq(dev, &attr, &cq->mem, &cq->cqn);
	if (err)
		goto err_free_ring;

	resp.cqn = cq->cqn;
	err = udata ? ib_copy_to_udata(udata, &resp, sizeof(resp)) : 0;
	if (err)
		goto err_destroy;

	err = ronic_cq_listen(dev, cq);
	if (err)
		goto err_destroy;
	return 0;

err_destroy:
	ronic_cmd_destroy_cq(dev, cq->cqn);
err_free_ring:
	ronic_ring_mem_free(dev, &cq->mem);
	return err;
}

static int ronic_destroy_cq(struct ib_cq *ibcq, struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibcq->device);
	struct ronic_cq *cq = to_ronic_cq(ibcq);

	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_CQ, cq->cqn);
	ronic_unlisten(dev, cq->vector, RONIC_SOURCE_CQ, cq->cqn);
	ronic_cmd_destroy_cq(dev, cq->cqn);
	/* The device is being removed, and the process may go on polling. */
	if (ibcq->uobject && !READ_ONCE(dev->started))
		ronic_cq_abandon(cq);
	ronic_ring_mem_free(dev, &cq->mem);
	xa_destroy(&cq->qps);
	return 0;
}

/* Polling goes on meanwhile, in both rings. */
static int ronic_resize_kernel_cq(struct ronic_cq *cq, u32 requested, u32 depth,
				  const struct ronic_ring_mem *mem)
{
	u32 producer;
	int err;

	spin_lock_irq(&cq->lock);
	ronic_cq_resize_begin(&cq->ring, &mem->ring, mem->ring.header);
	spin_unlock_irq(&cq->lock);

	err = ronic_cmd_resize_cq(to_ronic_dev(cq->ibcq.device), cq->cqn,
				  requested, depth, mem, &producer);

	spin_lock_irq(&cq->lock);
	if (err)
		ronic_cq_resize_cancel(&cq->ring);
	else
		ronic_cq_resize_end(&cq->ring, producer);
	spin_unlock_irq(&cq->lock);
	return err;
}

int ronic_resize_cq(struct ib_cq *ibcq, unsigned int cqe,
		    struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibcq->device);
	struct ronic_ib_resize_cq_resp resp = {};
	struct ronic_cq *cq = to_ronic_cq(ibcq);
	struct ronic_ring_mem mem;
	u32 depth;
	int err;

	err = ronic_cq_get_ring(ibcq->device, cqe, udata, sizeof(resp), &mem,
				&depth);
	if (err)
		return err;

	mutex_lock(&cq->mutex);
	if (udata)
		err = ronic_cmd_resize_cq(dev, cq->cqn, cqe, depth, &mem,
					  &resp.producer);
	else
		err = ronic_resize_kernel_cq(cq, cqe, depth, &mem);
	if (!err) {
		spin_lock_irq(&cq->lock);
		swap(cq->mem, mem);
		if (cq->abandoned)
			ronic_ring_mem_set_flushing(&cq->mem);
		spin_unlock_irq(&cq->lock);
		ibcq->cqe = depth;
	}
	mutex_unlock(&cq->mutex);

	ronic_ring_mem_free(dev, &mem);
	if (err || !udata)
		return err;
	return ib_copy_to_udata(udata, &resp, sizeof(resp));
}

static int ronic_modify_cq(struct ib_cq *ibcq, u16 count, u16 period)
{
	return ronic_cmd_moderate_cq(to_ronic_dev(ibcq->device),
				     to_ronic_cq(ibcq)->cqn, count, period);
}

const struct ib_device_ops ronic_cq_ops = {
	.create_cq = ronic_create_cq,
	.destroy_cq = ronic_destroy_cq,
	.modify_cq = ronic_modify_cq,
	.resize_user_cq = ronic_resize_cq_op,

	INIT_RDMA_OBJ_SIZE(ib_cq, ronic_cq, ibcq),
};
