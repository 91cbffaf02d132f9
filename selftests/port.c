// SPDX-License-Identifier: GPL-2.0-only
/*
 * The port follows its link and its netdev, and says so in events.
 */
#include "lib/expect.h"

#define EXTRA_ADDRESS	"198.51.100.1"

FIXTURE(port) {
	struct nic *nic;
	const char *netdev;
	const char *mtu;
};

FIXTURE_SETUP(port)
{
	self->nic = nic_open(1);
	self->netdev = nic_netdev(self->nic);
	self->mtu = read_file(format("/sys/class/net/%s/mtu", self->netdev));
}

FIXTURE_TEARDOWN(port)
{
	settings_restore();
}

/* The next event that is not about the GID table. */
static const char *state_event(const struct nic *nic)
{
	struct ibv_async_event event = wait_async_past_gids(nic);

	must(event.element.port_num == PORT);
	return ibv_event_type_str(event.event_type);
}

#define DOWN	ibv_event_type_str(IBV_EVENT_PORT_ERR)
#define ACTIVE	ibv_event_type_str(IBV_EVENT_PORT_ACTIVE)

TEST_F(port, connection_outlives_a_loss_of_link)
{
	struct rig r = rig_create(1);

	end_set_retries(r.a, (struct retries){ .timeout = 17, .retry_cnt = 7 });
	setting_set(self->nic, "fault", "link=down");
	EXPECT_STREQ(DOWN, state_event(self->nic));
	EXPECT_EQ(IBV_PORT_DOWN, port_attr(self->nic).state);
	EXPECT_EQ(IBV_PORT_ACTIVE, port_attr(r.a->nic).state);

	post_recv(r.b, 0, r.remote);
	post(r.a, IBV_WR_SEND, .local = r.local);
	give_it_time();
	EXPECT_TRUE(cq_is_empty(r.b->recv_cq));

	settings_restore();
	EXPECT_STREQ(ACTIVE, state_event(self->nic));
	EXPECT_EQ(IBV_PORT_ACTIVE, port_attr(self->nic).state);
	wait_ok(r.a->send_cq);
	wait_ok(r.b->recv_cq);
	EXPECT_TRUE(buf_matches(r.remote, RIG_SEED));
	EXPECT_NO_EVENT(r.a->nic);
}

TEST_F(port, follows_the_netdev_down_and_up)
{
	run("ip link set %s down", self->netdev);
	EXPECT_STREQ(DOWN, state_event(self->nic));
	EXPECT_EQ(IBV_PORT_DOWN, port_attr(self->nic).state);

	run("ronic-net-up");
	EXPECT_STREQ(ACTIVE, state_event(self->nic));
	rig_settle(rig_create(1));
}

TEST_F(port, gids_follow_addresses)
{
	struct nic *nic = self->nic;
	struct pair pair;

	run("ip address add " EXTRA_ADDRESS "/32 dev %s", self->netdev);
	EXPECT_EQ(IBV_EVENT_GID_CHANGE, wait_async(nic).event_type);
	nic->gid_index = gid_index_of(nic, "::ffff:" EXTRA_ADDRESS);
	ASSERT_GT(nic->gid_index, GID_IPV4);
	pair = pair_create(nic, nic);
	rig_settle((struct rig){ pair.a, pair.b });
	pair_destroy(pair);

	run("ip address del " EXTRA_ADDRESS "/32 dev %s", self->netdev);
	EXPECT_EQ(IBV_EVENT_GID_CHANGE, wait_async(nic).event_type);
	EXPECT_EQ(-1, gid_index_of(nic, "::ffff:" EXTRA_ADDRESS));
}

TEST_F(port, mtu_follows_the_netdev)
{
	char *path = format("/sys/class/net/%s/mtu", self->netdev);
	struct buf buf = buf_alloc(self->nic, 2048, ACCESS_ALL);
	struct end *end = end_create(self->nic, .type = IBV_QPT_UD);

	end_connect(end, end_address(end));
	ASSERT_EQ(0, write_file(path, "1500"));
	EXPECT_EQ(IBV_MTU_1024, port_attr(self->nic).active_mtu);
	post_recv(end, 0, buf);
	post(end, IBV_WR_SEND, .local = slice(buf, 0, 1025));
	post(end, IBV_WR_SEND, .local = slice(buf, 0, 1024));
	EXPECT_EQ(GRH_SIZE + 1024, wait_ok(end->recv_cq).byte_len);

	ASSERT_EQ(0, write_file(path, self->mtu));
	EXPECT_EQ(IBV_MTU_4096, port_attr(self->nic).active_mtu);
}

TEST_HARNESS_MAIN
