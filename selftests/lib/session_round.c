// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Planning a round of messages, posting them and waiting for them.
 */
#include <poll.h>
#include <sched.h>

#include "session.h"

#define PATIENCE_MS	(PATIENCE_S * 1000)
/* For the rest of the messages, if they may have been dropped. */
#define LINGER_MS	10

static enum ibv_wr_opcode pick_opcode(enum ibv_qp_type type)
{
	/* An unreliable message is known by its immediate data. */
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_SEND,
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD,
		IBV_WR_ATOMIC_CMP_AND_SWP,
	};

	if (type == IBV_QPT_RC)
		return opcodes[pick(ARRAY_SIZE(opcodes))];
	return opcodes[type == IBV_QPT_UC ? pick(2) : 0];
}

static size_t pick_length(const struct session *s, const struct message *m)
{
	size_t max = s->type == IBV_QPT_UD ? 4096 : is_send(m) ? MAX_SEND : MAX_RDMA;
	size_t mtu = 128 << s->mtu, kind = pick(32), len;

	if (kind < 14)
		len = pick(2 * MAX_INLINE);
	else if (kind < 22)
		len = (1 + pick(3)) * mtu - 2 + pick(5);
	else
		len = pick(kind < 31 ? MAX_SEND : MAX_RDMA);
	return len < max ? len : max;
}

/* Returns false if the arena is full. */
static bool plan_message(struct session *s, struct lane *lane)
{
	struct message m = {
		.opcode = pick_opcode(s->type),
		.from = pick(POOL_SIZE - MAX_RDMA),
		.to = s->used + 1 + pick(GUARD),
	};

	if (m.to + MAX_RDMA + GUARD > ARENA_SIZE)
		return false;

	if (is_atomic(&m)) {
		m.to = (m.to + 7) & ~7;
		m.len = sizeof(uint64_t);
		m.before = lane->counter;
		lane->counter += ((uint64_t)random() << 32) + random() + 1;
		m.after = lane->counter;
	} else {
		m.len = pick_length(s, &m);
	}
	if (!is_send(&m))
		s->used = m.to + m.len;
	lane->messages[lane->count++] = m;
	return true;
}

static void plan_round(struct session *s)
{
	/* Without RNR NAKs, each needs a receive to be there already. */
	unsigned int count = s->type == IBV_QPT_RC ? MAX_MESSAGES : DEPTH;
	struct lane *lane;

	for (lane = s->lanes; lane < s->lanes + s->num_lanes; lane++) {
		lane->count = 0;
		lane->posted = 0;
		lane->completed = 0;
		lane->next_receive = 0;
	}
	for (unsigned int i = 0; i < count * s->num_lanes; i++)
		if (!plan_message(s, &s->lanes[i % s->num_lanes]))
			break;
}

static void post_next(struct session *s, struct lane *lane)
{
	unsigned int index = lane->posted++;
	const struct message *m = &lane->messages[index];
	struct work work = {
		.opcode = m->opcode,
		.id = index,
		.imm = index,
		/* A later completion then vouches for it. */
		.unsignaled = !pick(3) && lane->posted % 8 && lane->posted < lane->count,
	};

	if (is_atomic(m)) {
		work.local = slice(s->requester.arena, m->to, m->len);
		work.remote = slice(s->responder.counters, (lane - s->lanes) * m->len, m->len);
		work.swap = m->after;
		work.compare_add = m->opcode == IBV_WR_ATOMIC_CMP_AND_SWP ?
				   m->before : m->after - m->before;
	} else if (m->opcode == IBV_WR_RDMA_READ) {
		work.local = slice(s->requester.arena, m->to, m->len);
		work.remote = slice(s->responder.pool, m->from, m->len);
	} else {
		work.local = slice(s->requester.pool, m->from, m->len);
		work.remote = slice(s->responder.arena, m->to, m->len);
		if (m->len <= MAX_INLINE && pick(2))
			work.flags = IBV_SEND_INLINE;
	}
	must_0(try_post(lane->pair.a, work));
}

/*
 * Ends the process after an error. That does not take back what the requester
 * has seen complete: the responder must still get it.
 */
static void __noreturn give_up(struct session *s, const char *why)
{
	struct waiter waiter = {};
	struct ibv_wc wc;

	while (s->type == IBV_QPT_RC && !all_received(s)) {
		int count = ibv_poll_cq(s->responder.cq, 1, &wc);

		if (count < 0 || !keep_waiting(&waiter))
			betrayed(s, "lost: a message that had completed before '%s'", why);
		if (count && wc.status == IBV_WC_SUCCESS)
			check_receive(s, &wc);
	}
	fail("%s", why);
}

static bool poll_side(struct session *s, struct side *side,
		      void (*check)(struct session *s, const struct ibv_wc *wc))
{
	struct ibv_wc wc;
	int count = ibv_poll_cq(side->cq, 1, &wc);

	if (count < 0)
		give_up(s, "ibv_poll_cq() failed");
	if (count && wc.status != IBV_WC_SUCCESS)
		give_up(s, ibv_wc_status_str(wc.status));
	if (count)
		check(s, &wc);
	return count;
}

/* Returns false if there was nothing to do. */
static bool advance(struct session *s)
{
	bool busy = poll_side(s, &s->responder, check_receive);

	busy |= poll_side(s, &s->requester, check_completion);
	for (struct lane *lane = s->lanes; lane < s->lanes + s->num_lanes; lane++) {
		if (lane->posted < lane->count && lane->posted - lane->completed < DEPTH) {
			post_next(s, lane);
			busy = true;
		}
	}
	return busy;
}

static void take_async_event(struct session *s, const struct side *side)
{
	struct ibv_async_event event;

	if (!readable(side->nic->ctx->async_fd))
		return;
	must_0(ibv_get_async_event(side->nic->ctx, &event));
	ibv_ack_async_event(&event);

	/* Every other failure has to show on the CQs. */
	if (event.event_type == IBV_EVENT_CQ_ERR)
		give_up(s, "a CQ failed");
}

static void arm(struct session *s, const struct side *side)
{
	if (ibv_req_notify_cq(side->cq, 0))
		give_up(s, "ibv_req_notify_cq() failed");
}

static void take_cq_event(struct session *s, const struct side *side)
{
	struct ibv_cq *cq;
	void *context;

	if (ibv_get_cq_event(side->cq->channel, &cq, &context))
		give_up(s, "ibv_get_cq_event() failed");
	ibv_ack_cq_events(cq, 1);
	arm(s, side);
}

/* A session that has completion channels sleeps for up to @ms. */
static void idle(struct session *s, int ms)
{
	const struct side *sides[] = { &s->requester, &s->responder };
	bool events = s->requester.cq->channel;
	struct pollfd fds[4];

	for (int i = 0; i < 2; i++) {
		fds[i] = (struct pollfd){ sides[i]->nic->ctx->async_fd, POLLIN };
		fds[2 + i] = (struct pollfd){ events ? sides[i]->cq->channel->fd : -1, POLLIN };
	}
	if (!poll(fds, 4, events ? ms : 0) && events && ms == PATIENCE_MS)
		betrayed(s, "hang: no completion event");

	for (int i = 0; i < 2; i++) {
		if (fds[i].revents)
			take_async_event(s, sides[i]);
		if (fds[2 + i].revents)
			take_cq_event(s, sides[i]);
	}
	if (!events)
		sched_yield();
}

static bool all_completed(const struct session *s)
{
	for (unsigned int i = 0; i < s->num_lanes; i++)
		if (s->lanes[i].completed < s->lanes[i].count)
			return false;
	return true;
}

void run_round(struct session *s)
{
	uint64_t idle_since = 0;

	plan_round(s);
	if (s->requester.cq->channel) {
		arm(s, &s->requester);
		arm(s, &s->responder);
	}

	while (!all_completed(s) || !all_received(s)) {
		/* Taken first, as this process may be kept waiting at any time. */
		uint64_t now = now_ns();
		int ms;

		if (advance(s)) {
			idle_since = 0;
			continue;
		}

		ms = all_completed(s) && is_unreliable(s) ? LINGER_MS : PATIENCE_MS;
		idle_since = idle_since ?: now;
		if ((now - idle_since) / NSEC_PER_MSEC >= ms) {
			if (ms == LINGER_MS)
				return;
			betrayed(s, all_completed(s) ? "lost: a message" : "hang: no completion");
		}
		/* Faults may yet begin, and drop what an unreliable QP waits for. */
		idle(s, s->type == IBV_QPT_RC ? ms : LINGER_MS);
	}
}
