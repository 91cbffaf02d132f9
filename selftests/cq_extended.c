// SPDX-License-Identifier: GPL-2.0-only
/*
 * ibv_create_cq_ex() and its way of polling.
 */
#include <endian.h>

#include "kselftest_harness.h"
#include "lib/feed.h"

#define DEPTH		128
#define IMM		0xfeedf00d

FIXTURE(cq_ex) {
	struct nic *nic;
	struct ibv_cq_ex *ex;
	struct ibv_cq *cq;
};

FIXTURE_VARIANT(cq_ex) {
	uint32_t flags;
};

FIXTURE_VARIANT_ADD(cq_ex, locked) { 0 };
FIXTURE_VARIANT_ADD(cq_ex, single_threaded) {
	IBV_CREATE_CQ_ATTR_SINGLE_THREADED
};

FIXTURE_SETUP(cq_ex)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = DEPTH,
		.wc_flags = IBV_WC_STANDARD_FLAGS |
			    IBV_WC_EX_WITH_COMPLETION_TIMESTAMP,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS,
		.flags = variant->flags,
	};

	self->nic = nic_open(0);
	self->ex = must(ibv_create_cq_ex(self->nic->ctx, &attr));
	self->cq = ibv_cq_ex_to_cq(self->ex);
}

FIXTURE_TEARDOWN(cq_ex)
{
}

static int start_poll(struct ibv_cq_ex *cq)
{
	struct ibv_poll_cq_attr attr = {};

	return ibv_start_poll(cq, &attr);
}

TEST_F(cq_ex, fields_of_a_datagram)
{
	struct end *a = end_create(self->nic, IBV_QPT_UD);
	struct end *b = end_create(self->nic, IBV_QPT_UD, .recv_cq = self->cq);
	struct buf buf = buf_alloc(self->nic, 4096, ACCESS_ALL);
	struct ibv_cq_ex *ex = self->ex;

	pair_connect(a, b);
	post_recv(b, 7, slice(buf, 1024, 1024));
	post(a, IBV_WR_SEND_WITH_IMM, .local = slice(buf, 0, 33), .imm = IMM);

	wait_until(start_poll(ex) == 0);
	EXPECT_EQ(7, ex->wr_id);
	EXPECT_EQ(IBV_WC_SUCCESS, ex->status);
	EXPECT_EQ(IBV_WC_RECV, ibv_wc_read_opcode(ex));
	EXPECT_EQ(0, ibv_wc_read_vendor_err(ex));
	EXPECT_EQ(GRH_SIZE + 33, ibv_wc_read_byte_len(ex));
	EXPECT_EQ(IBV_WC_GRH | IBV_WC_WITH_IMM, ibv_wc_read_wc_flags(ex));
	EXPECT_EQ(IMM, be32toh(ibv_wc_read_imm_data(ex)));
	EXPECT_EQ(b->qp->qp_num, ibv_wc_read_qp_num(ex));
	EXPECT_EQ(a->qp->qp_num, ibv_wc_read_src_qp(ex));
	EXPECT_EQ(0, ibv_wc_read_slid(ex));
	EXPECT_EQ(SL_IPV4, ibv_wc_read_sl(ex));
	EXPECT_EQ(0, ibv_wc_read_dlid_path_bits(ex));
	EXPECT_EQ(ENOENT, ibv_next_poll(ex));
	ibv_end_poll(ex);
}

TEST_F(cq_ex, fields_of_a_read_and_of_an_error)
{
	struct pair pair = pair_create(self->nic, self->nic, .send_cq = self->cq);
	struct buf buf = buf_alloc(self->nic, 4096, ACCESS_ALL);
	struct ibv_cq_ex *ex = self->ex;

	post(pair.a, IBV_WR_RDMA_READ, .id = 1, .local = slice(buf, 0, 99),
	     .remote = slice(buf, 100, 99));
	wait_until(start_poll(ex) == 0);
	EXPECT_EQ(1, ex->wr_id);
	EXPECT_EQ(IBV_WC_SUCCESS, ex->status);
	EXPECT_EQ(IBV_WC_RDMA_READ, ibv_wc_read_opcode(ex));
	EXPECT_EQ(99, ibv_wc_read_byte_len(ex));
	ibv_end_poll(ex);

	post(pair.a, IBV_WR_RDMA_READ, .id = 2, .local = buf,
	     .remote = slice(buf, 1, 1));
	wait_until(start_poll(ex) == 0);
	EXPECT_EQ(2, ex->wr_id);
	EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, ex->status);
	EXPECT_EQ(pair.a->qp->qp_num, ibv_wc_read_qp_num(ex));
	ibv_end_poll(ex);
}

TEST_F(cq_ex, batches_free_their_room)
{
	struct feed *feed = feed_create(self->nic, self->cq);
	struct ibv_cq_ex *ex = self->ex;

	for (int lap = 0; lap < 3; lap++) {
		ASSERT_EQ(ENOENT, start_poll(ex));
		feed_add(feed, self->cq->cqe);

		/* The two ways of polling may take turns. */
		feed_take(feed, lap);
		ASSERT_EQ(0, start_poll(ex));
		do {
			ASSERT_EQ(feed->taken++, ex->wr_id);
		} while (!ibv_next_poll(ex));
		ibv_end_poll(ex);
		ASSERT_EQ(feed->added, feed->taken);
	}
}

static uint64_t device_clock(const struct nic *nic)
{
	struct ibv_values_ex values = { .comp_mask = IBV_VALUES_MASK_RAW_CLOCK };

	must_0(ibv_query_rt_values_ex(nic->ctx, &values));
	must(values.comp_mask & IBV_VALUES_MASK_RAW_CLOCK);
	return values.raw_clock.tv_sec * 1000000000ULL + values.raw_clock.tv_nsec;
}

TEST_F(cq_ex, timestamp_is_the_time_of_completion)
{
	struct feed *feed = feed_create(self->nic, self->cq);
	uint64_t clock[11];

	clock[0] = device_clock(self->nic);
	for (int i = 1; i < ARRAY_SIZE(clock); i++) {
		feed_add(feed, 1);
		clock[i] = device_clock(self->nic);
	}
	for (int i = 1; i < ARRAY_SIZE(clock); i++) {
		ASSERT_EQ(0, start_poll(self->ex));
		EXPECT_GT(ibv_wc_read_completion_ts(self->ex), clock[i - 1]);
		EXPECT_LT(ibv_wc_read_completion_ts(self->ex), clock[i]);
		ibv_end_poll(self->ex);
	}
}

TEST(clock_runs_at_the_advertised_rate)
{
	struct nic *nic = nic_open(0);
	struct ibv_device_attr_ex attr;
	uint64_t outer, inner, ticks, ns;

	ASSERT_EQ(0, ibv_query_device_ex(nic->ctx, NULL, &attr));
	ASSERT_NE(0, attr.hca_core_clock);
	EXPECT_EQ(UINT64_MAX, attr.completion_timestamp_mask);

	/* The device's interval lies between two of the guest's. */
	outer = now_ns();
	ticks = device_clock(nic);
	inner = now_ns();
	usleep(20000);
	inner = now_ns() - inner;
	ticks = device_clock(nic) - ticks;
	outer = now_ns() - outer;

	ns = ticks * 1000000 / attr.hca_core_clock;
	EXPECT_GT(ns, inner / 2);
	EXPECT_LT(ns, outer * 2);
}

static int create_error(const struct nic *nic, struct ibv_cq_init_attr_ex attr)
{
	return ibv_create_cq_ex(nic->ctx, &attr) ? 0 : errno;
}

TEST(refuses_what_it_cannot_do)
{
	struct ibv_cq_init_attr_ex attr = {};
	struct nic *nic = nic_open(0);

	EXPECT_EQ(EINVAL, create_error(nic, attr));
	attr.cqe = 1;
	EXPECT_EQ(0, create_error(nic, attr));

	attr.wc_flags = IBV_WC_EX_WITH_TM_INFO;
	EXPECT_EQ(EOPNOTSUPP, create_error(nic, attr));

	attr.wc_flags = 0;
	attr.comp_mask = IBV_CQ_INIT_ATTR_MASK_FLAGS;
	attr.flags = 1U << 30;
	EXPECT_EQ(EOPNOTSUPP, create_error(nic, attr));
}

TEST_HARNESS_MAIN
