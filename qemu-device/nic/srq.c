// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating, changing and destroying shared receive queues.
 */
#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/rq.h"

enum ronic_cmd_status ronic_cmd_create_srq(struct ronic_call *call)
{
	const struct ronic_srq_attr *attr = &call->in.srq;
	struct ronic_nic *nic = call->nic;
	struct ronic_pd *pd = ronic_table_get(&nic->pds, le32toh(attr->pd));
	enum ronic_cmd_status status;
	struct ronic_srq *srq;
	struct ronic_rq rq;

	if (!pd)
		return RONIC_CMD_NOT_FOUND;
	if (ronic_table_full(&nic->srqs, pd->context))
		return RONIC_CMD_NO_RESOURCES;
	status = ronic_rq_create(nic, &rq, pd->context, &attr->ring);
	if (status)
		return status;

	srq = g_new(struct ronic_srq, 1);
	*srq = (struct ronic_srq){
		.rq = rq,
		.pd = pd,
		.limit = MIN(le32toh(attr->limit), rq.ring.slots),
		.events.id = ronic_table_add(&nic->srqs, pd->context, srq),
	};
	pd->users++;
	call->out.id = htole32(srq->events.id);
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_resize_srq(struct ronic_call *call)
{
	struct ronic_srq *srq = ronic_table_get(&call->nic->srqs, call->id);
	enum ronic_cmd_status status;
	struct ronic_ring ring;

	if (!srq)
		return RONIC_CMD_NOT_FOUND;
	status = ronic_ring_create(call->nic, &ring, srq->pd->context,
				   &call->in.srq.ring, srq->rq.ring.entry_size,
				   srq->rq.ring.entry_size, RONIC_MAX_WR);
	if (status)
		return status;

	ronic_buffer_free(call->nic, &srq->rq.ring.buffer);
	srq->rq.ring = ring;
	srq->rq.producer = srq->rq.consumer;
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_arm_srq(struct ronic_call *call)
{
	struct ronic_srq *srq = ronic_table_get(&call->nic->srqs, call->id);
	u32 limit = le32toh(call->in.srq.limit);

	if (!srq)
		return RONIC_CMD_NOT_FOUND;
	if (limit > srq->rq.ring.slots)
		return ronic_invalid(call->nic, "bad SRQ limit %u", limit);
	srq->limit = limit;
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_query_srq(struct ronic_call *call)
{
	struct ronic_srq *srq = ronic_table_get(&call->nic->srqs, call->id);

	if (!srq)
		return RONIC_CMD_NOT_FOUND;
	call->out.srq_limit = htole32(srq->limit);
	return RONIC_CMD_OK;
}

void ronic_srq_free(void *object)
{
	struct ronic_srq *srq = object;

	ronic_events_cancel(srq->pd->nic, &srq->events);
	ronic_buffer_free(srq->pd->nic, &srq->rq.ring.buffer);
	srq->pd->users--;
	g_free(srq);
}

enum ronic_cmd_status ronic_cmd_destroy_srq(struct ronic_call *call)
{
	struct ronic_srq *srq = ronic_table_get(&call->nic->srqs, call->id);

	if (!srq)
		return RONIC_CMD_NOT_FOUND;
	if (srq->users)
		return RONIC_CMD_BUSY;
	ronic_table_remove(&call->nic->srqs, srq->pd->context, call->id);
	ronic_srq_free(srq);
	return RONIC_CMD_OK;
}
