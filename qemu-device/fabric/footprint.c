// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The bytes that queued writes cover, so that a read finds out whether it
 * overlaps one in a time that does not depend on their number.
 *
 * A page forgets its bytes only when its last write is gone. A read may thus
 * wait without need, which is always legal.
 */
#include "fabric/internal.h"

#define PAGE	RONIC_TLP_BOUNDARY

struct page {
	u64 number;		/* the key */
	u32 writes;
	u64 bytes[PAGE / 64];	/* a bit for each */
};

GHashTable *ronic_footprint_new(void)
{
	return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static struct page *find(GHashTable *footprint, u64 addr)
{
	u64 number = addr / PAGE;

	return g_hash_table_lookup(footprint, &number);
}

static u64 bits(u64 addr, u32 len)
{
	return UINT64_MAX >> (64 - len) << addr % 64;
}

static void mark(struct page *page, u64 addr, u32 len)
{
	for (u32 n; len; addr += n, len -= n) {
		n = ronic_span(addr, len, 64);
		page->bytes[addr % PAGE / 64] |= bits(addr, n);
	}
}

static bool any_marked(const struct page *page, u64 addr, u32 len)
{
	for (u32 n; len; addr += n, len -= n) {
		n = ronic_span(addr, len, 64);
		if (page->bytes[addr % PAGE / 64] & bits(addr, n))
			return true;
	}
	return false;
}

void ronic_footprint_add(GHashTable *footprint, u64 addr, u32 len)
{
	for (u32 n; len; addr += n, len -= n) {
		struct page *page = find(footprint, addr);

		n = ronic_span(addr, len, PAGE);
		if (!page) {
			page = g_new0(struct page, 1);
			page->number = addr / PAGE;
			g_hash_table_add(footprint, page);
		}
		page->writes++;
		mark(page, addr, n);
	}
}

void ronic_footprint_remove(GHashTable *footprint, u64 addr, u32 len)
{
	for (u32 n; len; addr += n, len -= n) {
		struct page *page = find(footprint, addr);

		n = ronic_span(addr, len, PAGE);
		if (!--page->writes)
			g_hash_table_remove(footprint, page);
	}
}

bool ronic_footprint_overlaps(GHashTable *footprint, u64 addr, u32 len)
{
	for (u32 n; len; addr += n, len -= n) {
		const struct page *page = find(footprint, addr);

		n = ronic_span(addr, len, PAGE);
		if (page && any_marked(page, addr, n))
			return true;
	}
	return false;
}
