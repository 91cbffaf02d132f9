// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any number of guests, each of which works with all of the others at once.
 */
#include "lib/expect.h"
#include "lib/flow.h"
#include "lib/peer.h"

#define OPERATIONS	200

FIXTURE(mesh) {};

FIXTURE_SETUP(mesh)
{
}

FIXTURE_TEARDOWN(mesh)
{
}

static void meet_all(const int *peers, int count)
{
	for (int i = 0; i < count; i++)
		peer_meet(peers[i]);
}

TEST_F_TIMEOUT(mesh, rdma_between_all, 400)
{
	const int others = guest_count() - 1;
	struct nic *nic = nic_open(0);
	struct flow *flows[others];
	int peers[others];

	for (int i = 0; i < others; i++)
		flows[i] = flow_create(nic, IBV_MTU_4096, OPERATIONS);
	for (int i = 0; i < others; i++) {
		peers[i] = peer_connect(i < guest_rank() ? i : i + 1);
		flow_connect_to(flows[i], peers[i], 0);
	}
	meet_all(peers, others);
	flows_run(flows, others);
	meet_all(peers, others);
	flows_finish(flows, others);
}

TEST_F_TIMEOUT(mesh, command_on_the_next_guest, 400)
{
	int next = (guest_rank() + 1) % guest_count();

	EXPECT_STREQ(format("guest%d", next),
		     run("ronic-rsh guest%d uname -n </dev/null", next));
}

TEST_HARNESS_MAIN
