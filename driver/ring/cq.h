/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Consuming a completion queue. One lock covers every call on a CQ, but
 * ronic_cq_arm(), which needs none.
 */
#ifndef RONIC_RING_CQ_H
#define RONIC_RING_CQ_H

#include "srq.h"

/* The most that a device may grant: positions must compare across a stamp. */
#define RONIC_MAX_CQ_LOG_SLOTS	24

/**
 * struct ronic_cq_ring - the consumer's side of a CQ
 * @ring: Its entries.
 * @next: During a resize, the new ring. Otherwise its header is NULL.
 * @consumer: The next position to poll.
 * @high_water: The most entries that were found waiting.
 * @overwrites: The CQ ignores overruns, so the device may lap the consumer.
 */
struct ronic_cq_ring {
	struct ronic_ring ring;
	struct ronic_ring next;
	u32 consumer;
	u32 high_water;
	bool overwrites;
};

/* Shape a ring as the device granted it. -EPROTO if that makes no sense. */
static inline int ronic_cq_plan(struct ronic_ring *ring, u32 requested,
				u32 depth, u32 log_slots)
{
	if (log_slots > RONIC_MAX_CQ_LOG_SLOTS || depth < requested ||
	    depth > 1U << log_slots)
		return -EPROTO;

	ronic_ring_plan(ring, sizeof(struct ronic_cqe), log_slots);
	return 0;
}

/* Give a CQ with a planned ring its memory, before the device hears of it. */
static inline void ronic_cq_init(struct ronic_cq_ring *cq, void *ring,
				 bool overwrites)
{
	cq->ring.header = ring;
	cq->next.header = NULL;
	cq->consumer = RONIC_FIRST_POSITION;
	cq->high_water = 0;
	cq->overwrites = overwrites;
	ronic_ring_publish(&cq->ring, cq->consumer);
}

static inline struct ronic_cqe *ronic_cq_slot(const struct ronic_ring *ring,
					      u32 position)
{
	return (struct ronic_cqe *)(ring->header + 1) + (position & ring->mask);
}

/* The entry at @position, if it has arrived. */
static inline struct ronic_cqe *ronic_cq_find(const struct ronic_cq_ring *cq,
					      u32 position)
{
	struct ronic_cqe *cqe = ronic_cq_slot(&cq->ring, position);

	if (ronic_stamp_is(&cqe->stamp, position))
		return cqe;
	if (likely(!cq->next.header))
		return NULL;

	cqe = ronic_cq_slot(&cq->next, position);
	return ronic_stamp_is(&cqe->stamp, position) ? cqe : NULL;
}

static inline void ronic_cq_advance(struct ronic_cq_ring *cq, u32 count)
{
	cq->consumer += count;
	ronic_ring_publish(&cq->ring, cq->consumer);
	if (unlikely(cq->next.header))
		ronic_ring_publish(&cq->next, cq->consumer);
}

/* How many entries from @position on its slot shows to be overwritten. */
static inline u32 ronic_cq_lost(const struct ronic_ring *ring, u32 position)
{
	const struct ronic_cqe *cqe = ronic_cq_slot(ring, position);
	u32 stamp = le32_to_cpu(ronic_load_acquire(&cqe->stamp));
	/* A stamp has 31 bits of position: extend the difference's sign. */
	s32 ahead = (s32)((stamp - position) << 1) >> 1;

	if (!(stamp & RONIC_STAMP_VALID) || ahead <= (s32)ring->mask)
		return 0;
	return ahead - ring->mask;
}

/* The oldest entry that survives, or NULL if the CQ is empty. */
static inline struct ronic_cqe *ronic_cq_peek(struct ronic_cq_ring *cq)
{
	for (;;) {
		struct ronic_cqe *cqe = ronic_cq_find(cq, cq->consumer);
		u32 lost;

		if (cqe || likely(!cq->overwrites))
			return cqe;

		lost = ronic_cq_lost(&cq->ring, cq->consumer);
		if (!lost && cq->next.header)
			lost = ronic_cq_lost(&cq->next, cq->consumer);
		if (!lost)
			return NULL;
		ronic_cq_advance(cq, lost);
	}
}

/* Entries arrive in order, so one look shows whether the mark has risen. */
static inline void ronic_cq_measure(struct ronic_cq_ring *cq)
{
	while (unlikely(ronic_cq_find(cq, cq->consumer + cq->high_water)))
		cq->ring.header->high_water = cpu_to_le32(++cq->high_water);
}

/*
 * Copy out the oldest entry and give its slot back to the device. The caller
 * then finds the QP, and retires the work from the queue that it came from.
 */
static inline bool ronic_cq_poll(struct ronic_cq_ring *cq, struct ronic_cqe *out)
{
	const struct ronic_cqe *cqe = ronic_cq_peek(cq);

	if (!cqe)
		return false;

	*out = *cqe;
	ronic_cq_measure(cq);
	ronic_cq_advance(cq, 1);
	return true;
}

static inline void ronic_cq_arm(void __iomem *doorbells, u32 cqn,
				bool solicited_only)
{
	ronic_doorbell(doorbells, RONIC_DB_ARM_CQ, cqn,
		       solicited_only ? RONIC_ARM_SOLICITED : RONIC_ARM_ANY);
	/* The poll that follows must see all that came too early for an event. */
	ronic_full_barrier();
}

static inline bool ronic_cqe_is_recv(const struct ronic_cqe *cqe)
{
	return cqe->opcode >= RONIC_OP_RECV;
}

/* The opcode of a work completion. */
static inline u32 ronic_cqe_wc_opcode(const struct ronic_cqe *cqe)
{
	static const u8 opcodes[RONIC_NUM_OPS] = {
		[RONIC_OP_SEND]		= RONIC_VERBS(WC_SEND),
		[RONIC_OP_SEND_IMM]	= RONIC_VERBS(WC_SEND),
		[RONIC_OP_SEND_INV]	= RONIC_VERBS(WC_SEND),
		[RONIC_OP_WRITE]	= RONIC_VERBS(WC_RDMA_WRITE),
		[RONIC_OP_WRITE_IMM]	= RONIC_VERBS(WC_RDMA_WRITE),
		[RONIC_OP_READ]		= RONIC_VERBS(WC_RDMA_READ),
		[RONIC_OP_CMP_SWAP]	= RONIC_VERBS(WC_COMP_SWAP),
		[RONIC_OP_FETCH_ADD]	= RONIC_VERBS(WC_FETCH_ADD),
		[RONIC_OP_ATOMIC_WRITE]	= RONIC_VERBS(WC_ATOMIC_WRITE),
		[RONIC_OP_FLUSH]	= RONIC_VERBS(WC_FLUSH),
		[RONIC_OP_LOCAL_INV]	= RONIC_VERBS(WC_LOCAL_INV),
		[RONIC_OP_BIND_MW]	= RONIC_VERBS(WC_BIND_MW),
		[RONIC_OP_REG_MR]	= RONIC_VERBS_WC_REG_MR,
		[RONIC_OP_RECV]		= RONIC_VERBS(WC_RECV),
		[RONIC_OP_RECV_WRITE_IMM] = RONIC_VERBS(WC_RECV_RDMA_WITH_IMM),
	};

	return opcodes[cqe->opcode < RONIC_NUM_OPS ? cqe->opcode : RONIC_OP_RECV];
}

/* Those flags of a work completion that the kernel and user space both have. */
static inline u32 ronic_cqe_wc_flags(const struct ronic_cqe *cqe)
{
	return (cqe->flags & RONIC_CQE_GRH ? RONIC_VERBS(WC_GRH) : 0) |
	       (cqe->flags & RONIC_CQE_IMM ? RONIC_VERBS(WC_WITH_IMM) : 0) |
	       (cqe->flags & RONIC_CQE_INV ? RONIC_VERBS_WC_WITH_INV : 0);
}

/**
 * ronic_cq_clean() - remove a QP's entries, and keep the others in order
 * @cq: Either of the QP's CQs.
 * @qpn: Of a QP that the device has reset or destroyed.
 * @srq: The QP's SRQ, locked, which gets its tags back; or NULL.
 *
 * The device owns all that is past the newest entry, so the gaps close towards
 * it. Stamps belong to positions, and stay where they are.
 */
static inline void ronic_cq_clean(struct ronic_cq_ring *cq, u32 qpn,
				  struct ronic_shared_rq *srq)
{
	u32 position, removed = 0;
	u64 wr_id;

	if (!ronic_cq_peek(cq))
		return;

	ronic_cq_measure(cq);
	position = cq->consumer;
	while (ronic_cq_find(cq, position))
		position++;

	while (position-- != cq->consumer) {
		struct ronic_cqe *cqe = ronic_cq_find(cq, position), *to;

		if (!cqe)
			continue;	/* overwritten meanwhile */

		if (le32_to_cpu(cqe->qpn) == qpn) {
			if (srq && ronic_cqe_is_recv(cqe))
				ronic_srq_retire(srq, cqe, &wr_id);
			removed++;
		} else if (removed) {
			to = ronic_cq_find(cq, position + removed);
			if (to)
				memcpy(to, cqe, offsetof(struct ronic_cqe, stamp));
		}
	}
	ronic_cq_advance(cq, removed);
}

/*
 * Call before RONIC_CMD_RESIZE_CQ, with the planned new ring and its memory.
 * Until ronic_cq_resize_end() or _cancel(), the CQ works as usual whichever
 * ring the device is using, so the lock may be dropped for the command.
 */
static inline void ronic_cq_resize_begin(struct ronic_cq_ring *cq,
					 const struct ronic_ring *plan,
					 void *ring)
{
	cq->next = *plan;
	cq->next.header = ring;
	ronic_ring_publish(&cq->next, cq->consumer);
}

static inline void ronic_cq_resize_cancel(struct ronic_cq_ring *cq)
{
	cq->next.header = NULL;
}

/*
 * The device's first position in the new ring was @producer: move the unpolled
 * entries before it. The old ring may then be freed.
 */
static inline void ronic_cq_resize_end(struct ronic_cq_ring *cq, u32 producer)
{
	u32 position;

	for (position = producer; (s32)(position - cq->consumer) > 0; position--) {
		struct ronic_cqe *from = ronic_cq_slot(&cq->ring, position - 1);
		struct ronic_cqe *to = ronic_cq_slot(&cq->next, position - 1);

		/* Only an overrun overwrites an entry, or takes its slot. */
		if (!ronic_stamp_is(&from->stamp, position - 1) || to->stamp) {
			ronic_cq_advance(cq, position - cq->consumer);
			break;
		}
		*to = *from;
	}
	cq->ring = cq->next;
	cq->ring.header->high_water = cpu_to_le32(cq->high_water);
	cq->next.header = NULL;
}

#endif /* RONIC_RING_CQ_H */
