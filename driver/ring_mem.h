/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The memory of rings.
 */
#ifndef RONIC_RING_MEM_H
#define RONIC_RING_MEM_H

#include <linux/pfn.h>

#include "ring/wq.h"

struct ib_umem;
struct ronic_dev;

/**
 * struct ronic_ring_mem - the memory of a ring
 * @ring: Its shape. Only the kernel's own rings have a header here.
 * @pages: The DMA address of each page of such a ring.
 * @umem: The pinned pages of a process's ring.
 */
struct ronic_ring_mem {
	struct ronic_ring ring;
	dma_addr_t *pages;
	struct ib_umem *umem;
};

static inline size_t ronic_ring_mem_pages(const struct ronic_ring_mem *mem)
{
	return PFN_UP(ronic_ring_size(&mem->ring));
}

int ronic_ring_mem_alloc(struct ronic_dev *dev, struct ronic_ring_mem *mem,
			 const struct ronic_ring *plan);
void ronic_ring_mem_free(struct ronic_dev *dev, struct ronic_ring_mem *mem);
void ronic_ring_mem_set_flushing(const struct ronic_ring_mem *mem);

int ronic_wq_alloc(struct ronic_dev *dev, struct ronic_wq *wq,
		   struct ronic_ring_mem *mem);
void ronic_wq_free(struct ronic_dev *dev, struct ronic_wq *wq,
		   struct ronic_ring_mem *mem);

#endif /* RONIC_RING_MEM_H */
