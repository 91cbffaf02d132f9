// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating, modifying and destroying queue pairs.
 */
#include "post.h"

/* What a transport can do; nothing, if the device does not have it. */
static u32 ronic_qp_opcodes(enum ibv_qp_type type)
{
	switch (type) {
	case IBV_QPT_RC:
		return RONIC_RC_OPS;
	case IBV_QPT_UC:
		return RONIC_UC_OPS;
	case IBV_QPT_UD:
		return RONIC_UD_OPS;
	default:
		return 0;
	}
}

static int ronic_plan_qp(struct ronic_qp *qp,
			 const struct ibv_qp_init_attr_ex *attr)
{
	const struct ibv_qp_cap *cap = &attr->cap;
	u32 mask = attr->comp_mask;
	int err;

	qp->opcodes = ronic_qp_opcodes(attr->qp_type);
	if (!qp->opcodes ||
	    !check_comp_mask(mask, IBV_QP_INIT_ATTR_PD |
				   IBV_QP_INIT_ATTR_CREATE_FLAGS |
				   IBV_QP_INIT_ATTR_SEND_OPS_FLAGS) ||
	    (mask & IBV_QP_INIT_ATTR_CREATE_FLAGS && attr->create_flags) ||
	    (mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS &&
	     !ronic_wr_ops_supported(qp, attr->send_ops_flags)))
		return EOPNOTSUPP;

	if (!(mask & IBV_QP_INIT_ATTR_PD) || !attr->pd || !attr->send_cq ||
	    !attr->recv_cq)
		return EINVAL;

	err = ronic_sq_plan(&qp->sq, cap->max_send_wr, cap->max_send_sge,
			    cap->max_inline_data);
	if (!err && !attr->srq)
		err = ronic_rq_plan(&qp->rq, cap->max_recv_wr, cap->max_recv_sge);
	return -err;
}

static struct ibv_qp_cap ronic_qp_cap(const struct ronic_qp *qp)
{
	return (struct ibv_qp_cap){
		.max_send_wr = qp->sq.depth,
		.max_recv_wr = qp->rq.depth,
		.max_send_sge = qp->sq.max_sge,
		.max_recv_sge = qp->rq.max_sge,
		.max_inline_data = qp->sq.max_inline,
	};
}

static int ronic_alloc_wq(struct ronic_wq *wq, struct ronic_buf *buf,
			  struct ibv_pd *pd, struct ronic_ib_ring *desc)
{
	int err;

	wq->wr_ids = calloc(ronic_wq_slots(wq), sizeof(*wq->wr_ids));
	if (!wq->wr_ids)
		return ENOMEM;

	err = ronic_buf_alloc(buf, pd, RONIC_RESOURCE_QP, &wq->ring);
	if (err)
		return err;

	ronic_wq_init(wq, buf->addr, wq->wr_ids);
	*desc = ronic_describe_ring(&wq->ring);
	return 0;
}

/* Also for a QP whose queues were only partly allocated. */
static void ronic_free_wqs(struct ronic_qp *qp)
{
	ronic_buf_free(&qp->sq_buf);
	ronic_buf_free(&qp->rq_buf);
	free(qp->sq.wr_ids);
	free(qp->rq.wr_ids);
}

static struct ibv_qp *ronic_create_qp_ex(struct ibv_context *context,
					 struct ibv_qp_init_attr_ex *attr)
{
	struct {
		struct ibv_create_qp_ex core;
		struct ronic_ib_create_qp drv;
	} cmd = {};
	struct ib_uverbs_ex_create_qp_resp resp = {};
	struct ronic_context *ctx = to_rctx(context);
	struct ronic_qp *qp = calloc(1, sizeof(*qp));
	int err;

	if (!qp)
		return NULL;

	err = ronic_plan_qp(qp, attr);
	if (!err)
		err = ronic_alloc_wq(&qp->sq, &qp->sq_buf, attr->pd, &cmd.drv.sq);
	if (!err && !attr->srq)
		err = ronic_alloc_wq(&qp->rq, &qp->rq_buf, attr->pd, &cmd.drv.rq);
	if (err)
		goto err_free_wqs;

	attr->cap = ronic_qp_cap(qp);
	err = ibv_cmd_create_qp_ex2(context, &qp->vqp, attr, &cmd.core,
				    sizeof(cmd), &resp, sizeof(resp));
	if (err)
		goto err_free_wqs;

	qp->doorbells = ctx->doorbells;
	ronic_lock_init(&qp->sq_lock, ronic_pd_is_threaded(attr->pd));
	ronic_lock_init(&qp->rq_lock, ronic_pd_is_threaded(attr->pd));
	if (attr->comp_mask & IBV_QP_INIT_ATTR_SEND_OPS_FLAGS)
		ronic_qp_set_ex_ops(qp);

	err = ronic_qp_table_add(&ctx->qp_table, qp);
	if (err)
		goto err_destroy_qp;

	ronic_flush_join(qp);
	return &qp->vqp.qp;

err_destroy_qp:
	ibv_cmd_destroy_qp(&qp->vqp.qp);
err_free_wqs:
	ronic_free_wqs(qp);
	return ronic_free_and_fail(qp, err);
}

static struct ibv_qp *ronic_create_qp(struct ibv_pd *pd,
				      struct ibv_qp_init_attr *attr)
{
	struct ibv_qp_init_attr_ex ex = {
		.qp_context = attr->qp_context,
		.send_cq = attr->send_cq,
		.recv_cq = attr->recv_cq,
		.srq = attr->srq,
		.cap = attr->cap,
		.qp_type = attr->qp_type,
		.sq_sig_all = attr->sq_sig_all,
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
	};
	struct ibv_qp *qp = ronic_create_qp_ex(pd->context, &ex);

	if (qp)
		attr->cap = ex.cap;
	return qp;
}

/* From here on, no poller has a reason to touch the QP. */
static void ronic_remove_completions(struct ronic_qp *qp)
{
	struct ibv_qp *ibqp = &qp->vqp.qp;

	ronic_flush_leave(qp);
	ronic_cq_remove_qp(to_rcq(ibqp->send_cq), qp);
	if (ibqp->recv_cq != ibqp->send_cq)
		ronic_cq_remove_qp(to_rcq(ibqp->recv_cq), qp);
}

static void ronic_reset_wq(struct ronic_wq *wq, struct ronic_lock *lock)
{
	ronic_lock(lock);
	ronic_wq_reset(wq);
	ronic_unlock(lock);
}

static int ronic_modify_qp(struct ibv_qp *ibqp, struct ibv_qp_attr *attr, int mask)
{
	struct ronic_qp *qp = to_rqp(ibqp);
	struct ibv_modify_qp cmd = {};
	int err;

	err = ibv_cmd_modify_qp(ibqp, attr, mask, &cmd, sizeof(cmd));
	if (err)
		return err;

	if (mask & IBV_QP_STATE && attr->qp_state == IBV_QPS_RESET) {
		ronic_remove_completions(qp);
		ronic_reset_wq(&qp->sq, &qp->sq_lock);
		if (!ibqp->srq)
			ronic_reset_wq(&qp->rq, &qp->rq_lock);
		ronic_flush_join(qp);
	}
	return 0;
}

static int ronic_query_qp(struct ibv_qp *qp, struct ibv_qp_attr *attr, int mask,
			  struct ibv_qp_init_attr *init_attr)
{
	struct ibv_query_qp cmd;

	return ibv_cmd_query_qp(qp, attr, mask, init_attr, &cmd, sizeof(cmd));
}

/*
 * A message lands in a strict region in rising order of its bytes. By its manual
 * page, this verb says nothing about regions with relaxed ordering.
 */
static int ronic_query_qp_data_in_order(struct ibv_qp *qp, enum ibv_wr_opcode op,
					u32 flags)
{
	if (op != IBV_WR_SEND && op != IBV_WR_RDMA_WRITE && op != IBV_WR_RDMA_READ)
		return 0;
	if (!ronic_op_in(ronic_opcode_of(op), to_rqp(qp)->opcodes))
		return 0;
	return IBV_QUERY_QP_DATA_IN_ORDER_WHOLE_MSG;
}

static int ronic_destroy_qp(struct ibv_qp *ibqp)
{
	struct ronic_qp *qp = to_rqp(ibqp);
	int err;

	err = ibv_cmd_destroy_qp(ibqp);
	if (err)
		return err;

	ronic_remove_completions(qp);
	ronic_qp_table_remove(&to_rctx(ibqp->context)->qp_table, qp);
	ronic_free_wqs(qp);
	free(qp);
	return 0;
}

const struct verbs_context_ops ronic_qp_ops = {
	.attach_mcast = ibv_cmd_attach_mcast,
	.create_qp = ronic_create_qp,
	.create_qp_ex = ronic_create_qp_ex,
	.destroy_qp = ronic_destroy_qp,
	.detach_mcast = ibv_cmd_detach_mcast,
	.modify_qp = ronic_modify_qp,
	.query_qp = ronic_query_qp,
	.query_qp_data_in_order = ronic_query_qp_data_in_order,
};
