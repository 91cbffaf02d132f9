// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CQ is one FIFO ring in memory, whoever shares it.
 */
#include "kselftest_harness.h"
#include "lib/feed.h"

#define DEPTH		100
#define FEEDS		3
/* Rings start this far short of position 2^32. */
#define BEFORE_WRAP	64

FIXTURE(ring) {
	struct nic *nic;
	struct ibv_cq *cq;
	struct feed *feed[FEEDS];
};

FIXTURE_SETUP(ring)
{
	self->nic = nic_open(0);
	setting_set(self->nic, "cq-policy", "exact");
	self->cq = cq_create(self->nic, DEPTH);
	for (int i = 0; i < FEEDS; i++)
		self->feed[i] = feed_create(self->nic, self->cq);
}

FIXTURE_TEARDOWN(ring)
{
	settings_restore();
}

TEST_F(ring, first_in_first_out_across_qps)
{
	for (int i = 0; i < DEPTH; i++)
		feed_add(self->feed[i * i % 7 % FEEDS], 1);
	for (int i = 0; i < DEPTH; i++)
		feed_take(self->feed[i * i % 7 % FEEDS], 1);
	EXPECT_TRUE(cq_is_empty(self->cq));
}

TEST_F(ring, poll_takes_at_most_what_is_asked)
{
	struct ibv_wc wc[DEPTH];

	feed_add(self->feed[0], 90);
	EXPECT_EQ(0, ibv_poll_cq(self->cq, 0, wc));
	ASSERT_EQ(7, ibv_poll_cq(self->cq, 7, wc));
	ASSERT_EQ(83, ibv_poll_cq(self->cq, DEPTH - 7, wc + 7));
	for (int i = 0; i < 90; i++)
		EXPECT_EQ(i, wc[i].wr_id);
}

/* No entry of an earlier lap may look new. */
TEST_F(ring, empty_at_every_position)
{
	for (int i = 0; i < 5 * DEPTH; i++) {
		ASSERT_TRUE(cq_is_empty(self->cq));
		feed_add(self->feed[0], 1);
		feed_take(self->feed[0], 1);
	}
}

TEST_F(ring, each_work_queue_stays_in_order)
{
	enum { QPS = 8, EACH = 50 };
	struct ibv_cq *cq = cq_create(self->nic, 2 * QPS * EACH);
	struct buf buf = buf_alloc(self->nic, 16384, ACCESS_RELAXED);
	uint64_t next[QPS][2] = {};
	struct end *end[QPS];

	for (int q = 0; q < QPS; q++) {
		end[q] = end_create(self->nic, .send_cq = cq, .recv_cq = cq);
		end_connect(end[q], end_address(end[q]));
	}
	for (int i = 0; i < QPS * EACH; i++) {
		post_recv(end[i % QPS], i, slice(buf, 0, 8192));
		post(end[i % QPS], IBV_WR_SEND, .id = i,
		     .local = slice(buf, 8192, i * 37 % 8192));
	}
	for (int i = 0; i < 2 * QPS * EACH; i++) {
		struct ibv_wc wc = wait_ok(cq);
		int q = wc.wr_id % QPS;

		ASSERT_EQ(end[q]->qp->qp_num, wc.qp_num);
		ASSERT_EQ(next[q][wc.opcode == IBV_WC_RECV]++, wc.wr_id / QPS);
	}
	EXPECT_TRUE(cq_is_empty(cq));
}

TEST_F(ring, polling_touches_no_register)
{
	uint64_t reads, overhead, doorbells;

	feed_add(self->feed[0], DEPTH);

	/* Reading a counter is itself a command, which reads registers. */
	reads = counter(self->nic, "register_reads");
	overhead = counter(self->nic, "register_reads") - reads;

	doorbells = counter(self->nic, "doorbells");
	reads = counter(self->nic, "register_reads");
	feed_take(self->feed[0], DEPTH);
	for (int i = 0; i < 1000; i++)
		ASSERT_TRUE(cq_is_empty(self->cq));

	/* The Ethernet function may have had a frame or two meanwhile. */
	EXPECT_LT(counter(self->nic, "register_reads") - reads,
		  overhead + DEPTH / 4);
	EXPECT_LT(counter(self->nic, "doorbells") - doorbells, DEPTH / 4);
}

TEST_F(ring, consumer_index_is_read_only_when_it_looks_full)
{
	struct ibv_cq *cq = cq_create(self->nic, DEPTH);
	struct end *end = end_create(self->nic, .send_cq = cq);
	uint64_t reads;

	end_connect(end, end_address(end));
	reads = counter(self->nic, "cq_index_reads");
	for (int lap = 0; lap < 4; lap++) {
		for (int i = 0; i < DEPTH; i++) {
			post(end, IBV_WR_RDMA_WRITE);
			wait_ok(cq);
		}
		EXPECT_EQ(lap, counter(self->nic, "cq_index_reads") - reads);
	}
}

TEST_F(ring, destroying_a_cq_in_use_is_refused)
{
	struct end *end = end_create(self->nic);

	EXPECT_EQ(EBUSY, ibv_destroy_cq(end->send_cq));
	EXPECT_EQ(EBUSY, ibv_destroy_cq(end->recv_cq));

	feed_add(self->feed[0], 2);
	ASSERT_EQ(EBUSY, ibv_destroy_cq(self->cq));
	feed_add(self->feed[0], 2);
	feed_take(self->feed[0], 4);

	for (int i = 0; i < FEEDS; i++)
		end_destroy(self->feed[i]->receiver);
	EXPECT_EQ(0, ibv_destroy_cq(self->cq));
}

FIXTURE(removal) {
	struct nic *nic;
	struct ibv_cq *cq;
	struct feed *keeper;
};

FIXTURE_VARIANT(removal) {
	bool destroy;
};

FIXTURE_VARIANT_ADD(removal, destroy) { true };
FIXTURE_VARIANT_ADD(removal, reset) { false };

FIXTURE_SETUP(removal)
{
	self->nic = nic_open(0);
	setting_set(self->nic, "cq-policy", "exact");
	self->cq = cq_create(self->nic, DEPTH);
	self->keeper = feed_create(self->nic, self->cq);
}

FIXTURE_TEARDOWN(removal)
{
	settings_restore();
}

static void remove_qp(struct end *end, bool destroy)
{
	if (destroy)
		end_destroy(end);
	else
		end_set_state(end, IBV_QPS_RESET);
}

TEST_F(removal, keeps_the_others_in_order_and_frees_the_room)
{
	struct feed *victim = feed_create(self->nic, self->cq);
	struct feed *other = feed_create(self->nic, self->cq);

	/* The entries lie on both sides of the wrap. */
	feed_add(self->keeper, BEFORE_WRAP - 10);
	feed_take(self->keeper, BEFORE_WRAP - 10);
	for (int i = 0; i < 20; i++) {
		feed_add(victim, 2);
		feed_add(self->keeper, 1);
		feed_add(other, 1);
		feed_add(victim, 1);
	}

	remove_qp(victim->receiver, variant->destroy);

	feed_add(self->keeper, 60);
	for (int i = 0; i < 20; i++) {
		feed_take(self->keeper, 1);
		feed_take(other, 1);
	}
	feed_take(self->keeper, 60);
	EXPECT_TRUE(cq_is_empty(self->cq));
}

/* A new QP may get the number of the old one, but none of its entries. */
TEST_F(removal, takes_entries_that_are_on_their_way)
{
	struct end *end = NULL;

	for (int round = 0; round < 20; round++) {
		if (variant->destroy || !end)
			end = end_create(self->nic, .send_cq = self->cq,
					 .recv_cq = self->cq);
		end_connect(end, end_address(end));

		post(end, IBV_WR_RDMA_WRITE, .id = round);
		ASSERT_EQ(round, wait_ok(self->cq).wr_id);

		for (int i = 0; i < 10; i++) {
			post_recv(end, -1, (struct buf){});
			post(end, IBV_WR_SEND, .id = -1);
		}
		remove_qp(end, variant->destroy);

		feed_add(self->keeper, 1);
		feed_take(self->keeper, 1);
		ASSERT_TRUE(cq_is_empty(self->cq));
	}
}

TEST_F(removal, cleans_both_cqs)
{
	struct pair pair = pair_create(self->nic, self->nic, .send_cq = self->cq);
	struct feed *marker = feed_create(self->nic, pair.a->recv_cq);

	/* The flush leaves entries for both queues. */
	end_set_state(pair.a, IBV_QPS_ERR);
	for (int i = 0; i < 5; i++) {
		post(pair.a, IBV_WR_SEND);
		post_recv(pair.a, 0, (struct buf){});
	}
	EXPECT_EQ(IBV_WC_WR_FLUSH_ERR, wait_wc(self->cq).status);
	EXPECT_EQ(IBV_WC_WR_FLUSH_ERR, wait_wc(pair.a->recv_cq).status);

	if (variant->destroy)
		must_0(ibv_destroy_qp(pair.a->qp));
	else
		end_set_state(pair.a, IBV_QPS_RESET);

	feed_add(self->keeper, 1);
	feed_take(self->keeper, 1);
	feed_add(marker, 1);
	feed_take(marker, 1);
}

TEST_HARNESS_MAIN
