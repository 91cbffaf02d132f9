/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What send and receive queues have in common.
 *
 * The poster owns the head, and whoever polls the queue's CQ owns the tail, so
 * the two need no lock in common. A shared receive queue differs: see srq.h.
 */
#ifndef RONIC_RING_WQ_H
#define RONIC_RING_WQ_H

#include "ring.h"

/**
 * struct ronic_wq - a work queue
 * @ring: Its entries.
 * @wr_ids: The wr_id of the work in each slot.
 * @head: The next position to post to.
 * @tail: The oldest position that no polled completion has retired.
 * @depth: Exactly how many entries it holds.
 * @max_sge: How many SGEs fit in an entry.
 * @max_inline: How many bytes of data do. Zero in a receive queue.
 */
struct ronic_wq {
	struct ronic_ring ring;
	u64 *wr_ids;
	u32 head;
	u32 tail;
	u32 depth;
	u32 max_sge;
	u32 max_inline;
};

/* For ronic_sq_plan() and ronic_rq_plan(). */
static inline int ronic_wq_plan(struct ronic_wq *wq, u32 depth, u32 max_sge,
				u32 wqe_size)
{
	if (depth > RONIC_MAX_WR || max_sge > RONIC_MAX_SGE)
		return -EINVAL;

	wq->depth = depth;
	wq->max_sge = max_sge ?: 1;
	wq->max_inline = 0;
	wqe_size += wq->max_sge * sizeof(struct ronic_sge);
	ronic_ring_plan(&wq->ring, wqe_size, ronic_log_slots_for(depth));
	wq->ring.capacity = depth;
	return 0;
}

/* How many elements the array of wr_ids needs. */
static inline u32 ronic_wq_slots(const struct ronic_wq *wq)
{
	return wq->ring.mask + 1;
}

/* Empty a queue whose QP is in RESET. Keep out both posters and pollers. */
static inline void ronic_wq_reset(struct ronic_wq *wq)
{
	wq->head = RONIC_FIRST_POSITION;
	wq->tail = RONIC_FIRST_POSITION;
	wq->ring.header->flushing = 0;
	ronic_ring_publish(&wq->ring, RONIC_FIRST_POSITION);
}

/* Give a planned queue its memory, before the device hears of it. */
static inline void ronic_wq_init(struct ronic_wq *wq, void *ring, u64 *wr_ids)
{
	wq->ring.header = ring;
	wq->wr_ids = wr_ids;
	ronic_wq_reset(wq);
}

static inline bool ronic_wq_full(const struct ronic_wq *wq)
{
	/* Pairs with ronic_wq_retire(). */
	return wq->head - ronic_load_acquire(&wq->tail) >= wq->depth;
}

/**
 * ronic_wq_retire() - free the slot of completed work, and all before it
 * @wq: A QP's send queue or its own receive queue.
 * @cqe: From ronic_cq_poll(). That has made room in the CQ already, so work
 *	that reuses these slots cannot overflow a CQ as deep as its queues.
 * @wr_id: Gets the work's wr_id.
 *
 * Return: false if @cqe names no outstanding work.
 */
static inline bool ronic_wq_retire(struct ronic_wq *wq,
				   const struct ronic_cqe *cqe, u64 *wr_id)
{
	u32 position = le32_to_cpu(cqe->wqe);

	if (unlikely(position - wq->tail >= wq->depth))
		return false;

	*wr_id = wq->wr_ids[position & wq->ring.mask];
	/* Read the wr_id before a poster may overwrite it. */
	ronic_store_release(&wq->tail, position + 1);
	return true;
}

/**
 * ronic_wq_flush() - make up the completion that a dead device owes
 * @wq: A QP's send queue or its own receive queue. Posters may be running.
 * @opcode: RONIC_OP_SEND or RONIC_OP_RECV.
 * @qpn: The QP's number.
 * @cqe: Gets the flush error of the oldest work, for ronic_wq_retire().
 *
 * Return: false if the device was given no work that is still outstanding.
 */
static inline bool ronic_wq_flush(const struct ronic_wq *wq,
				  enum ronic_opcode opcode, u32 qpn,
				  struct ronic_cqe *cqe)
{
	if (le32_to_cpu(ronic_load_acquire(&wq->ring.header->index)) == wq->tail)
		return false;

	*cqe = (struct ronic_cqe){
		.qpn = cpu_to_le32(qpn),
		.wqe = cpu_to_le32(wq->tail),
		.opcode = opcode,
		.status = RONIC_WC_WR_FLUSH_ERR,
	};
	return true;
}

static inline void ronic_copy_sges(struct ronic_sge *to,
				   const struct ronic_verbs_sge *from, u32 count)
{
	for (; count; count--, to++, from++) {
		to->addr = cpu_to_le64(from->addr);
		to->length = cpu_to_le32(from->length);
		to->key = cpu_to_le32(from->lkey);
	}
}

#endif /* RONIC_RING_WQ_H */
