// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Polling and arming completion queues, by ibv_poll_cq() or ibv_start_poll().
 */
#include "ronic.h"

static bool ronic_retire_shared(struct ronic_srq *srq,
				const struct ronic_cqe *cqe, u64 *wr_id)
{
	bool found;

	ronic_lock(&srq->lock);
	found = ronic_srq_retire(&srq->queue, cqe, wr_id);
	ronic_unlock(&srq->lock);
	return found;
}

static inline bool ronic_retire(struct ronic_qp *qp, const struct ronic_cqe *cqe,
				u64 *wr_id)
{
	if (!ronic_cqe_is_recv(cqe))
		return ronic_wq_retire(&qp->sq, cqe, wr_id);
	if (!qp->vqp.qp.srq)
		return ronic_wq_retire(&qp->rq, cqe, wr_id);
	return ronic_retire_shared(to_rsrq(qp->vqp.qp.srq), cqe, wr_id);
}

/*
 * Make the ring's next entry the current one, and retire its work. An entry that
 * names no outstanding work, as one torn by an overrun may, is dropped.
 */
static inline bool ronic_poll_ring(struct ronic_cq *cq, u64 *wr_id)
{
	struct ronic_qp_table *table = &to_rctx(cq->vcq.cq.context)->qp_table;
	struct ronic_cqe *cqe = &cq->current;
	struct ronic_qp *qp;

	while (ronic_cq_poll(&cq->queue, cqe)) {
		qp = ronic_qp_table_find(table, le32toh(cqe->qpn));
		if (likely(qp && ronic_retire(qp, cqe, wr_id)))
			return true;
	}
	return false;
}

/* Returns 0, ENOENT if there is no completion yet, or EIO if none will come. */
static inline int ronic_poll_one(struct ronic_cq *cq, uint64_t *wr_id)
{
	/* Asked first, so that no entry lands after its work was flushed. */
	bool dead = ronic_ring_is_flushing(&cq->queue.ring);
	u64 id;

	if (!ronic_poll_ring(cq, &id)) {
		if (likely(!dead))
			return ENOENT;
		if (!ronic_flush_next(cq, &id))
			return EIO;
	}
	*wr_id = id;
	return 0;
}

/* Immediate data stays in network order; an invalidated key takes its place. */
static inline __be32 ronic_cqe_wc_imm(const struct ronic_cqe *cqe)
{
	return cqe->flags & RONIC_CQE_INV ? le32toh(cqe->invalidated_key) : cqe->imm;
}

/*
 * RoCE carries no service level. For a datagram, other providers put its kind
 * of IP header there, and UCX drops every IPv4 datagram unless it finds that.
 */
static inline u8 ronic_cqe_wc_sl(const struct ronic_cqe *cqe)
{
	enum { SL_IPV6 = 1, SL_IPV4 = 2 };

	if (!(cqe->flags & RONIC_CQE_GRH))
		return cqe->sl;
	return cqe->flags & RONIC_CQE_IPV4 ? SL_IPV4 : SL_IPV6;
}

static int ronic_poll_cq(struct ibv_cq *ibcq, int max, struct ibv_wc *wc)
{
	struct ronic_cq *cq = to_rcq(ibcq);
	const struct ronic_cqe *cqe = &cq->current;
	int count, err = 0;

	ronic_lock(&cq->lock);
	for (count = 0; count < max; count++, wc++) {
		err = ronic_poll_one(cq, &wc->wr_id);
		if (err)
			break;

		wc->status = cqe->status;
		wc->opcode = ronic_cqe_wc_opcode(cqe);
		wc->vendor_err = 0;
		wc->byte_len = le32toh(cqe->byte_len);
		wc->imm_data = ronic_cqe_wc_imm(cqe);
		wc->qp_num = le32toh(cqe->qpn);
		wc->src_qp = le32toh(cqe->src_qpn);
		wc->wc_flags = ronic_cqe_wc_flags(cqe);
		wc->pkey_index = 0;
		wc->slid = 0;
		wc->sl = ronic_cqe_wc_sl(cqe);
		wc->dlid_path_bits = 0;
	}
	ronic_unlock(&cq->lock);
	return unlikely(err == EIO) && !count ? -EIO : count;
}

/* When the device dies, the driver sets the flag and then sends a last event. */
static int ronic_req_notify_cq(struct ibv_cq *ibcq, int solicited_only)
{
	struct ronic_cq *cq = to_rcq(ibcq);
	bool dead;

	ronic_cq_arm(to_rctx(ibcq->context)->doorbells, cq->cqn, solicited_only);

	ronic_lock(&cq->ring_lock);
	dead = ronic_ring_is_flushing(&cq->queue.ring);
	ronic_unlock(&cq->ring_lock);
	return unlikely(dead) ? EIO : 0;
}

const struct verbs_context_ops ronic_poll_ops = {
	.poll_cq = ronic_poll_cq,
	.req_notify_cq = ronic_req_notify_cq,
};

/* Remove the entries of a QP that the device has reset or destroyed. */
void ronic_cq_remove_qp(struct ronic_cq *cq, struct ronic_qp *qp)
{
	struct ronic_srq *srq = qp->vqp.qp.srq ? to_rsrq(qp->vqp.qp.srq) : NULL;

	ronic_lock(&cq->lock);
	if (srq)
		ronic_lock(&srq->lock);
	ronic_cq_clean(&cq->queue, qp->vqp.qp.qp_num, srq ? &srq->queue : NULL);
	if (srq)
		ronic_unlock(&srq->lock);
	ronic_unlock(&cq->lock);
}

static struct ronic_cq *ex_to_rcq(struct ibv_cq_ex *cq)
{
	return container_of(cq, struct ronic_cq, vcq.cq_ex);
}

static int ronic_next_poll(struct ibv_cq_ex *ibcq)
{
	struct ronic_cq *cq = ex_to_rcq(ibcq);
	int err = ronic_poll_one(cq, &ibcq->wr_id);

	if (!err)
		ibcq->status = cq->current.status;
	return err;
}

static void ronic_end_poll(struct ibv_cq_ex *cq)
{
	ronic_unlock(&ex_to_rcq(cq)->lock);
}

static int ronic_start_poll(struct ibv_cq_ex *cq, struct ibv_poll_cq_attr *attr)
{
	int err;

	if (unlikely(attr && attr->comp_mask))
		return EINVAL;

	ronic_lock(&ex_to_rcq(cq)->lock);
	err = ronic_next_poll(cq);
	if (err)
		ronic_end_poll(cq);
	return err;
}

static enum ibv_wc_opcode ronic_read_opcode(struct ibv_cq_ex *cq)
{
	return ronic_cqe_wc_opcode(&ex_to_rcq(cq)->current);
}

static u32 ronic_read_byte_len(struct ibv_cq_ex *cq)
{
	return le32toh(ex_to_rcq(cq)->current.byte_len);
}

static __be32 ronic_read_imm_data(struct ibv_cq_ex *cq)
{
	return ronic_cqe_wc_imm(&ex_to_rcq(cq)->current);
}

static u32 ronic_read_qp_num(struct ibv_cq_ex *cq)
{
	return le32toh(ex_to_rcq(cq)->current.qpn);
}

static u32 ronic_read_src_qp(struct ibv_cq_ex *cq)
{
	return le32toh(ex_to_rcq(cq)->current.src_qpn);
}

static unsigned int ronic_read_wc_flags(struct ibv_cq_ex *cq)
{
	return ronic_cqe_wc_flags(&ex_to_rcq(cq)->current);
}

static u8 ronic_read_sl(struct ibv_cq_ex *cq)
{
	return ronic_cqe_wc_sl(&ex_to_rcq(cq)->current);
}

static uint64_t ronic_read_completion_ts(struct ibv_cq_ex *cq)
{
	return le64toh(ex_to_rcq(cq)->current.timestamp);
}

/* The device has no vendor error codes, and RoCE has no LIDs. */
static u32 ronic_read_zero32(struct ibv_cq_ex *cq)
{
	return 0;
}

static u8 ronic_read_zero8(struct ibv_cq_ex *cq)
{
	return 0;
}

void ronic_cq_set_ex_ops(struct ronic_cq *cq)
{
	struct ibv_cq_ex *ex = &cq->vcq.cq_ex;

	ex->start_poll = ronic_start_poll;
	ex->next_poll = ronic_next_poll;
	ex->end_poll = ronic_end_poll;
	ex->read_opcode = ronic_read_opcode;
	ex->read_vendor_err = ronic_read_zero32;
	ex->read_byte_len = ronic_read_byte_len;
	ex->read_imm_data = ronic_read_imm_data;
	ex->read_qp_num = ronic_read_qp_num;
	ex->read_src_qp = ronic_read_src_qp;
	ex->read_wc_flags = ronic_read_wc_flags;
	ex->read_slid = ronic_read_zero32;
	ex->read_sl = ronic_read_sl;
	ex->read_dlid_path_bits = ronic_read_zero8;
	ex->read_completion_ts = ronic_read_completion_ts;
}
