// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Flushing the work that a dead or removed device will never complete.
 *
 * Each CQ lists the work queues that complete on it. The lists are under the
 * mutex of the QP table, because a program may have waived the CQ's lock.
 */
#include "ronic.h"

static pthread_mutex_t *ronic_lists_mutex(struct ibv_context *context)
{
	return &to_rctx(context)->qp_table.mutex;
}

static void ronic_feeder_add(struct ronic_feeder *feeder, struct ibv_cq *cq,
			     struct ronic_wq *wq, enum ronic_opcode opcode,
			     u32 qpn)
{
	if (feeder->wq)
		return;

	*feeder = (struct ronic_feeder){ .wq = wq, .opcode = opcode, .qpn = qpn };
	list_add_tail(&to_rcq(cq)->feeders, &feeder->node);
}

static void ronic_feeder_remove(struct ronic_feeder *feeder)
{
	if (feeder->wq)
		list_del(&feeder->node);
	feeder->wq = NULL;
}

/* This and the next may be repeated, as two threads may reset a QP at once. */
void ronic_flush_join(struct ronic_qp *qp)
{
	struct ibv_qp *ibqp = &qp->vqp.qp;

	pthread_mutex_lock(ronic_lists_mutex(ibqp->context));
	ronic_feeder_add(&qp->sq_feeder, ibqp->send_cq, &qp->sq, RONIC_OP_SEND,
			 ibqp->qp_num);
	if (!ibqp->srq)
		ronic_feeder_add(&qp->rq_feeder, ibqp->recv_cq, &qp->rq,
				 RONIC_OP_RECV, ibqp->qp_num);
	pthread_mutex_unlock(ronic_lists_mutex(ibqp->context));
}

void ronic_flush_leave(struct ronic_qp *qp)
{
	struct ibv_qp *ibqp = &qp->vqp.qp;

	pthread_mutex_lock(ronic_lists_mutex(ibqp->context));
	ronic_feeder_remove(&qp->sq_feeder);
	ronic_feeder_remove(&qp->rq_feeder);
	pthread_mutex_unlock(ronic_lists_mutex(ibqp->context));
}

/*
 * Make a flush error the current completion of a locked CQ, and retire its work.
 * False if no work is left.
 */
bool ronic_flush_next(struct ronic_cq *cq, u64 *wr_id)
{
	pthread_mutex_t *mutex = ronic_lists_mutex(cq->vcq.cq.context);
	struct ronic_feeder *feeder, *last;
	bool found = false;

	pthread_mutex_lock(mutex);
	last = list_tail(&cq->feeders, struct ronic_feeder, node);
	for (feeder = NULL; feeder != last;) {
		feeder = list_top(&cq->feeders, struct ronic_feeder, node);
		found = ronic_wq_flush(feeder->wq, feeder->opcode, feeder->qpn,
				       &cq->current) &&
			ronic_wq_retire(feeder->wq, &cq->current, wr_id);

		/* The queues take turns, so no call starts with the empty ones. */
		list_del(&feeder->node);
		list_add_tail(&cq->feeders, &feeder->node);
		if (found)
			break;
	}
	pthread_mutex_unlock(mutex);
	return found;
}
