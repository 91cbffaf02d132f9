// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Memory for rings.
 *
 * It comes from the heap, so that a ring costs neither a mapping nor a whole
 * page. The driver pins it, and fork() gives the child its own copy of a pinned
 * page at once (since Linux 5.12), so the parent keeps the pages that the device
 * knows. MADV_DONTFORK is needless, and would split the heap's mapping.
 */
#include "ronic.h"

/* Zeroed memory for a planned ring. @pd may be NULL. */
int ronic_buf_alloc(struct ronic_buf *buf, struct ibv_pd *pd,
		    enum ronic_resource type, const struct ronic_ring *ring)
{
	struct ronic_pd *rpd = pd ? to_rpd(pd) : NULL;
	void *addr = IBV_ALLOCATOR_USE_DEFAULT;
	size_t size = ronic_ring_size(ring);
	bool custom;

	if (rpd && rpd->parent.alloc)
		addr = rpd->parent.alloc(pd, rpd->parent.pd_context, size,
					 RONIC_RING_ALIGN, type);
	custom = addr != IBV_ALLOCATOR_USE_DEFAULT;
	if (!custom)
		addr = aligned_alloc(RONIC_RING_ALIGN, align(size, RONIC_RING_ALIGN));
	if (!addr)
		return ENOMEM;

	memset(addr, 0, size);
	if (rpd)
		rpd->users++;
	*buf = (struct ronic_buf){ addr, rpd, type, custom };
	return 0;
}

/* Does nothing to a buffer that is all zero. */
void ronic_buf_free(struct ronic_buf *buf)
{
	struct ronic_pd *pd = buf->pd;

	if (buf->custom)
		pd->parent.free(&pd->ibpd, pd->parent.pd_context, buf->addr,
				buf->type);
	else
		free(buf->addr);
	if (pd)
		pd->users--;
}

struct ronic_ib_ring ronic_describe_ring(const struct ronic_ring *ring)
{
	return (struct ronic_ib_ring){
		.addr = (uintptr_t)ring->header,
		.entry_size = ring->entry_size,
		.log_slots = ronic_ring_log_slots(ring),
	};
}
