// SPDX-License-Identifier: GPL-2.0-only
/*
 * The two NICs reach each other as plain Ethernet devices.
 */
#include <arpa/inet.h>

#include "kselftest_harness.h"
#include "lib/lib.h"

#define PINGS		5

FIXTURE(ethernet) {
	struct nic *a, *b;
};

FIXTURE_VARIANT(ethernet) {
	int gid_index;
};

FIXTURE_VARIANT_ADD(ethernet, ipv4) { GID_IPV4 };
FIXTURE_VARIANT_ADD(ethernet, link_local) { GID_LINK_LOCAL };

FIXTURE_SETUP(ethernet)
{
	self->a = nic_open(0);
	self->b = nic_open(1);
	self->a->gid_index = variant->gid_index;
	self->b->gid_index = variant->gid_index;
}

FIXTURE_TEARDOWN(ethernet)
{
}

static char *ip_address(const struct nic *nic)
{
	union ibv_gid gid = nic_gid(nic);
	char text[INET6_ADDRSTRLEN];

	if (nic->gid_index == GID_IPV4)
		return strdup(inet_ntop(AF_INET, gid.raw + 12, text, sizeof(text)));
	return strdup(inet_ntop(AF_INET6, gid.raw, text, sizeof(text)));
}

static uint64_t received(const struct nic *nic)
{
	char *path = format("device/net/%s/statistics/rx_bytes", nic_netdev(nic));

	return strtoull(nic_attr(nic, path), NULL, 10);
}

/* Both addresses are this guest's, so check that the wire was used. */
static void echo(struct __test_metadata *_metadata, const struct nic *a,
		 const struct nic *b, int size)
{
	char *source = a->gid_index == GID_IPV4 ? ip_address(a) : nic_netdev(a);
	uint64_t to_a = received(a), to_b = received(b);
	char *output = run("ping -n -A -c %d -w %d -s %d -p a5c3 -I %s %s 2>&1",
			   PINGS, PATIENCE_S, size, source, ip_address(b));

	EXPECT_NULL(strstr(output, "wrong data"));
	EXPECT_GE(received(a) - to_a, PINGS * size);
	EXPECT_GE(received(b) - to_b, PINGS * size);
}

TEST_F(ethernet, ping)
{
	echo(_metadata, self->a, self->b, 17);
}

/* Fragments of the full MTU, back to back. */
TEST_F(ethernet, big_ping)
{
	echo(_metadata, self->b, self->a, 40001);
}

TEST_HARNESS_MAIN
