// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Checking all that a completion vouches for, and counting it.
 */
#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "session.h"

void betrayed(const struct session *s, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fprintf(stderr, " (%s from %s to %s, MTU %d, %s%s%s)\n",
		s->type == IBV_QPT_RC ? "RC" : s->type == IBV_QPT_UC ? "UC" : "UD",
		s->requester.nic->name, s->responder.nic->name, 128 << s->mtu,
		s->relaxed ? "relaxed" : "strict", s->srq ? ", SRQ" : "",
		s->requester.cq->channel ? ", events" : "");
	_exit(EXIT_BETRAYED);
}

static enum stream_count kind_of(const struct message *m)
{
	if (is_send(m))
		return COUNT_SEND;
	if (is_atomic(m))
		return COUNT_ATOMIC;
	if (m->opcode == IBV_WR_RDMA_READ)
		return COUNT_READ;
	return m->opcode == IBV_WR_RDMA_WRITE ? COUNT_WRITE : COUNT_WRITE_IMM;
}

static void count(const struct session *s, const struct message *m)
{
	atomic_ullong *counts = s->world->counts;

	counts[COUNT_MESSAGES]++;
	counts[COUNT_BYTES] += m->len;
	counts[kind_of(m)]++;
	counts[s->type == IBV_QPT_RC ? COUNT_RC :
	       s->type == IBV_QPT_UC ? COUNT_UC : COUNT_UD]++;
	counts[COUNT_SRQ] += s->srq && needs_receive(m);
	counts[s->relaxed ? COUNT_RELAXED : COUNT_STRICT]++;
	counts[s->requester.nic == s->responder.nic ? COUNT_LOOPBACK : COUNT_WIRE]++;
	counts[s->requester.cq->channel ? COUNT_EVENTS : COUNT_POLLED]++;
}

static void check_data(const struct session *s, const struct message *m,
		       const uint8_t *data)
{
	const void *expected = s->requester.pool.data + m->from;

	if (memcmp(data, is_atomic(m) ? &m->before : expected, m->len))
		betrayed(s, "corrupt: the %zu bytes of a message with opcode %d",
			 m->len, m->opcode);
}

static uint8_t *in_arena(const struct session *s, const struct message *m)
{
	return s->requester.arena.data + m->to;
}

static void check_zero(const struct session *s, const uint8_t *data, size_t len)
{
	static const uint8_t zeroes[4096];

	for (size_t done = 0; done < len; done += sizeof(zeroes))
		if (memcmp(data + done, zeroes,
			   len - done < sizeof(zeroes) ? len - done : sizeof(zeroes)))
			betrayed(s, "corrupt: bytes outside of any message");
}

static struct lane *lane_of(struct session *s, const struct ibv_wc *wc, bool receive)
{
	for (struct lane *lane = s->lanes; lane < s->lanes + s->num_lanes; lane++)
		if ((receive ? lane->pair.b : lane->pair.a)->qp->qp_num == wc->qp_num)
			return lane;
	betrayed(s, "corrupt: a completion for the unknown QP %u", wc->qp_num);
}

/*
 * That a WRITE has landed by the time that it completes is true only because the
 * NICs share a fabric.
 */
void check_completion(struct session *s, const struct ibv_wc *wc)
{
	struct lane *lane = lane_of(s, wc, false);

	if (wc->wr_id < lane->completed || wc->wr_id >= lane->posted)
		betrayed(s, "duplicate: a completion of no outstanding request");

	for (; lane->completed <= wc->wr_id; lane->completed++) {
		const struct message *m = &lane->messages[lane->completed];

		if (!needs_receive(m)) {
			check_data(s, m, in_arena(s, m));
			count(s, m);
		}
	}
}

/* The message that a receive has to be of. */
static struct message *identify(struct session *s, struct lane *lane,
				const struct ibv_wc *wc)
{
	unsigned int index = be32toh(wc->imm_data);
	struct message *m;
	bool has_imm;

	if (s->type == IBV_QPT_RC) {
		while (lane->next_receive < lane->posted &&
		       !needs_receive(&lane->messages[lane->next_receive]))
			lane->next_receive++;
		index = lane->next_receive++;
	}
	if (index >= lane->posted ||
	    (lane->messages[index].received && !is_unreliable(s)))
		betrayed(s, "duplicate: a receive of no outstanding message");

	m = &lane->messages[index];
	has_imm = m->opcode != IBV_WR_SEND;
	if (wc->byte_len != m->len + (s->type == IBV_QPT_UD ? GRH_SIZE : 0) ||
	    wc->opcode != (is_send(m) ? IBV_WC_RECV : IBV_WC_RECV_RDMA_WITH_IMM) ||
	    has_imm != !!(wc->wc_flags & IBV_WC_WITH_IMM) ||
	    (has_imm && be32toh(wc->imm_data) != index))
		betrayed(s, "corrupt: the completion of a receive");
	return m;
}

void check_receive(struct session *s, const struct ibv_wc *wc)
{
	struct lane *lane = lane_of(s, wc, true);
	struct message *m = identify(s, lane, wc);
	struct buf slot = slot_of(s, wc->wr_id);
	size_t used = is_send(m) ? wc->byte_len : 0;

	check_data(s, m, is_send(m) ? slot.data + used - m->len : in_arena(s, m));
	if (!m->received)
		count(s, m);
	m->received = true;

	/* UC leaves the start of a message that it has dropped. */
	if (s->type != IBV_QPT_UC)
		check_zero(s, slot.data + used, slot.len - used);
	if (s->type == IBV_QPT_RC) {
		memset(slot.data, 0, used);
		post_recv(lane->pair.b, wc->wr_id, slot);
	}
}

bool all_received(const struct session *s)
{
	for (const struct lane *lane = s->lanes; lane < s->lanes + s->num_lanes; lane++)
		for (unsigned int i = lane->next_receive; i < lane->completed; i++)
			if (needs_receive(&lane->messages[i]) && !lane->messages[i].received)
				return false;
	return true;
}

void check_arena(struct session *s)
{
	const uint64_t *counters = (uint64_t *)s->responder.counters.data;

	for (struct lane *lane = s->lanes; lane < s->lanes + s->num_lanes; lane++) {
		if (counters[lane - s->lanes] != lane->counter)
			betrayed(s, "corrupt: the target of atomics");

		for (struct message *m = lane->messages; m < lane->messages + lane->count; m++) {
			if (!is_send(m)) {
				check_data(s, m, in_arena(s, m));
				memset(in_arena(s, m), 0, m->len);
			}
		}
	}
	check_zero(s, s->requester.arena.data, s->used + GUARD);
	s->used = 0;
}
