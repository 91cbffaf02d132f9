// SPDX-License-Identifier: GPL-2.0-only
/*
 * Injected faults, as a program sees them through plain verbs.
 *
 * Each test but the first makes three requests, and the fault strikes the last.
 * With FAULTS_ARE_SET in the environment they leave the setting alone, for a
 * caller that has given ronic-vm the faults of all of them, in their order.
 */
#include <stdlib.h>

#include "kselftest_harness.h"
#include "lib/lib.h"

FIXTURE(inject) {
	struct nic *nic;
	struct pair pair;
};

FIXTURE_SETUP(inject)
{
	self->nic = nic_open(0);
	self->pair = pair_create(self->nic, self->nic, .no_rnr_retry = true);
}

FIXTURE_TEARDOWN(inject)
{
	settings_restore();
}

static void inject(const struct nic *nic, const char *spec)
{
	if (getenv("FAULTS_ARE_SET"))
		return;
	/* So that it is restored. */
	setting_set(nic, "fault", "none");
	run("ronic-ctl -d %s set fault=%s", nic->name, spec);
}

static void succeed_twice(struct end *end)
{
	for (int i = 0; i < 2; i++) {
		post(end, IBV_WR_RDMA_WRITE);
		wait_ok(end->send_cq);
	}
}

TEST_F(inject, command)
{
	inject(self->nic, "command@2");
	EXPECT_NE(NULL, ibv_alloc_pd(self->nic->ctx));
	EXPECT_EQ(NULL, ibv_alloc_pd(self->nic->ctx));
	EXPECT_EQ(ENOMEM, errno);
	EXPECT_NE(NULL, ibv_alloc_pd(self->nic->ctx));
}

TEST_F(inject, error_completion)
{
	struct end *end = self->pair.a;
	struct ibv_wc wc;

	inject(self->nic, "error@3+status=10");
	succeed_twice(end);
	post_recv(end, 0, (struct buf){});
	post(end, IBV_WR_RDMA_WRITE, .id = 3);

	wc = wait_wc(end->send_cq);
	EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, wc.status);
	EXPECT_EQ(3, wc.wr_id);
	EXPECT_EQ(IBV_WC_WR_FLUSH_ERR, wait_wc(end->recv_cq).status);
	EXPECT_EQ(IBV_QPS_ERR, end_state(end));
}

TEST_F(inject, receiver_not_ready)
{
	static const enum ibv_wc_status statuses[] = {
		IBV_WC_SUCCESS, IBV_WC_SUCCESS, IBV_WC_RNR_RETRY_EXC_ERR,
	};

	inject(self->nic, "rnr@3");
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++) {
		post_recv(self->pair.b, i, (struct buf){});
		post(self->pair.a, IBV_WR_SEND);
		EXPECT_EQ(statuses[i], wait_wc(self->pair.a->send_cq).status);
	}
	EXPECT_EQ(IBV_QPS_RTS, end_state(self->pair.b));
}

TEST_F(inject, qp_fatal)
{
	struct end *end = self->pair.a;
	struct ibv_async_event event;

	inject(self->nic, "qp-fatal@3");
	succeed_twice(end);
	post(end, IBV_WR_RDMA_WRITE);

	event = wait_async_past_gids(self->nic);
	EXPECT_EQ(IBV_EVENT_QP_FATAL, event.event_type);
	EXPECT_EQ(end->qp, event.element.qp);
	EXPECT_EQ(IBV_WC_WR_FLUSH_ERR, wait_wc(end->send_cq).status);
	EXPECT_EQ(IBV_QPS_RTS, end_state(self->pair.b));
}

TEST_F(inject, cq_fatal)
{
	struct end *end = self->pair.a;
	struct ibv_async_event event;

	inject(self->nic, "cq-fatal@3");
	succeed_twice(end);
	post(end, IBV_WR_RDMA_WRITE);

	event = wait_async_past_gids(self->nic);
	EXPECT_EQ(IBV_EVENT_CQ_ERR, event.event_type);
	EXPECT_EQ(end->send_cq, event.element.cq);
	EXPECT_EQ(IBV_EVENT_QP_FATAL, wait_async_past_gids(self->nic).event_type);
	EXPECT_EQ(IBV_QPS_ERR, end_state(end));
	EXPECT_TRUE(cq_is_empty(end->send_cq));
}

TEST_F(inject, bounce)
{
	struct end *end = self->pair.a;

	/* Long enough for the driver to look, however busy the host is. */
	inject(self->nic, "bounce@3+bounce-time=1.5s");
	succeed_twice(end);
	post(end, IBV_WR_RDMA_WRITE);

	EXPECT_EQ(IBV_EVENT_PORT_ERR, wait_async_past_gids(self->nic).event_type);
	EXPECT_EQ(IBV_EVENT_PORT_ACTIVE, wait_async_past_gids(self->nic).event_type);
	wait_ok(end->send_cq);
}

TEST_F(inject, device_fatal_until_a_reset)
{
	struct nic *nic = self->nic;

	inject(nic, "device-fatal@3");
	succeed_twice(self->pair.a);
	post(self->pair.a, IBV_WR_RDMA_WRITE);

	wait_until(wait_async_past_gids(nic).event_type == IBV_EVENT_DEVICE_FATAL);
	EXPECT_EQ(NULL, ibv_alloc_pd(nic->ctx));
	EXPECT_EQ(EIO, errno);
	pair_destroy(self->pair);
	nic_close(nic);

	run("echo 1 >/sys/class/infiniband/ronic0/device/reset && ronic-net-up");
	nic = nic_open(0);
	succeed_twice(pair_create(nic, nic).a);
}

TEST_HARNESS_MAIN
