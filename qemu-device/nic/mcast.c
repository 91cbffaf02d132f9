// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <libdeflate.h>

#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/mcast.h"
#include "nic/qp.h"

static guint hash_gid(const void *gid)
{
	return libdeflate_crc32(0, gid, 16);
}

static gboolean equal_gids(const void *a, const void *b)
{
	return !memcmp(a, b, 16);
}

void ronic_mcast_init(struct ronic_nic *nic)
{
	for (size_t i = 0; i < G_N_ELEMENTS(nic->multicast_groups); i++)
		nic->multicast_groups[i] = g_hash_table_new_full(hash_gid, equal_gids,
								 g_free, NULL);
}

void ronic_mcast_free(struct ronic_nic *nic)
{
	for (size_t i = 0; i < G_N_ELEMENTS(nic->multicast_groups); i++)
		g_hash_table_destroy(nic->multicast_groups[i]);
}

static GHashTable *groups_for(const struct ronic_qp *qp)
{
	return qp->nic->multicast_groups[qp->pd->context == RONIC_KERNEL_CONTEXT];
}

/* Returns the group's count if the QP is not in it. */
static u32 place_of(const struct ronic_mcast_group *group,
		    const struct ronic_qp *qp)
{
	u32 i = 0;

	while (i < group->count && group->qps[i] != qp)
		i++;
	return i;
}

/* Returns whether the group is empty now. */
static gboolean leave(void *key, void *value G_GNUC_UNUSED, void *member)
{
	struct ronic_mcast_group *group = key;
	struct ronic_qp *qp = member;
	u32 i = place_of(group, qp);

	if (i < group->count) {
		group->qps[i] = group->qps[--group->count];
		qp->multicast_groups--;
	}
	return !group->count;
}

void ronic_mcast_detach_all(struct ronic_qp *qp)
{
	if (qp->multicast_groups)
		g_hash_table_foreach_remove(groups_for(qp), leave, qp);
}

enum ronic_cmd_status ronic_cmd_attach_mcast(struct ronic_call *call)
{
	struct ronic_nic *nic = call->nic;
	struct ronic_qp *qp = ronic_table_get(&nic->qps, call->id);
	const u8 *gid = call->in.gid.gid;
	struct ronic_mcast_group *group;

	if (!qp)
		return RONIC_CMD_NOT_FOUND;
	if (qp->type != RONIC_QP_UD || !ronic_gid_is_multicast(gid))
		return ronic_invalid(nic, "multicast needs a UD QP and a group");

	group = g_hash_table_lookup(groups_for(qp), gid);
	if (!group) {
		if (g_hash_table_size(groups_for(qp)) == RONIC_MAX_MCAST_GROUPS)
			return RONIC_CMD_NO_RESOURCES;
		group = g_new0(struct ronic_mcast_group, 1);
		memcpy(group->gid, gid, sizeof(group->gid));
		g_hash_table_add(groups_for(qp), group);
	}
	if (place_of(group, qp) < group->count)
		return RONIC_CMD_OK;
	if (group->count == RONIC_MAX_MCAST_QPS)
		return RONIC_CMD_NO_RESOURCES;
	group->qps[group->count++] = qp;
	qp->multicast_groups++;
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_detach_mcast(struct ronic_call *call)
{
	struct ronic_nic *nic = call->nic;
	struct ronic_qp *qp = ronic_table_get(&nic->qps, call->id);
	struct ronic_mcast_group *group;

	group = qp ? g_hash_table_lookup(groups_for(qp), call->in.gid.gid) : NULL;
	if (!group || place_of(group, qp) == group->count)
		return ronic_invalid(nic, "QP %u is not in that group", call->id);
	if (leave(group, NULL, qp))
		g_hash_table_remove(groups_for(qp), group);
	return RONIC_CMD_OK;
}
