// SPDX-License-Identifier: GPL-2.0-only
/*
 * What an overflow does, and what it leaves alone.
 */
#include "lib/expect.h"
#include "lib/feed.h"

#define DEPTH		16

FIXTURE(overflow) {
	struct nic *nic;
	struct ibv_cq *cq;
	struct feed *feed;
};

FIXTURE_SETUP(overflow)
{
	self->nic = nic_open(0);
	self->cq = cq_create(self->nic, DEPTH);
	self->feed = feed_create(self->nic, self->cq);
	feed_add(self->feed, self->cq->cqe);
}

FIXTURE_TEARDOWN(overflow)
{
}

TEST_F(overflow, overwrites_nothing)
{
	/* The flush of these finds no room either. */
	for (int i = 0; i < 2 * DEPTH; i++)
		post_recv(self->feed->receiver, -1, (struct buf){});
	feed_overflow(self->feed);
	sync_async_events(self->nic);

	feed_take(self->feed, self->cq->cqe);
	EXPECT_TRUE(cq_is_empty(self->cq));
}

TEST_F(overflow, one_event_for_the_cq_and_one_for_each_qp)
{
	struct end *attached[] = {
		self->feed->receiver,
		end_create(self->nic, .send_cq = self->cq),
		end_create(self->nic, .recv_cq = self->cq),
		end_create(self->nic, .send_cq = self->cq, .recv_cq = self->cq),
		end_create(self->nic, .send_cq = self->cq, .type = IBV_QPT_UD),
	};
	uint64_t overflows = counter(self->nic, "cq_overflows");
	int events[ARRAY_SIZE(attached)] = {};

	for (size_t i = 1; i < ARRAY_SIZE(attached); i++) {
		end_connect(attached[i], end_address(attached[i]));
		post_recv(attached[i], 0, (struct buf){});
	}
	feed_overflow(self->feed);
	EXPECT_EQ(overflows + 1, counter(self->nic, "cq_overflows"));

	for (size_t n = 0; n < ARRAY_SIZE(attached); n++) {
		struct ibv_async_event event = wait_async(self->nic);

		ASSERT_EQ(IBV_EVENT_QP_FATAL, event.event_type);
		for (size_t i = 0; i < ARRAY_SIZE(attached); i++)
			events[i] += event.element.qp == attached[i]->qp;
	}
	for (size_t i = 0; i < ARRAY_SIZE(attached); i++) {
		EXPECT_EQ(1, events[i]);
		EXPECT_EQ(IBV_QPS_ERR, end_state(attached[i]));
	}
	EXPECT_NO_EVENT(self->nic);
}

TEST_F(overflow, cq_stays_in_error)
{
	struct end *receiver = self->feed->receiver;

	feed_overflow(self->feed);
	EXPECT_EQ(IBV_EVENT_QP_FATAL, wait_async(self->nic).event_type);
	feed_take(self->feed, self->cq->cqe);

	/* There is room again, but only the healthy CQ gets its flush. */
	post_recv(receiver, 0, (struct buf){});
	post(receiver, IBV_WR_SEND);
	EXPECT_EQ(IBV_WC_WR_FLUSH_ERR, wait_wc(receiver->send_cq).status);
	EXPECT_NO_EVENT(self->nic);
	EXPECT_TRUE(cq_is_empty(self->cq));

	EXPECT_EQ(EINVAL, ibv_resize_cq(self->cq, 4 * DEPTH));
	end_destroy(receiver);
	EXPECT_EQ(0, ibv_destroy_cq(self->cq));
}

TEST_F(overflow, harms_nothing_else)
{
	struct nic *stranger = nic_open(0);
	struct feed *others[] = {
		feed_create(self->nic, cq_create(self->nic, DEPTH)),
		feed_create(stranger, cq_create(stranger, DEPTH)),
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		feed_add(others[i], DEPTH / 2);
	feed_overflow(self->feed);
	EXPECT_EQ(IBV_EVENT_QP_FATAL, wait_async(self->nic).event_type);

	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		feed_add(others[i], DEPTH / 2);
		feed_take(others[i], DEPTH);
		EXPECT_EQ(IBV_QPS_RTS, end_state(others[i]->receiver));
	}
	EXPECT_NO_EVENT(self->nic);
	EXPECT_FALSE(readable(stranger->ctx->async_fd));
}

TEST_F(overflow, by_send_completions)
{
	struct ibv_cq *cq = cq_create(self->nic, DEPTH);
	struct end *end = end_create(self->nic, .send_cq = cq);
	struct ibv_async_event event;

	end_connect(end, end_address(end));
	for (int i = 0; i <= cq->cqe; i++)
		post(end, IBV_WR_RDMA_WRITE, .id = i);

	event = wait_async(self->nic);
	EXPECT_EQ(IBV_EVENT_CQ_ERR, event.event_type);
	EXPECT_EQ(cq, event.element.cq);
	EXPECT_EQ(IBV_EVENT_QP_FATAL, wait_async(self->nic).event_type);
	for (int i = 0; i < cq->cqe; i++)
		EXPECT_EQ(i, wait_ok(cq).wr_id);
	EXPECT_TRUE(cq_is_empty(cq));
}

TEST_F(overflow, ignore_overrun_opts_out)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = DEPTH,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
		.flags = IBV_CREATE_CQ_ATTR_IGNORE_OVERRUN,
	};
	struct ibv_cq *cq = ibv_cq_ex_to_cq(must(ibv_create_cq_ex(self->nic->ctx, &attr)));
	struct feed *feed = feed_create(self->nic, cq);
	uint64_t overflows = counter(self->nic, "cq_overflows");
	uint64_t reads;

	/* Within its depth it is an ordinary CQ. */
	feed_add(feed, cq->cqe);
	feed_take(feed, cq->cqe);

	reads = counter(self->nic, "cq_index_reads");
	feed_add(feed, 3 * cq->cqe + 1);
	EXPECT_EQ(reads, counter(self->nic, "cq_index_reads"));
	EXPECT_EQ(overflows, counter(self->nic, "cq_overflows"));
	EXPECT_EQ(IBV_QPS_RTS, end_state(feed->receiver));
	EXPECT_NO_EVENT(self->nic);

	/* The oldest entries are lost, and polling goes on with the rest. */
	feed->taken = wait_ok(cq).wr_id + 1;
	ASSERT_GE(feed->added - feed->taken + 1, cq->cqe);
	feed_take(feed, feed->added - feed->taken);
	EXPECT_TRUE(cq_is_empty(cq));
}

TEST_HARNESS_MAIN
