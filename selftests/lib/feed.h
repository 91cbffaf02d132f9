/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A feed puts numbered entries into a CQ without polling it. They are the
 * receive completions of one end of a pair, so the other end's completions tell
 * when they are there.
 */
#ifndef RONIC_SELFTESTS_FEED_H
#define RONIC_SELFTESTS_FEED_H

#include "lib.h"

/* The most entries of one feed that may be unpolled. */
#define FEED_DEPTH	1024

struct feed {
	struct end *sender;
	struct end *receiver;
	uint64_t added;		/* the wr_id of the next entry to add */
	uint64_t taken;		/* and of the next to poll */
};

struct feed *feed_create(const struct nic *nic, struct ibv_cq *cq);
/* Starts one entry on its way, and leaves the sender's completion unpolled. */
void feed_post(struct feed *feed, unsigned int send_flags);
/* Both return when the entries are in the CQ. */
void feed_add(struct feed *feed, unsigned int count);
void feed_add_solicited(struct feed *feed);
/* Polls entries, which must be this feed's next ones. */
void feed_take(struct feed *feed, unsigned int count);
/* Adds an entry to a full CQ, which must raise IBV_EVENT_CQ_ERR. */
void feed_overflow(struct feed *feed);

#endif /* RONIC_SELFTESTS_FEED_H */
