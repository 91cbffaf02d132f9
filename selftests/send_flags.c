// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fenced and unsignaled requests.
 */
#include "lib/expect.h"

#define ROUNDS		20

FIXTURE(fence) {
	struct rig rig;
};

FIXTURE_VARIANT(fence) {
	int peer;
	const char *fault;
};

FIXTURE_VARIANT_ADD(fence, loopback) { 0, "none" };
FIXTURE_VARIANT_ADD(fence, slow_peer) { 1, "delay=500us" };

FIXTURE_SETUP(fence)
{
	self->rig = rig_create(variant->peer);
	setting_set(self->rig.b->nic, "fault", "%s", variant->fault);
}

FIXTURE_TEARDOWN(fence)
{
	settings_restore();
}

/* Gets @len bytes by @opcode, and in the same post sends them back. */
static bool echoes(struct rig r, enum ibv_wr_opcode opcode, size_t len, int seed)
{
	struct buf relay = buf_register(r.a->nic, r.local.data, len, ACCESS_RELAXED);
	struct buf source = slice(r.remote, 0, len);
	struct buf echo = slice(r.remote, RIG_BYTES / 2, len);

	buf_fill(source, seed);
	post_recv(r.b, 0, echo);
	post_chain(r.a, (struct work){ opcode, 0, relay, source, .unsignaled = true },
		   (struct work){ IBV_WR_SEND, 0, relay, .flags = IBV_SEND_FENCE });
	wait_ok(r.a->send_cq);
	wait_ok(r.b->recv_cq);
	return buf_matches(echo, seed);
}

TEST_F(fence, sends_what_was_just_fetched)
{
	for (int i = 0; i < ROUNDS; i++) {
		ASSERT_TRUE(echoes(self->rig, IBV_WR_RDMA_READ, RIG_BYTES / 2, 2 * i));
		ASSERT_TRUE(echoes(self->rig, IBV_WR_ATOMIC_FETCH_AND_ADD, 8, 2 * i + 1));
	}
}

TEST_F(fence, read_does_not_see_the_write_after_it)
{
	const size_t len = 256 << 10;
	struct rig r = self->rig;
	struct buf copy = buf_alloc(r.a->nic, len, ACCESS_ALL);
	struct buf original = buf_alloc(r.b->nic, len, ACCESS_ALL);
	struct buf tail = slice(original, len - RIG_BYTES, RIG_BYTES);

	post_chain(r.a, (struct work){ IBV_WR_RDMA_READ, 0, copy, original },
		   (struct work){ IBV_WR_RDMA_WRITE, 0, r.local, tail,
				  .flags = IBV_SEND_FENCE });
	wait_ok(r.a->send_cq);
	wait_ok(r.a->send_cq);
	rig_settle(r);
	EXPECT_TRUE(buf_is_zero(slice(copy, len - RIG_BYTES, RIG_BYTES)));
	EXPECT_TRUE(buf_matches(tail, RIG_SEED));
}

static void post_each_opcode_unsignaled(struct rig r)
{
	struct buf word = slice(r.local, RIG_BYTES - 8, 8);

	post_recv(r.b, 0, (struct buf){});
	post(r.a, IBV_WR_SEND, .id = 0, .unsignaled = true);
	post(r.a, IBV_WR_RDMA_WRITE, .id = 1, .local = slice(r.local, 0, 8),
	     .remote = r.remote, .unsignaled = true);
	post(r.a, IBV_WR_RDMA_READ, .id = 2, .unsignaled = true);
	post(r.a, IBV_WR_ATOMIC_FETCH_AND_ADD, .id = 3, .local = word,
	     .remote = r.remote, .unsignaled = true);
	post(r.a, IBV_WR_RDMA_WRITE, .id = 4);
}

TEST(unsignaled_work_is_done_in_silence)
{
	struct rig r = rig_create(1);

	post_each_opcode_unsignaled(r);
	EXPECT_WC(IBV_WC_SUCCESS, 4, r.a->send_cq);
	EXPECT_TRUE(buf_matches(slice(r.local, RIG_BYTES - 8, 8), RIG_SEED));
	EXPECT_TRUE(cq_is_empty(r.a->send_cq));
	wait_ok(r.b->recv_cq);
}

TEST(signal_all_overrides_the_flag)
{
	struct rig r = rig_create(0, .signal_all = true);

	post_each_opcode_unsignaled(r);
	for (int id = 0; id <= 4; id++)
		EXPECT_WC(IBV_WC_SUCCESS, id, r.a->send_cq);
}

TEST_HARNESS_MAIN
