// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The command queue, and the commands that concern the device as a whole.
 */
#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/mcast.h"
#include "nic/mr.h"

static enum ronic_cmd_status query_device(struct ronic_call *call)
{
	struct ronic_device_info *info = &call->out.device;

	*info = (struct ronic_device_info){
		.max_mr_size = htole64(RONIC_MAX_BUFFER),
		.max_pd = htole32(RONIC_MAX_PD),
		.max_mr = htole32(RONIC_MAX_MR),
		.max_cq = htole32(RONIC_MAX_CQ),
		.max_cqe = htole32(call->nic->settings.max_cqe),
		.max_qp = htole32(RONIC_MAX_QP),
		.max_srq = htole32(RONIC_MAX_SRQ),
		.max_fast_reg_pages = htole32(RONIC_MAX_FAST_REG_PAGES),
		.max_mcast_groups = htole32(RONIC_MAX_MCAST_GROUPS),
		.max_mcast_qps = htole32(RONIC_MAX_MCAST_QPS),
		.num_gids = htole32(RONIC_NUM_GIDS),
		.max_frame = htole32(RONIC_MAX_FRAME),
	};
	memcpy(info->mac, call->nic->link.permanent_mac, sizeof(info->mac));
	return RONIC_CMD_OK;
}

static void count_objects(const struct ronic_nic *nic, u64 *counters)
{
	counters[RONIC_CNT_ACTIVE_PDS] = ronic_table_count(&nic->pds);
	counters[RONIC_CNT_ACTIVE_KEYS] = ronic_table_count(&nic->mrs);
	counters[RONIC_CNT_ACTIVE_CQS] = ronic_table_count(&nic->cqs);
	counters[RONIC_CNT_ACTIVE_SRQS] = ronic_table_count(&nic->srqs);
	counters[RONIC_CNT_ACTIVE_QPS] = ronic_table_count(&nic->qps) +
					 !!ronic_table_get(&nic->qps, RONIC_GSI_QPN);
	counters[RONIC_CNT_ACTIVE_MCAST_GROUPS] =
		g_hash_table_size(nic->multicast_groups[false]) +
		g_hash_table_size(nic->multicast_groups[true]);
	counters[RONIC_CNT_ACTIVE_PAGES] = nic->pages[false] + nic->pages[true];
}

static enum ronic_cmd_status query_counters(struct ronic_call *call)
{
	const struct ronic_port_stats *dma = ronic_port_stats(call->nic->dma);
	u64 *counters = call->nic->counters;

	counters[RONIC_CNT_DMA_FAULTS] = dma->faults;
	counters[RONIC_CNT_TLPS_STRICT] = dma->strict;
	counters[RONIC_CNT_TLPS_RELAXED] = dma->relaxed;
	counters[RONIC_CNT_TLPS_IDO] = dma->ido;
	counters[RONIC_CNT_TLPS_HELD] = dma->held;
	counters[RONIC_CNT_TLPS_PASSED] = dma->passed;
	counters[RONIC_CNT_STALLS] = dma->stalls;
	count_objects(call->nic, counters);
	for (int i = 0; i < RONIC_NUM_COUNTERS; i++)
		call->out.counters[i] = htole64(counters[i]);
	return RONIC_CMD_OK;
}

/* Paths are the host's business: the guest neither sets nor sees them. */
static enum ronic_cmd_status get_setting(struct ronic_call *call)
{
	struct ronic_setting_text *text = &call->out.setting;
	const struct ronic_setting *row;
	u32 index = 0;
	char *value;

	if (!call->nic->settings.guest_control)
		return RONIC_CMD_DENIED;
	for (row = ronic_setting_table; row->name; row++)
		if (!(row->flags & RONIC_SETTING_FILE) && index++ == call->id)
			break;
	if (!row->name)
		return RONIC_CMD_NOT_FOUND;

	value = ronic_setting_format(row, &call->nic->settings);
	g_strlcpy(text->name, row->name, sizeof(text->name));
	g_strlcpy(text->value, value, sizeof(text->value));
	g_free(value);
	return RONIC_CMD_OK;
}

static enum ronic_cmd_status set_setting(struct ronic_call *call)
{
	const struct ronic_setting_text *text = &call->in.setting;
	const struct ronic_setting *row;
	GError *err = NULL;

	if (!call->nic->settings.guest_control)
		return RONIC_CMD_DENIED;
	if (!memchr(text->name, 0, sizeof(text->name)) ||
	    !memchr(text->value, 0, sizeof(text->value)))
		return ronic_invalid(call->nic, "setting is not terminated");
	row = ronic_setting_find(text->name);
	if (!row)
		return RONIC_CMD_NOT_FOUND;
	if (row->flags & RONIC_SETTING_FIXED)
		return RONIC_CMD_DENIED;
	if (ronic_nic_set(call->nic, row, text->value, &err))
		return RONIC_CMD_OK;
	ronic_guest_error(call->nic, "%s", err->message);
	g_error_free(err);
	return RONIC_CMD_INVALID;
}

static ronic_cmd_handler *const handlers[RONIC_NUM_CMDS] = {
	[RONIC_CMD_QUERY_DEVICE]	= query_device,
	[RONIC_CMD_QUERY_COUNTERS]	= query_counters,
	[RONIC_CMD_SET_PORT]		= ronic_cmd_set_port,
	[RONIC_CMD_SET_GID]		= ronic_cmd_set_gid,
	[RONIC_CMD_CLEAR_GID]		= ronic_cmd_clear_gid,
	[RONIC_CMD_CREATE_EQ]		= ronic_cmd_create_eq,
	[RONIC_CMD_CREATE_PD]		= ronic_cmd_create_pd,
	[RONIC_CMD_DESTROY_PD]		= ronic_cmd_destroy_pd,
	[RONIC_CMD_CREATE_MR]		= ronic_cmd_create_mr,
	[RONIC_CMD_MODIFY_MR]		= ronic_cmd_modify_mr,
	[RONIC_CMD_DESTROY_MR]		= ronic_cmd_destroy_mr,
	[RONIC_CMD_NEGOTIATE_CQ]	= ronic_cmd_negotiate_cq,
	[RONIC_CMD_CREATE_CQ]		= ronic_cmd_create_cq,
	[RONIC_CMD_RESIZE_CQ]		= ronic_cmd_resize_cq,
	[RONIC_CMD_MODERATE_CQ]		= ronic_cmd_moderate_cq,
	[RONIC_CMD_QUERY_CQ]		= ronic_cmd_query_cq,
	[RONIC_CMD_DESTROY_CQ]		= ronic_cmd_destroy_cq,
	[RONIC_CMD_CREATE_SRQ]		= ronic_cmd_create_srq,
	[RONIC_CMD_RESIZE_SRQ]		= ronic_cmd_resize_srq,
	[RONIC_CMD_ARM_SRQ]		= ronic_cmd_arm_srq,
	[RONIC_CMD_QUERY_SRQ]		= ronic_cmd_query_srq,
	[RONIC_CMD_DESTROY_SRQ]		= ronic_cmd_destroy_srq,
	[RONIC_CMD_CREATE_QP]		= ronic_cmd_create_qp,
	[RONIC_CMD_MODIFY_QP]		= ronic_cmd_modify_qp,
	[RONIC_CMD_QUERY_QP]		= ronic_cmd_query_qp,
	[RONIC_CMD_DESTROY_QP]		= ronic_cmd_destroy_qp,
	[RONIC_CMD_ATTACH_MCAST]	= ronic_cmd_attach_mcast,
	[RONIC_CMD_DETACH_MCAST]	= ronic_cmd_detach_mcast,
	[RONIC_CMD_GET_SETTING]		= get_setting,
	[RONIC_CMD_SET_SETTING]		= set_setting,
	[RONIC_CMD_SET_OWNER]		= ronic_cmd_set_owner,
};

static bool execute(struct ronic_nic *nic, u32 position)
{
	const struct ronic_cargo cargo = {
		.kind = RONIC_CARGO_CONTROL,
		.operation = position,
	};
	u64 slot = nic->commands.base +
		   position % RONIC_CMD_SLOTS * sizeof(struct ronic_cmd);
	enum ronic_cmd_status status = RONIC_CMD_UNSUPPORTED;
	struct ronic_call call = { .nic = nic };
	u32 opcode;

	if (!ronic_port_read(nic->dma, slot, &call.in, sizeof(call.in), &cargo))
		return false;

	memset(call.out.raw, 0, sizeof(call.out.raw));
	call.id = le32toh(call.in.id);
	opcode = le32toh(call.in.opcode);
	if (opcode >= RONIC_NUM_CMDS)
		ronic_guest_error(nic, "unknown command %u", opcode);
	else if (ronic_inject_command(nic, &call.in))
		status = RONIC_CMD_NO_RESOURCES;
	else
		status = handlers[opcode](&call);

	call.out.status = htole32(status);
	ronic_port_write(nic->dma, slot + offsetof(struct ronic_cmd, response),
			 &call.out, sizeof(call.out), &cargo);
	return true;
}

bool ronic_commands_run(struct ronic_nic *nic)
{
	struct ronic_command_queue *queue = &nic->commands;

	if (queue->producer - queue->consumer > RONIC_CMD_SLOTS) {
		ronic_guest_error(nic, "command producer index is out of range");
		return false;
	}
	for (; queue->consumer != queue->producer; queue->consumer++) {
		if (!execute(nic, queue->consumer)) {
			ronic_guest_error(nic, "cannot read the command queue");
			return false;
		}
	}
	return true;
}
