// SPDX-License-Identifier: GPL-2.0-only
/*
 * Resizing a CQ that has entries in it, and more on their way.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "kselftest_harness.h"
#include "lib/feed.h"

#define DEPTH		100

FIXTURE(resize) {
	struct nic *nic;
	struct ibv_cq *cq;
	struct feed *feed;
};

FIXTURE_SETUP(resize)
{
	self->nic = nic_open(0);
	setting_set(self->nic, "cq-policy", "exact");
	self->cq = cq_create(self->nic, DEPTH);
	self->feed = feed_create(self->nic, self->cq);

	/* 40 unpolled entries, on both sides of position 2^32. */
	feed_add(self->feed, 90);
	feed_take(self->feed, 50);
}

FIXTURE_TEARDOWN(resize)
{
	settings_restore();
}

/* With the fixture's 40 entries, fills the CQ to the brim and beyond. */
static void holds_exactly(struct feed *feed, int depth)
{
	feed_add(feed, depth - 40);
	feed_overflow(feed);
	feed_take(feed, depth);
}

TEST_F(resize, grow)
{
	ASSERT_EQ(0, ibv_resize_cq(self->cq, 700));
	EXPECT_EQ(700, self->cq->cqe);
	holds_exactly(self->feed, 700);
}

TEST_F(resize, shrink)
{
	ASSERT_EQ(0, ibv_resize_cq(self->cq, 50));
	EXPECT_EQ(50, self->cq->cqe);
	holds_exactly(self->feed, 50);
}

TEST_F(resize, shrink_to_fit)
{
	ASSERT_EQ(0, ibv_resize_cq(self->cq, 40));
	holds_exactly(self->feed, 40);
}

TEST_F(resize, refusal_changes_nothing)
{
	static const int depths[] = { 39, 1, 0, -1, 1 << 30 };

	for (size_t i = 0; i < ARRAY_SIZE(depths); i++) {
		EXPECT_EQ(EINVAL, ibv_resize_cq(self->cq, depths[i]));
		EXPECT_EQ(DEPTH, self->cq->cqe);
	}
	holds_exactly(self->feed, DEPTH);
}

TEST_F(resize, again_and_again_without_a_poll)
{
	for (int i = 0; i < 20; i++) {
		ASSERT_EQ(0, ibv_resize_cq(self->cq, i % 2 ? 41 + i : 300));
		feed_add(self->feed, 1);
	}
	feed_take(self->feed, 60);
	EXPECT_TRUE(cq_is_empty(self->cq));
}

TEST_F(resize, moved_entries_go_with_their_qp)
{
	struct feed *other = feed_create(self->nic, self->cq);

	feed_add(other, 10);
	feed_add(self->feed, 10);
	ASSERT_EQ(0, ibv_resize_cq(self->cq, 300));
	feed_add(other, 10);

	end_destroy(self->feed->receiver);
	feed_take(other, 20);
	EXPECT_TRUE(cq_is_empty(self->cq));
}

#define WINDOW		48
#define RESIZES		300

struct traffic {
	struct feed *feed;
	atomic_ulong limit;	/* of feed->added */
	atomic_bool stop;
};

static void *produce(void *arg)
{
	struct traffic *traffic = arg;
	struct feed *feed = traffic->feed;

	while (!traffic->stop) {
		wait_until(traffic->stop || feed->added < traffic->limit);
		feed_add(feed, traffic->limit - feed->added);
	}
	return NULL;
}

TEST_F_TIMEOUT(resize, under_traffic, 200)
{
	struct feed *feed = self->feed;
	struct traffic traffic = { feed, feed->taken + WINDOW };
	unsigned int seed = 1;
	pthread_t producer;

	ASSERT_EQ(0, pthread_create(&producer, NULL, produce, &traffic));
	for (int i = 0; i < RESIZES; i++) {
		int depth = WINDOW + (i % 3 ? rand_r(&seed) % 500 : 0);

		/* The producer refills the ring while it is being resized. */
		feed_take(feed, 1 + rand_r(&seed) % WINDOW);
		traffic.limit = feed->taken + WINDOW;
		ASSERT_EQ(0, ibv_resize_cq(self->cq, depth));
		ASSERT_EQ(depth, self->cq->cqe);
	}
	traffic.stop = true;
	ASSERT_EQ(0, pthread_join(producer, NULL));

	feed_take(feed, feed->added - feed->taken);
	EXPECT_TRUE(cq_is_empty(self->cq));
	EXPECT_EQ(IBV_QPS_RTS, end_state(feed->receiver));
}

TEST_HARNESS_MAIN
