// SPDX-License-Identifier: GPL-2.0-only
/*
 * The device grants a depth by its policy, and the ring holds exactly that.
 * extended/cq_scale.c fills a ring of the default maximum.
 */
#include <limits.h>

#include "kselftest_harness.h"
#include "lib/feed.h"
#include "lib/rig.h"

#define MAX_CQE		600

static const int requests[] = { 1, 2, 3, 100, 128, 129, 513, MAX_CQE };

FIXTURE(policy) {
	struct nic *nic;
};

FIXTURE_VARIANT(policy) {
	const char *name;
	int granted[ARRAY_SIZE(requests)];
};

FIXTURE_VARIANT_ADD(policy, pow2) {
	"pow2", { 1, 2, 4, 128, 128, 256, MAX_CQE, MAX_CQE }
};

FIXTURE_VARIANT_ADD(policy, pow2_minus_1) {
	"pow2-minus-1", { 1, 3, 3, 127, 255, 255, MAX_CQE, MAX_CQE }
};

FIXTURE_VARIANT_ADD(policy, exact) {
	"exact", { 1, 2, 3, 100, 128, 129, 513, MAX_CQE }
};

FIXTURE_SETUP(policy)
{
	self->nic = nic_open(0);
	setting_set(self->nic, "cq-policy", "%s", variant->name);
	setting_set(self->nic, "max-cqe", "%d", MAX_CQE);
}

FIXTURE_TEARDOWN(policy)
{
	settings_restore();
}

TEST_F(policy, holds_what_it_grants_and_no_more)
{
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		struct nic *nic = nic_open(0);
		struct ibv_cq *cq = cq_create(nic, requests[i]);
		struct feed *feed = feed_create(nic, cq);
		uint64_t overflows = counter(nic, "cq_overflows");

		ASSERT_EQ(variant->granted[i], cq->cqe);

		/* Full from the first slot, then from another. */
		feed_add(feed, cq->cqe);
		feed_take(feed, cq->cqe / 3 + 1);
		feed_add(feed, cq->cqe / 3 + 1);
		ASSERT_EQ(overflows, counter(nic, "cq_overflows"))
			TH_LOG("asked for %d", requests[i]);

		feed_overflow(feed);
		feed_take(feed, cq->cqe);
		nic_close(nic);
	}
}

TEST_F(policy, resize_negotiates_too)
{
	struct ibv_cq *cq = cq_create(self->nic, 50);

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		ASSERT_EQ(0, ibv_resize_cq(cq, requests[i]));
		EXPECT_EQ(variant->granted[i], cq->cqe);
	}
}

static int max_cqe(const struct nic *nic)
{
	return device_attr(nic).orig_attr.max_cqe;
}

static int create_error(const struct nic *nic, int depth, int vector)
{
	return ibv_create_cq(nic->ctx, depth, NULL, NULL, vector) ? 0 : errno;
}

TEST_F(policy, maximum_is_a_setting)
{
	EXPECT_EQ(MAX_CQE, max_cqe(self->nic));
	EXPECT_EQ(EINVAL, create_error(self->nic, MAX_CQE + 1, 0));
	EXPECT_EQ(EINVAL, ibv_resize_cq(cq_create(self->nic, 1), MAX_CQE + 1));
}

FIXTURE(depth) {
	struct nic *nic;
};

FIXTURE_SETUP(depth)
{
	self->nic = nic_open(0);
}

FIXTURE_TEARDOWN(depth)
{
	settings_restore();
}

TEST_F(depth, profile_picks_the_policy)
{
	setting_set(self->nic, "cq-policy", "default");
	setting_set(self->nic, "profile", "inorder");
	EXPECT_EQ(128, cq_create(self->nic, 100)->cqe);
	setting_set(self->nic, "profile", "typical");
	EXPECT_EQ(128, cq_create(self->nic, 100)->cqe);
	setting_set(self->nic, "profile", "hostile");
	EXPECT_EQ(100, cq_create(self->nic, 100)->cqe);
}

TEST_F(depth, explicit_policy_wins_over_the_profile)
{
	setting_set(self->nic, "cq-policy", "pow2");
	setting_set(self->nic, "profile", "hostile");
	EXPECT_EQ(128, cq_create(self->nic, 100)->cqe);
}

TEST_F(depth, grant_outlives_a_change_of_policy)
{
	struct feed *feed;

	setting_set(self->nic, "cq-policy", "pow2");
	feed = feed_create(self->nic, cq_create(self->nic, 100));
	setting_set(self->nic, "cq-policy", "exact");
	feed_add(feed, 128);
	feed_take(feed, 128);
}

TEST_F(depth, bad_depth)
{
	int max = max_cqe(self->nic);

	EXPECT_GE(max, 1 << 22);
	EXPECT_EQ(EINVAL, create_error(self->nic, 0, 0));
	EXPECT_EQ(EINVAL, create_error(self->nic, -1, 0));
	EXPECT_EQ(EINVAL, create_error(self->nic, INT_MIN, 0));
	EXPECT_EQ(EINVAL, create_error(self->nic, max + 1, 0));
	EXPECT_EQ(EINVAL, create_error(self->nic, INT_MAX, 0));
}

TEST_F(depth, bad_vector)
{
	int vectors = self->nic->ctx->num_comp_vectors;

	EXPECT_EQ(0, create_error(self->nic, 1, vectors - 1));
	EXPECT_EQ(EINVAL, create_error(self->nic, 1, vectors));
	EXPECT_EQ(EINVAL, create_error(self->nic, 1, -1));
}

TEST_HARNESS_MAIN
