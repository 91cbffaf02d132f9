// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <inttypes.h>
#include <sanitizer/allocator_interface.h>

#include "tests/fuzz/guest.h"

/* One call copies about 8 MiB, and may land what the fabric holds. */
#define MAX_DMA_BYTES	(32U << 20)
#define MAX_MAPPINGS	(1U << 19)
#define LONGEST_LIST	(RONIC_MAX_BUFFER / RONIC_PAGE_SIZE * sizeof(u64))
/* The fabric's bound, and ample for the few objects here. */
#define MAX_HEAP	(36U << 20)

static struct {
	struct ronic_host rig;		/* the functions that ours wrap */
	u32 fail_after, failures;
	u32 boundary;
	u32 open_mappings;
	u64 mappings, bytes;		/* in this call */
	size_t first_heap;
} ledger;

struct object *new_object(enum kind kind, u32 context)
{
	if (guest.num_objects == MAX_OBJECTS)
		return NULL;
	guest.objects[guest.num_objects] = (struct object){ kind, .context = context };
	return &guest.objects[guest.num_objects++];
}

static u32 collect(struct object **matches, enum kind kind, u32 context, bool only_live)
{
	u32 count = 0;

	for (struct object *o = guest.objects; o < guest.objects + guest.num_objects; o++)
		if (o->kind == kind && (o->live || !only_live) &&
		    (context == ANY_CONTEXT || o->context == context))
			matches[count++] = o;
	return count;
}

struct object *some(enum kind kind, u32 context)
{
	struct object *matches[MAX_OBJECTS];
	u32 count = rarely() ? 0 : collect(matches, kind, context, true);

	count = count ?: collect(matches, kind, ANY_CONTEXT, false);
	return matches[pick(count)];
}

struct object *find_object(enum kind kind, u32 id)
{
	u32 shift = kind == MR ? RONIC_KEY_INDEX_SHIFT : 0;

	for (struct object *o = guest.objects; o < guest.objects + guest.num_objects; o++)
		if (o->live && o->kind == kind && o->id >> shift == id >> shift)
			return o;
	return NULL;
}

struct range range_of(const void *data, u64 size)
{
	u64 start = (const u8 *)data - guest.rig->ram;

	return (struct range){ start, start + size };
}

struct range ring_range(const struct rig_ring *ring)
{
	return range_of(ring->header, ring->desc.buffer.length);
}

/* Only a queue in its PD can reach an MR. */
static bool is_reachable(const struct object *mr)
{
	for (struct object *o = guest.objects; o < guest.objects + guest.num_objects; o++)
		if (o->live && (o->kind == QP || o->kind == SRQ) && o->pd == mr->pd)
			return true;
	return false;
}

static bool within(const struct range *ranges, size_t count, u64 addr, u64 len)
{
	for (size_t i = 0; i < count; i++)
		if (addr >= ranges[i].start && addr + len <= ranges[i].end)
			return true;
	return false;
}

static bool was_given(u64 addr, u64 len, bool write)
{
	for (struct object *o = guest.objects; o < guest.objects + guest.num_objects; o++)
		if (o->live &&
		    (write ? within(o->writable, G_N_ELEMENTS(o->writable), addr, len) :
			     within(o->readable, G_N_ELEMENTS(o->readable), addr, len)) &&
		    (o->kind != MR || is_reachable(o)))
			return true;
	return false;
}

static bool dma_fails(void)
{
	if (ledger.fail_after) {
		ledger.fail_after--;
		return false;
	}
	return ledger.failures && ledger.failures--;
}

static void *map(struct ronic_host *host, u64 addr, u64 *len, bool write)
{
	void *mem;

	ledger.mappings++;
	if (addr >= guest.rig->ram_used || dma_fails())
		return NULL;
	*len = MIN(*len, guest.rig->ram_used - addr);
	if (ledger.boundary)
		*len = MIN(*len, ledger.boundary - addr % ledger.boundary);
	mem = ledger.rig.map(host, addr, len, write);

	/* A command reads page lists too. */
	if (!guest.lied && (write || !guest.in_command) && !was_given(addr, *len, write))
		found_bug("the device %s %" PRIu64 " bytes at %#" PRIx64 ", not its own\n",
			  write ? "writes" : "reads", *len, addr);
	ledger.bytes += *len;
	ledger.open_mappings++;
	return mem;
}

static void unmap(struct ronic_host *host, void *mem, u64 len, bool write)
{
	ledger.open_mappings--;
	ledger.rig.unmap(host, mem, len, write);
}

void fail_dma(u32 after, u32 count)
{
	ledger.fail_after = after;
	ledger.failures = count;
}

void cut_mappings(u32 boundary)
{
	ledger.boundary = boundary;
}

/* The build that counts lines has no sanitizer to ask. */
static size_t heap_in_use(void)
{
#if __has_feature(address_sanitizer)
	return __sanitizer_get_current_allocated_bytes();
#else
	return 0;
#endif
}

void open_ledger(void)
{
	memset(&ledger, 0, sizeof(ledger));
	ledger.rig = guest.rig->host;
	ledger.first_heap = heap_in_use();
	guest.rig->host.map = map;
	guest.rig->host.unmap = unmap;
}

void take_stock(void)
{
	const struct ronic_nic *nic = guest.rig->nic;
	const struct ronic_table *tables[] = {
		[PD] = &nic->pds, [MR] = &nic->mrs, [CQ] = &nic->cqs,
		[SRQ] = &nic->srqs, [QP] = &nic->qps,
	};
	struct object *matches[MAX_OBJECTS];

	/* The rig has a PD of its own. */
	for (enum kind kind = PD; kind <= QP && !guest.lied; kind++)
		g_assert_cmpuint(ronic_table_count(tables[kind]), <=,
				 collect(matches, kind, ANY_CONTEXT, true) + (kind == PD));
}

void audit(void)
{
	const struct ronic_nic *nic = guest.rig->nic;
	u64 lists = sizeof(u64) * (nic->pages[0] + nic->pages[1]);
	u64 frames = guest.rig->wire.length + nic->link.delayed.length;

	g_assert_cmpuint(ledger.open_mappings, ==, 0);
	if (!guest.lied || !guest.in_command) {
		g_assert_cmpuint(ledger.bytes, <=, MAX_DMA_BYTES);
		g_assert_cmpuint(ledger.mappings, <=, MAX_MAPPINGS);
	}
	g_assert_cmpuint(ledger.bytes, <=, MAX_DMA_BYTES + RONIC_CMD_SLOTS * LONGEST_LIST);
	g_assert_cmpuint(heap_in_use(), <=,
			 ledger.first_heap + MAX_HEAP + lists + frames * RONIC_MAX_FRAME);
	ledger.mappings = 0;
	ledger.bytes = 0;
}
