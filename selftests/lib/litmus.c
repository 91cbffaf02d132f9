// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Running the rounds of a litmus test.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "litmus_side.h"
#include "peer.h"

#define TIME_SLICE_NS	1000000
#define MAX_PLAYS	5

struct litmus {
	struct litmus_side *requester, *target;
	int socket;
	int interrupted;	/* rounds of the last run that lost a time slice */
};

/* Waits for the other side. Returns whether either has said yes. */
static bool meet(struct litmus *litmus, bool ours)
{
	bool theirs = false;

	if (!litmus->requester || !litmus->target)
		peer_exchange(litmus->socket, &ours, &theirs, sizeof(ours));
	return ours || theirs;
}

static struct litmus_side *side_create(const struct nic *nic)
{
	struct litmus_side *side;

	if (!nic)
		return NULL;
	side = must(calloc(1, sizeof(*side)));
	side->end = end_create(nic);
	side->own.source = buf_alloc(nic, DATA_BYTES, ACCESS_ALL);
	side->own.address = end_address(side->end);
	side->own.region[false] = buf_alloc(nic, REGION_BYTES, ACCESS_ALL);
	side->own.region[true] = buf_alloc(nic, REGION_BYTES, ACCESS_RELAXED);
	return side;
}

struct litmus *litmus_create(const struct nic *requester,
			     const struct nic *target, int socket)
{
	struct litmus *litmus = must(calloc(1, sizeof(*litmus)));
	struct litmus_side *a = side_create(requester), *b = side_create(target);
	struct litmus_side *only = a ?: b;

	*litmus = (struct litmus){ a, b, socket };
	if (a && b) {
		a->peer = b->own;
		b->peer = a->own;
	} else {
		peer_exchange(socket, &only->own, &only->peer, sizeof(only->own));
	}
	litmus_reconnect(litmus);
	return litmus;
}

static void side_reconnect(struct litmus_side *side)
{
	if (!side)
		return;
	end_set_state(side->end, IBV_QPS_RESET);
	end_connect(side->end, side->peer.address);
}

void litmus_reconnect(struct litmus *litmus)
{
	/* The last acknowledgment has to be through. */
	meet(litmus, false);
	side_reconnect(litmus->requester);
	side_reconnect(litmus->target);
}

static void side_next_tag(struct litmus_side *side)
{
	if (!side)
		return;
	side->tag = side->tag % UINT8_MAX + 1;
	memset(side->own.source.data, side->tag, DATA_BYTES);
}

static bool run_round(struct litmus *litmus, const struct litmus_row *row)
{
	struct litmus_side *a = litmus->requester, *b = litmus->target;
	bool stale = false;

	side_next_tag(a);
	side_next_tag(b);
	if (b) {
		if (row->takes_receive)
			post_recv(b->end, 0, data(&b->own, row));
		post_recv(b->end, 0, (struct buf){});
	}
	meet(litmus, false);

	if (a)
		stale = row->request(a, row);
	if (row->told)
		meet(litmus, false);
	if (b && row->observe)
		stale |= row->observe(b, row);
	stale = meet(litmus, stale);

	/* Nothing of this round may land during the next. */
	if (a) {
		post(a->end, IBV_WR_SEND, .flags = IBV_SEND_FENCE);
		wait_ok(a->end->send_cq);
	}
	if (b)
		wait_ok(b->end->recv_cq);
	return stale;
}

/* Tags come round again, so what an earlier row left must not pass for new. */
static void side_wipe(struct litmus_side *side)
{
	for (int i = 0; side && i < 2; i++)
		memset(side->own.region[i].data, 0, COUNTER_OFFSET);
}

bool litmus_run(struct litmus *litmus, const struct litmus_row *row, int rounds)
{
	uint64_t quickest = UINT64_MAX;

	side_wipe(litmus->requester);
	side_wipe(litmus->target);
	litmus->interrupted = 0;
	while (rounds--) {
		uint64_t start = now_ns(), took;

		if (run_round(litmus, row))
			return true;
		took = now_ns() - start;
		quickest = MIN(quickest, took);
		litmus->interrupted += took - quickest > TIME_SLICE_NS;
	}
	return false;
}

/*
 * A CPU sees nothing while the host runs something else in its place. If that
 * was the rule, the same rounds are played again: with the streams restarted,
 * the device holds the same TLPs.
 */
bool litmus_shows(struct litmus *litmus, const struct litmus_row *row, int rounds)
{
	for (int play = 0; play < MAX_PLAYS; play++) {
		litmus_reconnect(litmus);
		if (litmus_run(litmus, row, rounds))
			return true;
		if (!meet(litmus, litmus->interrupted > rounds / 4))
			break;
	}
	return false;
}

const char *litmus_first_hidden(struct litmus *litmus,
				const struct litmus_row *rows, int rounds)
{
	while (rows->name && litmus_shows(litmus, rows, rounds))
		rows++;
	return rows->name ?: "none";
}

const char *litmus_first_stale(struct litmus *litmus,
			       const struct litmus_row *rows, int rounds)
{
	for (; rows->name; rows++)
		if (litmus_run(litmus, rows, rounds))
			return rows->name;
	return "none";
}
