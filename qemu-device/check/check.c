// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The checker's life, and what it remembers of processes and keys.
 */
#include "check/check.h"
#include "nic/cmd.h"
#include "nic/device.h"

bool ronic_check_start(struct ronic_nic *nic, GError **err)
{
	struct ronic_reports *reports;

	reports = ronic_reports_open(nic, nic->settings.report, err);
	if (!reports)
		return false;
	nic->check = g_new0(struct ronic_check, 1);
	nic->check->reports = reports;
	return true;
}

void ronic_check_finish(struct ronic_nic *nic)
{
	for (u32 id = 0; nic->check && id < nic->cqs.fresh; id++)
		if (ronic_table_get(&nic->cqs, id))
			ronic_check_cq_at_end(ronic_table_get(&nic->cqs, id));
}

void ronic_check_free(struct ronic_nic *nic)
{
	if (nic->check)
		ronic_reports_close(nic->check->reports, nic);
	g_clear_pointer(&nic->check, g_free);
}

/* The guest's text ends up on the user's terminal. */
static void copy_name(char *to, const char *from, size_t size)
{
	memset(to, 0, size);
	for (size_t i = 0; i < size - 1 && from[i]; i++)
		to[i] = g_ascii_isprint(from[i]) ? from[i] : '?';
}

enum ronic_cmd_status ronic_cmd_set_owner(struct ronic_call *call)
{
	const struct ronic_owner_attr *attr = &call->in.owner;
	struct ronic_check *check = call->nic->check;
	struct ronic_owner *owner;

	if (call->id >= RONIC_NUM_CONTEXTS)
		return ronic_invalid(call->nic, "bad context %u", call->id);
	call->nic->injector.in_use |= call->id != RONIC_KERNEL_CONTEXT;
	if (!check)
		return RONIC_CMD_OK;

	owner = &check->owners[call->id];
	*owner = (struct ronic_owner){ .pid = le32toh(attr->pid) };
	copy_name(owner->process, attr->process, sizeof(owner->process));
	copy_name(check->device, attr->device, sizeof(check->device));
	return RONIC_CMD_OK;
}

void ronic_check_key_destroyed(struct ronic_nic *nic, u32 key)
{
	struct ronic_check *check = nic->check;

	if (!check)
		return;
	check->dead_keys[check->next_dead_key++ % RONIC_REMEMBERED_KEYS] = key;
	check->overlapped = NULL;
}

bool ronic_check_key_was_destroyed(const struct ronic_nic *nic, u32 key)
{
	for (u32 i = 0; nic->check && key && i < RONIC_REMEMBERED_KEYS; i++)
		if (nic->check->dead_keys[i] == key)
			return true;
	return false;
}
