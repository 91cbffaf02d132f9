// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating, resizing and destroying completion queues.
 */
#include "ronic.h"

#define RONIC_WC_FIELDS (IBV_WC_STANDARD_FLAGS | IBV_WC_EX_WITH_COMPLETION_TIMESTAMP)

/* Ask the device what it grants for @requested, and plan a ring for that. */
static int ronic_negotiate_cq(struct ibv_context *context, u32 requested,
			      struct ronic_ring *ring, u32 *depth)
{
	DECLARE_COMMAND_BUFFER(cmd, RONIC_IB_OBJECT_DEVICE,
			       RONIC_IB_METHOD_NEGOTIATE_CQ, 3);
	u32 log_slots;
	int err;

	fill_attr_in_uint32(cmd, RONIC_IB_ATTR_CQ_REQUESTED, requested);
	fill_attr_out_ptr(cmd, RONIC_IB_ATTR_CQ_DEPTH, depth);
	fill_attr_out_ptr(cmd, RONIC_IB_ATTR_CQ_LOG_SLOTS, &log_slots);
	err = execute_ioctl(context, cmd);
	if (err)
		return err;

	return -ronic_cq_plan(ring, requested, *depth, log_slots);
}

static int ronic_check_cq_attr(const struct ibv_cq_init_attr_ex *attr, u32 flags)
{
	if (!check_comp_mask(attr->comp_mask, IBV_CQ_INIT_ATTR_MASK_FLAGS |
					      IBV_CQ_INIT_ATTR_MASK_PD) ||
	    !check_comp_mask(attr->wc_flags, RONIC_WC_FIELDS) ||
	    !check_comp_mask(flags, IBV_CREATE_CQ_ATTR_SINGLE_THREADED |
				    IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN))
		return EOPNOTSUPP;

	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD &&
	    (!attr->parent_domain || !to_rpd(attr->parent_domain)->parent.pd))
		return EINVAL;
	return 0;
}

static struct ibv_cq_ex *ronic_create_cq_ex(struct ibv_context *context,
					    struct ibv_cq_init_attr_ex *attr)
{
	struct {
		struct ibv_create_cq_ex core;
		struct ronic_ib_create_cq drv;
	} cmd = {};
	struct {
		struct ib_uverbs_ex_create_cq_resp core;
		struct ronic_ib_create_cq_resp drv;
	} resp = {};
	u32 flags = attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_FLAGS ? attr->flags : 0;
	struct ibv_pd *pd = NULL;
	struct ronic_cq *cq;
	int err;

	err = ronic_check_cq_attr(attr, flags);
	if (err)
		return ronic_free_and_fail(NULL, err);
	if (attr->comp_mask & IBV_CQ_INIT_ATTR_MASK_PD)
		pd = attr->parent_domain;

	cq = calloc(1, sizeof(*cq));
	if (!cq)
		return NULL;

	err = ronic_negotiate_cq(context, attr->cqe, &cq->queue.ring,
				 &cmd.drv.depth);
	if (err)
		goto err_free_cq;

	err = ronic_buf_alloc(&cq->buf, pd, RONIC_RESOURCE_CQ, &cq->queue.ring);
	if (err)
		goto err_free_cq;

	ronic_cq_init(&cq->queue, cq->buf.addr,
		      flags & IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN);
	cmd.drv.ring = ronic_describe_ring(&cq->queue.ring);
	err = ibv_cmd_create_cq_ex(context, attr, &cq->vcq, &cmd.core,
				   sizeof(cmd), &resp.core, sizeof(resp), 0);
	if (err)
		goto err_free_buf;

	cq->cqn = resp.drv.cqn;
	ronic_lock_init(&cq->lock, ronic_pd_is_threaded(pd) &&
			!(flags & IBV_CREATE_CQ_ATTR_SINGLE_THREADED));
	ronic_lock_init(&cq->ring_lock, true);
	list_head_init(&cq->feeders);
	pthread_mutex_init(&cq->resize_mutex, NULL);
	ronic_cq_set_ex_ops(cq);
	return &cq->vcq.cq_ex;

err_free_buf:
	ronic_buf_free(&cq->buf);
err_free_cq:
	return ronic_free_and_fail(cq, err);
}

static struct ibv_cq *ronic_create_cq(struct ibv_context *context, int cqe,
				      struct ibv_comp_channel *channel,
				      int comp_vector)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = cqe,
		.channel = channel,
		.comp_vector = comp_vector,
	};

	return ibv_cq_ex_to_cq(ronic_create_cq_ex(context, &attr));
}

/* Other threads go on polling while the device changes rings. */
static int ronic_switch_ring(struct ronic_cq *cq, int requested)
{
	struct {
		struct ibv_resize_cq core;
		struct ronic_ib_create_cq drv;
	} cmd = {};
	struct {
		struct ib_uverbs_resize_cq_resp core;
		struct ronic_ib_resize_cq_resp drv;
	} resp = {};
	struct ibv_pd *pd = cq->buf.pd ? &cq->buf.pd->ibpd : NULL;
	struct ibv_cq *ibcq = &cq->vcq.cq;
	struct ronic_ring ring;
	struct ronic_buf buf;
	int err;

	err = ronic_negotiate_cq(ibcq->context, requested, &ring, &cmd.drv.depth);
	if (err)
		return err;

	err = ronic_buf_alloc(&buf, pd, RONIC_RESOURCE_CQ, &ring);
	if (err)
		return err;

	ronic_lock(&cq->lock);
	ronic_cq_resize_begin(&cq->queue, &ring, buf.addr);
	ronic_unlock(&cq->lock);

	cmd.drv.ring = ronic_describe_ring(&cq->queue.next);
	err = ibv_cmd_resize_cq(ibcq, requested, &cmd.core, sizeof(cmd),
				&resp.core, sizeof(resp));

	ronic_lock(&cq->lock);
	ronic_lock(&cq->ring_lock);
	if (err)
		ronic_cq_resize_cancel(&cq->queue);
	else
		ronic_cq_resize_end(&cq->queue, resp.drv.producer);
	ronic_unlock(&cq->ring_lock);
	ronic_unlock(&cq->lock);

	if (err) {
		ronic_buf_free(&buf);
		return err;
	}
	ronic_buf_free(&cq->buf);
	cq->buf = buf;
	return 0;
}

static int ronic_resize_cq(struct ibv_cq *ibcq, int cqe)
{
	struct ronic_cq *cq = to_rcq(ibcq);
	int err;

	pthread_mutex_lock(&cq->resize_mutex);
	err = ronic_switch_ring(cq, cqe);
	pthread_mutex_unlock(&cq->resize_mutex);
	return err;
}

static int ronic_modify_cq(struct ibv_cq *cq, struct ibv_modify_cq_attr *attr)
{
	struct ibv_modify_cq cmd = {};

	return ibv_cmd_modify_cq(cq, attr, &cmd, sizeof(cmd));
}

static int ronic_destroy_cq(struct ibv_cq *ibcq)
{
	struct ronic_cq *cq = to_rcq(ibcq);
	int err;

	err = ibv_cmd_destroy_cq(ibcq);
	if (err)
		return err;

	ronic_buf_free(&cq->buf);
	free(cq);
	return 0;
}

const struct verbs_context_ops ronic_cq_ops = {
	.create_cq = ronic_create_cq,
	.create_cq_ex = ronic_create_cq_ex,
	.destroy_cq = ronic_destroy_cq,
	.modify_cq = ronic_modify_cq,
	.resize_cq = ronic_resize_cq,
};
