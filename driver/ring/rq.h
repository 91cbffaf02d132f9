/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Posting to a QP's own receive queue. Its entries complete in order, so an
 * entry's tag is its position. The caller serialises posters.
 */
#ifndef RONIC_RING_RQ_H
#define RONIC_RING_RQ_H

#include "wq.h"

/* Shape a receive queue, shared or not. -EINVAL past the device's limits. */
static inline int ronic_rq_plan(struct ronic_wq *rq, u32 depth, u32 max_sge)
{
	return ronic_wq_plan(rq, depth, max_sge, sizeof(struct ronic_rqe));
}

/* Add one entry. The device sees nothing of it until the head is published. */
static inline int ronic_rq_push(struct ronic_wq *rq, u32 tag,
				const struct ronic_verbs_sge *list, u32 count,
				u64 wr_id)
{
	struct ronic_rqe *rqe = ronic_ring_slot(&rq->ring, rq->head);

	if (unlikely(ronic_wq_full(rq)))
		return -ENOMEM;
	if (unlikely(count > rq->max_sge))
		return -EINVAL;

	rqe->tag = cpu_to_le32(tag);
	rqe->num_sge = count;
	rqe->wr_id = cpu_to_le64(wr_id);
	ronic_copy_sges((struct ronic_sge *)(rqe + 1), list, count);
	rq->head++;
	return 0;
}

/* Hand the device all that was pushed. Only a QP in error needs a doorbell. */
static inline void ronic_rq_commit(struct ronic_wq *rq, void __iomem *doorbells,
				   u32 qpn)
{
	ronic_ring_publish(&rq->ring, rq->head);
	/* The device sets the flag, then reads the index: one of us sees both. */
	ronic_full_barrier();
	if (unlikely(ronic_ring_is_flushing(&rq->ring)))
		ronic_doorbell(doorbells, RONIC_DB_RECV, qpn, rq->head);
}

/* Post a list. After an error, *@wr is the first request that was left out. */
static inline int ronic_rq_post(struct ronic_wq *rq,
				const struct ronic_verbs_recv_wr **wr,
				void __iomem *doorbells, u32 qpn)
{
	int err = 0;

	for (; *wr; *wr = (*wr)->next) {
		u32 position = rq->head;

		err = ronic_rq_push(rq, position, (*wr)->sg_list,
				    (*wr)->num_sge, (*wr)->wr_id);
		if (unlikely(err))
			break;
		rq->wr_ids[position & rq->ring.mask] = (*wr)->wr_id;
	}
	ronic_rq_commit(rq, doorbells, qpn);
	return err;
}

#endif /* RONIC_RING_RQ_H */
