// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Posting lists of work requests to a QP.
 */
#include "post.h"

/* Each @type of window has its own verbs to bind it. */
int ronic_set_bind(struct ronic_sqe *sqe, enum ibv_mw_type type,
		   const struct ibv_mw *mw, u32 rkey,
		   const struct ibv_mw_bind_info *info)
{
	if (!mw || mw->type != type || (!info->mr && info->length))
		return EINVAL;

	ronic_sqe_set_bind(sqe, mw->rkey, rkey, info->mr ? info->mr->lkey : 0,
			   info->addr, info->length, info->mw_access_flags);
	return 0;
}

static inline int ronic_fill_sqe(struct ronic_qp *qp, struct ronic_sqe *sqe,
				 const struct ibv_send_wr *wr)
{
	switch (sqe->opcode) {
	case RONIC_OP_SEND_IMM:
		ronic_sqe_set_imm(sqe, wr->imm_data);
		SWITCH_FALLTHROUGH;
	case RONIC_OP_SEND:
		if (qp->vqp.qp.qp_type == IBV_QPT_UD &&
		    ronic_set_ah(sqe, wr->wr.ud.ah, wr->wr.ud.remote_qpn,
				 wr->wr.ud.remote_qkey))
			return EINVAL;
		break;
	case RONIC_OP_SEND_INV:
		ronic_sqe_set_invalidate(sqe, wr->invalidate_rkey);
		break;
	case RONIC_OP_WRITE_IMM:
		ronic_sqe_set_imm(sqe, wr->imm_data);
		SWITCH_FALLTHROUGH;
	case RONIC_OP_WRITE:
	case RONIC_OP_READ:
		ronic_sqe_set_remote(sqe, wr->wr.rdma.remote_addr, wr->wr.rdma.rkey);
		break;
	case RONIC_OP_CMP_SWAP:
		ronic_sqe_set_remote(sqe, wr->wr.atomic.remote_addr, wr->wr.atomic.rkey);
		ronic_sqe_set_atomic(sqe, wr->wr.atomic.swap, wr->wr.atomic.compare_add);
		break;
	case RONIC_OP_FETCH_ADD:
		ronic_sqe_set_remote(sqe, wr->wr.atomic.remote_addr, wr->wr.atomic.rkey);
		ronic_sqe_set_atomic(sqe, wr->wr.atomic.compare_add, 0);
		break;
	case RONIC_OP_LOCAL_INV:
		ronic_sqe_set_invalidate(sqe, wr->invalidate_rkey);
		return 0;
	case RONIC_OP_BIND_MW:
		return ronic_set_bind(sqe, IBV_MW_TYPE_2, wr->bind_mw.mw,
				      wr->bind_mw.rkey, &wr->bind_mw.bind_info);
	}
	return -ronic_sqe_set_data(&qp->sq, sqe, wr->sg_list, wr->num_sge,
				   wr->send_flags);
}

static int ronic_post_send(struct ibv_qp *ibqp, struct ibv_send_wr *first,
			   struct ibv_send_wr **bad_wr)
{
	struct ronic_qp *qp = to_rqp(ibqp);
	struct ronic_sqe *sqe;
	struct ibv_send_wr *wr;
	int err = 0;

	if (!ronic_may_send(qp)) {
		*bad_wr = first;
		return EINVAL;
	}

	ronic_lock(&qp->sq_lock);
	for (wr = first; wr; wr = wr->next) {
		err = ronic_start_sqe(qp, ronic_opcode_of(wr->opcode),
				      wr->send_flags, &sqe);
		if (likely(!err))
			err = ronic_fill_sqe(qp, sqe, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
		ronic_sq_push(&qp->sq, wr->wr_id);
	}
	if (likely(wr != first))
		ronic_sq_ring(&qp->sq, qp->doorbells, ibqp->qp_num);
	ronic_unlock(&qp->sq_lock);
	return err;
}

static int ronic_bind_mw(struct ibv_qp *ibqp, struct ibv_mw *mw,
			 struct ibv_mw_bind *bind)
{
	struct ronic_qp *qp = to_rqp(ibqp);
	u32 rkey = ibv_inc_rkey(mw->rkey);
	struct ronic_sqe *sqe;
	int err;

	if (!ronic_may_send(qp))
		return EINVAL;

	ronic_lock(&qp->sq_lock);
	err = ronic_start_sqe(qp, RONIC_OP_BIND_MW, bind->send_flags, &sqe);
	if (!err)
		err = ronic_set_bind(sqe, IBV_MW_TYPE_1, mw, rkey, &bind->bind_info);
	if (!err) {
		mw->rkey = rkey;
		ronic_sq_push(&qp->sq, bind->wr_id);
		ronic_sq_ring(&qp->sq, qp->doorbells, ibqp->qp_num);
	}
	ronic_unlock(&qp->sq_lock);
	return err;
}

static int ronic_post_recv(struct ibv_qp *ibqp, struct ibv_recv_wr *first,
			   struct ibv_recv_wr **bad_wr)
{
	const struct ibv_recv_wr *wr = first;
	struct ronic_qp *qp = to_rqp(ibqp);
	int err = EINVAL;

	if (likely(ibqp->state != IBV_QPS_RESET && !ibqp->srq)) {
		ronic_lock(&qp->rq_lock);
		err = -ronic_rq_post(&qp->rq, &wr, qp->doorbells, ibqp->qp_num);
		ronic_unlock(&qp->rq_lock);
	}
	if (unlikely(err))
		*bad_wr = (struct ibv_recv_wr *)wr;
	return err;
}

const struct verbs_context_ops ronic_post_ops = {
	.bind_mw = ronic_bind_mw,
	.post_recv = ronic_post_recv,
	.post_send = ronic_post_send,
};
