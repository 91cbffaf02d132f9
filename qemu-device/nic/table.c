// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "abi/ronic_regs.h"
#include "nic/table.h"

void ronic_table_init(struct ronic_table *table, u32 first, u32 quota)
{
	u32 size = first + 2 * quota;

	*table = (struct ronic_table){
		.slots = g_new0(void *, size),
		.next_free = g_new(u32, size),
		.first = first,
		.fresh = first,
		.size = size,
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

u32 ronic_table_add(struct ronic_table *table, u32 context, void *object)
{
	u32 id;

	if (table->fresh < table->size) {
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
