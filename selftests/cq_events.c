// SPDX-License-Identifier: GPL-2.0-only
/*
 * Arming, completion channels, vectors and moderation.
 */
#include <glob.h>

#include "kselftest_harness.h"
#include "lib/feed.h"

#define DEPTH		64
#define ANY		0
#define SOLICITED	1

FIXTURE(events) {
	struct nic *nic;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct feed *feed;
};

static struct ibv_cq *cq_on_vector(FIXTURE_DATA(events) * self, int vector)
{
	return must(ibv_create_cq(self->nic->ctx, DEPTH, self, self->channel,
				  vector));
}

FIXTURE_SETUP(events)
{
	self->nic = nic_open(0);
	self->channel = must(ibv_create_comp_channel(self->nic->ctx));
	self->cq = cq_on_vector(self, 0);
	self->feed = feed_create(self->nic, self->cq);
}

FIXTURE_TEARDOWN(events)
{
	settings_restore();
}

static void arm(struct ibv_cq *cq, int solicited_only)
{
	must_0(ibv_req_notify_cq(cq, solicited_only));
}

/* Takes all events that have been raised, and counts them. */
static int events_raised(const struct nic *nic, struct ibv_comp_channel *channel)
{
	int count = 0;

	sync_cq_events(nic, 0);
	for (; readable(channel->fd); count++)
		wait_cq_event(channel);
	return count;
}

#define raised()	events_raised(self->nic, self->channel)

TEST_F(events, none_unless_armed)
{
	feed_add(self->feed, 3);
	feed_add_solicited(self->feed);
	EXPECT_EQ(0, raised());
}

TEST_F(events, arming_is_one_shot)
{
	for (int round = 0; round < 2; round++) {
		arm(self->cq, ANY);
		arm(self->cq, ANY);
		EXPECT_EQ(0, raised());
		feed_add(self->feed, 3);
		EXPECT_EQ(1, raised());
		feed_add(self->feed, 1);
		EXPECT_EQ(0, raised());
		feed_take(self->feed, 4);
	}
}

/* This is why a program that does not poll after arming hangs. */
TEST_F(events, older_entry_does_not_fire)
{
	feed_add_solicited(self->feed);
	arm(self->cq, SOLICITED);
	arm(self->cq, ANY);
	EXPECT_EQ(0, raised());

	feed_add(self->feed, 1);
	EXPECT_EQ(1, raised());
}

TEST_F(events, entry_is_visible_before_its_event)
{
	for (int i = 0; i < 200; i++) {
		arm(self->cq, ANY);
		feed_post(self->feed, 0);
		ASSERT_EQ(self->cq, wait_cq_event(self->channel));
		ASSERT_FALSE(cq_is_empty(self->cq));
		wait_ok(self->feed->sender->send_cq);
	}
}

/* Says whether the entry was still on its way when the CQ was armed. */
static bool arm_behind_entry(struct feed *feed, int solicited_only)
{
	struct ibv_cq *cq = feed->receiver->recv_cq;
	bool in_flight;

	feed_post(feed, solicited_only ? IBV_SEND_SOLICITED : 0);
	arm(cq, solicited_only);
	in_flight = cq_is_empty(cq);
	if (in_flight) {
		wait_cq_event(cq->channel);
		wait_ok(cq);
	}
	wait_ok(feed->sender->send_cq);

	/* Disarm it. */
	if (!in_flight) {
		feed_add_solicited(feed);
		wait_cq_event(cq->channel);
		wait_ok(cq);
	}
	return in_flight;
}

TEST_F(events, entry_in_the_fabric_counts_as_new)
{
	/* The doorbell produces the entry, and the fabric keeps it. */
	setting_set(self->nic, "fetch-delay", "0");
	setting_set(self->nic, "hold-strict", "100%%");
	setting_set(self->nic, "strict-waits", "on");
	setting_set(self->nic, "hold-time", "20ms");

	wait_until(arm_behind_entry(self->feed, ANY));
	wait_until(arm_behind_entry(self->feed, SOLICITED));
}

TEST_F(events, solicited_only)
{
	arm(self->cq, SOLICITED);
	feed_add(self->feed, 3);
	EXPECT_EQ(0, raised());
	feed_add_solicited(self->feed);
	EXPECT_EQ(1, raised());
}

TEST_F(events, own_solicited_send_does_not_count)
{
	struct pair pair = pair_create(self->nic, self->nic, .send_cq = self->cq);

	arm(self->cq, SOLICITED);
	post_recv(pair.b, 0, (struct buf){});
	post(pair.a, IBV_WR_SEND, .flags = IBV_SEND_SOLICITED);
	wait_ok(self->cq);
	EXPECT_EQ(0, raised());
}

TEST_F(events, every_error_is_solicited)
{
	struct pair pair = pair_create(self->nic, self->nic, .send_cq = self->cq);
	struct buf buf = buf_alloc(self->nic, 8, IBV_ACCESS_LOCAL_WRITE);

	arm(self->cq, SOLICITED);
	post(pair.a, IBV_WR_RDMA_WRITE, .local = buf, .remote = buf);
	EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, wait_wc(self->cq).status);
	EXPECT_EQ(1, raised());

	arm(self->cq, SOLICITED);
	post_recv(self->feed->receiver, 0, (struct buf){});
	end_set_state(self->feed->receiver, IBV_QPS_ERR);
	EXPECT_EQ(IBV_WC_WR_FLUSH_ERR, wait_wc(self->cq).status);
	EXPECT_EQ(1, raised());
}

TEST_F(events, any_is_not_narrowed)
{
	arm(self->cq, ANY);
	arm(self->cq, SOLICITED);
	feed_add(self->feed, 1);
	EXPECT_EQ(1, raised());
}

TEST_F(events, solicited_is_widened)
{
	arm(self->cq, SOLICITED);
	arm(self->cq, ANY);
	feed_add(self->feed, 1);
	EXPECT_EQ(1, raised());
}

TEST_F(events, channel_names_the_cq)
{
	struct ibv_cq *second = cq_on_vector(self, 0), *cq;
	struct feed *feed = feed_create(self->nic, second);
	void *context;

	arm(self->cq, ANY);
	arm(second, ANY);
	feed_add(feed, 1);
	feed_add(self->feed, 1);

	EXPECT_EQ(second, wait_cq_event(self->channel));
	wait_until(readable(self->channel->fd));
	ASSERT_EQ(0, ibv_get_cq_event(self->channel, &cq, &context));
	EXPECT_EQ(self->cq, cq);
	EXPECT_EQ((void *)self, context);
}

TEST_F(events, stays_armed_across_a_resize)
{
	arm(self->cq, ANY);
	ASSERT_EQ(0, ibv_resize_cq(self->cq, 4 * DEPTH));
	EXPECT_EQ(0, raised());
	feed_add(self->feed, 1);
	EXPECT_EQ(1, raised());
}

static uint64_t interrupts(const char *msi_irq)
{
	char *path = format("/sys/kernel/irq%s/per_cpu_count", strrchr(msi_irq, '/'));
	uint64_t sum = 0;

	for (char *cpu = strtok(read_file(path), ","); cpu; cpu = strtok(NULL, ","))
		sum += strtoull(cpu, NULL, 10);
	return sum;
}

/* Raises an event. False if other interrupts of the NIC came as well. */
static bool find_irq(struct feed *feed, const glob_t *irqs, size_t *found)
{
	struct ibv_cq *cq = feed->receiver->recv_cq;
	uint64_t before[irqs->gl_pathc];
	int fired = 0;

	for (size_t i = 0; i < irqs->gl_pathc; i++)
		before[i] = interrupts(irqs->gl_pathv[i]);

	arm(cq, ANY);
	feed_add(feed, 1);
	wait_cq_event(cq->channel);
	feed_take(feed, 1);

	for (size_t i = 0; i < irqs->gl_pathc; i++) {
		if (interrupts(irqs->gl_pathv[i]) != before[i]) {
			*found = i;
			fired++;
		}
	}
	return fired == 1;
}

TEST_F(events, each_vector_has_its_own_interrupt)
{
	int vectors = self->nic->ctx->num_comp_vectors;
	uint64_t used = 0;
	glob_t irqs;

	ASSERT_GE(vectors, 2);
	ASSERT_EQ(0, glob(format("/sys/class/infiniband/%s/device/msi_irqs/*",
				 self->nic->name), 0, NULL, &irqs));

	for (int vector = 0; vector < vectors; vector++) {
		struct feed *feed = feed_create(self->nic, cq_on_vector(self, vector));
		size_t irq = 0;

		wait_until(find_irq(feed, &irqs, &irq));
		EXPECT_STREQ("msix", read_file(irqs.gl_pathv[irq]));
		EXPECT_FALSE(used >> irq & 1);
		used |= 1ULL << irq;
	}
}

#define PERIOD_US	60000
/* The guest's clock and the device's need not agree exactly. */
#define NEARLY_PERIOD_NS (PERIOD_US * 900ULL)

static void moderate(struct ibv_cq *cq, uint16_t count, uint16_t period)
{
	struct ibv_modify_cq_attr attr = {
		.attr_mask = IBV_CQ_ATTR_MODERATE,
		.moderate = { count, period },
	};

	must_0(ibv_modify_cq(cq, &attr));
}

/*
 * Load can only lengthen this. So a long delay has to show every time, and a
 * short one has to show once.
 */
static uint64_t event_delay(struct feed *feed, unsigned int entries)
{
	struct ibv_cq *cq = feed->receiver->recv_cq;
	uint64_t start = now_ns(), end;

	arm(cq, ANY);
	feed_add(feed, entries);
	wait_cq_event(cq->channel);
	end = now_ns();
	feed_take(feed, entries);
	return end - start;
}

TEST_F(events, moderation_by_count)
{
	struct ibv_device_attr_ex attr;

	ASSERT_EQ(0, ibv_query_device_ex(self->nic->ctx, NULL, &attr));
	EXPECT_GE(attr.cq_mod_caps.max_cq_count, 8);
	EXPECT_GE(attr.cq_mod_caps.max_cq_period, PERIOD_US);

	moderate(self->cq, 8, PERIOD_US);
	wait_until(event_delay(self->feed, 8) < NEARLY_PERIOD_NS);
	EXPECT_GE(event_delay(self->feed, 7), NEARLY_PERIOD_NS);
	EXPECT_EQ(0, raised());
}

TEST_F(events, moderation_by_period)
{
	moderate(self->cq, 0, PERIOD_US);
	EXPECT_GE(event_delay(self->feed, 1), NEARLY_PERIOD_NS);
	EXPECT_GE(event_delay(self->feed, DEPTH), NEARLY_PERIOD_NS);

	moderate(self->cq, 0, 0);
	wait_until(event_delay(self->feed, 1) < NEARLY_PERIOD_NS);
}

TEST_HARNESS_MAIN
