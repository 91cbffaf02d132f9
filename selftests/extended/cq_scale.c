// SPDX-License-Identifier: GPL-2.0-only
/*
 * The deepest CQ, and one that 10,000 QPs share. Needs 2 GiB of memory.
 */
#include "kselftest_harness.h"
#include "lib/lib.h"

static const char *const profiles[] = { "inorder", "typical", "hostile" };

FIXTURE(scale) {
	struct nic *nic;
	struct ibv_device_attr attr;
};

FIXTURE_SETUP(scale)
{
	self->nic = nic_open(0);
	ASSERT_EQ(0, ibv_query_device(self->nic->ctx, &self->attr));
}

FIXTURE_TEARDOWN(scale)
{
	settings_restore();
}

#define QPS		10000
#define EACH		4

TEST_F_TIMEOUT(scale, ten_thousand_qps_share_a_cq, 600)
{
	struct ibv_cq *cq = cq_create(self->nic, 2 * QPS * EACH);
	struct address self_address = { nic_gid(self->nic) };
	static struct end *end[QPS];

	for (int q = 0; q < QPS; q++) {
		end[q] = end_create(self->nic, .send_cq = cq, .recv_cq = cq,
				    .cap = { EACH, EACH });
		self_address.qpn = end[q]->qp->qp_num;
		end_connect(end[q], self_address);
	}

	for (size_t p = 0; p < ARRAY_SIZE(profiles); p++) {
		uint8_t next[QPS][2] = {};

		setting_set(self->nic, "profile", "%s", profiles[p]);
		for (int i = 0; i < QPS * EACH; i++) {
			post_recv(end[i % QPS], i, (struct buf){});
			post(end[i % QPS], IBV_WR_SEND, .id = i);
		}
		for (int i = 0; i < 2 * QPS * EACH; i++) {
			struct ibv_wc wc = wait_ok(cq);
			int q = wc.wr_id % QPS;

			ASSERT_EQ(end[q]->qp->qp_num, wc.qp_num);
			ASSERT_EQ(next[q][wc.opcode == IBV_WC_RECV]++,
				  wc.wr_id / QPS);
		}
		ASSERT_TRUE(cq_is_empty(cq));
	}
}

#define BATCH		512

/* Flushed receives are the cheapest entries there are. */
static void add_flushed(struct end *end, uint64_t first, unsigned int count)
{
	struct ibv_recv_wr wr[BATCH] = {}, *bad;

	for (unsigned int i = 0; i < count; i++) {
		wr[i].wr_id = first + i;
		wr[i].next = i + 1 < count ? &wr[i + 1] : NULL;
	}
	must_0(ibv_post_recv(end->qp, wr, &bad));
}

/* Makes the device flush @count receives of a new QP into @cq. */
static void add_from_new_qp(const struct nic *nic, struct ibv_cq *cq,
			    uint64_t first, unsigned int count)
{
	struct end *end = end_create(nic, .recv_cq = cq, .cap = { 1, count });
	uint64_t before = counter(nic, "completions");

	end_to_init(end);
	for (unsigned int i = 0; i < count; i += BATCH)
		add_flushed(end, first + i, count - i < BATCH ? count - i : BATCH);
	end_set_state(end, IBV_QPS_ERR);
	wait_until(counter(nic, "completions") - before >= count ||
		   readable(nic->ctx->async_fd));
}

TEST_F_TIMEOUT(scale, deepest_cq_holds_exactly_the_maximum, 600)
{
	struct ibv_cq *cq = cq_create(self->nic, self->attr.max_cqe);
	int per_qp = self->attr.max_qp_wr, qps = cq->cqe / per_qp;
	unsigned int next[qps];
	struct ibv_wc wc[BATCH];
	int polled = 0, n;

	ASSERT_EQ(self->attr.max_cqe, cq->cqe);
	ASSERT_EQ(cq->cqe, qps * per_qp);
	for (int q = 0; q < qps; q++) {
		next[q] = q * per_qp;
		add_from_new_qp(self->nic, cq, next[q], per_qp);
	}
	sync_async_events(self->nic);
	ASSERT_FALSE(readable(self->nic->ctx->async_fd));

	add_from_new_qp(self->nic, cq, cq->cqe, 1);
	EXPECT_EQ(IBV_EVENT_CQ_ERR, wait_async(self->nic).event_type);

	for (; (n = ibv_poll_cq(cq, BATCH, wc)) > 0; polled += n) {
		for (int i = 0; i < n; i++) {
			ASSERT_LT(wc[i].wr_id, cq->cqe);
			ASSERT_EQ(next[wc[i].wr_id / per_qp]++, wc[i].wr_id);
		}
	}
	EXPECT_EQ(cq->cqe, polled);
}

TEST_HARNESS_MAIN
