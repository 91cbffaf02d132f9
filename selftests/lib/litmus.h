/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Litmus tests: a requester sends data and then some signal, and a CPU that has
 * seen the signal looks whether the data is stale.
 *
 * One process may play both sides. Or each side is a process, in one guest or
 * in two, and they keep in step through a stream socket.
 */
#ifndef RONIC_SELFTESTS_LITMUS_H
#define RONIC_SELFTESTS_LITMUS_H

#include "lib.h"

struct litmus;
struct litmus_side;

struct litmus_row {
	const char *name;
	/* Each of these two returns true if it has seen stale data. */
	bool (*request)(struct litmus_side *side, const struct litmus_row *row);
	bool (*observe)(struct litmus_side *side, const struct litmus_row *row);
	bool relaxed_data;
	bool relaxed_flag;
	bool one_post;
	bool fence;
	bool takes_receive;
	bool told;	/* the target looks when the requester says so */
};

/* These lists end with a row that has no name. */
extern const struct litmus_row litmus_never[];
/* Stale data is possible while Relaxed Ordering is in force. */
extern const struct litmus_row litmus_relaxed[];
/*
 * The requester's completion, passed on by other means. Stale data is possible
 * if the NICs are on different fabrics, or are two that use IDO.
 */
extern const struct litmus_row litmus_bypass[];

/* For a side that is at the far end of @socket, pass NULL. */
struct litmus *litmus_create(const struct nic *requester,
			     const struct nic *target, int socket);
/* Starts the QPs' streams afresh, on which the device's choices depend. */
void litmus_reconnect(struct litmus *litmus);
/* Whether any of up to @rounds rounds saw stale data. */
bool litmus_run(struct litmus *litmus, const struct litmus_row *row, int rounds);
/* The same on fresh streams, for a row that must; a busy host does not hide it. */
bool litmus_shows(struct litmus *litmus, const struct litmus_row *row, int rounds);
/* The name of the first of @rows that does not show, or "none". */
const char *litmus_first_hidden(struct litmus *litmus,
				const struct litmus_row *rows, int rounds);
/* The name of the first of @rows that saw stale data, or "none". */
const char *litmus_first_stale(struct litmus *litmus,
			       const struct litmus_row *rows, int rounds);

#endif /* RONIC_SELFTESTS_LITMUS_H */
