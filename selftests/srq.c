// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shared receive queues.
 */
#include "lib/expect.h"

#define DEPTH		10
#define SLOT		256

FIXTURE(srq) {
	struct nic *sender, *nic;
	struct ibv_srq *srq;
	struct ibv_cq *cq;
	struct buf message, inbox;
	struct pair pair;
	uint64_t posted;
};

static struct pair attach(FIXTURE_DATA(srq) * self, enum ibv_qp_type type)
{
	return pair_connect(end_create(self->sender, .type = type),
			    end_create(self->nic, .type = type, .srq = self->srq,
				       .recv_cq = self->cq));
}

FIXTURE_SETUP(srq)
{
	struct ibv_srq_init_attr init = { .attr = { DEPTH, 1 } };

	self->sender = nic_open(0);
	self->nic = nic_open(1);
	self->srq = must(ibv_create_srq(self->nic->pd, &init));
	ASSERT_EQ(DEPTH, init.attr.max_wr);
	self->cq = cq_create(self->nic, 8 * DEPTH);
	self->message = buf_alloc(self->sender, 100, ACCESS_ALL);
	self->inbox = buf_alloc(self->nic, 8 * DEPTH * SLOT, ACCESS_ALL);
	self->pair = attach(self, IBV_QPT_RC);
}

FIXTURE_TEARDOWN(srq)
{
	settings_restore();
}

/* Receives are numbered from 0. Returns how many of @count were taken. */
static int supply(FIXTURE_DATA(srq) * self, int count)
{
	for (int i = 0; i < count; i++, self->posted++) {
		struct buf slot = slice(self->inbox, self->posted * SLOT, SLOT);
		int error = try_post_recv(self->pair.b, self->posted, slot);

		if (error == ENOMEM)
			return i;
		must_0(error);
	}
	return count;
}

/* Sends one message, and returns the number of the receive that took it. */
static int consume(FIXTURE_DATA(srq) * self, struct pair pair)
{
	size_t skip = pair.b->qp->qp_type == IBV_QPT_UD ? GRH_SIZE : 0;
	static unsigned int seed;
	struct ibv_wc wc;

	buf_fill(self->message, ++seed);
	post(pair.a, IBV_WR_SEND, .local = self->message);
	wait_ok(pair.a->send_cq);
	wc = wait_ok(self->cq);
	must(wc.qp_num == pair.b->qp->qp_num);
	must(buf_matches(slice(self->inbox, wc.wr_id * SLOT + skip,
			       self->message.len), seed));
	return wc.wr_id;
}

static struct ibv_srq_attr query(struct ibv_srq *srq)
{
	struct ibv_srq_attr attr;

	must_0(ibv_query_srq(srq, &attr));
	return attr;
}

static int arm(struct ibv_srq *srq, uint32_t limit)
{
	return ibv_modify_srq(srq, &(struct ibv_srq_attr){ .srq_limit = limit },
			      IBV_SRQ_LIMIT);
}

static int resize(struct ibv_srq *srq, uint32_t depth)
{
	return ibv_modify_srq(srq, &(struct ibv_srq_attr){ .max_wr = depth },
			      IBV_SRQ_MAX_WR);
}

TEST_F(srq, shared_by_all_types_of_qp)
{
	struct pair pairs[] = {
		self->pair, attach(self, IBV_QPT_UC), attach(self, IBV_QPT_UD),
	};

	EXPECT_EQ(DEPTH, supply(self, DEPTH + 1));
	for (int i = 0; i < 6 * DEPTH; i++) {
		ASSERT_EQ(i, consume(self, pairs[i % ARRAY_SIZE(pairs)]));
		ASSERT_EQ(1, supply(self, 2));
	}
}

TEST_F(srq, empty_is_not_ready)
{
	uint64_t refused = counter(self->nic, "rx_no_buffer");

	post(self->pair.a, IBV_WR_SEND);
	wait_until(counter(self->nic, "rx_no_buffer") > refused);
	supply(self, 1);
	EXPECT_WC(IBV_WC_SUCCESS, 0, self->cq);
	wait_ok(self->pair.a->send_cq);
}

TEST_F(srq, limit_fires_once_below_the_limit)
{
	supply(self, DEPTH);
	ASSERT_EQ(0, arm(self->srq, DEPTH - 2));
	EXPECT_EQ(DEPTH - 2, query(self->srq).srq_limit);
	consume(self, self->pair);
	consume(self, self->pair);
	EXPECT_NO_EVENT(self->nic);

	/* What is posted after arming counts. */
	supply(self, 1);
	consume(self, self->pair);
	EXPECT_NO_EVENT(self->nic);

	consume(self, self->pair);
	EXPECT_EVENT(IBV_EVENT_SRQ_LIMIT_REACHED, self->srq, self->nic);
	EXPECT_EQ(0, query(self->srq).srq_limit);
	consume(self, self->pair);
	EXPECT_NO_EVENT(self->nic);

	ASSERT_EQ(0, arm(self->srq, DEPTH - 4));
	consume(self, self->pair);
	EXPECT_EVENT(IBV_EVENT_SRQ_LIMIT_REACHED, self->srq, self->nic);
	EXPECT_EQ(EINVAL, arm(self->srq, DEPTH + 1));
}

TEST_F(srq, resize_keeps_what_is_posted)
{
	int next = 0;

	ASSERT_TRUE(device_attr(self->nic).orig_attr.device_cap_flags &
		    IBV_DEVICE_SRQ_RESIZE);
	supply(self, DEPTH);
	EXPECT_EQ(next++, consume(self, self->pair));

	ASSERT_EQ(0, resize(self->srq, 4 * DEPTH));
	EXPECT_EQ(4 * DEPTH, query(self->srq).max_wr);
	EXPECT_EQ(3 * DEPTH + 1, supply(self, 4 * DEPTH));
	while (self->posted - next > 3)
		ASSERT_EQ(next++, consume(self, self->pair));

	EXPECT_EQ(EINVAL, resize(self->srq, 2));
	EXPECT_EQ(4 * DEPTH, query(self->srq).max_wr);
	ASSERT_EQ(0, resize(self->srq, 3));
	EXPECT_EQ(0, supply(self, 1));
	for (int i = 0; i < DEPTH; i++) {
		ASSERT_EQ(next++, consume(self, self->pair));
		ASSERT_EQ(1, supply(self, 2));
	}
}

TEST_F(srq, qp_in_error_leaves_the_receives_to_others)
{
	struct pair other = attach(self, IBV_QPT_RC);

	supply(self, 2);
	end_set_state(self->pair.b, IBV_QPS_ERR);
	EXPECT_EVENT(IBV_EVENT_QP_LAST_WQE_REACHED, self->pair.b->qp, self->nic);
	EXPECT_TRUE(cq_is_empty(self->cq));
	EXPECT_EQ(0, consume(self, other));

	/* So does one that gets there by itself. */
	post(other.a, IBV_WR_SEND,
	     .local = buf_alloc(self->sender, SLOT + 1, ACCESS_ALL));
	EXPECT_EVENT(IBV_EVENT_QP_LAST_WQE_REACHED, other.b->qp, self->nic);
	EXPECT_WC(IBV_WC_LOC_LEN_ERR, 1, self->cq);
	EXPECT_NO_EVENT(self->nic);
}

TEST_F(srq, destroyed_qp_gives_its_slots_back)
{
	struct pair other = attach(self, IBV_QPT_RC);

	supply(self, DEPTH);
	for (int i = 0; i < 3; i++) {
		post(other.a, IBV_WR_SEND);
		wait_ok(other.a->send_cq);
	}
	pair_destroy(other);
	EXPECT_TRUE(cq_is_empty(self->cq));
	EXPECT_EQ(3, supply(self, DEPTH));
	EXPECT_EQ(3, consume(self, self->pair));
}

TEST_F(srq, keys_are_those_of_its_own_pd)
{
	struct nic other = *self->nic;

	other.pd = must(ibv_alloc_pd(other.ctx));
	supply(self, 1);
	EXPECT_EQ(0, consume(self, pair_connect(end_create(self->sender),
						end_create(&other, .srq = self->srq,
							   .recv_cq = self->cq))));
}

TEST_F(srq, refusals)
{
	struct ibv_recv_wr wr = {}, *bad = NULL;

	EXPECT_EQ(EINVAL, ibv_post_recv(self->pair.b->qp, &wr, &bad));
	EXPECT_EQ(&wr, bad);
	EXPECT_EQ(EBUSY, ibv_destroy_srq(self->srq));
	pair_destroy(self->pair);
	EXPECT_EQ(0, ibv_destroy_srq(self->srq));
}

TEST_HARNESS_MAIN
