// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Mixed RC traffic that checks itself. A stream of operations follows from its
 * seed, so each side can work out what to expect.
 */
#include <endian.h>
#include <stdlib.h>

#include "flow.h"
#include "peer.h"
#include "rig.h"

#define WINDOW		16
#define SLOT		12288	/* the longest message */
#define TEXT		(2 * SLOT)
/* So that a WRITE never replaces what is still to be read back. */
#define TARGET_SLOTS	(WINDOW + 1)

/* One operation of a stream, and all that the next follows from. */
struct op {
	unsigned short random[3];
	int number;
	enum ibv_wr_opcode opcode;
	size_t offset, len;	/* in the text */
	int slot;		/* in the target */
	uint64_t before, after;	/* the counter that the atomics work on */
};

struct flow {
	struct end *end;
	int operations;
	uint32_t first_psn;
	struct buf text;	/* the same for all flows */
	struct buf results, inbox;
	struct flow_card own, peer;
	struct op to_post, to_complete, to_receive;
	int received;
};

static bool is_write(const struct op *op)
{
	return op->opcode == IBV_WR_RDMA_WRITE ||
	       op->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

static bool is_atomic(const struct op *op)
{
	return op->opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ||
	       op->opcode == IBV_WR_ATOMIC_CMP_AND_SWP;
}

static bool has_immediate(const struct op *op)
{
	return op->opcode == IBV_WR_SEND_WITH_IMM ||
	       op->opcode == IBV_WR_RDMA_WRITE_WITH_IMM;
}

static void advance(struct op *op)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE,
		IBV_WR_RDMA_WRITE_WITH_IMM, IBV_WR_ATOMIC_FETCH_AND_ADD,
		IBV_WR_ATOMIC_CMP_AND_SWP,
	};

	op->number++;
	op->before = op->after;
	if (is_write(op)) {
		op->opcode = IBV_WR_RDMA_READ;
		return;
	}

	op->opcode = opcodes[nrand48(op->random) % ARRAY_SIZE(opcodes)];
	op->offset = nrand48(op->random) % (TEXT - SLOT);
	op->len = nrand48(op->random) % 8 ? 600 : SLOT;
	op->len = 1 + nrand48(op->random) % op->len;
	op->slot = op->number % TARGET_SLOTS;
	if (is_atomic(op)) {
		op->after += op->len;
		op->len = sizeof(op->after);
	}
}

static struct op first_op(uint64_t seed)
{
	struct op op = { { seed, seed >> 16 }, -1, IBV_WR_SEND };

	advance(&op);
	return op;
}

static struct buf slot(struct buf slots, int index, size_t len)
{
	return slice(slots, index * SLOT, len);
}

static struct buf counter_in(struct buf target)
{
	return slot(target, TARGET_SLOTS, sizeof(uint64_t));
}

struct flow *flow_create(const struct nic *nic, enum ibv_mtu mtu, int operations)
{
	struct flow *flow = must(calloc(1, sizeof(*flow)));
	static unsigned int flows;
	unsigned short random[3] = {};

	flow->end = end_create(nic, .mtu = mtu, .cap = { WINDOW, WINDOW });
	flow->operations = operations;
	flow->text = buf_alloc(nic, TEXT, IBV_ACCESS_LOCAL_WRITE);
	for (int i = 0; i < TEXT / sizeof(uint32_t); i++)
		((uint32_t *)flow->text.data)[i] = jrand48(random);
	flow->results = buf_alloc(nic, WINDOW * SLOT, ACCESS_RELAXED);
	flow->inbox = buf_alloc(nic, WINDOW * SLOT, ACCESS_RELAXED);
	flow->own.target = buf_alloc(nic, TARGET_SLOTS * SLOT + 8, ACCESS_RELAXED);
	flow->own.address = end_address(flow->end);
	flow->own.seed = ++flows << 8 | flow->own.address.gid.raw[15];
	return flow;
}

struct flow_card flow_card(const struct flow *flow)
{
	return flow->own;
}

void flow_connect(struct flow *flow, struct flow_card peer, uint8_t timeout)
{
	flow->peer = peer;
	flow->to_post = first_op(flow->own.seed);
	flow->to_complete = flow->to_post;
	flow->to_receive = first_op(peer.seed);

	end_connect(flow->end, peer.address);
	if (timeout)
		end_set_retries(flow->end, (struct retries){ timeout, 7, 7 });
	flow->first_psn = end_query(flow->end).sq_psn;
	for (int i = 0; i < WINDOW; i++)
		post_recv(flow->end, i, slot(flow->inbox, i, SLOT));
}

void flow_connect_to(struct flow *flow, int peer, uint8_t timeout)
{
	struct flow_card card;

	peer_exchange(peer, &flow->own, &card, sizeof(card));
	flow_connect(flow, card, timeout);
}

static void post_op(struct flow *flow, const struct op *op)
{
	bool swap = op->opcode == IBV_WR_ATOMIC_CMP_AND_SWP;
	bool fetches = is_atomic(op) || op->opcode == IBV_WR_RDMA_READ;

	post(flow->end, op->opcode, .id = op->number, .imm = op->number,
	     .local = fetches ? slot(flow->results, op->number % WINDOW, op->len) :
				slice(flow->text, op->offset, op->len),
	     .remote = is_atomic(op) ? counter_in(flow->peer.target) :
				       slot(flow->peer.target, op->slot, op->len),
	     .compare_add = swap ? op->before : op->after - op->before,
	     .swap = op->after);
}

static void check_op(const struct op *op, bool holds, const char *condition)
{
	if (!holds)
		fail("operation %d, opcode %d, %zu bytes: not %s", op->number,
		     op->opcode, op->len, condition);
}

#define check(op, condition)	check_op(op, condition, #condition)

static bool is_text(const struct flow *flow, const struct op *op, struct buf buf)
{
	return !memcmp(buf.data, flow->text.data + op->offset, op->len);
}

static bool polled(struct ibv_cq *cq, const struct op *op, struct ibv_wc *wc)
{
	if (!ibv_poll_cq(cq, 1, wc))
		return false;
	if (wc->status)
		fail("operation %d: %s", op->number, ibv_wc_status_str(wc->status));
	return true;
}

static bool complete_one(struct flow *flow)
{
	struct op *op = &flow->to_complete;
	struct buf result = slot(flow->results, op->number % WINDOW, op->len);
	struct ibv_wc wc;

	if (!polled(flow->end->send_cq, op, &wc))
		return false;
	check(op, wc.wr_id == op->number);
	if (is_atomic(op))
		check(op, *(uint64_t *)result.data == op->before);
	else if (op->opcode == IBV_WR_RDMA_READ)
		check(op, is_text(flow, op, result));
	advance(op);
	return true;
}

static bool receive_one(struct flow *flow)
{
	struct buf inbox = slot(flow->inbox, flow->received % WINDOW, SLOT);
	struct op *op = &flow->to_receive;
	struct ibv_wc wc;

	while (op->number < flow->operations && op->opcode != IBV_WR_SEND &&
	       !has_immediate(op))
		advance(op);
	if (!polled(flow->end->recv_cq, op, &wc))
		return false;

	check(op, op->number < flow->operations);
	check(op, wc.wr_id == flow->received);
	check(op, wc.byte_len == op->len);
	check(op, !!(wc.wc_flags & IBV_WC_WITH_IMM) == has_immediate(op));
	check(op, !has_immediate(op) || be32toh(wc.imm_data) == op->number);
	check(op, is_write(op) || is_text(flow, op, inbox));
	post_recv(flow->end, flow->received++ + WINDOW, inbox);
	advance(op);
	return true;
}

/* Returns whether anything completed. */
static bool step(struct flow *flow)
{
	bool progress = false;

	while (complete_one(flow) || receive_one(flow))
		progress = true;
	while (flow->to_post.number < flow->operations &&
	       flow->to_post.number < flow->to_complete.number + WINDOW) {
		post_op(flow, &flow->to_post);
		advance(&flow->to_post);
	}
	return progress;
}

static bool is_done(const struct flow *flow)
{
	return flow->to_complete.number == flow->operations &&
	       flow->to_receive.number == flow->operations;
}

void flows_run(struct flow **flows, int count)
{
	struct waiter waiter = {};

	for (int done = 0; done < count;) {
		bool progress = false;

		done = 0;
		for (int i = 0; i < count; i++) {
			progress |= step(flows[i]);
			done += is_done(flows[i]);
		}
		/* The other guests and the devices need the host's cores too. */
		if (progress)
			waiter = (struct waiter){};
		else if (!keep_sleeping(&waiter))
			fail("%d of %d flows are stuck", count - done, count);
	}
}

void flows_finish(struct flow **flows, int count)
{
	while (count--) {
		struct flow *flow = flows[count];
		struct ibv_qp_attr attr = end_query(flow->end);
		uint64_t *counter = (uint64_t *)counter_in(flow->own.target).data;

		must(!step(flow));
		must(attr.qp_state == IBV_QPS_RTS);
		must(*counter == flow->to_receive.before);
		/* It started just short of the end of the PSNs. */
		must(attr.rq_psn < flow->first_psn);
	}
}
