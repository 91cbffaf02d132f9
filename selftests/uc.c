// SPDX-License-Identifier: GPL-2.0-only
/*
 * An unreliable connection delivers a message whole or not at all, and never
 * tells the sender which.
 */
#include <endian.h>

#include "lib/expect.h"

FIXTURE(uc) {
	struct rig rig;
};

FIXTURE_VARIANT(uc) {
	int peer;
};

FIXTURE_VARIANT_ADD(uc, loopback) { 0 };
FIXTURE_VARIANT_ADD(uc, two_nics) { 1 };

FIXTURE_SETUP(uc)
{
	self->rig = rig_create(variant->peer, .type = IBV_QPT_UC,
			       .mtu = IBV_MTU_1024);
}

FIXTURE_TEARDOWN(uc)
{
	settings_restore();
}

TEST_F(uc, send_and_write)
{
	static const size_t sizes[] = { 0, 1, 1024, 1025, RIG_BYTES };
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE_WITH_IMM,
	};
	struct rig r = self->rig;

	for (size_t i = 0; i < ARRAY_SIZE(sizes) * ARRAY_SIZE(opcodes); i++) {
		struct buf to = slice(r.remote, 0, sizes[i % ARRAY_SIZE(sizes)]);
		enum ibv_wr_opcode opcode = opcodes[i / ARRAY_SIZE(sizes)];
		struct ibv_wc wc;

		memset(to.data, 0, to.len);
		post_recv(r.b, i, to);
		post(r.a, opcode, .local = slice(r.local, 0, to.len), .remote = to,
		     .imm = i);
		wc = wait_ok(r.b->recv_cq);
		EXPECT_EQ(i, wc.wr_id);
		EXPECT_EQ(to.len, wc.byte_len);
		EXPECT_TRUE(opcode == IBV_WR_SEND || be32toh(wc.imm_data) == i);
		EXPECT_TRUE(buf_matches(to, RIG_SEED));
		wait_ok(r.a->send_cq);
	}
}

TEST_F(uc, drops_what_it_cannot_place)
{
	struct rig r = self->rig;
	struct buf bad_key = r.remote;
	uint64_t dropped = counter(r.b->nic, "rx_no_buffer");

	bad_key.rkey ^= 1;
	post(r.a, IBV_WR_RDMA_WRITE, .local = r.local, .remote = bad_key);
	post(r.a, IBV_WR_SEND, .local = r.local);
	wait_ok(r.a->send_cq);
	wait_ok(r.a->send_cq);
	wait_until(counter(r.b->nic, "rx_no_buffer") > dropped);
	EXPECT_TRUE(buf_is_zero(r.remote));

	/* One that is too long leaves its entry to the next. */
	post_recv(r.b, 0, slice(r.remote, 0, 2000));
	post(r.a, IBV_WR_SEND, .local = r.local);
	post(r.a, IBV_WR_SEND);
	EXPECT_EQ(0, wait_ok(r.b->recv_cq).byte_len);
	EXPECT_TRUE(buf_is_zero(slice(r.remote, 2000, RIG_BYTES - 2000)));
	EXPECT_EQ(IBV_QPS_RTS, end_state(r.b));
}

/* Each message is four packets, so about a third lose one. */
TEST_F(uc, loss_takes_whole_messages)
{
	const int total = 60, len = 4096;
	struct rig r = self->rig;
	struct buf from = buf_alloc(r.a->nic, total * len, ACCESS_ALL);
	struct buf to = buf_alloc(r.b->nic, (total + 1) * len, ACCESS_ALL);
	int received = 0, last = -1;

	for (int i = 0; i <= total; i++)
		post_recv(r.b, i, slice(to, i * len, len));
	setting_set(r.a->nic, "fault", "loss=10%%");
	for (int i = 0; i < total; i++) {
		buf_fill(slice(from, i * len, len), i);
		post(r.a, IBV_WR_SEND_WITH_IMM, .local = slice(from, i * len, len),
		     .imm = i);
		wait_ok(r.a->send_cq);
	}
	settings_restore();
	post(r.a, IBV_WR_SEND);

	for (struct ibv_wc wc; (wc = wait_ok(r.b->recv_cq)).byte_len; received++) {
		ASSERT_LT(last, (int)be32toh(wc.imm_data));
		last = be32toh(wc.imm_data);
		EXPECT_EQ(received, wc.wr_id);
		EXPECT_EQ(len, wc.byte_len);
		EXPECT_TRUE(buf_matches(slice(to, received * len, len), last));
	}
	EXPECT_GT(received, 0);
	EXPECT_LT(received, total);
}

TEST(has_no_reads_or_atomics)
{
	struct rig r = rig_create(0, .type = IBV_QPT_UC);
	struct work work = { .local = slice(r.local, 0, 8), .remote = r.remote };

	work.opcode = IBV_WR_RDMA_READ;
	EXPECT_EQ(EINVAL, try_post(r.a, work));
	work.opcode = IBV_WR_ATOMIC_FETCH_AND_ADD;
	EXPECT_EQ(EINVAL, try_post(r.a, work));
	work.opcode = IBV_WR_ATOMIC_CMP_AND_SWP;
	EXPECT_EQ(EINVAL, try_post(r.a, work));
	rig_settle(r);
}

TEST_HARNESS_MAIN
