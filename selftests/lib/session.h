/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What the files behind stream.h share.
 *
 * All data comes from a pool of random bytes, none of which is zero. It goes to
 * memory that is zero: a receive slot, or a part of the arena that no other
 * message of the round has.
 */
#ifndef RONIC_SELFTESTS_SESSION_H
#define RONIC_SELFTESTS_SESSION_H

#include <stdlib.h>

#include "stream.h"

#define MAX_LANES	3
#define DEPTH		32	/* of each work queue */
#define MAX_MESSAGES	128	/* of a lane in a round */
#define MAX_INLINE	64
#define MAX_SEND	9001
#define MAX_RDMA	150001
#define GUARD		16
#define SLOT_SIZE	(GRH_SIZE + MAX_SEND + GUARD)
#define POOL_SIZE	(2 * MAX_RDMA)
#define ARENA_SIZE	(1 << 20)

struct message {
	enum ibv_wr_opcode opcode;
	size_t from;		/* in the pool */
	size_t to;		/* in the arena */
	size_t len;
	uint64_t before, after;	/* an atomic's target */
	bool received;
};

/* A connected pair. The indexes are of its messages. */
struct lane {
	struct pair pair;
	struct message messages[MAX_MESSAGES];
	unsigned int count, posted, completed;
	unsigned int next_receive;	/* RC only */
	uint64_t counter;		/* after all atomics so far */
};

/* The keys are to the same memory on both sides. */
struct side {
	struct nic *nic;
	struct buf pool, arena, slots, counters;
	struct ibv_cq *cq;
};

struct session {
	struct stream_world *world;
	unsigned int lossy;	/* world->lossy at the start */
	enum ibv_qp_type type;
	enum ibv_mtu mtu;
	bool relaxed;
	struct side requester, responder;
	struct ibv_srq *srq;
	unsigned int num_lanes;
	struct lane lanes[MAX_LANES];
	size_t used;		/* of the arena */
};

/* From 0 to @count - 1. */
static inline size_t pick(size_t count)
{
	return random() % count;
}

static inline bool needs_receive(const struct message *message)
{
	return message->opcode == IBV_WR_SEND ||
	       message->opcode == IBV_WR_SEND_WITH_IMM ||
	       message->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

static inline bool is_send(const struct message *message)
{
	return needs_receive(message) &&
	       message->opcode != IBV_WR_RDMA_WRITE_WITH_IMM;
}

static inline bool is_atomic(const struct message *message)
{
	return message->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ||
	       message->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD;
}

static inline struct buf slot_of(const struct session *s, unsigned int slot)
{
	return slice(s->responder.slots, slot * SLOT_SIZE, SLOT_SIZE);
}

/* Whether a message may have been dropped, or delivered twice. */
static inline bool is_unreliable(const struct session *s)
{
	return s->type != IBV_QPT_RC && spell_since(&s->world->lossy, s->lossy);
}

/* session_check.c. What is wrong ends the process with EXIT_BETRAYED. */
void __noreturn __printf(2, 3) betrayed(const struct session *s,
					const char *format, ...);
void check_completion(struct session *s, const struct ibv_wc *wc);
void check_receive(struct session *s, const struct ibv_wc *wc);
/* Whether every message that its sender saw complete has been received. */
bool all_received(const struct session *s);
/* At the end of an RC round: nothing has changed, and nothing else is written. */
void check_arena(struct session *s);

/* session_round.c */
void run_round(struct session *s);

#endif /* RONIC_SELFTESTS_SESSION_H */
