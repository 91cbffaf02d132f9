// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Shared receive queues.
 */
#include "ronic.h"

/* Plan @queue, and allocate its ring and @num_tags wr_ids. */
static int ronic_alloc_shared_rq(struct ronic_shared_rq *queue,
				 struct ronic_buf *buf, struct ibv_pd *pd,
				 u32 depth, u32 max_sge, u32 num_tags)
{
	struct ronic_wq *wq = &queue->wq;
	int err;

	if (ronic_srq_plan(wq, depth, max_sge))
		return EINVAL;

	wq->wr_ids = calloc(num_tags, sizeof(*wq->wr_ids));
	if (!wq->wr_ids)
		return ENOMEM;

	err = ronic_buf_alloc(buf, pd, RONIC_RESOURCE_SRQ, &wq->ring);
	if (err)
		free(wq->wr_ids);
	return err;
}

static void ronic_free_shared_rq(struct ronic_shared_rq *queue,
				 struct ronic_buf *buf)
{
	ronic_buf_free(buf);
	free(queue->wq.wr_ids);
}

static struct ibv_srq *ronic_create_srq(struct ibv_pd *pd,
					struct ibv_srq_init_attr *init)
{
	struct {
		struct ibv_create_srq core;
		struct ronic_ib_create_srq drv;
	} cmd = {};
	struct ronic_srq *srq = calloc(1, sizeof(*srq));
	struct ib_uverbs_create_srq_resp resp = {};
	struct ibv_srq_attr *attr = &init->attr;
	int err;

	if (!srq)
		return NULL;

	err = ronic_alloc_shared_rq(&srq->queue, &srq->buf, pd, attr->max_wr,
				    attr->max_sge, attr->max_wr);
	if (err)
		goto err_free_srq;

	ronic_srq_init(&srq->queue, srq->buf.addr, srq->queue.wq.wr_ids);
	attr->max_sge = srq->queue.wq.max_sge;
	cmd.drv.ring = ronic_describe_ring(&srq->queue.wq.ring);
	err = ibv_cmd_create_srq(pd, &srq->vsrq.srq, init, &cmd.core, sizeof(cmd),
				 &resp, sizeof(resp));
	if (err)
		goto err_free_queue;

	ronic_lock_init(&srq->lock, ronic_pd_is_threaded(pd));
	return &srq->vsrq.srq;

err_free_queue:
	ronic_free_shared_rq(&srq->queue, &srq->buf);
err_free_srq:
	return ronic_free_and_fail(srq, err);
}

static struct ibv_srq *ronic_create_srq_ex(struct ibv_context *context,
					   struct ibv_srq_init_attr_ex *ex)
{
	struct ibv_srq_init_attr init = { ex->srq_context, ex->attr };
	struct ibv_srq *srq;

	if (!check_comp_mask(ex->comp_mask,
			     IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD) ||
	    (ex->comp_mask & IBV_SRQ_INIT_ATTR_TYPE && ex->srq_type != IBV_SRQT_BASIC))
		return ronic_free_and_fail(NULL, EOPNOTSUPP);
	if (!(ex->comp_mask & IBV_SRQ_INIT_ATTR_PD) || !ex->pd)
		return ronic_free_and_fail(NULL, EINVAL);

	srq = ibv_create_srq(ex->pd, &init);
	if (srq)
		ex->attr = init.attr;
	return srq;
}

/* With the SRQ locked, so that the copy stays true until the device has it. */
static int ronic_resize_srq(struct ronic_srq *srq, struct ibv_srq_attr *attr)
{
	struct {
		struct ibv_modify_srq core;
		struct ronic_ib_create_srq drv;
	} cmd = {};
	struct ibv_srq *ibsrq = &srq->vsrq.srq;
	struct ronic_shared_rq queue;
	struct ronic_buf buf;
	int err;

	err = ronic_alloc_shared_rq(&queue, &buf, ibsrq->pd, attr->max_wr,
				    srq->queue.wq.max_sge,
				    ronic_srq_tags_for(&srq->queue, attr->max_wr));
	if (err)
		return err;

	err = -ronic_srq_copy(&queue, &srq->queue, buf.addr, queue.wq.wr_ids);
	if (err)
		goto err_free_queue;

	cmd.drv.ring = ronic_describe_ring(&queue.wq.ring);
	err = ibv_cmd_modify_srq(ibsrq, attr, IBV_SRQ_MAX_WR, &cmd.core, sizeof(cmd));
	if (err)
		goto err_free_queue;

	ronic_free_shared_rq(&srq->queue, &srq->buf);
	srq->queue = queue;
	srq->buf = buf;
	return 0;

err_free_queue:
	ronic_free_shared_rq(&queue, &buf);
	return err;
}

/*
 * A resize is a request of its own. If one that also set the limit failed, there
 * would be no telling which ring the device is using.
 */
static int ronic_modify_srq(struct ibv_srq *ibsrq, struct ibv_srq_attr *attr, int mask)
{
	struct ronic_srq *srq = to_rsrq(ibsrq);
	struct ibv_modify_srq cmd;
	int err;

	if (mask & IBV_SRQ_MAX_WR) {
		mask &= ~IBV_SRQ_MAX_WR;
		if (mask && (mask != IBV_SRQ_LIMIT || attr->srq_limit > attr->max_wr))
			return EINVAL;

		ronic_lock(&srq->lock);
		err = ronic_resize_srq(srq, attr);
		ronic_unlock(&srq->lock);
		if (err || !mask)
			return err;
	}
	return ibv_cmd_modify_srq(ibsrq, attr, mask, &cmd, sizeof(cmd));
}

static int ronic_query_srq(struct ibv_srq *srq, struct ibv_srq_attr *attr)
{
	struct ibv_query_srq cmd;

	return ibv_cmd_query_srq(srq, attr, &cmd, sizeof(cmd));
}

static int ronic_destroy_srq(struct ibv_srq *ibsrq)
{
	struct ronic_srq *srq = to_rsrq(ibsrq);
	int err;

	err = ibv_cmd_destroy_srq(ibsrq);
	if (err)
		return err;

	ronic_free_shared_rq(&srq->queue, &srq->buf);
	free(srq);
	return 0;
}

static int ronic_post_srq_recv(struct ibv_srq *ibsrq, struct ibv_recv_wr *first,
			       struct ibv_recv_wr **bad_wr)
{
	struct ronic_srq *srq = to_rsrq(ibsrq);
	const struct ibv_recv_wr *wr = first;
	int err;

	ronic_lock(&srq->lock);
	err = -ronic_srq_post(&srq->queue, &wr);
	ronic_unlock(&srq->lock);
	if (unlikely(err))
		*bad_wr = (struct ibv_recv_wr *)wr;
	return err;
}

const struct verbs_context_ops ronic_srq_ops = {
	.create_srq = ronic_create_srq,
	.create_srq_ex = ronic_create_srq_ex,
	.destroy_srq = ronic_destroy_srq,
	.modify_srq = ronic_modify_srq,
	.post_srq_recv = ronic_post_srq_recv,
	.query_srq = ronic_query_srq,
};
