// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Relaxed writes to the same bytes, which may land in either order.
 *
 * Nothing that the NIC issues in between stops the second from passing the
 * first. They are in order only if the first had landed by then: after a read,
 * or once software has seen a later strict write. The device can tell that of a
 * CQE, and gives any other strict write the benefit of the doubt.
 */
#include <stdio.h>

#include "check/check.h"
#include "nic/device.h"
#include "nic/qp.h"

static u64 barriers(const struct ronic_nic *nic)
{
	const struct ronic_port_stats *stats = ronic_port_stats(nic->dma);

	return stats->strict + stats->flushes;
}

void ronic_check_forget_writes(struct ronic_nic *nic)
{
	struct ronic_unordered *set = &nic->check->unordered;

	set->count = 0;
	set->cq = NULL;
	set->barriers = barriers(nic);
}

void ronic_check_completing(struct ronic_cq *cq)
{
	struct ronic_unordered *set = &cq->nic->check->unordered;

	if (set->barriers != barriers(cq->nic) || (set->cq && set->cq != cq))
		ronic_check_forget_writes(cq->nic);
	if (set->count && !set->cq) {
		set->cq = cq;
		set->position = cq->producer;
	}
	set->barriers++;
}

static bool may_have_landed(struct ronic_nic *nic, struct ronic_unordered *set)
{
	if (set->barriers != barriers(nic))
		return true;
	if (!set->cq)
		return false;
	ronic_cq_count_unpolled(set->cq);
	return (s32)(set->cq->consumer - set->position) > 0;
}

static void report(struct ronic_nic *nic, const struct ronic_span *span,
		   const struct ronic_unordered_write *old,
		   const struct ronic_unordered_write *new)
{
	const struct ronic_mr *mr = ronic_container_of(span->buffer, struct ronic_mr,
						       buffer);
	u64 start = MAX(old->start, new->start), end = MIN(old->end, new->end);
	char object[32], request[64];

	ronic_blame(nic, RONIC_CAUSE_RELAXED_OVERLAP,
		    "%u bytes at %#llx were written twice, both times relaxed and with nothing to order the two, so the older data (through QP %u) may win",
		    (u32)(end - start), (unsigned long long)(mr->iova + start),
		    old->queue);
	snprintf(object, sizeof(object), "MR %#x", mr->key);
	snprintf(request, sizeof(request), "%s, on QP %u", new->read ?
		 "an RDMA_READ" : "an incoming SEND or RDMA_WRITE", new->queue);
	ronic_report(nic, mr->pd->context, "", object, request);
}

static void add(struct ronic_nic *nic, const struct ronic_span *span,
		const struct ronic_unordered_write *new)
{
	struct ronic_unordered *set = &nic->check->unordered;
	u32 count = MIN(set->count, RONIC_REMEMBERED_WRITES);
	struct ronic_unordered_write *old;

	for (old = set->writes; old < set->writes + count; old++) {
		if (old->buffer != new->buffer)
			continue;
		if (old->start < new->end && new->start < old->end) {
			/* Once for a region: saying it costs more than the write. */
			if (nic->check->overlapped != span->buffer)
				report(nic, span, old, new);
			nic->check->overlapped = span->buffer;
			*old = *new;
			return;
		}
	}

	old = &set->writes[(set->count - 1) % RONIC_REMEMBERED_WRITES];
	if (count && old->buffer == new->buffer && old->end == new->start &&
	    old->queue == new->queue)
		old->end = new->end;
	else
		set->writes[set->count++ % RONIC_REMEMBERED_WRITES] = *new;
}

void ronic_check_placing(struct ronic_nic *nic, const struct ronic_cursor *to,
			 u32 len)
{
	const struct ronic_span *span = to->span;
	u32 offset = to->offset;

	if (!nic->relaxed_ordering || to->cargo.kind == RONIC_CARGO_FRAME)
		return;
	if (may_have_landed(nic, &nic->check->unordered))
		ronic_check_forget_writes(nic);

	for (u32 part; len; len -= part, offset = 0, span++) {
		part = MIN(len, span->length - offset);
		if (span->relaxed)
			add(nic, span, &(struct ronic_unordered_write){
				.buffer = span->buffer,
				.start = span->offset + offset,
				.end = span->offset + offset + part,
				.queue = to->cargo.queue,
				.read = to->cargo.kind == RONIC_CARGO_READ_RESPONSE,
			});
	}
}
