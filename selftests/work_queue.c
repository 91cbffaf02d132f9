// SPDX-License-Identifier: GPL-2.0-only
/*
 * How much a work queue holds, when its slots are free again, and flushing.
 */
#include "kselftest_harness.h"
#include "lib/lib.h"

FIXTURE(queue) {
	struct nic *nic;
	struct end *a, *b;
};

FIXTURE_VARIANT(queue) {
	unsigned int depth;
};

FIXTURE_VARIANT_ADD(queue, 1) { 1 };
FIXTURE_VARIANT_ADD(queue, 5) { 5 };
FIXTURE_VARIANT_ADD(queue, 100) { 100 };

FIXTURE_SETUP(queue)
{
	struct pair pair;

	self->nic = nic_open(0);
	pair = pair_create(self->nic, self->nic,
			   .cap.max_send_wr = variant->depth,
			   .cap.max_recv_wr = variant->depth);
	self->a = pair.a;
	self->b = pair.b;
	ASSERT_GE(self->a->cap.max_send_wr, variant->depth);
	ASSERT_GE(self->a->cap.max_recv_wr, variant->depth);
}

FIXTURE_TEARDOWN(queue)
{
	settings_restore();
}

static const struct work empty_write = { .opcode = IBV_WR_RDMA_WRITE };

TEST_F(queue, send_queue_holds_what_it_reports)
{
	unsigned int depth = self->a->cap.max_send_wr;
	struct ibv_send_wr wr[depth + 2], *bad;
	struct ibv_sge sge;

	for (unsigned int i = 0; i < depth + 2; i++) {
		work_to_wr(self->a, empty_write, &wr[i], &sge);
		wr[i].wr_id = i;
		wr[i].next = i < depth + 1 ? &wr[i + 1] : NULL;
	}
	ASSERT_EQ(ENOMEM, ibv_post_send(self->a->qp, wr, &bad));
	EXPECT_EQ(&wr[depth], bad);

	/* Those before it were posted, and those after it were not. */
	for (unsigned int i = 0; i < depth; i++)
		EXPECT_EQ(i, wait_ok(self->a->send_cq).wr_id);
	post(self->a, IBV_WR_RDMA_WRITE, .id = 1000);
	EXPECT_EQ(1000, wait_ok(self->a->send_cq).wr_id);
}

TEST_F(queue, receive_queue_holds_what_it_reports)
{
	unsigned int depth = self->b->cap.max_recv_wr;
	struct ibv_recv_wr wr[depth + 2], *bad;

	for (unsigned int i = 0; i < depth + 2; i++)
		wr[i] = (struct ibv_recv_wr){
			.wr_id = i,
			.next = i < depth + 1 ? &wr[i + 1] : NULL,
		};
	ASSERT_EQ(ENOMEM, ibv_post_recv(self->b->qp, wr, &bad));
	EXPECT_EQ(&wr[depth], bad);

	for (unsigned int i = 0; i < depth; i++) {
		post(self->a, IBV_WR_SEND);
		wait_ok(self->a->send_cq);
		EXPECT_EQ(ENOMEM, try_post_recv(self->b, 0, (struct buf){}));
		EXPECT_EQ(i, wait_ok(self->b->recv_cq).wr_id);
		EXPECT_EQ(0, try_post_recv(self->b, 0, (struct buf){}));
	}
}

TEST_F(queue, query_reports_the_same_depths)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	ASSERT_EQ(0, ibv_query_qp(self->a->qp, &attr, IBV_QP_CAP, &init));
	EXPECT_EQ(self->a->cap.max_send_wr, attr.cap.max_send_wr);
	EXPECT_EQ(self->a->cap.max_recv_wr, attr.cap.max_recv_wr);
}

/* Posts until the send queue is full, and says how many it took. */
static unsigned int fill(struct end *end)
{
	unsigned int count = 0;

	while (count <= end->cap.max_send_wr && !try_post(end, empty_write))
		count++;
	return count;
}

TEST_F(queue, slot_is_free_once_its_completion_is_polled)
{
	unsigned int depth = self->a->cap.max_send_wr;

	/* The last one tells the peer that all have been carried out. */
	post_recv(self->b, 0, (struct buf){});
	for (unsigned int i = 1; i < depth; i++)
		post(self->a, IBV_WR_RDMA_WRITE);
	post(self->a, IBV_WR_SEND);
	wait_ok(self->b->recv_cq);

	EXPECT_EQ(0, fill(self->a));
	for (unsigned int i = 0; i < 2 * depth; i++) {
		wait_ok(self->a->send_cq);
		ASSERT_EQ(1, fill(self->a));
	}
}

TEST_F(queue, later_completion_frees_unsignaled_slots)
{
	unsigned int depth = self->a->cap.max_send_wr;

	for (unsigned int i = 0; i < depth; i++)
		post(self->a, IBV_WR_RDMA_WRITE, .id = i,
		     .unsignaled = i != depth / 2);
	EXPECT_EQ(0, fill(self->a));
	EXPECT_EQ(depth / 2, wait_ok(self->a->send_cq).wr_id);
	EXPECT_EQ(depth / 2 + 1, fill(self->a));
}

TEST_F(queue, cq_as_deep_as_its_queues_cannot_overflow)
{
	struct ibv_qp_cap cap = self->a->cap;
	unsigned int seed = 1;
	struct ibv_cq *cq;
	struct end *end;

	setting_set(self->nic, "cq-policy", "exact");
	cq = cq_create(self->nic, cap.max_send_wr + cap.max_recv_wr);
	end = end_create(self->nic, .send_cq = cq, .recv_cq = cq,
			 .cap.max_send_wr = variant->depth,
			 .cap.max_recv_wr = variant->depth);
	end_connect(end, end_address(end));

	for (int round = 0; round < 100; round++) {
		while (!try_post_recv(end, 0, (struct buf){}))
			;
		while (!try_post(end, (struct work){ IBV_WR_SEND }))
			;
		for (int n = rand_r(&seed) % variant->depth; n >= 0; n--)
			wait_ok(cq);
	}
	EXPECT_EQ(IBV_QPS_RTS, end_state(end));
}

static bool flushes(struct end *end, struct ibv_cq *cq, uint64_t id)
{
	struct ibv_wc wc = wait_wc(cq);

	return wc.status == IBV_WC_WR_FLUSH_ERR && wc.wr_id == id &&
	       wc.qp_num == end->qp->qp_num;
}

TEST_F(queue, error_state_flushes_what_is_there)
{
	struct end *end = self->a;

	/* The peer has no receive for these, so they stay. */
	for (unsigned int i = 0; i < variant->depth; i++) {
		post(end, IBV_WR_SEND, .id = i, .unsignaled = i % 2);
		post_recv(end, i, (struct buf){});
	}
	end_set_state(end, IBV_QPS_ERR);
	for (unsigned int i = 0; i < variant->depth; i++) {
		ASSERT_TRUE(flushes(end, end->send_cq, i));
		ASSERT_TRUE(flushes(end, end->recv_cq, i));
	}
}

TEST_F(queue, error_state_flushes_what_comes_later)
{
	struct end *end = self->a;

	end_set_state(end, IBV_QPS_ERR);
	for (unsigned int i = 0; i < 150; i++) {
		post_recv(end, i, (struct buf){});
		ASSERT_TRUE(flushes(end, end->recv_cq, i));
		post(end, IBV_WR_SEND, .id = i, .unsignaled = i % 2);
		ASSERT_TRUE(flushes(end, end->send_cq, i));
	}
}

TEST_HARNESS_MAIN
