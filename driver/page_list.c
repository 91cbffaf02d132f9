// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The page lists that describe a ring or a region to the device.
 */
#include <linux/dmapool.h>

#include "compat.h"
#include "page_list.h"

#define RONIC_PAGE_SIZES	GENMASK(RONIC_MAX_PAGE_SHIFT, PAGE_SHIFT)

struct ronic_list_chunk {
	struct ronic_page_chunk *vaddr;
	dma_addr_t dma;
};

void ronic_list_free(struct ronic_dev *dev, struct ronic_page_list *list)
{
	size_t i;

	for (i = 0; i < list->num_chunks; i++)
		dma_pool_free(dev->chunk_pool, list->chunks[i].vaddr,
			      list->chunks[i].dma);
	kvfree(list->chunks);
}

static int ronic_list_alloc(struct ronic_dev *dev, struct ronic_page_list *list,
			    size_t pages)
{
	size_t count = DIV_ROUND_UP(pages, RONIC_CHUNK_PAGES);

	list->num_chunks = 0;
	list->chunks = kvmalloc_array(count, sizeof(*list->chunks), GFP_KERNEL);
	if (!list->chunks)
		return -ENOMEM;

	for (; list->num_chunks < count; list->num_chunks++) {
		struct ronic_list_chunk *chunk = &list->chunks[list->num_chunks];

		/* Zeroing all of it would slow a small registration. */
		chunk->vaddr = dma_pool_alloc(dev->chunk_pool, GFP_KERNEL,
					      &chunk->dma);
		if (!chunk->vaddr) {
			ronic_list_free(dev, list);
			return -ENOMEM;
		}
		chunk->vaddr->next = 0;
		if (list->num_chunks)
			chunk[-1].vaddr->next = cpu_to_le64(chunk->dma);
	}
	return 0;
}

static void ronic_list_set(struct ronic_page_list *list, size_t index,
			   dma_addr_t page)
{
	struct ronic_list_chunk *chunk = &list->chunks[index / RONIC_CHUNK_PAGES];

	chunk->vaddr->page[index % RONIC_CHUNK_PAGES] = cpu_to_le64(page);
}

/* Lists pinned memory in the largest pages that fit it. */
int ronic_list_umem(struct ronic_dev *dev, struct ronic_page_list *list,
		    struct ib_umem *umem, struct ronic_buffer_desc *desc)
{
	struct ib_block_iter iter;
	unsigned long page_size;
	size_t i = 0;
	int err;

	/* The offset is passed separately, so a region's iova has no say. */
	page_size = ib_umem_find_best_pgsz(umem, RONIC_PAGE_SIZES,
					   umem->address);
	if (!page_size)
		return -EINVAL;

	err = ronic_list_alloc(dev, list,
			       ib_umem_num_dma_blocks(umem, page_size));
	if (err)
		return err;

	rdma_umem_for_each_dma_block(umem, &iter, page_size)
		ronic_list_set(list, i++, rdma_block_iter_dma_address(&iter));

	desc->chunks = cpu_to_le64(list->chunks[0].dma);
	desc->length = cpu_to_le64(umem->length);
	desc->offset = cpu_to_le32(ib_umem_dma_offset(umem, page_size));
	desc->page_shift = ilog2(page_size);
	return 0;
}

int ronic_list_ring(struct ronic_dev *dev, struct ronic_page_list *list,
		    const struct ronic_ring_mem *mem,
		    struct ronic_ring_desc *desc)
{
	size_t i, count = ronic_ring_mem_pages(mem);
	int err;

	desc->entry_size = cpu_to_le16(mem->ring.entry_size);
	desc->log_slots = ronic_ring_log_slots(&mem->ring);
	desc->capacity = cpu_to_le32(mem->ring.capacity);
	if (mem->umem)
		return ronic_list_umem(dev, list, mem->umem, &desc->buffer);

	err = ronic_list_alloc(dev, list, count);
	if (err)
		return err;

	for (i = 0; i < count; i++)
		ronic_list_set(list, i, mem->pages[i]);

	desc->buffer.chunks = cpu_to_le64(list->chunks[0].dma);
	desc->buffer.length = cpu_to_le64(ronic_ring_size(&mem->ring));
	desc->buffer.page_shift = PAGE_SHIFT;
	return 0;
}
