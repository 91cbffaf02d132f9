// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating and destroying PDs, regions and windows.
 */
#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/mr.h"

enum ronic_cmd_status ronic_cmd_create_pd(struct ronic_call *call)
{
	u32 context = le32toh(call->in.pd.context);
	struct ronic_nic *nic = call->nic;
	struct ronic_pd *pd;

	if (context >= RONIC_NUM_CONTEXTS)
		return ronic_invalid(nic, "bad context %u", context);
	if (ronic_table_full(&nic->pds, context))
		return RONIC_CMD_NO_RESOURCES;

	pd = g_new(struct ronic_pd, 1);
	*pd = (struct ronic_pd){ .nic = nic, .context = context };
	call->out.id = htole32(ronic_table_add(&nic->pds, context, pd));
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_destroy_pd(struct ronic_call *call)
{
	struct ronic_pd *pd = ronic_table_get(&call->nic->pds, call->id);

	if (!pd)
		return RONIC_CMD_NOT_FOUND;
	if (pd->users)
		return RONIC_CMD_BUSY;
	ronic_table_remove(&call->nic->pds, pd->context, call->id);
	g_free(pd);
	return RONIC_CMD_OK;
}

struct ronic_mr *ronic_mr_find(const struct ronic_nic *nic, u32 key)
{
	return ronic_table_get(&nic->mrs, key >> RONIC_KEY_INDEX_SHIFT);
}

bool ronic_mr_range_is_valid(u64 iova, u64 length, u32 access)
{
	const u32 known = RONIC_ACCESS_LOCAL_WRITE | RONIC_ACCESS_REMOTE_WRITE |
			  RONIC_ACCESS_REMOTE_READ | RONIC_ACCESS_REMOTE_ATOMIC |
			  RONIC_ACCESS_MW_BIND | RONIC_ACCESS_ZERO_BASED |
			  RONIC_ACCESS_FLUSH_GLOBAL | RONIC_ACCESS_RELAXED;

	return !(access & ~known) && (!length || iova + length - 1 >= iova);
}

static enum ronic_cmd_status set_up(struct ronic_mr *mr,
				    const struct ronic_mr_attr *attr)
{
	u32 max_pages = le32toh(attr->max_pages), context = mr->pd->context;
	struct ronic_nic *nic = mr->pd->nic;

	switch (mr->type) {
	case RONIC_MR_PAGES:
		if (!(mr->access & RONIC_ACCESS_ZERO_BASED))
			mr->iova = le64toh(attr->iova);
		mr->length = le64toh(attr->buffer.length);
		mr->valid = true;
		if (!ronic_mr_range_is_valid(mr->iova, mr->length, mr->access))
			return ronic_invalid(nic, "bad range or access for an MR");
		return ronic_buffer_create(nic, &mr->buffer, context,
					   &attr->buffer);
	case RONIC_MR_DMA:
		mr->length = UINT64_MAX;
		mr->valid = true;
		return context == RONIC_KERNEL_CONTEXT ? RONIC_CMD_OK :
							 RONIC_CMD_DENIED;
	case RONIC_MR_FAST_REG:
		if (max_pages > RONIC_MAX_FAST_REG_PAGES)
			return ronic_invalid(nic, "too many pages for an MR");
		return ronic_buffer_alloc(nic, &mr->buffer, context, max_pages);
	case RONIC_MR_WINDOW_1:
	case RONIC_MR_WINDOW_2:
		return RONIC_CMD_OK;
	default:
		return ronic_invalid(nic, "bad MR type %u", mr->type);
	}
}

enum ronic_cmd_status ronic_cmd_create_mr(struct ronic_call *call)
{
	const struct ronic_mr_attr *attr = &call->in.mr;
	struct ronic_nic *nic = call->nic;
	struct ronic_pd *pd = ronic_table_get(&nic->pds, le32toh(attr->pd));
	enum ronic_cmd_status status;
	struct ronic_mr *mr;
	u32 index;

	if (!pd)
		return RONIC_CMD_NOT_FOUND;
	if (ronic_table_full(&nic->mrs, pd->context))
		return RONIC_CMD_NO_RESOURCES;

	mr = g_new(struct ronic_mr, 1);
	*mr = (struct ronic_mr){
		.pd = pd,
		.access = le32toh(attr->access),
		.type = attr->type,
	};
	status = set_up(mr, attr);
	if (status) {
		g_free(mr);
		return status;
	}

	pd->users++;
	index = ronic_table_add(&nic->mrs, pd->context, mr);
	mr->key = index << RONIC_KEY_INDEX_SHIFT |
		  (u8)ronic_choose(0, nic->serial++);
	call->out.id = htole32(mr->key);
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_modify_mr(struct ronic_call *call)
{
	struct ronic_nic *nic = call->nic;
	struct ronic_pd *pd = ronic_table_get(&nic->pds, le32toh(call->in.mr.pd));
	struct ronic_mr *mr = ronic_mr_find(nic, call->id);
	u32 access = le32toh(call->in.mr.access);

	if (!mr || !pd)
		return RONIC_CMD_NOT_FOUND;
	if (mr->type != RONIC_MR_PAGES || pd->context != mr->pd->context ||
	    (access ^ mr->access) & RONIC_ACCESS_ZERO_BASED ||
	    !ronic_mr_range_is_valid(mr->iova, mr->length, access))
		return ronic_invalid(nic, "bad change to an MR");
	if (mr->windows)
		return RONIC_CMD_BUSY;

	mr->pd->users--;
	pd->users++;
	mr->pd = pd;
	mr->access = access;
	return RONIC_CMD_OK;
}

void ronic_mr_invalidate(struct ronic_mr *mr)
{
	if (mr->region)
		mr->region->windows--;
	mr->region = NULL;
	mr->valid = false;
	/* Its owner may reuse the memory, whichever way the news reaches it. */
	ronic_port_flush(mr->pd->nic->dma);
}

void ronic_mr_free(void *object)
{
	struct ronic_mr *mr = object;

	ronic_buffer_free(mr->pd->nic, &mr->buffer);
	mr->pd->users--;
	g_free(mr);
}

enum ronic_cmd_status ronic_cmd_destroy_mr(struct ronic_call *call)
{
	struct ronic_mr *mr = ronic_mr_find(call->nic, call->id);

	if (!mr)
		return RONIC_CMD_NOT_FOUND;
	if (mr->windows)
		return RONIC_CMD_BUSY;
	ronic_mr_invalidate(mr);
	ronic_check_key_destroyed(call->nic, mr->key);
	ronic_table_remove(&call->nic->mrs, mr->pd->context,
			   call->id >> RONIC_KEY_INDEX_SHIFT);
	ronic_mr_free(mr);
	return RONIC_CMD_OK;
}
