// SPDX-License-Identifier: GPL-2.0-only
/*
 * The QP state machine, and what a QP does in each state.
 */
#include "lib/expect.h"

#define STATE(name)	(1U << IBV_QPS_##name)

/* Where a command can take a QP, besides RESET and ERR. */
static const unsigned int leads_to[] = {
	[IBV_QPS_RESET]	= STATE(INIT),
	[IBV_QPS_INIT]	= STATE(INIT) | STATE(RTR),
	[IBV_QPS_RTR]	= STATE(RTS),
	[IBV_QPS_RTS]	= STATE(RTS) | STATE(SQD),
	[IBV_QPS_SQD]	= STATE(RTS) | STATE(SQD),
	[IBV_QPS_SQE]	= STATE(RTS),
	[IBV_QPS_ERR]	= 0,
};

static void post_with_a_bad_key(struct end *end, uint64_t id)
{
	static uint8_t unregistered;

	post(end, IBV_WR_SEND, .id = id, .local = { &unregistered, 1 });
}

static void bring_to(struct end *end, enum ibv_qp_state state)
{
	end_set_state(end, IBV_QPS_RESET);
	if (state >= IBV_QPS_INIT)
		end_to_init(end);
	if (state >= IBV_QPS_RTR)
		end_to_rtr(end, end_address(end));
	if (state >= IBV_QPS_RTS)
		end_to_rts(end);
	if (state == IBV_QPS_SQE) {
		post_with_a_bad_key(end, 0);
		wait_wc(end->send_cq);
	} else if (state > IBV_QPS_RTS) {
		end_set_state(end, state);
	}
	must(end_state(end) == state);
}

FIXTURE(machine) {
	struct end *end;
};

FIXTURE_VARIANT(machine) {
	enum ibv_qp_type type;
};

FIXTURE_VARIANT_ADD(machine, rc) { IBV_QPT_RC };
FIXTURE_VARIANT_ADD(machine, uc) { IBV_QPT_UC };
FIXTURE_VARIANT_ADD(machine, ud) { IBV_QPT_UD };

FIXTURE_SETUP(machine)
{
	self->end = end_create(nic_open(0), .type = variant->type);
}

FIXTURE_TEARDOWN(machine)
{
}

/* With no attribute but the state, which is too few for the first three steps. */
TEST_F(machine, transitions)
{
	for (int from = IBV_QPS_RESET; from <= IBV_QPS_ERR; from++) {
		if (from == IBV_QPS_SQE && variant->type == IBV_QPT_RC)
			continue;
		for (int to = IBV_QPS_RESET; to <= IBV_QPS_ERR; to++) {
			bool valid = to == IBV_QPS_RESET || to == IBV_QPS_ERR ||
				     (leads_to[from] & 1U << to);

			/* The specification forbids it; Linux has long allowed it. */
			if (from == IBV_QPS_RESET && to == IBV_QPS_ERR)
				continue;
			if (to == from + 1 && to <= IBV_QPS_RTS)
				valid = to == IBV_QPS_RTR &&
					variant->type == IBV_QPT_UD;

			bring_to(self->end, from);
			EXPECT_EQ(valid ? 0 : EINVAL,
				  try_modify(self->end, IBV_QP_STATE, .qp_state = to))
				TH_LOG("from %d to %d", from, to);
			EXPECT_EQ(valid ? to : from, end_state(self->end));
		}
	}
}

TEST_F(machine, posting_too_early)
{
	struct end *end = self->end;

	EXPECT_EQ(EINVAL, try_post_recv(end, 0, (struct buf){}));
	for (int state = IBV_QPS_RTR; state >= IBV_QPS_RESET; state--) {
		bring_to(end, state);
		EXPECT_EQ(EINVAL, try_post(end, (struct work){ IBV_WR_SEND }));
	}
}

TEST_F(machine, reset_forgets_all_work)
{
	struct rig r = rig_create(0, .type = variant->type);

	post_recv(r.b, 1, r.remote);
	end_set_state(r.a, IBV_QPS_SQD);
	post(r.a, IBV_WR_SEND, .id = 1);
	rig_connect(r);

	post_recv(r.b, 2, r.remote);
	post(r.a, IBV_WR_SEND, .id = 2);
	EXPECT_WC(IBV_WC_SUCCESS, 2, r.a->send_cq);
	EXPECT_WC(IBV_WC_SUCCESS, 2, r.b->recv_cq);
}

TEST_F(machine, sqd_holds_new_sends_but_receives)
{
	struct rig r = rig_create(0, .type = variant->type);

	modify(r.a, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY,
	       .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1);
	EXPECT_EVENT(IBV_EVENT_SQ_DRAINED, r.a->qp, r.a->nic);
	post_recv(r.b, 1, r.remote);
	post(r.a, IBV_WR_SEND, .id = 1);

	post_recv(r.a, 2, r.local);
	post(r.b, IBV_WR_SEND);
	EXPECT_WC(IBV_WC_SUCCESS, 2, r.a->recv_cq);
	give_it_time();
	EXPECT_TRUE(cq_is_empty(r.b->recv_cq));

	end_set_state(r.a, IBV_QPS_RTS);
	EXPECT_WC(IBV_WC_SUCCESS, 1, r.a->send_cq);
	EXPECT_WC(IBV_WC_SUCCESS, 1, r.b->recv_cq);

	modify(r.a, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY,
	       .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 0);
	EXPECT_NO_EVENT(r.a->nic);
}

TEST_F(machine, first_packet_in_rtr)
{
	struct rig r = rig_prepare(1, .type = variant->type);

	end_connect(r.a, end_address(r.b));
	end_to_init(r.b);
	post_recv(r.b, 1, r.remote);
	post_recv(r.b, 2, r.remote);
	end_to_rtr(r.b, end_address(r.a));
	for (int i = 1; i <= 2; i++) {
		post(r.a, IBV_WR_SEND);
		wait_ok(r.a->send_cq);
		EXPECT_WC(IBV_WC_SUCCESS, i, r.b->recv_cq);
	}
	if (variant->type != IBV_QPT_UD)
		EXPECT_EVENT(IBV_EVENT_COMM_EST, r.b->qp, r.b->nic);
	EXPECT_NO_EVENT(r.b->nic);
}

/* A send error stops both queues of RC, and only the send queue of the others. */
TEST_F(machine, send_error)
{
	struct rig r = rig_create(0, .type = variant->type);

	post_recv(r.a, 9, r.local);
	post_recv(r.b, 0, r.remote);
	post_recv(r.b, 3, r.remote);
	post(r.a, IBV_WR_SEND, .id = 0);
	post_with_a_bad_key(r.a, 1);
	post(r.a, IBV_WR_SEND, .id = 2, .unsignaled = true);
	EXPECT_WC(IBV_WC_SUCCESS, 0, r.a->send_cq);
	EXPECT_WC(IBV_WC_LOC_PROT_ERR, 1, r.a->send_cq);
	EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 2, r.a->send_cq);
	EXPECT_WC(IBV_WC_SUCCESS, 0, r.b->recv_cq);

	if (variant->type == IBV_QPT_RC) {
		EXPECT_EQ(IBV_QPS_ERR, end_state(r.a));
		EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 9, r.a->recv_cq);
		return;
	}
	post(r.b, IBV_WR_SEND);
	EXPECT_WC(IBV_WC_SUCCESS, 9, r.a->recv_cq);

	/* Without a query first: the completion has told the program. */
	modify(r.a, IBV_QP_STATE | IBV_QP_CUR_STATE, .qp_state = IBV_QPS_RTS,
	       .cur_qp_state = IBV_QPS_SQE);
	post(r.a, IBV_WR_SEND, .id = 3);
	EXPECT_WC(IBV_WC_SUCCESS, 3, r.a->send_cq);
	EXPECT_WC(IBV_WC_SUCCESS, 3, r.b->recv_cq);
}

TEST(sqd_finishes_what_has_begun)
{
	struct rig r = rig_create(1);
	uint64_t refused = counter(r.b->nic, "rx_no_buffer");

	post(r.a, IBV_WR_SEND, .id = 1, .local = r.local);
	wait_until(counter(r.b->nic, "rx_no_buffer") > refused);
	modify(r.a, IBV_QP_STATE | IBV_QP_EN_SQD_ASYNC_NOTIFY,
	       .qp_state = IBV_QPS_SQD, .en_sqd_async_notify = 1);
	EXPECT_NO_EVENT(r.a->nic);
	EXPECT_TRUE(end_query(r.a).sq_draining);

	post_recv(r.b, 0, r.remote);
	EXPECT_EVENT(IBV_EVENT_SQ_DRAINED, r.a->qp, r.a->nic);
	EXPECT_FALSE(end_query(r.a).sq_draining);
	EXPECT_WC(IBV_WC_SUCCESS, 1, r.a->send_cq);
}

TEST(query_returns_what_was_set)
{
	struct rig r = rig_create(1, .mtu = IBV_MTU_512);
	union ibv_gid peer = nic_gid(r.b->nic);
	struct ibv_qp_attr attr;

	end_set_retries(r.a, (struct retries){ 20, 5, 3 });
	modify(r.a, IBV_QP_ACCESS_FLAGS | IBV_QP_MIN_RNR_TIMER,
	       .qp_access_flags = IBV_ACCESS_REMOTE_READ, .min_rnr_timer = 9);
	attr = end_query(r.a);
	EXPECT_EQ(IBV_QPS_RTS, attr.qp_state);
	EXPECT_EQ(IBV_MTU_512, attr.path_mtu);
	EXPECT_EQ(r.b->qp->qp_num, attr.dest_qp_num);
	EXPECT_EQ(end_query(r.b).rq_psn, attr.sq_psn);
	EXPECT_EQ(IBV_ACCESS_REMOTE_READ, attr.qp_access_flags);
	EXPECT_EQ(PORT, attr.port_num);
	EXPECT_EQ(20, attr.timeout);
	EXPECT_EQ(5, attr.retry_cnt);
	EXPECT_EQ(3, attr.rnr_retry);
	EXPECT_EQ(9, attr.min_rnr_timer);
	EXPECT_EQ(16, attr.max_rd_atomic);
	EXPECT_EQ(16, attr.max_dest_rd_atomic);
	EXPECT_TRUE(attr.ah_attr.is_global);
	EXPECT_EQ(GID_IPV4, attr.ah_attr.grh.sgid_index);
	EXPECT_EQ(0, memcmp(&peer, &attr.ah_attr.grh.dgid, sizeof(peer)));
}

/* A command with one bad attribute changes none. */
TEST(bad_attributes)
{
	const int mask = IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
			 IBV_QP_RNR_RETRY | IBV_QP_MIN_RNR_TIMER |
			 IBV_QP_PKEY_INDEX;
	struct ibv_qp_attr bad[] = {
		{ .timeout = 32 }, { .retry_cnt = 8 }, { .rnr_retry = 8 },
		{ .min_rnr_timer = 32 }, { .pkey_index = 1 },
	};
	struct end *end = end_create(nic_open(0));

	bring_to(end, IBV_QPS_SQD);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		bad[i].qp_state = IBV_QPS_SQD;
		EXPECT_EQ(EINVAL, ibv_modify_qp(end->qp, &bad[i], mask))
			TH_LOG("case %zu", i);
		EXPECT_EQ(7, end_query(end).retry_cnt);
	}
	EXPECT_EQ(EINVAL, try_modify(end, IBV_QP_DEST_QPN, .dest_qp_num = 2));
	EXPECT_EQ(EINVAL, try_modify(end, IBV_QP_PORT, .port_num = PORT + 1));
}

TEST_HARNESS_MAIN
