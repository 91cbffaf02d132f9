/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Random messages of all kinds between random QPs, with every byte checked.
 * One process has both ends, so it knows what each completion vouches for.
 */
#ifndef RONIC_SELFTESTS_STREAM_H
#define RONIC_SELFTESTS_STREAM_H

#include <stdatomic.h>

#include "lib.h"

#define STREAM_NICS	2

/*
 * The exit status after corruption, loss, duplication or a hang. An error that a
 * verb or a completion has reported is EXIT_FAILURE.
 */
#define EXIT_BETRAYED	2

enum stream_count {
	COUNT_SESSIONS, COUNT_MESSAGES, COUNT_BYTES,
	COUNT_SEND, COUNT_WRITE, COUNT_WRITE_IMM, COUNT_READ, COUNT_ATOMIC,
	COUNT_RC, COUNT_UC, COUNT_UD, COUNT_SRQ,
	COUNT_RELAXED, COUNT_STRICT, COUNT_LOOPBACK, COUNT_WIRE,
	COUNT_POLLED, COUNT_EVENTS,
	NUM_COUNTS
};

/*
 * A spell rises as its state begins and as it ends, so it is odd in between.
 * Returns whether the state has held at any time since it had the value @then.
 */
static inline bool spell_since(const atomic_uint *spell, unsigned int then)
{
	return then % 2 || *spell != then;
}

/* Shared by all processes. */
struct stream_world {
	atomic_uint lossy;	/* a spell: frames may be lost, repeated or reordered */
	atomic_ullong counts[NUM_COUNTS];
};

/* Opens the NICs. Seed random() first. */
void stream_init(struct stream_world *world);
/* Connects some QPs, sends some hundred messages, and destroys the QPs. */
void stream_session(void);

#endif /* RONIC_SELFTESTS_STREAM_H */
