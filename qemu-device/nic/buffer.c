// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/buffer.h"
#include "nic/device.h"

static const struct ronic_cargo control = { .kind = RONIC_CARGO_CONTROL };

enum ronic_cmd_status ronic_buffer_alloc(struct ronic_nic *nic,
					 struct ronic_buffer *buffer,
					 u32 context, u32 num_pages)
{
	bool kernel = context == RONIC_KERNEL_CONTEXT;

	if (num_pages > RONIC_MAX_PAGES - nic->pages[kernel])
		return RONIC_CMD_NO_RESOURCES;
	*buffer = (struct ronic_buffer){
		.pages = g_try_new(u64, MAX(num_pages, 1)),
		.kernel = kernel,
	};
	if (!buffer->pages)
		return RONIC_CMD_NO_RESOURCES;
	buffer->num_pages = num_pages;
	nic->pages[kernel] += num_pages;
	return RONIC_CMD_OK;
}

void ronic_buffer_free(struct ronic_nic *nic, struct ronic_buffer *buffer)
{
	nic->pages[buffer->kernel] -= buffer->num_pages;
	g_free(buffer->pages);
	*buffer = (struct ronic_buffer){};
}

/* Returns how many pages a range touches, or -1 if it is not valid. */
static s64 count_pages(u64 start, u64 length, u8 page_shift)
{
	if (page_shift < RONIC_PAGE_SHIFT || page_shift > RONIC_MAX_PAGE_SHIFT ||
	    start >> page_shift || length > RONIC_MAX_BUFFER)
		return -1;
	return length ? ((start + length - 1) >> page_shift) + 1 : 0;
}

static bool read_pages(struct ronic_nic *nic, u64 addr, u64 *pages, u32 count,
		       const struct ronic_cargo *cargo)
{
	if (count &&
	    !ronic_port_read(nic->dma, addr, pages, count * sizeof(u64), cargo))
		return false;
	for (u32 i = 0; i < count; i++)
		pages[i] = le64toh(pages[i]);
	return true;
}

bool ronic_buffer_load(struct ronic_nic *nic, struct ronic_buffer *buffer,
		       u64 list, u64 iova, u64 length, u8 page_shift)
{
	static const struct ronic_cargo cargo = { .kind = RONIC_CARGO_WQE };
	u64 start = iova & ((1ULL << page_shift % 64) - 1);
	s64 count = count_pages(start, length, page_shift);

	if (count < 0 || count > buffer->num_pages)
		return false;
	buffer->start = start;
	buffer->page_shift = page_shift;
	return read_pages(nic, list, buffer->pages, count, &cargo);
}

static bool read_chunks(struct ronic_nic *nic, struct ronic_buffer *buffer,
			u64 chunk)
{
	for (u32 i = 0; i < buffer->num_pages; i += RONIC_CHUNK_PAGES) {
		u64 list = chunk + offsetof(struct ronic_page_chunk, page);
		u32 count = MIN(buffer->num_pages - i, RONIC_CHUNK_PAGES);

		if (!read_pages(nic, list, buffer->pages + i, count, &control) ||
		    !read_pages(nic, chunk, &chunk, 1, &control))
			return false;
	}
	return true;
}

enum ronic_cmd_status ronic_buffer_create(struct ronic_nic *nic,
					  struct ronic_buffer *buffer,
					  u32 context,
					  const struct ronic_buffer_desc *desc)
{
	u32 start = le32toh(desc->offset);
	s64 count = count_pages(start, le64toh(desc->length), desc->page_shift);
	enum ronic_cmd_status status;

	if (count < 0)
		return ronic_invalid(nic, "bad page size, offset or length");
	status = ronic_buffer_alloc(nic, buffer, context, count);
	if (status)
		return status;

	buffer->start = start;
	buffer->page_shift = desc->page_shift;
	if (!read_chunks(nic, buffer, le64toh(desc->chunks))) {
		ronic_guest_error(nic, "cannot read a page list");
		ronic_buffer_free(nic, buffer);
		return RONIC_CMD_DMA_FAULT;
	}
	return RONIC_CMD_OK;
}

static u64 slot_offset(const struct ronic_ring *ring, u32 slot)
{
	return sizeof(struct ronic_ring_header) + (u64)slot * ring->entry_size;
}

enum ronic_cmd_status ronic_ring_create(struct ronic_nic *nic,
					struct ronic_ring *ring, u32 context,
					const struct ronic_ring_desc *desc,
					u32 min_entry, u32 max_entry,
					u32 max_slots)
{
	ring->entry_size = le16toh(desc->entry_size);
	if (ring->entry_size < min_entry || ring->entry_size > max_entry ||
	    ring->entry_size % RONIC_WQE_ALIGN)
		return ronic_invalid(nic, "bad entry size %u", ring->entry_size);
	if (desc->log_slots > 31 || 1U << desc->log_slots > max_slots)
		return ronic_invalid(nic, "ring has too many slots");
	ring->slots = 1U << desc->log_slots;
	ring->capacity = MIN(le32toh(desc->capacity), ring->slots);
	if (le32toh(desc->buffer.offset) % RONIC_RING_ALIGN ||
	    le64toh(desc->buffer.length) < slot_offset(ring, ring->slots))
		return ronic_invalid(nic, "ring is misaligned or too short");
	return ronic_buffer_create(nic, &ring->buffer, context, &desc->buffer);
}

bool ronic_ring_read(struct ronic_nic *nic, const struct ronic_ring *ring,
		     u32 position, void *entry, const struct ronic_cargo *cargo)
{
	u64 offset = slot_offset(ring, position & (ring->slots - 1));
	u32 len;

	for (u32 done = 0; done < ring->entry_size; done += len) {
		u64 addr;

		len = ring->entry_size - done;
		addr = ronic_buffer_run(&ring->buffer, offset + done, &len);
		if (!ronic_port_read(nic->dma, addr, entry + done, len, cargo))
			return false;
	}
	return true;
}

/* The ring's alignment keeps these, and the header's words, inside one page. */
static u64 address_of(const struct ronic_ring *ring, u64 offset)
{
	u32 len = 1;

	return ronic_buffer_run(&ring->buffer, offset, &len);
}

u64 ronic_ring_produce(struct ronic_nic *nic, const struct ronic_ring *ring,
		       u32 position, void *entry, const struct ronic_cargo *cargo)
{
	u64 offset = slot_offset(ring, position & (ring->slots - 1));
	__le32 *stamp = entry + ring->entry_size - sizeof(*stamp);

	*stamp = htole32(position | RONIC_STAMP_VALID);
	return ronic_port_write(nic->dma, address_of(ring, offset), entry,
				ring->entry_size, cargo);
}

/* The guest changes the word at any time, so it takes a single load. */
bool ronic_ring_get(struct ronic_nic *nic, const struct ronic_ring *ring,
		    u32 word, u32 queue, u32 *value)
{
	struct ronic_cargo cargo = { .kind = RONIC_CARGO_INDEX, .queue = queue };
	u32 len = sizeof(*value);
	const u32 *mem;
	bool whole;

	mem = ronic_port_read_begin(nic->dma, address_of(ring, word), &len,
				    &cargo);
	if (!mem)
		return false;
	whole = len == sizeof(*value) && !((uintptr_t)mem % sizeof(*value));
	if (whole)
		*value = le32toh(__atomic_load_n(mem, __ATOMIC_ACQUIRE));
	ronic_port_read_end(nic->dma, mem, len);
	return whole;
}

void ronic_ring_set(struct ronic_nic *nic, const struct ronic_ring *ring,
		    u32 word, u32 queue, u32 value)
{
	struct ronic_cargo cargo = { .kind = RONIC_CARGO_CONTROL, .queue = queue };
	__le32 raw = htole32(value);

	ronic_port_write(nic->dma, address_of(ring, word), &raw, sizeof(raw),
			 &cargo);
}
