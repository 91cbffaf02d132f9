// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What ties a kernel consumer's QP to its CQs: pollers find it by its number, and
 * its entries have to go when it is reset. The provider does this for a process.
 */
#include "verbs.h"

static void ronic_qp_clean_cq(struct ronic_qp *qp, struct ib_cq *ibcq)
{
	struct ronic_srq *srq = ronic_qp_srq(qp);
	struct ronic_cq *cq = to_ronic_cq(ibcq);

	spin_lock_irq(&cq->lock);
	if (srq) {
		spin_lock(&srq->lock);
		ronic_cq_clean(&cq->ring, qp->ibqp.qp_num, &srq->rq);
		spin_unlock(&srq->lock);
	} else {
		ronic_cq_clean(&cq->ring, qp->ibqp.qp_num, NULL);
	}
	spin_unlock_irq(&cq->lock);
}

static void ronic_wq_rewind(struct ronic_wq *wq, spinlock_t *post_lock,
			    struct ib_cq *ibcq)
{
	struct ronic_cq *cq = to_ronic_cq(ibcq);

	spin_lock_irq(&cq->lock);
	spin_lock(post_lock);
	ronic_wq_reset(wq);
	spin_unlock(post_lock);
	spin_unlock_irq(&cq->lock);
}

/* After the device has reset a QP. */
void ronic_qp_drop_work(struct ronic_qp *qp)
{
	struct ib_qp *ibqp = &qp->ibqp;

	if (ronic_qp_is_user(qp))
		return;

	ronic_qp_clean_cq(qp, ibqp->send_cq);
	ronic_qp_clean_cq(qp, ibqp->recv_cq);
	ronic_wq_rewind(&qp->sq, &qp->sq_lock, ibqp->send_cq);
	if (!ibqp->srq)
		ronic_wq_rewind(&qp->rq, &qp->rq_lock, ibqp->recv_cq);
}

/* ronic_cq_notify() asks whether a CQ has QPs: wait out an old answer. */
static void ronic_cq_qps_changed(struct ronic_cq *cq)
{
	ronic_eq_flush(&to_ronic_dev(cq->ibcq.device)->eqs[cq->vector]);
}

static int ronic_qp_join_cq(struct ronic_qp *qp, struct ib_cq *ibcq)
{
	struct ronic_cq *cq = to_ronic_cq(ibcq);
	int err = xa_err(xa_store(&cq->qps, qp->ibqp.qp_num, qp, GFP_KERNEL));

	ronic_cq_qps_changed(cq);
	return err;
}

static void ronic_qp_leave_cq(struct ronic_qp *qp, struct ib_cq *ibcq)
{
	struct ronic_cq *cq = to_ronic_cq(ibcq);

	xa_erase(&cq->qps, qp->ibqp.qp_num);
	ronic_cq_qps_changed(cq);
	/* Wait for a poller that has found the QP already. */
	spin_lock_irq(&cq->lock);
	spin_unlock_irq(&cq->lock);
}

int ronic_qp_join_cqs(struct ronic_qp *qp)
{
	struct ib_qp *ibqp = &qp->ibqp;
	int err;

	err = ronic_qp_join_cq(qp, ibqp->send_cq);
	if (err)
		return err;

	err = ronic_qp_join_cq(qp, ibqp->recv_cq);
	if (err)
		ronic_qp_leave_cq(qp, ibqp->send_cq);
	return err;
}

void ronic_qp_leave_cqs(struct ronic_qp *qp)
{
	ronic_qp_leave_cq(qp, qp->ibqp.send_cq);
	ronic_qp_leave_cq(qp, qp->ibqp.recv_cq);
}
