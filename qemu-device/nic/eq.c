// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/cmd.h"
#include "nic/device.h"

#define MAX_SLOTS	(1U << 20)

G_STATIC_ASSERT(RONIC_NUM_EVENTS <= 16);

bool ronic_eq_exists(const struct ronic_nic *nic, u32 vector)
{
	return vector < RONIC_NUM_VECTORS && nic->eqs[vector].ring.slots;
}

static void produce(struct ronic_nic *nic, struct ronic_eq *eq, u32 vector)
{
	struct ronic_event_source *source = TAILQ_FIRST(&eq->backlog);
	struct ronic_cargo cargo = {
		.kind = RONIC_CARGO_EQE,
		.queue = vector,
		.operation = eq->producer,
	};
	struct ronic_eqe eqe = {
		.id = htole32(source->id),
		.event = g_bit_nth_lsf(source->waiting, -1),
	};

	source->waiting &= source->waiting - 1;
	if (!source->waiting)
		TAILQ_REMOVE(&eq->backlog, source, link);
	ronic_ring_produce(nic, &eq->ring, eq->producer++, &eqe, &cargo);
}

static void deliver(struct ronic_nic *nic, u32 vector)
{
	struct ronic_eq *eq = &nic->eqs[vector];

	while (!TAILQ_EMPTY(&eq->backlog) &&
	       eq->producer - eq->consumer < eq->ring.slots)
		produce(nic, eq, vector);

	if (eq->armed && eq->producer != eq->consumer) {
		eq->armed = false;
		ronic_port_interrupt(nic->dma, vector);
	}
}

void ronic_event_raise(struct ronic_nic *nic, struct ronic_event_source *source,
		       enum ronic_event event)
{
	if (!ronic_eq_exists(nic, source->vector))
		return;
	if (!source->waiting)
		TAILQ_INSERT_TAIL(&nic->eqs[source->vector].backlog, source, link);
	source->waiting |= 1U << event;
	deliver(nic, source->vector);
}

void ronic_events_cancel(struct ronic_nic *nic,
			 struct ronic_event_source *source)
{
	if (source->waiting)
		TAILQ_REMOVE(&nic->eqs[source->vector].backlog, source, link);
	source->waiting = 0;
}

bool ronic_eq_arm(struct ronic_nic *nic, u32 vector, u32 consumer)
{
	struct ronic_eq *eq;

	if (!ronic_eq_exists(nic, vector))
		return false;
	eq = &nic->eqs[vector];
	if (consumer - eq->consumer > eq->producer - eq->consumer)
		return false;

	eq->consumer = consumer;
	eq->armed = true;
	deliver(nic, vector);
	return true;
}

enum ronic_cmd_status ronic_cmd_create_eq(struct ronic_call *call)
{
	struct ronic_nic *nic = call->nic;
	enum ronic_cmd_status status;
	struct ronic_ring ring;
	struct ronic_eq *eq;

	if (call->id >= RONIC_NUM_VECTORS || ronic_eq_exists(nic, call->id))
		return ronic_invalid(nic, "vector %u is not free", call->id);
	status = ronic_ring_create(nic, &ring, RONIC_KERNEL_CONTEXT,
				   &call->in.eq, sizeof(struct ronic_eqe),
				   sizeof(struct ronic_eqe), MAX_SLOTS);
	if (status)
		return status;

	eq = &nic->eqs[call->id];
	*eq = (struct ronic_eq){
		.ring = ring,
		.producer = RONIC_FIRST_POSITION,
		.consumer = RONIC_FIRST_POSITION,
		.armed = true,
	};
	TAILQ_INIT(&eq->backlog);
	return RONIC_CMD_OK;
}

void ronic_eqs_free(struct ronic_nic *nic)
{
	for (int vector = 0; vector < RONIC_NUM_VECTORS; vector++)
		ronic_buffer_free(nic, &nic->eqs[vector].ring.buffer);
	memset(nic->eqs, 0, sizeof(nic->eqs));
}
