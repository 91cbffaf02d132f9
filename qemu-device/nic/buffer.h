/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Guest memory behind a page list: what rings and memory regions are made of.
 */
#ifndef RONIC_BUFFER_H
#define RONIC_BUFFER_H

#include "abi/ronic_cmds.h"
#include "fabric/fabric.h"

#define RONIC_MAX_BUFFER	(1ULL << 36)

struct ronic_nic;

struct ronic_buffer {
	u64 *pages;		/* if NULL, offsets are DMA addresses */
	u32 num_pages;
	u32 start;		/* the offset of byte 0 in the first page */
	u8 page_shift;
	bool kernel;		/* whose quota the page list is taken from */
};

/* Make room for a page list, which ronic_buffer_load() then fills. */
enum ronic_cmd_status ronic_buffer_alloc(struct ronic_nic *nic,
					 struct ronic_buffer *buffer,
					 u32 context, u32 num_pages);
/* From a flat array in the guest. False if that is unreadable or too long. */
bool ronic_buffer_load(struct ronic_nic *nic, struct ronic_buffer *buffer,
		       u64 list, u64 iova, u64 length, u8 page_shift);
enum ronic_cmd_status ronic_buffer_create(struct ronic_nic *nic,
					  struct ronic_buffer *buffer,
					  u32 context,
					  const struct ronic_buffer_desc *desc);
/* Safe on a zeroed buffer, and on one whose creation failed. */
void ronic_buffer_free(struct ronic_nic *nic, struct ronic_buffer *buffer);

/*
 * Returns the DMA address of an offset, and shortens *len to what is contiguous
 * there. The range must be inside the buffer, and not empty.
 */
static inline u64 ronic_buffer_run(const struct ronic_buffer *buffer,
				   u64 offset, u32 *len)
{
	u64 page_size = 1ULL << buffer->page_shift;
	const u64 *page;
	u64 addr, run;

	if (!buffer->pages)
		return offset;

	offset += buffer->start;
	page = &buffer->pages[offset >> buffer->page_shift];
	offset &= page_size - 1;
	addr = *page + offset;
	run = page_size - offset;
	while (run < *len && *++page == addr + run)
		run += page_size;
	*len = MIN(*len, run);
	return addr;
}

struct ronic_ring {
	struct ronic_buffer buffer;
	u32 slots;
	u32 entry_size;
	u32 capacity;
};

enum ronic_cmd_status ronic_ring_create(struct ronic_nic *nic,
					struct ronic_ring *ring, u32 context,
					const struct ronic_ring_desc *desc,
					u32 min_entry, u32 max_entry,
					u32 max_slots);
bool ronic_ring_read(struct ronic_nic *nic, const struct ronic_ring *ring,
		     u32 position, void *entry, const struct ronic_cargo *cargo);
/* Sets the stamp that ends the entry. Returns the fabric's ticket. */
u64 ronic_ring_produce(struct ronic_nic *nic, const struct ronic_ring *ring,
		       u32 position, void *entry,
		       const struct ronic_cargo *cargo);

/* A word of the header, by its offset. A failed read leaves *value alone. */
#define RONIC_RING_WORD(name)	offsetof(struct ronic_ring_header, name)

bool ronic_ring_get(struct ronic_nic *nic, const struct ronic_ring *ring,
		    u32 word, u32 queue, u32 *value);
void ronic_ring_set(struct ronic_nic *nic, const struct ronic_ring *ring,
		    u32 word, u32 queue, u32 value);

#endif /* RONIC_BUFFER_H */
