// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The rows of the litmus tests: what each side does in one round.
 */
#include "litmus_side.h"

#define load(pointer)	__atomic_load_n(pointer, __ATOMIC_ACQUIRE)

static struct buf flag(const struct card *card, const struct litmus_row *row)
{
	return slice(card->region[row->relaxed_flag], FLAG_OFFSET, 1);
}

/* Even in a relaxed region, an atomic is strict. */
static struct buf atomic_word(const struct card *card)
{
	return slice(card->region[true], COUNTER_OFFSET, sizeof(uint64_t));
}

static bool is_stale(struct litmus_side *side, const struct litmus_row *row)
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
	if (row->one_post) {
		post_chain(side->end, first, second);
	} else {
		must_0(try_post(side->end, first));
		must_0(try_post(side->end, second));
	}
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
	{ "strict data, told", write_and_complete, is_stale, .told = true },
	{ "RO data, told", write_and_complete, is_stale, RO_DATA, .told = true },
	{}
};
