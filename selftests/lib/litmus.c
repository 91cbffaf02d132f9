// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The litmus tests' rows, and their rounds.
 */
#include <stdlib.h>
#include <sys/socket.h>

#include "litmus.h"

/* A region is the data, which is two packets, then a flag and a counter. */
#define DATA_BYTES	8192
#define FLAG_OFFSET	DATA_BYTES
#define COUNTER_OFFSET	(DATA_BYTES + 512)
#define REGION_BYTES	(DATA_BYTES + 4096)

#define load(pointer)	__atomic_load_n(pointer, __ATOMIC_ACQUIRE)

/* What a side tells its peer. */
struct card {
	struct address address;
	struct buf region[2];	/* strict, relaxed */
	struct buf source;	/* full of the tag */
};

struct litmus_side {
	struct end *end;
	struct card own, peer;
	uint8_t tag;		/* differs from round to round */
	uint64_t atomics;	/* so far, this round's included */
};

struct litmus {
	struct litmus_side *requester, *target;
	int socket;
};

static struct buf data(const struct card *card, const struct litmus_row *row)
{
	return slice(card->region[row->relaxed_data], 0, DATA_BYTES);
}

static struct buf flag(const struct card *card, const struct litmus_row *row)
{
	return slice(card->region[row->relaxed_flag], FLAG_OFFSET, 1);
}

/* Even in a relaxed region, an atomic is strict. */
static struct buf atomic_word(const struct card *card)
{
	return slice(card->region[true], COUNTER_OFFSET, sizeof(uint64_t));
}

static bool is_stale(const struct litmus_side *side, const struct litmus_row *row)
{
	const uint64_t *word = (uint64_t *)data(&side->own, row).data;
	uint64_t fresh = side->tag * 0x0101010101010101ULL;

	/* Backwards, since what is still missing is most likely at the end. */
	for (int i = DATA_BYTES / sizeof(*word) - 1; i >= 0; i--)
		if (load(&word[i]) != fresh)
			return true;
	return false;
}

static bool poll_last_byte(struct litmus_side *side,
			   const struct litmus_row *row)
{
	uint8_t *last = data(&side->own, row).data + DATA_BYTES - 1;

	wait_until(load(last) == side->tag);
	return is_stale(side, row);
}

/* The requester's parts */

static struct work data_work(struct litmus_side *side,
			     const struct litmus_row *row,
			     enum ibv_wr_opcode opcode)
{
	return (struct work){
		.opcode = opcode,
		.local = side->own.source,
		.remote = data(&side->peer, row),
		.unsignaled = true,
	};
}

static struct work flag_work(struct litmus_side *side,
			     const struct litmus_row *row)
{
	return (struct work){
		.opcode = IBV_WR_RDMA_WRITE,
		.local = slice(side->own.source, 0, 1),
		.remote = flag(&side->peer, row),
		.flags = row->fence ? IBV_SEND_FENCE : 0,
		.unsignaled = true,
	};
}

static struct work atomic_work(struct litmus_side *side)
{
	side->atomics++;
	return (struct work){
		.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD,
		.local = atomic_word(&side->own),
		.remote = atomic_word(&side->peer),
		.compare_add = 1,
		.unsignaled = true,
	};
}

static bool post_both(struct litmus_side *side, const struct litmus_row *row,
		      struct work first, struct work second)
{
	struct ibv_send_wr wr[2], *bad;
	struct ibv_sge sge[2];

	work_to_wr(side->end, first, &wr[0], &sge[0]);
	work_to_wr(side->end, second, &wr[1], &sge[1]);
	wr[0].next = row->one_post ? &wr[1] : NULL;
	must_0(ibv_post_send(side->end->qp, &wr[0], &bad));
	if (!row->one_post)
		must_0(ibv_post_send(side->end->qp, &wr[1], &bad));
	return false;
}

static bool write_then(struct litmus_side *side, const struct litmus_row *row,
		       struct work signal)
{
	return post_both(side, row, data_work(side, row, IBV_WR_RDMA_WRITE),
			 signal);
}

static bool write_only(struct litmus_side *side, const struct litmus_row *row)
{
	must_0(try_post(side->end, data_work(side, row, IBV_WR_RDMA_WRITE)));
	return false;
}

static bool write_immediate(struct litmus_side *side,
			    const struct litmus_row *row)
{
	must_0(try_post(side->end,
			data_work(side, row, IBV_WR_RDMA_WRITE_WITH_IMM)));
	return false;
}

static bool send_only(struct litmus_side *side, const struct litmus_row *row)
{
	must_0(try_post(side->end, data_work(side, row, IBV_WR_SEND)));
	return false;
}

static bool write_and_complete(struct litmus_side *side,
			       const struct litmus_row *row)
{
	post(side->end, IBV_WR_RDMA_WRITE, .local = side->own.source,
	     .remote = data(&side->peer, row));
	wait_ok(side->end->send_cq);
	return false;
}

static bool write_then_flag(struct litmus_side *side,
			    const struct litmus_row *row)
{
	return write_then(side, row, flag_work(side, row));
}

static bool write_then_send(struct litmus_side *side,
			    const struct litmus_row *row)
{
	return write_then(side, row,
			  (struct work){ IBV_WR_SEND, .unsignaled = true });
}

static bool write_then_atomic(struct litmus_side *side,
			      const struct litmus_row *row)
{
	return write_then(side, row, atomic_work(side));
}

static bool write_then_read(struct litmus_side *side,
			    const struct litmus_row *row)
{
	write_then(side, row, (struct work){
		.opcode = IBV_WR_RDMA_READ,
		.local = data(&side->own, row),
		.remote = data(&side->peer, row),
	});
	wait_ok(side->end->send_cq);
	return is_stale(side, row);
}

static bool read_and_poll_last_byte(struct litmus_side *side,
				    const struct litmus_row *row)
{
	post(side->end, IBV_WR_RDMA_READ, .local = data(&side->own, row),
	     .remote = side->peer.source, .unsignaled = true);
	return poll_last_byte(side, row);
}

static bool atomic_then_flag(struct litmus_side *side,
			     const struct litmus_row *row)
{
	return post_both(side, row, atomic_work(side), flag_work(side, row));
}

/* The target's parts */

static bool poll_last_byte_of_send(struct litmus_side *side,
				   const struct litmus_row *row)
{
	bool stale = poll_last_byte(side, row);

	wait_ok(side->end->recv_cq);
	return stale;
}

static void await_flag(struct litmus_side *side, const struct litmus_row *row)
{
	uint8_t *byte = flag(&side->own, row).data;

	wait_until(load(byte) == side->tag);
}

static bool poll_flag(struct litmus_side *side, const struct litmus_row *row)
{
	await_flag(side, row);
	return is_stale(side, row);
}

static bool poll_cq(struct litmus_side *side, const struct litmus_row *row)
{
	wait_ok(side->end->recv_cq);
	return is_stale(side, row);
}

static bool poll_atomic(struct litmus_side *side, const struct litmus_row *row)
{
	uint64_t *word = (uint64_t *)atomic_word(&side->own).data;

	side->atomics++;
	wait_until(load(word) == side->atomics);
	return is_stale(side, row);
}

static bool poll_flag_for_atomic(struct litmus_side *side,
				 const struct litmus_row *row)
{
	uint64_t *word = (uint64_t *)atomic_word(&side->own).data;

	await_flag(side, row);
	return load(word) != ++side->atomics;
}

static bool look(struct litmus_side *side, const struct litmus_row *row)
{
	return is_stale(side, row);
}

#define RO_DATA		.relaxed_data = true
#define RO_FLAG		.relaxed_flag = true
#define ONE_POST	.one_post = true
#define FENCE		.fence = true
#define RECEIVE		.takes_receive = true

const struct litmus_row litmus_never[] = {
	{ "last byte of a strict region", write_only, poll_last_byte },
	{ "last byte of a strict SEND", send_only, poll_last_byte_of_send,
	  RECEIVE },
	{ "last byte of a strict READ", read_and_poll_last_byte },
	{ "strict data, strict flag", write_then_flag, poll_flag, ONE_POST },
	{ "RO data, strict flag", write_then_flag, poll_flag, RO_DATA },
	{ "RO data, strict flag, one post", write_then_flag, poll_flag, RO_DATA,
	  ONE_POST },
	{ "RO data, its completion", send_only, poll_cq, RO_DATA, RECEIVE },
	{ "RO data, its immediate", write_immediate, poll_cq, RO_DATA, RECEIVE },
	{ "RO data, a later SEND", write_then_send, poll_cq, RO_DATA, RECEIVE },
	{ "RO data, an atomic", write_then_atomic, poll_atomic, RO_DATA,
	  ONE_POST },
	/* The response is RO data too, and the READ's completion its signal. */
	{ "RO data, a READ of it", write_then_read, NULL, RO_DATA, ONE_POST },
	{ "an atomic, RO flag", atomic_then_flag, poll_flag_for_atomic, RO_FLAG,
	  ONE_POST },
	{}
};

#define FLAG_ROW(name, ...) \
	{ name, write_then_flag, poll_flag, RO_FLAG, __VA_ARGS__ }

const struct litmus_row litmus_relaxed[] = {
	{ "last byte of an RO region", write_only, poll_last_byte, RO_DATA },
	FLAG_ROW("strict data, RO flag"),
	FLAG_ROW("strict data, RO flag, one post", ONE_POST),
	FLAG_ROW("strict data, fenced RO flag", FENCE),
	FLAG_ROW("strict data, fenced RO flag, one post", FENCE, ONE_POST),
	FLAG_ROW("RO data, RO flag", RO_DATA),
	FLAG_ROW("RO data, RO flag, one post", RO_DATA, ONE_POST),
	FLAG_ROW("RO data, fenced RO flag", RO_DATA, FENCE),
	FLAG_ROW("RO data, fenced RO flag, one post", RO_DATA, FENCE, ONE_POST),
	{}
};

const struct litmus_row litmus_bypass[] = {
	{ "strict data, told", write_and_complete, look, .told = true },
	{ "RO data, told", write_and_complete, look, RO_DATA, .told = true },
	{}
};

/* Swaps @len bytes with the other process. */
static void exchange(struct litmus *litmus, const void *out, void *in, size_t len)
{
	must(send(litmus->socket, out, len, MSG_NOSIGNAL) == len);
	must(recv(litmus->socket, in, len, MSG_WAITALL) == len);
}

/* Waits for the other side. Returns whether either has seen stale data. */
static bool meet(struct litmus *litmus, bool stale)
{
	bool theirs = false;

	if (!litmus->requester || !litmus->target)
		exchange(litmus, &stale, &theirs, sizeof(stale));
	return stale || theirs;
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
		exchange(litmus, &only->own, &only->peer, sizeof(only->own));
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
		stale = row->observe(b, row);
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
	side_wipe(litmus->requester);
	side_wipe(litmus->target);
	while (rounds--)
		if (run_round(litmus, row))
			return true;
	return false;
}

const char *litmus_first_stale(struct litmus *litmus,
			       const struct litmus_row *rows, int rounds)
{
	for (; rows->name; rows++)
		if (litmus_run(litmus, rows, rounds))
			return rows->name;
	return "none";
}
