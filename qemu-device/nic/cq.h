/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Completion queues.
 */
#ifndef RONIC_CQ_H
#define RONIC_CQ_H

#include "check/check.h"
#include "nic/eq.h"
#include "nic/timer.h"

/* One work queue's tie to its CQ. */
struct ronic_cq_user {
	LIST_ENTRY(ronic_cq_user) link;
	struct ronic_cq *cq;
	struct ronic_qp *qp;
};

struct ronic_cq {
	struct ronic_nic *nic;
	struct ronic_ring ring;
	u32 producer;
	u32 consumer;		/* when the device last looked */
	u32 depth;
	u16 flags;
	bool error;

	u8 armed;		/* 0 or RONIC_ARM_* */
	u64 last_write;		/* the fabric's tickets for the newest entry, */
	u64 last_solicited;	/* and for the newest solicited one */
	u32 unannounced;	/* entries that moderation is sitting on */
	u32 moderation_count;
	u64 moderation_period;
	struct ronic_timer moderation;

	u32 context;
	u32 requested;
	u32 high_water;
	LIST_HEAD(ronic_cq_users, ronic_cq_user) users;
	struct ronic_event_source completions;
	struct ronic_event_source errors;
	struct ronic_cq_check check;
};

static inline u32 ronic_cq_number(const struct ronic_cq *cq)
{
	return cq->completions.id;
}

/* An overflow puts the CQ's QPs in error, the caller's among them. */
void ronic_cq_push(struct ronic_cq *cq, struct ronic_cqe *cqe, u32 operation,
		   bool solicited);
bool ronic_cq_arm(struct ronic_cq *cq, u32 how);
/* Reads the consumer index. A wild one makes the ring look overfull. */
u32 ronic_cq_count_unpolled(struct ronic_cq *cq);
/* Put the CQ and its QPs in error, for what was last blamed. */
void ronic_cq_fail(struct ronic_cq *cq);
void ronic_cq_free(void *object);

#endif /* RONIC_CQ_H */
