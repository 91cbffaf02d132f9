// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/device.h"
#include "nic/qp.h"

/* About half a millisecond, during which the guest's CPU or the host waits. */
#define BUDGET		(8 << 20)

void ronic_engine_init(struct ronic_engine *engine)
{
	TAILQ_INIT(&engine->ready);
	TAILQ_INIT(&engine->blocked);
	TAILQ_INIT(&engine->unwatched);
}

static void move(struct ronic_qp *qp, struct ronic_qp_queue *queue)
{
	if (qp->queue == queue)
		return;
	if (qp->queue)
		TAILQ_REMOVE(qp->queue, qp, queue_link);
	qp->queue = queue;
	if (queue)
		TAILQ_INSERT_TAIL(queue, qp, queue_link);
}

void ronic_engine_schedule(struct ronic_qp *qp)
{
	move(qp, &qp->nic->engine.ready);
}

void ronic_engine_watch(struct ronic_qp *qp)
{
	if (!qp->unwatched)
		TAILQ_INSERT_TAIL(&qp->nic->engine.unwatched, qp, watch_link);
	qp->unwatched = true;
}

static void unwatch(struct ronic_qp *qp)
{
	if (qp->unwatched)
		TAILQ_REMOVE(&qp->nic->engine.unwatched, qp, watch_link);
	qp->unwatched = false;
}

void ronic_engine_forget(struct ronic_qp *qp)
{
	move(qp, NULL);
	unwatch(qp);
}

static struct ronic_qp *next_qp(struct ronic_nic *nic)
{
	struct ronic_engine *engine = &nic->engine;

	if (!TAILQ_EMPTY(&engine->blocked) && !ronic_link_blocked(&nic->link))
		return TAILQ_FIRST(&engine->blocked);
	return TAILQ_FIRST(&engine->ready);
}

static void take_turn(struct ronic_qp *qp)
{
	struct ronic_engine *engine = &qp->nic->engine;
	enum ronic_turn responder, requester;

	move(qp, NULL);
	ronic_engine_charge(engine, RONIC_COST_STEP);
	responder = ronic_responder_run(qp);
	requester = ronic_requester_run(qp);

	if (responder == RONIC_TURN_AGAIN || requester == RONIC_TURN_AGAIN)
		move(qp, &engine->ready);
	else if (!qp->queue && (responder == RONIC_TURN_BLOCKED ||
				requester == RONIC_TURN_BLOCKED))
		move(qp, &engine->blocked);
}

void ronic_engine_defer(struct ronic_nic *nic)
{
	struct ronic_engine *engine = &nic->engine;
	struct ronic_qp *qp;

	/* In loopback the ACK is usually here by now, and no timer is needed. */
	while ((qp = TAILQ_FIRST(&engine->unwatched))) {
		unwatch(qp);
		ronic_completer_watch(qp);
	}
	ronic_timers_program(nic);

	/* If the port is congested, it is the fabric that kicks, later. */
	if ((next_qp(nic) || ronic_link_due(&nic->link) || engine->rx_refused) &&
	    !ronic_port_congested(nic->dma))
		nic->host->kick(nic->host);
}

void ronic_nic_run(struct ronic_nic *nic)
{
	struct ronic_engine *engine = &nic->engine;

	if (engine->busy)
		return;

	engine->busy = true;
	engine->budget = BUDGET;
	while (engine->budget > 0 && !ronic_port_congested(nic->dma)) {
		struct ronic_qp *qp = next_qp(nic);

		if (ronic_link_due(&nic->link))
			ronic_link_release(nic);
		else if (qp)
			take_turn(qp);
		else
			break;
	}
	engine->busy = false;

	if (engine->halting) {
		engine->halting = false;
		ronic_nic_halt(nic);
	}
	if (engine->rx_refused && !ronic_port_congested(nic->dma)) {
		engine->rx_refused = false;
		nic->host->rx_ready(nic->host);
	}
	ronic_engine_defer(nic);
}

void ronic_nic_timer(struct ronic_nic *nic)
{
	u64 now = ronic_now(nic);

	ronic_fabric_advance(nic->fabric, now);
	ronic_timers_expire(nic, now);
	ronic_nic_run(nic);
}

bool ronic_nic_receive(struct ronic_nic *nic, const u8 *frame, size_t len)
{
	struct ronic_engine *engine = &nic->engine;

	if (engine->busy || ronic_port_congested(nic->dma)) {
		engine->rx_refused = true;
		return false;
	}
	ronic_link_receive(nic, frame, len);
	ronic_engine_defer(nic);
	return true;
}
