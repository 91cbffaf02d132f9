// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/device.h"

static int compare(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	const struct ronic_timer *x = a, *y = b;

	return (x->deadline > y->deadline) - (x->deadline < y->deadline);
}

void ronic_timer_start(struct ronic_nic *nic, struct ronic_timer *timer,
		       u64 delay)
{
	ronic_timer_stop(timer);
	timer->deadline = ronic_now(nic) + delay;
	timer->place = g_sequence_insert_sorted(nic->timers, timer, compare,
						NULL);
	nic->first_timer = MIN(nic->first_timer, timer->deadline);
}

void ronic_timers_expire(struct ronic_nic *nic, u64 now)
{
	nic->host_deadline = RONIC_NEVER;
	while (!g_sequence_is_empty(nic->timers)) {
		GSequenceIter *first = g_sequence_get_begin_iter(nic->timers);
		struct ronic_timer *timer = g_sequence_get(first);

		if (timer->deadline > now) {
			nic->first_timer = timer->deadline;
			return;
		}
		ronic_timer_stop(timer);
		timer->expire(timer);
	}
	nic->first_timer = RONIC_NEVER;
}

/*
 * The host's timer is only ever brought forward. Waking early for a timer that
 * was stopped is far cheaper than telling the host about every acknowledgment.
 */
void ronic_timers_program(struct ronic_nic *nic)
{
	u64 deadline = ronic_fabric_deadline(nic->fabric);

	deadline = MIN(deadline, nic->first_timer);
	if (deadline < nic->host_deadline) {
		nic->host_deadline = deadline;
		nic->host->set_timer(nic->host, deadline);
	}
}
