/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Memory that the device is told about by a page list.
 */
#ifndef RONIC_BUFFER_H
#define RONIC_BUFFER_H

#include "abi/ronic_cmds.h"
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

/* Needed only during the command that refers to it. */
struct ronic_page_list {
	struct ronic_list_chunk *chunks;
	size_t num_chunks;
};

int ronic_ring_mem_alloc(struct ronic_dev *dev, struct ronic_ring_mem *mem,
			 const struct ronic_ring *plan);
void ronic_ring_mem_free(struct ronic_dev *dev, struct ronic_ring_mem *mem);

int ronic_wq_alloc(struct ronic_dev *dev, struct ronic_wq *wq,
		   struct ronic_ring_mem *mem);
void ronic_wq_free(struct ronic_dev *dev, struct ronic_wq *wq,
		   struct ronic_ring_mem *mem);

int ronic_list_umem(struct ronic_dev *dev, struct ronic_page_list *list,
		    struct ib_umem *umem, struct ronic_buffer_desc *desc);
int ronic_list_ring(struct ronic_dev *dev, struct ronic_page_list *list,
		    const struct ronic_ring_mem *mem,
		    struct ronic_ring_desc *desc);
void ronic_list_free(struct ronic_dev *dev, struct ronic_page_list *list);

#endif /* RONIC_BUFFER_H */
