// SPDX-License-Identifier: GPL-2.0-only
/*
 * Poll, arm, poll, sleep: the loop strands no entry in 100,000 rounds.
 *
 * A CQ gets one entry at a time, so that no later one can rescue a stranded
 * one. Many such lanes run side by side, so that one sleep serves many rounds.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "kselftest_harness.h"
#include "lib/lib.h"

#define LANES		100
#define ROUNDS		1000	/* in each */

static struct lane {
	struct end *end;
	unsigned int posted;
	atomic_uint consumed;
} lanes[LANES];

/* Posts to each lane that is ready for it, and says to how many. */
static int refill(void)
{
	int count = 0;

	for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
		if (lane->posted == lane->consumed && lane->posted < ROUNDS) {
			post(lane->end, IBV_WR_RDMA_WRITE, .id = lane->posted++);
			count++;
		}
	}
	return count;
}

/* It posts just as the consumer goes through its loop for that lane. */
static void *produce(void *unused)
{
	int count;

	for (int total = 0; total < LANES * ROUNDS; total += count)
		wait_until((count = refill()));
	return NULL;
}

/* Takes entries until the lane has to wait for an event. */
static int consume(struct lane *lane)
{
	struct ibv_cq *cq = lane->end->send_cq;
	struct ibv_wc wc;

	for (int count = 0;; count++) {
		if (!ibv_poll_cq(cq, 1, &wc)) {
			must_0(ibv_req_notify_cq(cq, 0));
			if (!ibv_poll_cq(cq, 1, &wc))
				return count;
		}
		must(wc.status == IBV_WC_SUCCESS && wc.wr_id == lane->consumed);
		lane->consumed++;
	}
}

FIXTURE(race) {
	struct ibv_comp_channel *channel;
};

FIXTURE_SETUP(race)
{
	struct nic *nic = nic_open(0);

	self->channel = must(ibv_create_comp_channel(nic->ctx));
	for (struct lane *lane = lanes; lane < lanes + LANES; lane++) {
		struct ibv_cq *cq;

		cq = must(ibv_create_cq(nic->ctx, 1, lane, self->channel, 0));
		lane->end = end_create(nic, .send_cq = cq, .recv_cq = cq);
		end_connect(lane->end, end_address(lane->end));
	}
}

FIXTURE_TEARDOWN(race)
{
}

TEST_F_TIMEOUT(race, poll_arm_poll_strands_nothing, 500)
{
	pthread_t producer;
	int total = 0;

	ASSERT_EQ(0, pthread_create(&producer, NULL, produce, NULL));
	for (int i = 0; i < LANES; i++)
		total += consume(&lanes[i]);
	while (total < LANES * ROUNDS)
		total += consume(wait_cq_event(self->channel)->cq_context);
	ASSERT_EQ(0, pthread_join(producer, NULL));
	EXPECT_EQ(LANES * ROUNDS, total);
}

TEST_HARNESS_MAIN
