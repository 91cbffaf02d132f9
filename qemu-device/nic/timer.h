/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Any number of timers on the host's one.
 */
#ifndef RONIC_TIMER_H
#define RONIC_TIMER_H

#include "base.h"

struct ronic_nic;

struct ronic_timer {
	GSequenceIter *place;	/* NULL unless it is running */
	u64 deadline;
	void (*expire)(struct ronic_timer *timer);
};

static inline bool ronic_timer_running(const struct ronic_timer *timer)
{
	return timer->place;
}

static inline void ronic_timer_stop(struct ronic_timer *timer)
{
	if (timer->place)
		g_sequence_remove(g_steal_pointer(&timer->place));
}

void ronic_timer_start(struct ronic_nic *nic, struct ronic_timer *timer,
		       u64 delay);
void ronic_timers_expire(struct ronic_nic *nic, u64 now);
/* Have the host call back by the first deadline, the fabric's included. */
void ronic_timers_program(struct ronic_nic *nic);

#endif /* RONIC_TIMER_H */
