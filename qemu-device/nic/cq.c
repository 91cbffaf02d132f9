// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/cmd.h"
#include "nic/cq.h"
#include "nic/device.h"
#include "nic/qp.h"

u32 ronic_cq_count_unpolled(struct ronic_cq *cq)
{
	u32 unpolled;

	ronic_ring_get(cq->nic, &cq->ring, RONIC_RING_WORD(index),
		       ronic_cq_number(cq), &cq->consumer);
	unpolled = cq->producer - cq->consumer;
	if (cq->flags & RONIC_CQ_IGNORE_OVERRUN)
		unpolled = MIN(unpolled, cq->ring.slots);
	cq->high_water = MAX(cq->high_water, MIN(unpolled, cq->depth));
	return unpolled;
}

static bool is_full(struct ronic_cq *cq)
{
	if (cq->producer - cq->consumer < cq->depth ||
	    (cq->flags & RONIC_CQ_IGNORE_OVERRUN))
		return false;
	ronic_count(cq->nic, RONIC_CNT_CQ_INDEX_READS);
	return ronic_cq_count_unpolled(cq) >= cq->depth;
}

void ronic_cq_fail(struct ronic_cq *cq)
{
	struct ronic_cq_user *user;

	ronic_check_cq_failed(cq);
	cq->error = true;
	ronic_event_raise(cq->nic, &cq->errors, RONIC_EVENT_CQ_ERROR);
	LIST_FOREACH(user, &cq->users, link)
		ronic_qp_fatal(user->qp);
}

static void fire(struct ronic_cq *cq)
{
	cq->armed = 0;
	cq->unannounced = 0;
	ronic_timer_stop(&cq->moderation);
	ronic_event_raise(cq->nic, &cq->completions, RONIC_EVENT_COMPLETION);
}

static void moderation_expired(struct ronic_timer *timer)
{
	fire(ronic_container_of(timer, struct ronic_cq, moderation));
}

/* A new entry answers the arm, or follows one that did. */
static void announce(struct ronic_cq *cq)
{
	cq->unannounced++;
	if (!cq->moderation_period || cq->unannounced == cq->moderation_count)
		fire(cq);
	else if (cq->unannounced == 1)
		ronic_timer_start(cq->nic, &cq->moderation,
				  cq->moderation_period);
}

void ronic_cq_push(struct ronic_cq *cq, struct ronic_cqe *cqe, u32 operation,
		   bool solicited)
{
	struct ronic_cargo cargo = {
		.kind = RONIC_CARGO_CQE,
		.queue = le32toh(cqe->qpn),
		.operation = operation,
	};

	if (cq->error)
		return;
	if (is_full(cq)) {
		ronic_count(cq->nic, RONIC_CNT_CQ_OVERFLOWS);
		ronic_blame_overflow(cq);
		ronic_cq_fail(cq);
		return;
	}

	if (cq->nic->check)
		ronic_check_cq_push(cq);
	if (cq->flags & RONIC_CQ_TIMESTAMPS)
		cqe->timestamp = htole64(ronic_now(cq->nic));
	ronic_count(cq->nic, RONIC_CNT_COMPLETIONS);
	cq->last_write = ronic_ring_produce(cq->nic, &cq->ring, cq->producer++,
					    cqe, &cargo);

	solicited |= cqe->status != RONIC_WC_SUCCESS;
	if (solicited)
		cq->last_solicited = cq->last_write;
	if (cq->armed == RONIC_ARM_ANY || (cq->armed && solicited) ||
	    cq->unannounced)
		announce(cq);
}

bool ronic_cq_arm(struct ronic_cq *cq, u32 how)
{
	u64 newest;

	if (how != RONIC_ARM_SOLICITED && how != RONIC_ARM_ANY)
		return false;
	cq->armed = MAX(cq->armed, how);

	/* The poll after the arm would miss an entry that is still on its way. */
	newest = cq->armed == RONIC_ARM_ANY ? cq->last_write : cq->last_solicited;
	if (!cq->unannounced && !ronic_port_landed(cq->nic->dma, newest))
		announce(cq);
	if (cq->nic->check)
		ronic_check_cq_armed(cq);
	return true;
}

static u32 log2_ceil(u32 n)
{
	return n > 1 ? g_bit_storage(n - 1) : 0;
}

enum ronic_cmd_status ronic_cmd_negotiate_cq(struct ronic_call *call)
{
	const struct ronic_settings *settings = &call->nic->settings;
	u32 depth = le32toh(call->in.cq.requested);

	if (!depth || depth > settings->max_cqe)
		return ronic_invalid(call->nic, "bad CQ depth %u", depth);

	if (settings->cq_policy == RONIC_CQ_POW2)
		depth = 1U << log2_ceil(depth);
	else if (settings->cq_policy == RONIC_CQ_POW2_MINUS_1)
		depth = (1U << log2_ceil(depth + 1)) - 1;
	depth = MIN(depth, settings->max_cqe);

	call->out.cq_grant.depth = htole32(depth);
	call->out.cq_grant.log_slots = htole32(log2_ceil(depth));
	return RONIC_CMD_OK;
}

/*
 * The policy may have changed since the depth was granted, so any depth will do
 * that covers the request and fits the ring.
 */
static enum ronic_cmd_status use_ring(struct ronic_cq *cq,
				      const struct ronic_cq_attr *attr)
{
	u32 requested = le32toh(attr->requested), depth = le32toh(attr->depth);
	enum ronic_cmd_status status;
	struct ronic_ring ring;

	if (!requested || requested > depth || depth > RONIC_MAX_CQE ||
	    log2_ceil(depth) > attr->ring.log_slots)
		return ronic_invalid(cq->nic, "CQ depth %u was not granted", depth);
	status = ronic_ring_create(cq->nic, &ring, cq->context, &attr->ring,
				   sizeof(struct ronic_cqe),
				   sizeof(struct ronic_cqe), RONIC_MAX_CQE);
	if (status)
		return status;

	ronic_buffer_free(cq->nic, &cq->ring.buffer);
	cq->ring = ring;
	cq->requested = requested;
	cq->depth = depth;
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_create_cq(struct ronic_call *call)
{
	const struct ronic_cq_attr *attr = &call->in.cq;
	u32 context = le32toh(attr->context);
	u16 vector = le16toh(attr->vector);
	u16 flags = le16toh(attr->flags);
	struct ronic_nic *nic = call->nic;
	enum ronic_cmd_status status;
	struct ronic_cq *cq;

	if (context >= RONIC_NUM_CONTEXTS || vector == RONIC_ASYNC_VECTOR ||
	    !ronic_eq_exists(nic, vector) ||
	    (flags & ~(RONIC_CQ_TIMESTAMPS | RONIC_CQ_IGNORE_OVERRUN)))
		return ronic_invalid(nic, "bad context, vector or flags for a CQ");
	if (ronic_table_full(&nic->cqs, context))
		return RONIC_CMD_NO_RESOURCES;

	cq = g_new(struct ronic_cq, 1);
	*cq = (struct ronic_cq){
		.nic = nic,
		.producer = RONIC_FIRST_POSITION,
		.consumer = RONIC_FIRST_POSITION,
		.flags = flags,
		.moderation.expire = moderation_expired,
		.context = context,
		.completions.vector = vector,
	};
	status = use_ring(cq, attr);
	if (status) {
		g_free(cq);
		return status;
	}

	cq->completions.id = ronic_table_add(&nic->cqs, context, cq);
	cq->errors.id = ronic_cq_number(cq);
	call->out.id = htole32(ronic_cq_number(cq));
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_query_cq(struct ronic_call *call)
{
	struct ronic_cq *cq = ronic_table_get(&call->nic->cqs, call->id);
	u32 seen_by_polls = 0;

	if (!cq)
		return RONIC_CMD_NOT_FOUND;

	ronic_cq_count_unpolled(cq);
	ronic_ring_get(cq->nic, &cq->ring, RONIC_RING_WORD(high_water),
		       call->id, &seen_by_polls);
	call->out.cq = (struct ronic_cq_info){
		.requested = htole32(cq->requested),
		.depth = htole32(cq->depth),
		.producer = htole32(cq->producer),
		.consumer = htole32(cq->consumer),
		.high_water = htole32(MAX(cq->high_water, seen_by_polls)),
		.armed = cq->armed,
		.error = cq->error,
	};
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_resize_cq(struct ronic_call *call)
{
	struct ronic_cq *cq = ronic_table_get(&call->nic->cqs, call->id);

	if (!cq)
		return RONIC_CMD_NOT_FOUND;
	if (cq->error)
		return ronic_invalid(cq->nic, "CQ %u is in error", call->id);
	/* Against the request, so that the answer does not rest on rounding. */
	if (ronic_cq_count_unpolled(cq) > le32toh(call->in.cq.requested))
		return ronic_invalid(cq->nic, "CQ %u holds too many entries",
				     call->id);
	return use_ring(cq, &call->in.cq) ?: ronic_cmd_query_cq(call);
}

enum ronic_cmd_status ronic_cmd_moderate_cq(struct ronic_call *call)
{
	struct ronic_cq *cq = ronic_table_get(&call->nic->cqs, call->id);

	if (!cq)
		return RONIC_CMD_NOT_FOUND;
	if (cq->unannounced)
		fire(cq);
	cq->moderation_count = le16toh(call->in.moderation.count);
	cq->moderation_period = le16toh(call->in.moderation.period) * RONIC_US;
	return RONIC_CMD_OK;
}

void ronic_cq_free(void *object)
{
	struct ronic_cq *cq = object;

	if (cq->nic->check)
		ronic_check_forget_writes(cq->nic);
	ronic_timer_stop(&cq->check.patience);
	ronic_timer_stop(&cq->moderation);
	ronic_events_cancel(cq->nic, &cq->completions);
	ronic_events_cancel(cq->nic, &cq->errors);
	ronic_buffer_free(cq->nic, &cq->ring.buffer);
	g_free(cq);
}

enum ronic_cmd_status ronic_cmd_destroy_cq(struct ronic_call *call)
{
	struct ronic_cq *cq = ronic_table_get(&call->nic->cqs, call->id);

	if (!cq)
		return RONIC_CMD_NOT_FOUND;
	if (!LIST_EMPTY(&cq->users))
		return RONIC_CMD_BUSY;
	/* Its process may have been killed for hanging. */
	if (call->nic->check)
		ronic_check_cq_at_end(cq);
	ronic_table_remove(&call->nic->cqs, cq->context, call->id);
	ronic_cq_free(cq);
	return RONIC_CMD_OK;
}
