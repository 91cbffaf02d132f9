// SPDX-License-Identifier: GPL-2.0-only
/*
 * An RC requester tries as often and as slowly as its QP's settings say.
 */
#include "lib/expect.h"

#define RNR_TIMER	18
#define RNR_TIMER_NS	5120000ULL

FIXTURE(retry) {
	struct rig rig;
};

FIXTURE_VARIANT(retry) {
	int peer;
};

FIXTURE_VARIANT_ADD(retry, loopback) { 0 };
FIXTURE_VARIANT_ADD(retry, two_nics) { 1 };

FIXTURE_SETUP(retry)
{
	self->rig = rig_create(variant->peer);
}

FIXTURE_TEARDOWN(retry)
{
	settings_restore();
}

TEST_F(retry, rnr_until_the_receive_is_posted)
{
	struct rig r = self->rig;

	for (int i = 0; i < 2; i++) {
		uint64_t refused = counter(r.b->nic, "rx_no_buffer");

		memset(r.remote.data, 0, r.remote.len);
		post(r.a, i ? IBV_WR_RDMA_WRITE_WITH_IMM : IBV_WR_SEND, .id = 1,
		     .local = r.local, .remote = r.remote);
		post(r.a, IBV_WR_RDMA_WRITE, .id = 2);

		/* An rnr_retry of 7 has no limit, and the other count is not used. */
		wait_until(counter(r.b->nic, "rx_no_buffer") > refused + 10);
		EXPECT_TRUE(cq_is_empty(r.a->send_cq));

		post_recv(r.b, 0, r.remote);
		EXPECT_EQ(r.local.len, wait_ok(r.b->recv_cq).byte_len);
		EXPECT_TRUE(buf_matches(r.remote, RIG_SEED));
		EXPECT_WC(IBV_WC_SUCCESS, 1, r.a->send_cq);
		EXPECT_WC(IBV_WC_SUCCESS, 2, r.a->send_cq);
	}
}

TEST_F(retry, rnr_runs_out)
{
	struct rig r = self->rig;

	for (int retries = 0; retries <= 6; retries += 3) {
		uint64_t refused = counter(r.b->nic, "rx_no_buffer"), start;

		rig_connect(r);
		end_set_retries(r.a, (struct retries){ .rnr_retry = retries });
		modify(r.b, IBV_QP_MIN_RNR_TIMER, .min_rnr_timer = RNR_TIMER);

		start = now_ns();
		post(r.a, IBV_WR_SEND, .id = 1);
		post(r.a, IBV_WR_SEND, .id = 2);
		EXPECT_WC(IBV_WC_RNR_RETRY_EXC_ERR, 1, r.a->send_cq);
		EXPECT_GE(now_ns() - start, retries * RNR_TIMER_NS);
		EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 2, r.a->send_cq);
		EXPECT_EQ(refused + 1 + retries, counter(r.b->nic, "rx_no_buffer"));
		EXPECT_EQ(IBV_QPS_ERR, end_state(r.a));
		EXPECT_EQ(IBV_QPS_RTS, end_state(r.b));
	}
}

TEST_F(retry, silence_runs_out)
{
	struct rig r = self->rig;

	for (int retries = 0; retries <= 7; retries += 7) {
		uint64_t sent = counter(r.a->nic, "tx_packets"), start;

		rig_connect(r);
		end_set_retries(r.a, (struct retries){ 10, retries });
		end_set_state(r.b, retries ? IBV_QPS_ERR : IBV_QPS_RESET);

		start = now_ns();
		post(r.a, IBV_WR_RDMA_WRITE, .id = 1, .unsignaled = true);
		EXPECT_WC(IBV_WC_RETRY_EXC_ERR, 1, r.a->send_cq);
		EXPECT_GE(now_ns() - start, (1 + retries) * ack_timeout_ns(10));
		EXPECT_EQ(sent + 1 + retries, counter(r.a->nic, "tx_packets"));
		EXPECT_EQ(IBV_QPS_ERR, end_state(r.a));
	}
}

TEST_F(retry, timeout_of_zero_waits_for_ever)
{
	struct rig r = self->rig;

	end_set_retries(r.a, (struct retries){});
	end_set_state(r.b, IBV_QPS_RESET);
	post(r.a, IBV_WR_RDMA_WRITE);
	give_it_time();
	EXPECT_TRUE(cq_is_empty(r.a->send_cq));
	end_set_state(r.a, IBV_QPS_ERR);
	EXPECT_STATUS(IBV_WC_WR_FLUSH_ERR, r.a->send_cq);
}

TEST_F(retry, reaches_a_peer_that_is_late)
{
	struct rig r = self->rig;
	uint64_t dropped = counter(r.b->nic, "rx_misaddressed");

	end_set_retries(r.a, (struct retries){ 17, 7 });
	end_set_state(r.b, IBV_QPS_RESET);
	end_to_init(r.b);
	post_recv(r.b, 0, r.remote);
	post(r.a, IBV_WR_SEND, .local = r.local);
	wait_until(counter(r.b->nic, "rx_misaddressed") > dropped);

	end_to_rtr(r.b, end_address(r.a));
	wait_ok(r.a->send_cq);
	wait_ok(r.b->recv_cq);
	EXPECT_TRUE(buf_matches(r.remote, RIG_SEED));
}

TEST_HARNESS_MAIN
