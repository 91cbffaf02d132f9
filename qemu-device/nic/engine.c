// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/device.h"
#include "nic/qp.h"

/* About half a millisecond, during which the guest's CPU or the host waits. */
#define BUDGET		(8 << 20)

void ronic_engine_init(struct ronic_engine *engine)
{
	for (int line = 0; line < RONIC_NUM_LINES; line++)
		TAILQ_INIT(&engine->lines[line]);
}

/* A QP that is in the line already keeps its place. */
static void join(struct ronic_qp *qp, enum ronic_line line)
{
	if (!qp->places[line].taken)
		TAILQ_INSERT_TAIL(&qp->nic->engine.lines[line], qp, places[line].link);
	qp->places[line].taken = true;
}

static void leave(struct ronic_qp *qp, enum ronic_line line)
{
	if (qp->places[line].taken)
		TAILQ_REMOVE(&qp->nic->engine.lines[line], qp, places[line].link);
	qp->places[line].taken = false;
}

static struct ronic_qp *first(const struct ronic_nic *nic, enum ronic_line line)
{
	return TAILQ_FIRST(&nic->engine.lines[line]);
}

void ronic_engine_schedule(struct ronic_qp *qp)
{
	join(qp, RONIC_LINE_READY);
}

void ronic_engine_watch(struct ronic_qp *qp)
{
	join(qp, RONIC_LINE_UNWATCHED);
}

void ronic_engine_forget(struct ronic_qp *qp)
{
	for (int line = 0; line < RONIC_NUM_LINES; line++)
		leave(qp, line);
}

static struct ronic_qp *next_qp(const struct ronic_nic *nic)
{
	struct ronic_qp *qp = first(nic, RONIC_LINE_BLOCKED);

	return qp && !ronic_link_blocked(&nic->link) ? qp : first(nic, RONIC_LINE_READY);
}

static void take_turn(struct ronic_qp *qp)
{
	enum ronic_turn responder, requester;

	leave(qp, RONIC_LINE_READY);
	/* A turn without the wire, say for a peer's retry, does not cost the place. */
	if (!ronic_link_blocked(&qp->nic->link))
		leave(qp, RONIC_LINE_BLOCKED);
	ronic_engine_charge(&qp->nic->engine, RONIC_COST_STEP);
	responder = ronic_responder_run(qp);
	requester = ronic_requester_run(qp);

	if (responder == RONIC_TURN_AGAIN || requester == RONIC_TURN_AGAIN)
		join(qp, RONIC_LINE_READY);
	if (responder == RONIC_TURN_BLOCKED || requester == RONIC_TURN_BLOCKED)
		join(qp, RONIC_LINE_BLOCKED);
}

void ronic_engine_defer(struct ronic_nic *nic)
{
	struct ronic_engine *engine = &nic->engine;
	struct ronic_qp *qp;

	/* In loopback the ACK is usually here by now, and no timer is needed. */
	while ((qp = first(nic, RONIC_LINE_UNWATCHED))) {
		leave(qp, RONIC_LINE_UNWATCHED);
		ronic_completer_watch(qp);
	}
	ronic_timers_program(nic);
	if (nic->check && nic->check->reports->unsaved)
		ronic_reports_save(nic->check->reports, nic);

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
