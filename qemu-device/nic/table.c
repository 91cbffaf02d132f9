// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "abi/ronic_regs.h"
#include "nic/table.h"

#define FIRST_ROOM	64

void ronic_table_init(struct ronic_table *table, u32 first, u32 quota)
{
	*table = (struct ronic_table){
		.slots = g_new0(void *, FIRST_ROOM),
		.next_free = g_new(u32, FIRST_ROOM),
		.first = first,
		.fresh = first,
		.room = FIRST_ROOM,
		.size = first + 2 * quota,
		.quota = quota,
	};
}

void ronic_table_destroy(struct ronic_table *table, GDestroyNotify free_object)
{
	for (u32 id = 0; id < table->fresh; id++)
		if (table->slots[id])
			free_object(table->slots[id]);
	g_free(table->slots);
	g_free(table->next_free);
}

bool ronic_table_full(const struct ronic_table *table, u32 context)
{
	return table->used[context == RONIC_KERNEL_CONTEXT] == table->quota;
}

static void grow(struct ronic_table *table)
{
	table->room = MIN(2 * table->room, table->size);
	table->slots = g_renew(void *, table->slots, table->room);
	table->next_free = g_renew(u32, table->next_free, table->room);
}

u32 ronic_table_add(struct ronic_table *table, u32 context, void *object)
{
	u32 id;

	if (table->fresh < table->size) {
		if (table->fresh == table->room)
			grow(table);
		id = table->fresh++;
	} else {
		id = table->oldest_free;
		if (--table->num_free)
			table->oldest_free = table->next_free[id];
	}
	table->used[context == RONIC_KERNEL_CONTEXT]++;
	table->slots[id] = object;
	return id;
}

void ronic_table_remove(struct ronic_table *table, u32 context, u32 id)
{
	table->slots[id] = NULL;
	if (id < table->first)
		return;

	table->used[context == RONIC_KERNEL_CONTEXT]--;
	if (table->num_free++)
		table->next_free[table->newest_free] = id;
	else
		table->oldest_free = id;
	table->newest_free = id;
}
