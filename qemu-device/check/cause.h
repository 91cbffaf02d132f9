/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Why something failed. As with errno, the code that refuses records the reason,
 * and the caller that knows which request it was reports it.
 */
#ifndef RONIC_CAUSE_H
#define RONIC_CAUSE_H

#include "base.h"

struct ronic_nic;

enum ronic_cause {
	RONIC_CAUSE_CQ_OVERFLOW,
	RONIC_CAUSE_CQ_ROUNDING,
	RONIC_CAUSE_MISSED_WAKEUP,
	RONIC_CAUSE_SEND_BUFFER_CHANGED,
	RONIC_CAUSE_RELAXED_OVERLAP,
	RONIC_CAUSE_MR_DEREGISTERED,
	RONIC_CAUSE_BAD_KEY,
	RONIC_CAUSE_OUT_OF_BOUNDS,
	RONIC_CAUSE_MR_ACCESS,
	RONIC_CAUSE_QP_ACCESS,
	RONIC_CAUSE_RECEIVE_TOO_SHORT,
	RONIC_CAUSE_BAD_REQUEST,
	RONIC_CAUSE_CONNECTION_MISMATCH,
	RONIC_CAUSE_NO_ANSWER,
	RONIC_CAUSE_NO_RECEIVE,
	RONIC_CAUSE_REFUSED_BY_PEER,
	RONIC_CAUSE_CORRUPT_QUEUE,
	/* The rest are notes. */
	RONIC_CAUSE_INJECTED,
	RONIC_CAUSE_DROPPED,
	RONIC_NUM_CAUSES
};

struct ronic_blame {
	enum ronic_cause cause;
	const char *format;	/* tells the ways of one cause apart */
	char text[320];
};

void ronic_blame(struct ronic_nic *nic, enum ronic_cause cause,
		 const char *format, ...) G_GNUC_PRINTF(3, 4) __attribute__((cold));

/* For "return ronic_because(false, nic, BAD_KEY, ...)". */
#define ronic_because(result, nic, cause, ...) \
	(ronic_blame(nic, RONIC_CAUSE_##cause, __VA_ARGS__), (result))

const char *ronic_cause_name(enum ronic_cause cause);
const char *ronic_cause_fix(enum ronic_cause cause);

static inline bool ronic_cause_is_note(enum ronic_cause cause)
{
	return cause >= RONIC_CAUSE_INJECTED;
}

/* The names that programs know. */
const char *ronic_opcode_name(u32 opcode);
const char *ronic_message_name(u32 message);
const char *ronic_status_name(u32 status);
const char *ronic_state_name(u32 state);
const char *ronic_access_name(u32 access);	/* of its lowest bit */

#endif /* RONIC_CAUSE_H */
