/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Event queues and their interrupts.
 */
#ifndef RONIC_EQ_H
#define RONIC_EQ_H

#include <sys/queue.h>

#include "nic/buffer.h"

/*
 * An object's way into one event queue. While that is full, the object's events
 * wait here as bits, so none is lost and no memory is needed.
 */
struct ronic_event_source {
	TAILQ_ENTRY(ronic_event_source) link;
	u32 id;
	u16 vector;
	u16 waiting;
};

TAILQ_HEAD(ronic_event_backlog, ronic_event_source);

struct ronic_eq {
	struct ronic_ring ring;		/* no slots until it is created */
	struct ronic_event_backlog backlog;
	u32 producer;
	u32 consumer;
	bool armed;
};

bool ronic_eq_exists(const struct ronic_nic *nic, u32 vector);
bool ronic_eq_arm(struct ronic_nic *nic, u32 vector, u32 consumer);
void ronic_eqs_free(struct ronic_nic *nic);

void ronic_event_raise(struct ronic_nic *nic, struct ronic_event_source *source,
		       enum ronic_event event);
void ronic_events_cancel(struct ronic_nic *nic,
			 struct ronic_event_source *source);

#endif /* RONIC_EQ_H */
