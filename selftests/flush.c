// SPDX-License-Identifier: GPL-2.0-only
/*
 * When a FLUSH completes, the WRITEs before it are visible at the target.
 */
#include "lib/expect.h"
#include "lib/pci.h"

#define ACCESS_FLUSH	(ACCESS_RELAXED | IBV_ACCESS_FLUSH_GLOBAL)
#define ROUNDS		100
#define LEN		1024

FIXTURE(flush) {
	struct rig rig;
	struct buf target;
};

static void connect_for_flushes(struct rig r)
{
	rig_connect(r);
	modify(r.b, IBV_QP_ACCESS_FLAGS,
	       .qp_access_flags = ACCESS_ALL | IBV_ACCESS_FLUSH_GLOBAL);
}

FIXTURE_SETUP(flush)
{
	self->rig = rig_prepare(1);
	end_extend(self->rig.a, IBV_QP_EX_WITH_FLUSH);
	connect_for_flushes(self->rig);
	self->target = buf_register(self->rig.b->nic, self->rig.remote.data, LEN,
				    ACCESS_FLUSH);
}

FIXTURE_TEARDOWN(flush)
{
	set_ido(self->rig.a->nic, false);
	settings_restore();
}

static void post_flush(struct end *end, struct buf range, uint8_t type,
		       uint8_t level)
{
	struct ibv_qp_ex *qp = batch_start(end);

	ibv_wr_flush(qp, range.rkey, (uintptr_t)range.data, range.len, type, level);
	must_0(ibv_wr_complete(qp));
}

/* With IDO, the requester's completion by itself would prove nothing. */
TEST_F(flush, makes_writes_visible)
{
	struct rig r = self->rig;
	struct buf from = slice(r.local, 0, LEN);

	set_ido(r.a->nic, true);
	for (int i = 0; i < ROUNDS; i++) {
		struct ibv_wc wc;

		buf_fill(from, i);
		post(r.a, IBV_WR_RDMA_WRITE, .local = from, .remote = self->target,
		     .unsignaled = true);
		post_flush(r.a, self->target, IBV_FLUSH_GLOBAL,
			   i % 2 ? IBV_FLUSH_MR : IBV_FLUSH_RANGE);
		wc = wait_ok(r.a->send_cq);
		ASSERT_EQ(0, memcmp(from.data, self->target.data, LEN));
		ASSERT_EQ(IBV_WC_FLUSH, wc.opcode);
	}
}

TEST_F(flush, needs_the_right_and_the_range)
{
	struct rig r = self->rig;
	struct buf beyond = self->target;

	beyond.len++;
	post_flush(r.a, beyond, IBV_FLUSH_GLOBAL, IBV_FLUSH_MR);
	EXPECT_STATUS(IBV_WC_SUCCESS, r.a->send_cq);
	post_flush(r.a, beyond, IBV_FLUSH_GLOBAL, IBV_FLUSH_RANGE);
	EXPECT_STATUS(IBV_WC_REM_ACCESS_ERR, r.a->send_cq);

	connect_for_flushes(r);
	post_flush(r.a, r.remote, IBV_FLUSH_GLOBAL, IBV_FLUSH_RANGE);
	EXPECT_STATUS(IBV_WC_REM_ACCESS_ERR, r.a->send_cq);

	connect_for_flushes(r);
	post_flush(r.a, self->target, IBV_FLUSH_PERSISTENT, IBV_FLUSH_RANGE);
	EXPECT_STATUS(IBV_WC_REM_ACCESS_ERR, r.a->send_cq);

	rig_connect(r);
	post_flush(r.a, self->target, IBV_FLUSH_GLOBAL, IBV_FLUSH_RANGE);
	EXPECT_STATUS(IBV_WC_REM_INV_REQ_ERR, r.a->send_cq);
}

TEST_HARNESS_MAIN
