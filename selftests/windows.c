// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory windows of both types, and local and remote invalidation.
 */
#include "lib/expect.h"

#define BINDABLE	(IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_MW_BIND)
#define READ_WRITE	(IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE)
#define OFFSET		4000
#define LEN		200

#define WORKS		ibv_wc_status_str(IBV_WC_SUCCESS)
#define DENIED		ibv_wc_status_str(IBV_WC_REM_ACCESS_ERR)

/* b owns the window, and a uses it. The region itself has no remote rights. */
struct scene {
	struct rig rig;
	struct ibv_mw *mw;
	struct buf range;
};

static struct scene scene_create(enum ibv_mw_type type)
{
	struct rig r = rig_create(1);

	return (struct scene){
		r, must(ibv_alloc_mw(r.b->nic->pd, type)),
		slice(buf_register(r.b->nic, r.remote.data, RIG_BYTES, BINDABLE),
		      OFFSET, LEN),
	};
}

static struct buf bound(const struct scene *s, unsigned int access)
{
	struct buf window = post_bind(s->rig.b, s->mw, s->range, access);

	must(wait_ok(s->rig.b->send_cq).opcode == IBV_WC_BIND_MW);
	return window;
}

static const char *outcome(struct rig r, enum ibv_wr_opcode opcode, struct buf to)
{
	return ibv_wc_status_str(rig_access(r, opcode, to));
}

static const char *writing(const struct scene *s, struct buf to)
{
	return outcome(s->rig, IBV_WR_RDMA_WRITE, to);
}

static struct rig another_connection(struct rig r)
{
	r.a = end_create(r.a->nic);
	r.b = end_create(r.b->nic);
	return rig_connect(r);
}

FIXTURE(window) {
	struct scene s;
};

FIXTURE_VARIANT(window) {
	enum ibv_mw_type type;
};

FIXTURE_VARIANT_ADD(window, type_1) { IBV_MW_TYPE_1 };
FIXTURE_VARIANT_ADD(window, type_2) { IBV_MW_TYPE_2 };

FIXTURE_SETUP(window)
{
	self->s = scene_create(variant->type);
}

FIXTURE_TEARDOWN(window)
{
}

TEST_F(window, grants_its_range_and_rights_only)
{
	struct scene *s = &self->s;
	struct buf window = s->range, shifted;

	window.rkey = s->mw->rkey;
	EXPECT_STREQ(DENIED, writing(s, window));

	window = bound(s, IBV_ACCESS_REMOTE_WRITE);
	EXPECT_STREQ(WORKS, writing(s, window));
	EXPECT_TRUE(buf_matches(s->range, RIG_SEED));
	memset(s->range.data, 0, LEN);

	EXPECT_STREQ(DENIED, outcome(s->rig, IBV_WR_RDMA_READ, window));
	EXPECT_STREQ(DENIED, writing(s, s->range));
	shifted = window;
	shifted.data = window.data - 1;
	EXPECT_STREQ(DENIED, writing(s, shifted));
	shifted.data = window.data + 1;
	EXPECT_STREQ(DENIED, writing(s, shifted));
	EXPECT_TRUE(buf_is_zero(s->rig.remote));

	/* Its key is no local key. */
	window.lkey = window.rkey;
	post(s->rig.b, IBV_WR_SEND, .local = window);
	EXPECT_STATUS(IBV_WC_LOC_PROT_ERR, s->rig.b->send_cq);
}

TEST_F(window, holds_its_region_until_it_goes)
{
	struct scene *s = &self->s;
	struct buf window = bound(s, READ_WRITE | IBV_ACCESS_REMOTE_ATOMIC);

	EXPECT_EQ(EBUSY, ibv_dereg_mr(s->range.mr));
	EXPECT_EQ(IBV_REREG_MR_ERR_CMD,
		  ibv_rereg_mr(s->range.mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL,
			       s->range.data, LEN, 0));
	EXPECT_STREQ(WORKS, outcome(s->rig, IBV_WR_RDMA_READ, window));
	EXPECT_STREQ(WORKS, outcome(s->rig, IBV_WR_ATOMIC_FETCH_AND_ADD,
				    slice(window, 8, 8)));
	ASSERT_EQ(0, ibv_dealloc_mw(s->mw));
	EXPECT_STREQ(DENIED, writing(s, window));
	EXPECT_EQ(0, ibv_dereg_mr(s->range.mr));
}

TEST_F(window, only_type_2_belongs_to_a_qp)
{
	struct buf window = bound(&self->s, READ_WRITE);

	EXPECT_STREQ(variant->type == IBV_MW_TYPE_1 ? WORKS : DENIED,
		     outcome(another_connection(self->s.rig), IBV_WR_RDMA_WRITE,
			     window));
}

TEST_F(window, bad_binds)
{
	struct scene *s = &self->s;
	struct nic other = *s->rig.b->nic;
	struct buf bad[4];

	bad[0] = buf_register(&other, s->range.data, LEN, ACCESS_ALL);
	bad[1] = buf_register(&other, s->range.data, LEN, IBV_ACCESS_MW_BIND);
	bad[2] = buf_register(&other, s->range.data, LEN, BINDABLE);
	bad[2].len++;
	other.pd = must(ibv_alloc_pd(other.ctx));
	bad[3] = buf_register(&other, s->range.data, LEN, BINDABLE);

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		uint32_t rkey = s->mw->rkey;
		struct ibv_mw_bind bind = {
			.bind_info = { bad[i].mr, (uintptr_t)bad[i].data, bad[i].len,
				       READ_WRITE },
		};

		/* libibverbs itself sees some of these, for type 1. */
		if (variant->type == IBV_MW_TYPE_1 && i == 3) {
			EXPECT_NE(0, ibv_bind_mw(s->rig.b->qp, s->mw, &bind));
			continue;
		}
		bad[i] = post_bind(s->rig.b, s->mw, bad[i], READ_WRITE);
		EXPECT_STATUS(IBV_WC_MW_BIND_ERR, s->rig.b->send_cq)
			TH_LOG("case %zu", i);
		EXPECT_EQ(IBV_QPS_ERR, end_state(s->rig.b));
		s->mw->rkey = rkey;
		rig_connect(s->rig);
		EXPECT_STREQ(DENIED, writing(s, bad[i]));
	}
}

TEST(type_1_is_rebound_at_will)
{
	struct scene s = scene_create(IBV_MW_TYPE_1);
	struct buf first = bound(&s, READ_WRITE), second = bound(&s, READ_WRITE);

	EXPECT_STREQ(DENIED, writing(&s, first));
	EXPECT_STREQ(WORKS, writing(&s, second));

	post_invalidate(s.rig.b, (struct work){ IBV_WR_LOCAL_INV }, second.rkey);
	EXPECT_STATUS(IBV_WC_MW_BIND_ERR, s.rig.b->send_cq);
	rig_connect(s.rig);
	EXPECT_STREQ(WORKS, writing(&s, second));

	s.range.len = 0;
	bound(&s, 0);
	EXPECT_STREQ(DENIED, writing(&s, second));
	EXPECT_EQ(0, ibv_dereg_mr(s.range.mr));
}

TEST(type_2_is_invalidated_before_it_is_rebound)
{
	struct scene s = scene_create(IBV_MW_TYPE_2);
	struct buf first = bound(&s, READ_WRITE), second;

	post_invalidate(s.rig.b, (struct work){ IBV_WR_LOCAL_INV }, first.rkey);
	EXPECT_EQ(IBV_WC_LOCAL_INV, wait_ok(s.rig.b->send_cq).opcode);
	EXPECT_STREQ(DENIED, writing(&s, first));

	second = bound(&s, READ_WRITE);
	EXPECT_STREQ(WORKS, writing(&s, second));
	EXPECT_STREQ(DENIED, writing(&s, first));

	post_bind(s.rig.b, s.mw, s.range, READ_WRITE);
	EXPECT_STATUS(IBV_WC_MW_BIND_ERR, s.rig.b->send_cq);
}

TEST(type_2_may_be_zero_based)
{
	struct scene s = scene_create(IBV_MW_TYPE_2);
	struct buf window = bound(&s, READ_WRITE | IBV_ACCESS_ZERO_BASED);

	EXPECT_STREQ(WORKS, writing(&s, (struct buf){ .len = LEN, .rkey = window.rkey }));
	EXPECT_TRUE(buf_matches(s.range, RIG_SEED));
	EXPECT_STREQ(DENIED, writing(&s, window));
}

TEST(send_with_invalidate)
{
	struct scene s = scene_create(IBV_MW_TYPE_2);
	struct rig r = s.rig;
	struct buf inbox = buf_alloc(r.b->nic, RIG_BYTES, ACCESS_ALL);

	/* In a message's only packet, and in its last. */
	for (size_t len = 1; len <= RIG_BYTES; len *= RIG_BYTES) {
		struct work send = { IBV_WR_SEND_WITH_INV, 0, slice(r.local, 0, len) };
		struct buf window = bound(&s, READ_WRITE);
		struct ibv_wc wc;

		post_recv(r.b, 0, inbox);
		post_invalidate(r.a, send, window.rkey);
		EXPECT_EQ(IBV_WC_SEND, wait_ok(r.a->send_cq).opcode);
		wc = wait_ok(r.b->recv_cq);
		EXPECT_EQ(IBV_WC_WITH_INV, wc.wc_flags);
		EXPECT_EQ(window.rkey, wc.invalidated_rkey);
		EXPECT_TRUE(buf_matches(slice(inbox, 0, len), RIG_SEED));
		EXPECT_STREQ(DENIED, writing(&s, window));
	}
}

TEST(only_windows_of_type_2_are_invalidated)
{
	struct scene s = scene_create(IBV_MW_TYPE_1);
	struct rig r = s.rig;
	struct buf lasting[] = { r.remote, bound(&s, READ_WRITE) };

	for (size_t i = 0; i < ARRAY_SIZE(lasting); i++) {
		post_recv(r.b, 0, (struct buf){});
		post_invalidate(r.a, (struct work){ IBV_WR_SEND_WITH_INV },
				lasting[i].rkey);
		EXPECT_NE(IBV_WC_SUCCESS, wait_wc(r.a->send_cq).status);
		EXPECT_NE(IBV_WC_SUCCESS, wait_wc(r.b->recv_cq).status);
		rig_connect(r);
		EXPECT_STREQ(WORKS, writing(&s, lasting[i]));
	}
}

TEST_HARNESS_MAIN
