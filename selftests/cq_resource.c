// SPDX-License-Identifier: GPL-2.0-only
/*
 * What "rdma resource show cq -dd" says of a CQ.
 */
#include "kselftest_harness.h"
#include "lib/feed.h"

#define FIRST_POSITION	0xffffffc0U

FIXTURE(resource) {
	struct nic *nic;
	struct feed *feed;
};

FIXTURE_SETUP(resource)
{
	self->nic = nic_open(0);
	setting_set(self->nic, "cq-policy", "pow2");
	self->feed = feed_create(self->nic, cq_create(self->nic, 200));
}

FIXTURE_TEARDOWN(resource)
{
	settings_restore();
}

/* The output from our only CQ of that depth onwards. */
static char *describe(const struct nic *nic, int depth)
{
	char *all = run("rdma -dd resource show cq dev %s pid %d", nic->name,
			getpid());

	return must(strstr(all, format(" cqe %d ", depth)));
}

static char *field(const char *text, const char *name)
{
	const char *value = strstr(text, format("%s ", name));

	if (!value)
		fail("no %s in: %s", name, text);
	value += strlen(name) + 1;
	return strndup(value, strcspn(value, "\n "));
}

static uint32_t number(const char *text, const char *name)
{
	return strtoul(field(text, name), NULL, 0);
}

TEST_F(resource, depths_indexes_and_high_water)
{
	char *text;

	feed_add(self->feed, 50);
	feed_take(self->feed, 45);
	feed_add(self->feed, 20);

	text = describe(self->nic, 256);
	EXPECT_EQ(200, number(text, "requested"));
	EXPECT_EQ(256, number(text, "depth"));
	EXPECT_EQ(FIRST_POSITION + 45, number(text, "consumer"));
	EXPECT_EQ(6, number(text, "producer"))
		TH_LOG("it should have wrapped");
	EXPECT_EQ(50, number(text, "high_water"));

	ASSERT_EQ(0, ibv_resize_cq(self->feed->receiver->recv_cq, 300));
	text = describe(self->nic, 512);
	EXPECT_EQ(300, number(text, "requested"));
	EXPECT_EQ(512, number(text, "depth"));
}

TEST_F(resource, state)
{
	struct ibv_cq *cq = self->feed->receiver->recv_cq;
	char *text;

	EXPECT_STREQ("idle", field(describe(self->nic, 256), "state"));
	ASSERT_EQ(0, ibv_req_notify_cq(cq, 0));
	EXPECT_STREQ("armed", field(describe(self->nic, 256), "state"));

	feed_add(self->feed, cq->cqe);
	feed_overflow(self->feed);
	text = describe(self->nic, 256);
	EXPECT_STREQ("error", field(text, "state"));
	EXPECT_EQ(256, number(text, "high_water"));
}

TEST_HARNESS_MAIN
