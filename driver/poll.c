// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Polling and arming the kernel's completion queues.
 */
#include "trace.h"
#include "verbs.h"

/* The lock pairs with ronic_flush_if_dead(). */
static bool ronic_flush_wq(struct ronic_wq *wq, spinlock_t *post_lock,
			   enum ronic_opcode opcode, u32 qpn,
			   struct ronic_cqe *cqe)
{
	bool found;

	spin_lock(post_lock);
	found = ronic_wq_flush(wq, opcode, qpn, cqe);
	spin_unlock(post_lock);
	return found;
}

/* Consumers wait for all their work before they let go of a device. */
static bool ronic_flush_next(struct ronic_cq *cq, struct ronic_cqe *cqe)
{
	struct ronic_qp *qp;
	unsigned long qpn;

	lockdep_assert_held(&cq->lock);

	xa_for_each(&cq->qps, qpn, qp) {
		if (qp->ibqp.send_cq == &cq->ibcq &&
		    ronic_flush_wq(&qp->sq, &qp->sq_lock, RONIC_OP_SEND, qpn, cqe))
			return true;
		if (qp->ibqp.recv_cq == &cq->ibcq && !qp->ibqp.srq &&
		    ronic_flush_wq(&qp->rq, &qp->rq_lock, RONIC_OP_RECV, qpn, cqe))
			return true;
	}
	return false;
}

static bool ronic_retire(struct ronic_qp *qp, const struct ronic_cqe *cqe,
			 u64 *wr_id)
{
	struct ronic_srq *srq = ronic_qp_srq(qp);
	bool retired;

	if (!ronic_cqe_is_recv(cqe))
		return ronic_wq_retire(&qp->sq, cqe, wr_id);
	if (!srq)
		return ronic_wq_retire(&qp->rq, cqe, wr_id);

	spin_lock(&srq->lock);
	retired = ronic_srq_retire(&srq->rq, cqe, wr_id);
	spin_unlock(&srq->lock);
	return retired;
}

/* What the connection manager needs in order to answer a datagram. */
static void ronic_fill_source(struct ib_wc *wc, const struct ronic_cqe *cqe)
{
	wc->wc_flags |= IB_WC_WITH_SMAC | IB_WC_WITH_NETWORK_HDR_TYPE;
	memcpy(wc->smac, cqe->smac, ETH_ALEN);
	wc->network_hdr_type = cqe->flags & RONIC_CQE_IPV4 ? RDMA_NETWORK_IPV4 :
							     RDMA_NETWORK_IPV6;
	if (cqe->flags & RONIC_CQE_VLAN) {
		wc->wc_flags |= IB_WC_WITH_VLAN;
		wc->vlan_id = le16_to_cpu(cqe->vlan_id);
	}
}

/* Returns false for an entry that names no outstanding work. */
static bool ronic_complete(struct ronic_cq *cq, const struct ronic_cqe *cqe,
			   struct ib_wc *wc)
{
	struct ronic_qp *qp = xa_load(&cq->qps, le32_to_cpu(cqe->qpn));
	u64 wr_id;

	if (unlikely(!qp || !ronic_retire(qp, cqe, &wr_id)))
		return false;

	*wc = (struct ib_wc){
		.wr_id = wr_id,
		.status = cqe->status,
		.opcode = ronic_cqe_wc_opcode(cqe),
		.byte_len = le32_to_cpu(cqe->byte_len),
		.qp = &qp->ibqp,
		.src_qp = le32_to_cpu(cqe->src_qpn),
		.wc_flags = ronic_cqe_wc_flags(cqe),
		.sl = cqe->sl,
		.port_num = RONIC_PORT,
	};
	if (cqe->flags & RONIC_CQE_IMM)
		wc->ex.imm_data = cqe->imm;
	if (cqe->flags & RONIC_CQE_INV)
		wc->ex.invalidate_rkey = le32_to_cpu(cqe->invalidated_key);
	if (cqe->flags & RONIC_CQE_GRH)
		ronic_fill_source(wc, cqe);
	return true;
}

static int ronic_poll_cq(struct ib_cq *ibcq, int count, struct ib_wc *wc)
{
	struct ronic_dev *dev = to_ronic_dev(ibcq->device);
	struct ronic_cq *cq = to_ronic_cq(ibcq);
	/* Asked first, so that no entry lands after its work was flushed. */
	bool dead = ronic_is_dead(dev);
	struct ronic_cqe cqe;
	unsigned long irq_flags;
	int done = 0;

	spin_lock_irqsave(&cq->lock, irq_flags);
	while (done < count && (ronic_cq_poll(&cq->ring, &cqe) ||
				(dead && ronic_flush_next(cq, &cqe)))) {
		trace_ronic_poll(dev, cq->cqn, &cqe);
		if (ronic_complete(cq, &cqe, &wc[done]))
			done++;
	}
	spin_unlock_irqrestore(&cq->lock, irq_flags);
	return done;
}

static int ronic_req_notify_cq(struct ib_cq *ibcq, enum ib_cq_notify_flags flags)
{
	struct ronic_dev *dev = to_ronic_dev(ibcq->device);
	struct ronic_cq *cq = to_ronic_cq(ibcq);
	struct ronic_cqe cqe;
	unsigned long irq_flags;
	bool missed;

	WRITE_ONCE(cq->was_armed, true);
	ronic_cq_arm(dev->doorbells, cq->cqn,
		     (flags & IB_CQ_SOLICITED_MASK) == IB_CQ_SOLICITED);
	if (!(flags & IB_CQ_REPORT_MISSED_EVENTS))
		return 0;

	spin_lock_irqsave(&cq->lock, irq_flags);
	missed = ronic_cq_peek(&cq->ring) ||
		 (ronic_is_dead(dev) && ronic_flush_next(cq, &cqe));
	spin_unlock_irqrestore(&cq->lock, irq_flags);
	return missed;
}

const struct ib_device_ops ronic_poll_ops = {
	.poll_cq = ronic_poll_cq,
	.req_notify_cq = ronic_req_notify_cq,
};
