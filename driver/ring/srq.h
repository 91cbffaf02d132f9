/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A shared receive queue. The device takes its entries in order but completes
 * them in any, so a wr_id is kept by tag and the tail only counts completions.
 * No more entries are in the ring than tags are in use, so a free tag implies a
 * free slot.
 *
 * Pollers of several CQs retire its work: one lock covers every call here.
 */
#ifndef RONIC_RING_SRQ_H
#define RONIC_RING_SRQ_H

#include "rq.h"

/**
 * struct ronic_shared_rq - a shared receive queue
 * @wq: Planned by ronic_srq_plan(). Its wr_ids go by tag; that of a free tag is
 *	the next free tag.
 * @num_tags: The length of that array. It never shrinks, as any may be in use.
 * @free_tag: The first free tag, or @num_tags.
 */
struct ronic_shared_rq {
	struct ronic_wq wq;
	u32 num_tags;
	u32 free_tag;
};

/* As ronic_rq_plan(), but an SRQ cannot be empty. */
static inline int ronic_srq_plan(struct ronic_wq *wq, u32 depth, u32 max_sge)
{
	return depth ? ronic_rq_plan(wq, depth, max_sge) : -EINVAL;
}

static inline void ronic_srq_add_tags(struct ronic_shared_rq *srq, u32 num_tags)
{
	/* The free list ends in the old number of tags: the first new one. */
	for (; srq->num_tags < num_tags; srq->num_tags++)
		srq->wq.wr_ids[srq->num_tags] = srq->num_tags + 1;
}

/* As ronic_wq_init(). */
static inline void ronic_srq_init(struct ronic_shared_rq *srq, void *ring,
				  u64 *wr_ids)
{
	ronic_wq_init(&srq->wq, ring, wr_ids);
	srq->num_tags = 0;
	srq->free_tag = 0;
	ronic_srq_add_tags(srq, srq->wq.depth);
}

/* Post a list. After an error, *@wr is the first request that was left out. */
static inline int ronic_srq_post(struct ronic_shared_rq *srq,
				 const struct ronic_verbs_recv_wr **wr)
{
	struct ronic_wq *wq = &srq->wq;
	int err = 0;

	for (; *wr; *wr = (*wr)->next) {
		u32 tag = srq->free_tag;

		err = tag < srq->num_tags ?
		      ronic_rq_push(wq, tag, (*wr)->sg_list, (*wr)->num_sge,
				    (*wr)->wr_id) :
		      -ENOMEM;
		if (unlikely(err))
			break;
		srq->free_tag = wq->wr_ids[tag];
		wq->wr_ids[tag] = (*wr)->wr_id;
	}
	ronic_ring_publish(&wq->ring, wq->head);
	return err;
}

/* As ronic_wq_retire(), but frees only this one entry. */
static inline bool ronic_srq_retire(struct ronic_shared_rq *srq,
				    const struct ronic_cqe *cqe, u64 *wr_id)
{
	struct ronic_wq *wq = &srq->wq;
	u32 tag = le32_to_cpu(cqe->wqe);

	if (unlikely(tag >= srq->num_tags || wq->tail == wq->head))
		return false;

	*wr_id = wq->wr_ids[tag];
	wq->wr_ids[tag] = srq->free_tag;
	srq->free_tag = tag;
	wq->tail++;
	return true;
}

/* How many wr_ids the queue needs after a resize to @depth. */
static inline u32 ronic_srq_tags_for(const struct ronic_shared_rq *srq,
				     u32 depth)
{
	return depth > srq->num_tags ? depth : srq->num_tags;
}

/**
 * ronic_srq_copy() - prepare a resize
 * @to: Planned with the new depth and the same max_sge.
 * @from: Unchanged. Keep it locked until the device has answered, and replace
 *	it with @to if the answer is yes.
 * @ring: The new ring.
 * @wr_ids: Has ronic_srq_tags_for() elements.
 *
 * Return: -EINVAL if more work is outstanding than @to holds.
 */
static inline int ronic_srq_copy(struct ronic_shared_rq *to,
				 const struct ronic_shared_rq *from, void *ring,
				 u64 *wr_ids)
{
	const struct ronic_wq *old = &from->wq;
	struct ronic_wq *wq = &to->wq;
	u32 position;

	if (old->head - old->tail > wq->depth)
		return -EINVAL;

	ronic_wq_init(wq, ring, wr_ids);
	wq->head = old->head;
	wq->tail = old->tail;
	for (position = wq->tail; position != wq->head; position++)
		memcpy(ronic_ring_slot(&wq->ring, position),
		       ronic_ring_slot(&old->ring, position),
		       wq->ring.entry_size);
	ronic_ring_publish(&wq->ring, wq->head);

	memcpy(wr_ids, old->wr_ids, from->num_tags * sizeof(*wr_ids));
	to->num_tags = from->num_tags;
	to->free_tag = from->free_tag;
	ronic_srq_add_tags(to, wq->depth);
	return 0;
}

#endif /* RONIC_RING_SRQ_H */
