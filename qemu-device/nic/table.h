/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Objects by number, with a quota for the kernel and one for everybody else.
 * A freed number is reused as late as possible, so that stale packets, events
 * and keys find nothing.
 */
#ifndef RONIC_TABLE_H
#define RONIC_TABLE_H

#include "base.h"

struct ronic_table {
	void **slots;
	u32 *next_free;
	u32 first;		/* numbers below this are never handed out */
	u32 fresh;		/* nor have those from this on been, yet */
	u32 room;		/* in the two arrays, */
	u32 size;		/* and what that can grow to */
	u32 oldest_free, newest_free, num_free;
	u32 quota;
	u32 used[2];		/* by users, and by the kernel */
};

void ronic_table_init(struct ronic_table *table, u32 first, u32 quota);
/* Frees what is left in it, too. */
void ronic_table_destroy(struct ronic_table *table, GDestroyNotify free_object);
bool ronic_table_full(const struct ronic_table *table, u32 context);
/* The table must not be full. Returns the object's number. */
u32 ronic_table_add(struct ronic_table *table, u32 context, void *object);
void ronic_table_remove(struct ronic_table *table, u32 context, u32 id);

static inline u32 ronic_table_count(const struct ronic_table *table)
{
	return table->used[false] + table->used[true];
}

static inline void *ronic_table_get(const struct ronic_table *table, u32 id)
{
	return id < table->fresh ? table->slots[id] : NULL;
}

#endif /* RONIC_TABLE_H */
