// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The memory of rings: allocating the kernel's, and releasing either kind.
 */
#include <linux/dma-mapping.h>
#include <linux/vmalloc.h>
#include <rdma/ib_umem.h>

#include "ronic.h"

static void ronic_unmap_pages(struct device *dma_dev, const dma_addr_t *pages,
			      size_t count)
{
	while (count--)
		dma_unmap_page(dma_dev, pages[count], PAGE_SIZE,
			       DMA_BIDIRECTIONAL);
}

/**
 * ronic_ring_mem_alloc() - allocate a zeroed ring for the kernel
 * @dev: The device that will use it.
 * @mem: Filled in on success, and left as it was otherwise.
 * @plan: Its shape.
 *
 * A ring can take hundreds of MiB, so it is made of single pages. They are
 * mapped as a process's pinned pages are, and likewise need coherent DMA.
 *
 * Return: 0 or -ENOMEM.
 */
int ronic_ring_mem_alloc(struct ronic_dev *dev, struct ronic_ring_mem *mem,
			 const struct ronic_ring *plan)
{
	struct ronic_ring_mem new = { .ring = *plan };
	size_t count = ronic_ring_mem_pages(&new);
	struct device *dma_dev = &dev->pdev->dev;
	void *vaddr;
	size_t i;

	new.pages = kvmalloc_array(count, sizeof(*new.pages), GFP_KERNEL);
	if (!new.pages)
		return -ENOMEM;

	vaddr = vzalloc(ronic_ring_size(plan));
	if (!vaddr)
		goto err_free_pages;

	for (i = 0; i < count; i++) {
		struct page *page = vmalloc_to_page(vaddr + i * PAGE_SIZE);

		new.pages[i] = dma_map_page(dma_dev, page, 0, PAGE_SIZE,
					    DMA_BIDIRECTIONAL);
		if (dma_mapping_error(dma_dev, new.pages[i]))
			goto err_unmap;
	}

	new.ring.header = vaddr;
	*mem = new;
	return 0;

err_unmap:
	ronic_unmap_pages(dma_dev, new.pages, i);
	vfree(vaddr);
err_free_pages:
	kvfree(new.pages);
	return -ENOMEM;
}

/* Takes a ring of either kind, or a zeroed one, and leaves it zeroed. */
void ronic_ring_mem_free(struct ronic_dev *dev, struct ronic_ring_mem *mem)
{
	if (mem->ring.header) {
		ronic_unmap_pages(&dev->pdev->dev, mem->pages,
				  ronic_ring_mem_pages(mem));
		vfree(mem->ring.header);
		kvfree(mem->pages);
	}
	ib_umem_release(mem->umem);
	memset(mem, 0, sizeof(*mem));
}

/* Sets the flag in the header of a process's ring. Does not sleep. */
void ronic_ring_mem_set_flushing(const struct ronic_ring_mem *mem)
{
	const struct sg_table *pages = &mem->umem->sgt_append.sgt;
	const __le32 set = cpu_to_le32(1);

	sg_pcopy_from_buffer(pages->sgl, pages->orig_nents, &set, sizeof(set),
			     ib_umem_offset(mem->umem) +
			     offsetof(struct ronic_ring_header, flushing));
}

/* Gives a planned work queue of the kernel's its memory. */
int ronic_wq_alloc(struct ronic_dev *dev, struct ronic_wq *wq,
		   struct ronic_ring_mem *mem)
{
	u64 *wr_ids = kvcalloc(ronic_wq_slots(wq), sizeof(*wr_ids), GFP_KERNEL);
	int err;

	if (!wr_ids)
		return -ENOMEM;

	err = ronic_ring_mem_alloc(dev, mem, &wq->ring);
	if (err) {
		kvfree(wr_ids);
		return err;
	}

	ronic_wq_init(wq, mem->ring.header, wr_ids);
	return 0;
}

/* Also takes a process's work queue, or one that never got any memory. */
void ronic_wq_free(struct ronic_dev *dev, struct ronic_wq *wq,
		   struct ronic_ring_mem *mem)
{
	ronic_ring_mem_free(dev, mem);
	kvfree(wq->wr_ids);
}
