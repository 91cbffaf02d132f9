// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Setting up a random session, and tearing it down.
 */
#include "session.h"

#define ACK_TIMEOUT	13	/* 34 ms */
#define MAX_ROUNDS	4

static struct stream_world *world;
static struct nic *nics[STREAM_NICS];
static struct buf pools[STREAM_NICS];

static struct {
	uint8_t pool[POOL_SIZE];
	uint8_t arena[ARENA_SIZE];
	uint8_t slots[MAX_LANES * DEPTH * SLOT_SIZE];
	uint64_t counters[MAX_LANES];
} memory;

void stream_init(struct stream_world *shared)
{
	uint32_t state = random();

	world = shared;
	for (size_t i = 0; i < POOL_SIZE; i++) {
		state = state * 1664525 + 1013904223;
		memory.pool[i] = state >> 24 ?: 1;
	}
	for (int i = 0; i < STREAM_NICS; i++) {
		nics[i] = nic_open(i);
		pools[i] = buf_register(nics[i], memory.pool, POOL_SIZE,
					IBV_ACCESS_REMOTE_READ);
	}
}

static void side_create(struct side *side, unsigned int access, bool events)
{
	unsigned int index = pick(STREAM_NICS);
	struct ibv_context *ctx = nics[index]->ctx;
	struct ibv_comp_channel *channel = NULL;

	side->nic = nics[index];
	side->pool = pools[index];
	side->arena = buf_register(side->nic, memory.arena, ARENA_SIZE, access);
	side->slots = buf_register(side->nic, memory.slots, sizeof(memory.slots), access);
	side->counters = buf_register(side->nic, memory.counters,
				      sizeof(memory.counters), access);

	if (events)
		channel = must(ibv_create_comp_channel(ctx));
	side->cq = must(ibv_create_cq(ctx, MAX_LANES * DEPTH, NULL, channel,
				      pick(ctx->num_comp_vectors)));
}

static void side_destroy(struct side *side)
{
	struct ibv_comp_channel *channel = side->cq->channel;

	must_0(ibv_destroy_cq(side->cq));
	if (channel)
		must_0(ibv_destroy_comp_channel(channel));
	must_0(ibv_dereg_mr(side->arena.mr));
	must_0(ibv_dereg_mr(side->slots.mr));
	must_0(ibv_dereg_mr(side->counters.mr));
}

static struct end *side_end(const struct session *s, const struct side *side,
			    struct ibv_srq *srq)
{
	return end_create(side->nic, .type = s->type, .mtu = s->mtu, .srq = srq,
			  .send_cq = side->cq, .recv_cq = side->cq,
			  .cap = { DEPTH, DEPTH, .max_inline_data = MAX_INLINE },
			  .ack_timeout = ACK_TIMEOUT);
}

static void lane_create(struct session *s, unsigned int index)
{
	struct end *requester = side_end(s, &s->requester, NULL);
	struct lane *lane = &s->lanes[index];

	lane->pair = pair_connect(requester, side_end(s, &s->responder, s->srq));
	for (unsigned int slot = index * DEPTH; slot < (index + 1) * DEPTH; slot++)
		post_recv(lane->pair.b, slot, slot_of(s, slot));
}

static void session_create(struct session *s)
{
	static const enum ibv_qp_type types[] = {
		IBV_QPT_RC, IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD,
	};
	struct ibv_srq_init_attr srq = { .attr = { MAX_LANES * DEPTH, 1 } };
	bool events = pick(2);

	*s = (struct session){
		.world = world,
		.lossy = world->lossy,
		.type = types[pick(ARRAY_SIZE(types))],
		.mtu = IBV_MTU_256 + pick(IBV_MTU_4096),
		.relaxed = pick(2),
		.num_lanes = 1 + pick(MAX_LANES),
	};
	memset(memory.slots, 0, sizeof(memory.slots));
	memset(memory.counters, 0, sizeof(memory.counters));

	side_create(&s->requester, s->relaxed ? ACCESS_RELAXED : ACCESS_ALL, events);
	side_create(&s->responder, s->relaxed ? ACCESS_RELAXED : ACCESS_ALL, events);
	if (s->type != IBV_QPT_UC && !pick(3))
		s->srq = must(ibv_create_srq(s->responder.nic->pd, &srq));
	for (unsigned int i = 0; i < s->num_lanes; i++)
		lane_create(s, i);
}

static void session_destroy(struct session *s)
{
	for (unsigned int i = 0; i < s->num_lanes; i++)
		pair_destroy(s->lanes[i].pair);
	if (s->srq)
		must_0(ibv_destroy_srq(s->srq));
	side_destroy(&s->requester);
	side_destroy(&s->responder);
}

void stream_session(void)
{
	static struct session s;

	session_create(&s);
	/* An unreliable message could still arrive during a second round. */
	for (int rounds = s.type == IBV_QPT_RC ? 1 + pick(MAX_ROUNDS) : 1;
	     rounds; rounds--) {
		run_round(&s);
		if (s.type == IBV_QPT_RC)
			check_arena(&s);
	}
	session_destroy(&s);
	memset(memory.arena, 0, s.used);
	world->counts[COUNT_SESSIONS]++;
}
