// SPDX-License-Identifier: GPL-2.0-only
/*
 * The device and its port, as a program first meets them.
 */
#include <arpa/inet.h>
#include <net/if.h>

#include "kselftest_harness.h"
#include "abi/ronic_regs.h"
#include "lib/lib.h"

FIXTURE(device) {
	struct nic *nic;
};

FIXTURE_VARIANT(device) {
	int index;
};

FIXTURE_VARIANT_ADD(device, ronic0) { 0 };
FIXTURE_VARIANT_ADD(device, ronic1) { 1 };

FIXTURE_SETUP(device)
{
	self->nic = nic_open(variant->index);
}

FIXTURE_TEARDOWN(device)
{
	nic_close(self->nic);
}

TEST_F(device, identity)
{
	struct ibv_device_attr attr, other;

	ASSERT_EQ(0, ibv_query_device(self->nic->ctx, &attr));
	ASSERT_EQ(0, ibv_query_device(nic_open(!variant->index)->ctx, &other));
	EXPECT_EQ(IBV_NODE_CA, self->nic->ctx->device->node_type);
	EXPECT_EQ(RONIC_PCI_VENDOR, attr.vendor_id);
	EXPECT_EQ(RONIC_PCI_DEVICE, attr.vendor_part_id);
	EXPECT_STREQ(read_file("/sys/class/infiniband/ronic0/fw_ver"), attr.fw_ver);
	EXPECT_EQ(1, attr.phys_port_cnt);
	EXPECT_NE(0, attr.node_guid);
	EXPECT_NE(other.node_guid, attr.node_guid);
}

TEST_F(device, port_is_active)
{
	struct ibv_port_attr attr;

	ASSERT_EQ(0, ibv_query_port(self->nic->ctx, PORT, &attr));
	EXPECT_EQ(IBV_PORT_ACTIVE, attr.state);
	EXPECT_EQ(IBV_LINK_LAYER_ETHERNET, attr.link_layer);
	EXPECT_EQ(IBV_MTU_4096, attr.active_mtu);
	EXPECT_EQ(IBV_MTU_4096, attr.max_mtu);
	EXPECT_NE(0, ibv_query_port(self->nic->ctx, PORT + 1, &attr));
}

TEST_F(device, gids)
{
	unsigned int ifindex = if_nametoindex(nic_netdev(self->nic));
	struct ibv_gid_entry entry[2];
	struct in6_addr address[2];

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, ibv_query_gid_ex(self->nic->ctx, PORT, i, &entry[i], 0));
		EXPECT_EQ(IBV_GID_TYPE_ROCE_V2, entry[i].gid_type);
		EXPECT_EQ(ifindex, entry[i].ndev_ifindex);
		memcpy(&address[i], &entry[i].gid, sizeof(address[i]));
	}
	EXPECT_TRUE(IN6_IS_ADDR_LINKLOCAL(&address[GID_LINK_LOCAL]));
	EXPECT_TRUE(IN6_IS_ADDR_V4MAPPED(&address[GID_IPV4]));
}

TEST_HARNESS_MAIN
