// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Posting the kernel's work requests.
 */
#include "trace.h"
#include "verbs.h"

/* The kernel has no request structures for flush, atomic write or bind. */
static int ronic_opcode(enum ib_wr_opcode opcode)
{
	switch (opcode) {
	case IB_WR_SEND:
		return RONIC_OP_SEND;
	case IB_WR_SEND_WITH_IMM:
		return RONIC_OP_SEND_IMM;
	case IB_WR_SEND_WITH_INV:
		return RONIC_OP_SEND_INV;
	case IB_WR_RDMA_WRITE:
		return RONIC_OP_WRITE;
	case IB_WR_RDMA_WRITE_WITH_IMM:
		return RONIC_OP_WRITE_IMM;
	case IB_WR_RDMA_READ:
		return RONIC_OP_READ;
	case IB_WR_ATOMIC_CMP_AND_SWP:
		return RONIC_OP_CMP_SWAP;
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return RONIC_OP_FETCH_ADD;
	case IB_WR_LOCAL_INV:
		return RONIC_OP_LOCAL_INV;
	case IB_WR_REG_MR:
		return RONIC_OP_REG_MR;
	default:
		return -EINVAL;
	}
}

static bool ronic_is_datagram(const struct ronic_qp *qp)
{
	return qp->ibqp.qp_type == IB_QPT_UD || qp->ibqp.qp_type == IB_QPT_GSI;
}

/* Sends are taken from RTS on, and in ERR, whoever moved the QP there. */
static bool ronic_may_send(const struct ronic_qp *qp)
{
	return likely(READ_ONCE(qp->state) >= IB_QPS_RTS) ||
	       ronic_ring_is_flushing(&qp->sq.ring) ||
	       ronic_is_dead(to_ronic_dev(qp->ibqp.device));
}

static u32 ronic_qp_opcodes(const struct ronic_qp *qp)
{
	/* ib_drain_sq() posts a WRITE to a QP of any type, to see it flushed. */
	if (qp->ibqp.qp_type == IB_QPT_RC || READ_ONCE(qp->state) == IB_QPS_ERR)
		return RONIC_RC_OPS;
	return ronic_is_datagram(qp) ? RONIC_UD_OPS : RONIC_UC_OPS;
}

static void ronic_build_reg(struct ronic_sqe *sqe, const struct ib_reg_wr *wr)
{
	const struct ib_mr *ibmr = wr->mr;

	ronic_sqe_set_reg(sqe, wr->key, ibmr->iova, ibmr->length,
			  to_ronic_mr(ibmr)->pages_dma, ilog2(ibmr->page_size),
			  ronic_access(wr->access) |
			  ronic_relaxed_access(to_ronic_dev(ibmr->device)));
}

static void ronic_build_atomic(struct ronic_sqe *sqe,
			       const struct ib_atomic_wr *wr)
{
	ronic_sqe_set_remote(sqe, wr->remote_addr, wr->rkey);
	if (sqe->opcode == RONIC_OP_CMP_SWAP)
		ronic_sqe_set_atomic(sqe, wr->swap, wr->compare_add);
	else
		ronic_sqe_set_atomic(sqe, wr->compare_add, 0);
}

static int ronic_build_sqe(struct ronic_qp *qp, struct ronic_sqe *sqe,
			   const struct ib_send_wr *wr)
{
	int opcode = ronic_opcode(wr->opcode);

	if (opcode < 0 || !ronic_op_in(opcode, ronic_qp_opcodes(qp)))
		return -EINVAL;

	ronic_sqe_init(sqe, opcode, wr->send_flags);
	if (opcode == RONIC_OP_SEND_IMM || opcode == RONIC_OP_WRITE_IMM)
		ronic_sqe_set_imm(sqe, wr->ex.imm_data);

	switch (opcode) {
	case RONIC_OP_SEND:
	case RONIC_OP_SEND_IMM:
		if (ronic_is_datagram(qp))
			ronic_sqe_set_ud(sqe, &to_ronic_ah(ud_wr(wr)->ah)->av,
					 ud_wr(wr)->remote_qpn,
					 ud_wr(wr)->remote_qkey);
		break;
	case RONIC_OP_SEND_INV:
		ronic_sqe_set_invalidate(sqe, wr->ex.invalidate_rkey);
		break;
	case RONIC_OP_WRITE:
	case RONIC_OP_WRITE_IMM:
	case RONIC_OP_READ:
		ronic_sqe_set_remote(sqe, rdma_wr(wr)->remote_addr,
				     rdma_wr(wr)->rkey);
		break;
	case RONIC_OP_CMP_SWAP:
	case RONIC_OP_FETCH_ADD:
		ronic_build_atomic(sqe, atomic_wr(wr));
		break;
	case RONIC_OP_LOCAL_INV:
		ronic_sqe_set_invalidate(sqe, wr->ex.invalidate_rkey);
		return 0;
	case RONIC_OP_REG_MR:
		ronic_build_reg(sqe, reg_wr(wr));
		return 0;
	}

	return ronic_sqe_set_data(&qp->sq, sqe, wr->sg_list, wr->num_sge,
				  wr->send_flags);
}

static int ronic_push_send(struct ronic_qp *qp, const struct ib_send_wr *wr)
{
	struct ronic_sqe *sqe;
	int err;

	lockdep_assert_held(&qp->sq_lock);

	if (!ronic_may_send(qp))
		return -EINVAL;

	sqe = ronic_sq_reserve(&qp->sq);
	if (!sqe)
		return -ENOMEM;

	err = ronic_build_sqe(qp, sqe, wr);
	if (err)
		return err;

	trace_ronic_post_send(to_ronic_dev(qp->ibqp.device), qp->ibqp.qp_num,
			      qp->sq.head, sqe);
	ronic_sq_push(&qp->sq, wr->wr_id);
	return 0;
}

/* Under the queue's lock: either a flush sees the work, or this sees death. */
static void ronic_flush_if_dead(struct ronic_dev *dev)
{
	if (unlikely(ronic_is_dead(dev)))
		ronic_repeat_dead_event(dev);
}

static int ronic_post_send(struct ib_qp *ibqp, const struct ib_send_wr *wr,
			   const struct ib_send_wr **bad_wr)
{
	struct ronic_dev *dev = to_ronic_dev(ibqp->device);
	struct ronic_qp *qp = to_ronic_qp(ibqp);
	const struct ib_send_wr *first = wr;
	unsigned long irq_flags;
	int err = 0;

	spin_lock_irqsave(&qp->sq_lock, irq_flags);
	for (; wr; wr = wr->next) {
		err = ronic_push_send(qp, wr);
		if (unlikely(err)) {
			*bad_wr = wr;
			break;
		}
	}

	if (wr != first) {
		ronic_sq_ring(&qp->sq, dev->doorbells, ibqp->qp_num);
		ronic_flush_if_dead(dev);
	}
	spin_unlock_irqrestore(&qp->sq_lock, irq_flags);
	return err;
}

static int ronic_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			   const struct ib_recv_wr **bad_wr)
{
	struct ronic_dev *dev = to_ronic_dev(ibqp->device);
	struct ronic_qp *qp = to_ronic_qp(ibqp);
	unsigned long irq_flags;
	int err = -EINVAL;

	spin_lock_irqsave(&qp->rq_lock, irq_flags);
	if (likely(!ibqp->srq && READ_ONCE(qp->state) != IB_QPS_RESET)) {
		err = ronic_rq_post(&qp->rq, &wr, dev->doorbells, ibqp->qp_num);
		ronic_flush_if_dead(dev);
	}
	if (unlikely(err))
		*bad_wr = wr;
	spin_unlock_irqrestore(&qp->rq_lock, irq_flags);
	return err;
}

static int ronic_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			       const struct ib_recv_wr **bad_wr)
{
	struct ronic_srq *srq = to_ronic_srq(ibsrq);
	unsigned long irq_flags;
	int err;

	spin_lock_irqsave(&srq->lock, irq_flags);
	err = ronic_srq_post(&srq->rq, &wr);
	if (unlikely(err))
		*bad_wr = wr;
	spin_unlock_irqrestore(&srq->lock, irq_flags);
	return err;
}

const struct ib_device_ops ronic_post_ops = {
	.post_recv = ronic_post_recv,
	.post_send = ronic_post_send,
	.post_srq_recv = ronic_post_srq_recv,
};
