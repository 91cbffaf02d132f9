// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a program never sees, in the profile that the guest was booted with.
 * extended/litmus.c has what it may see.
 */
#include <sys/socket.h>

#include "kselftest_harness.h"
#include "lib/litmus.h"
#include "lib/rig.h"

#define ROUNDS		100
#define BYTES		8192

FIXTURE(never) {
	struct nic *requester, *target;
};

FIXTURE_VARIANT(never) {
	const char *fabric;
	int target;
};

FIXTURE_VARIANT_ADD(never, pcie_one_nic) { "pcie", 0 };
FIXTURE_VARIANT_ADD(never, pcie_two_nics) { "pcie", 1 };
FIXTURE_VARIANT_ADD(never, axi_one_nic) { "axi", 0 };
FIXTURE_VARIANT_ADD(never, axi_two_nics) { "axi", 1 };

FIXTURE_SETUP(never)
{
	self->requester = nic_open(0);
	self->target = nic_open(variant->target);
	setting_set(self->requester, "fabric", "%s", variant->fabric);
	setting_set(self->target, "fabric", "%s", variant->fabric);
}

FIXTURE_TEARDOWN(never)
{
	settings_restore();
}

TEST_F_TIMEOUT(never, stale_data, 200)
{
	struct litmus *litmus = litmus_create(self->requester, self->target, -1);
	uint64_t relaxed = counter(self->target, "tlps_relaxed");

	EXPECT_STREQ("none", litmus_first_stale(litmus, litmus_never, ROUNDS));
	/* One fabric and no IDO: the requester's completion is behind the data. */
	EXPECT_STREQ("none", litmus_first_stale(litmus, litmus_bypass, ROUNDS));
	EXPECT_GT(counter(self->target, "tlps_relaxed") - relaxed, ROUNDS);
}

/*
 * The verb speaks of strict regions only, and for those the rows on the last
 * byte bear it out.
 */
TEST(data_in_order)
{
	struct nic *nic = nic_open(0);
	struct ibv_qp *qp = end_create(nic)->qp;

	EXPECT_EQ(1, ibv_query_qp_data_in_order(qp, IBV_WR_SEND, 0));
	EXPECT_EQ(1, ibv_query_qp_data_in_order(qp, IBV_WR_RDMA_WRITE, 0));
	EXPECT_EQ(1, ibv_query_qp_data_in_order(qp, IBV_WR_RDMA_READ, 0));
	EXPECT_EQ(0, ibv_query_qp_data_in_order(qp, IBV_WR_LOCAL_INV, 0));
}

/* The observer is already spinning when the doorbell's work is done. */
TEST_F_TIMEOUT(never, stale_data_on_another_cpu, 200)
{
	struct litmus *litmus;
	int socket[2], status;
	pid_t child;

	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, socket));
	child = fork();
	ASSERT_GE(child, 0);
	close(socket[!child]);
	if (!child) {
		litmus = litmus_create(nic_open(0), NULL, socket[0]);
		litmus_first_stale(litmus, litmus_never, ROUNDS / 5);
		_exit(0);
	}
	litmus = litmus_create(NULL, self->target, socket[1]);
	EXPECT_STREQ("none", litmus_first_stale(litmus, litmus_never, ROUNDS / 5));
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
}

/* A WRITE that the fabric is holding, and all that it goes through. */
struct victim {
	struct pair pair;
	struct buf from, to;
	struct ibv_mw *window;
};

static void deregister(struct victim *victim)
{
	must_0(ibv_dereg_mr(victim->to.mr));
}

static void destroy_qp(struct victim *victim)
{
	must_0(ibv_destroy_qp(victim->pair.b->qp));
}

static void destroy_qp_and_cqs(struct victim *victim)
{
	end_destroy(victim->pair.b);
}

static void reset_qp(struct victim *victim)
{
	end_set_state(victim->pair.b, IBV_QPS_RESET);
}

static void invalidate(struct victim *victim)
{
	struct end *end = victim->pair.b;

	post_invalidate(end, (struct work){ IBV_WR_LOCAL_INV }, victim->to.rkey);
	wait_ok(end->send_cq);
}

static void deallocate_window(struct victim *victim)
{
	must_0(ibv_dealloc_mw(victim->window));
}

static void bind_window(struct victim *victim)
{
	struct end *end = victim->pair.b;

	victim->window = must(ibv_alloc_mw(end->nic->pd, IBV_MW_TYPE_2));
	victim->to = post_bind(end, victim->window, victim->to,
			       IBV_ACCESS_REMOTE_WRITE);
	wait_ok(end->send_cq);
}

static const struct ending {
	const char *name;
	void (*end)(struct victim *victim);
	bool window;
} endings[] = {
	{ "ibv_dereg_mr()", deregister },
	{ "ibv_destroy_qp()", destroy_qp },
	{ "ibv_destroy_cq()", destroy_qp_and_cqs },
	{ "a reset of the QP", reset_qp },
	{ "IBV_WR_LOCAL_INV", invalidate, true },
	{ "ibv_dealloc_mw()", deallocate_window, true },
};

/* Returns false if the write had landed too soon to prove anything. */
static bool end_under_a_write(const struct nic *requester,
			      const struct nic *target,
			      const struct ending *ending)
{
	struct victim victim = {
		.pair = pair_create(requester, target),
		.from = buf_alloc(requester, BYTES, 0),
		.to = buf_alloc(target, BYTES, ACCESS_RELAXED | IBV_ACCESS_MW_BIND),
	};
	bool in_flight;

	if (ending->window)
		bind_window(&victim);
	buf_fill(victim.from, 1);
	post(victim.pair.a, IBV_WR_RDMA_WRITE, .local = victim.from,
	     .remote = victim.to, .unsignaled = true);
	in_flight = memcmp(victim.from.data, victim.to.data, BYTES);

	ending->end(&victim);
	memset(victim.to.data, 0, BYTES);

	/* This reads a register, which pushes out whatever is left. */
	counter(target, "tlps_held");
	if (!buf_is_zero(victim.to))
		fail("a write landed after %s", ending->name);
	must_0(ibv_destroy_qp(victim.pair.a->qp));
	return in_flight;
}

TEST_F_TIMEOUT(never, write_after_the_end, 200)
{
	/* The profile's holds are over before a system call has begun. */
	setting_set(self->requester, "fetch-delay", "0");
	setting_set(self->target, "hold-relaxed", "100%%");
	setting_set(self->target, "hold-strict", "100%%");
	setting_set(self->target, "strict-waits", "on");
	setting_set(self->target, "hold-time", "20ms");

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
		wait_until(end_under_a_write(self->requester, self->target,
					     &endings[i]));
}

TEST_HARNESS_MAIN
