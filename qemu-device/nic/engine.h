/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The scheduler. QPs that have work take turns, until none has or the budget of
 * one call into the device is spent.
 */
#ifndef RONIC_ENGINE_H
#define RONIC_ENGINE_H

#include <sys/queue.h>

#include "base.h"

struct ronic_nic;
struct ronic_qp;

/* A QP can wait in several at once. */
enum ronic_line {
	RONIC_LINE_READY,
	RONIC_LINE_BLOCKED,	/* until the wire takes frames again */
	RONIC_LINE_UNWATCHED,	/* may need an ACK timer */
	RONIC_NUM_LINES
};

struct ronic_engine_place {
	TAILQ_ENTRY(ronic_qp) link;
	bool taken;
};

struct ronic_engine {
	TAILQ_HEAD(ronic_qp_line, ronic_qp) lines[RONIC_NUM_LINES];
	s64 budget;
	bool busy;
	bool rx_refused;
	bool halting;
};

/* The result of a turn. */
enum ronic_turn {
	RONIC_TURN_DONE,
	RONIC_TURN_BLOCKED,
	RONIC_TURN_AGAIN,
};

/* Costs are in bytes copied, or in what takes about as long. */
#define RONIC_COST_STEP		4096
#define RONIC_COST_FRAME	32768

static inline void ronic_engine_charge(struct ronic_engine *engine, u32 cost)
{
	engine->budget -= cost;
}

/* Halt the device as soon as no QP is in the middle of its turn. */
static inline void ronic_engine_halt(struct ronic_engine *engine)
{
	engine->halting = true;
	engine->budget = 0;
}

void ronic_engine_init(struct ronic_engine *engine);
void ronic_engine_schedule(struct ronic_qp *qp);
/* Start the QP's ACK timer before the device returns, if it still needs one. */
void ronic_engine_watch(struct ronic_qp *qp);
void ronic_engine_forget(struct ronic_qp *qp);
/* Ends each call into the device: has the host come back for what is left. */
void ronic_engine_defer(struct ronic_nic *nic);

#endif /* RONIC_ENGINE_H */
