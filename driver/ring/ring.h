/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What all queues have in common: a ring, and a doorbell.
 *
 * Nothing in this directory allocates, locks or sleeps. Errors are negative.
 */
#ifndef RONIC_RING_RING_H
#define RONIC_RING_RING_H

#include "env.h"
#include "../abi/ronic_queues.h"
#include "../abi/ronic_regs.h"

/**
 * struct ronic_ring - a ring, as software sees it
 * @header: The start of its memory; the entries follow.
 * @entry_size: In bytes.
 * @mask: The number of slots, less one.
 * @capacity: A work queue's depth, to tell the device; otherwise 0.
 */
struct ronic_ring {
	struct ronic_ring_header *header;
	u32 entry_size;
	u32 mask;
	u32 capacity;
};

/* Give a ring that has no memory yet its shape. @log_slots is below 32. */
static inline void ronic_ring_plan(struct ronic_ring *ring, u32 entry_size,
				   u32 log_slots)
{
	ring->header = NULL;
	ring->entry_size = entry_size;
	ring->capacity = 0;
	ring->mask = (1U << log_slots) - 1;
}

/* The smallest ring that has @depth slots. */
static inline u32 ronic_log_slots_for(u32 depth)
{
	return depth > 1 ? 32 - __builtin_clz(depth - 1) : 0;
}

static inline u32 ronic_ring_log_slots(const struct ronic_ring *ring)
{
	return ronic_log_slots_for(ring->mask + 1);
}

/* The bytes that a ring needs: contiguous, zeroed, RONIC_RING_ALIGN aligned. */
static inline size_t ronic_ring_size(const struct ronic_ring *ring)
{
	return sizeof(*ring->header) +
	       ((size_t)ring->mask + 1) * ring->entry_size;
}

static inline void *ronic_ring_slot(const struct ronic_ring *ring, u32 position)
{
	return (u8 *)(ring->header + 1) +
	       (size_t)(position & ring->mask) * ring->entry_size;
}

/* Show the device an index, after all earlier accesses to the entries. */
static inline void ronic_ring_publish(struct ronic_ring *ring, u32 index)
{
	ronic_store_release(&ring->header->index, cpu_to_le32(index));
}

/* See struct ronic_ring_header for what this means in each kind of ring. */
static inline bool ronic_ring_is_flushing(const struct ronic_ring *ring)
{
	return ronic_load_acquire(&ring->header->flushing);
}

/* Whether a stamp is that of @position. If so, its entry may be read. */
static inline bool ronic_stamp_is(const __le32 *stamp, u32 position)
{
	return le32_to_cpu(ronic_load_acquire(stamp)) ==
	       (position | RONIC_STAMP_VALID);
}

/* Ring the doorbell at @offset (RONIC_DB_*) of a context's @page. */
static inline void ronic_doorbell(void __iomem *page, u32 offset, u32 queue,
				  u32 arg)
{
	ronic_write_mmio((u8 __iomem *)page + offset,
			 (u64)arg << RONIC_DB_ARG_SHIFT | queue);
}

#endif /* RONIC_RING_RING_H */
