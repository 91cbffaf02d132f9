// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each QP in a group gets one copy of a datagram, on the sender's NIC too.
 */
#include <arpa/inet.h>

#include "lib/expect.h"

#define MULTICAST_QPN	0xffffff
#define MEMBERS		4	/* two on each NIC; the first one sends */
#define LEN		333

FIXTURE(multicast) {
	struct end *end[MEMBERS];
	struct buf inbox[MEMBERS];
	struct buf message;
	union ibv_gid group, other_group;
};

FIXTURE_VARIANT(multicast) {
	int gid_index;
	const char *group;
};

FIXTURE_VARIANT_ADD(multicast, ipv4) { GID_IPV4, "::ffff:239.1.2.3" };
FIXTURE_VARIANT_ADD(multicast, ipv6) { GID_LINK_LOCAL, "ff0e::1:2:3" };

FIXTURE_SETUP(multicast)
{
	struct nic *nic[] = { nic_open(0), nic_open(1) };

	ASSERT_EQ(1, inet_pton(AF_INET6, variant->group, &self->group));
	self->other_group = self->group;
	self->other_group.raw[15]++;

	for (int i = 0; i < MEMBERS; i++) {
		struct end *end = end_create(nic[i / 2], .type = IBV_QPT_UD);

		nic[i / 2]->gid_index = variant->gid_index;
		end_connect(end, (struct address){ self->group, MULTICAST_QPN });
		self->end[i] = end;
		self->inbox[i] = buf_alloc(end->nic, GRH_SIZE + LEN, ACCESS_ALL);
		for (int j = 0; j < 4; j++)
			post_recv(end, j, self->inbox[i]);
	}
	self->message = buf_alloc(nic[0], LEN, ACCESS_ALL);
	buf_fill(self->message, 1);
}

FIXTURE_TEARDOWN(multicast)
{
}

/* Sends to the group, then to each QP alone. Returns their copies as digits. */
static char *copies(FIXTURE_DATA(multicast) * self)
{
	struct end *sender = self->end[0];
	char digits[MEMBERS + 1] = {};

	post(sender, IBV_WR_SEND, .local = self->message);
	wait_ok(sender->send_cq);

	for (int i = 0; i < MEMBERS; i++) {
		struct ibv_ah_attr path = path_to(sender->nic,
						  nic_gid(self->end[i]->nic));
		struct end direct = *sender;
		struct ibv_wc wc;

		direct.ah = must(ibv_create_ah(sender->nic->pd, &path));
		direct.peer_qpn = self->end[i]->qp->qp_num;
		post(&direct, IBV_WR_SEND);
		wait_ok(sender->send_cq);

		digits[i] = '0';
		while ((wc = wait_ok(self->end[i]->recv_cq)).byte_len > GRH_SIZE) {
			must(wc.src_qp == sender->qp->qp_num);
			must(buf_matches(slice(self->inbox[i], GRH_SIZE, LEN), 1));
			digits[i]++;
		}
	}
	return strdup(digits);
}

TEST_F(multicast, one_copy_each_until_detached)
{
	for (int i = 0; i < MEMBERS; i++)
		ASSERT_EQ(0, ibv_attach_mcast(self->end[i]->qp, &self->group, 0));
	ASSERT_EQ(0, ibv_attach_mcast(self->end[3]->qp, &self->group, 0));
	EXPECT_STREQ("1111", copies(self));

	ASSERT_EQ(0, ibv_detach_mcast(self->end[0]->qp, &self->group, 0));
	ASSERT_EQ(0, ibv_detach_mcast(self->end[3]->qp, &self->group, 0));
	EXPECT_STREQ("0110", copies(self));
}

TEST_F(multicast, other_groups_get_nothing)
{
	for (int i = 0; i < MEMBERS; i++)
		ASSERT_EQ(0, ibv_attach_mcast(self->end[i]->qp,
					      i % 2 ? &self->other_group :
						      &self->group, 0));
	EXPECT_STREQ("1010", copies(self));
}

/* A LID means nothing to RoCE, but the kernel counts an attachment for each. */
TEST_F(multicast, one_group_under_two_lids)
{
	struct ibv_qp *qp = self->end[1]->qp;

	ASSERT_EQ(0, ibv_attach_mcast(qp, &self->group, 0xc000));
	ASSERT_EQ(0, ibv_attach_mcast(qp, &self->group, 0xc001));
	EXPECT_STREQ("0100", copies(self));

	EXPECT_EQ(0, ibv_detach_mcast(qp, &self->group, 0xc000));
	EXPECT_EQ(0, ibv_detach_mcast(qp, &self->group, 0xc001));
	EXPECT_EQ(0, ibv_destroy_qp(qp));
}

TEST_F(multicast, refusals)
{
	const struct nic *nic = self->end[0]->nic;
	struct ibv_qp *qp = self->end[0]->qp;
	union ibv_gid unicast = nic_gid(nic);
	struct end *connected = end_create(nic);

	EXPECT_EQ(EINVAL, ibv_attach_mcast(qp, &unicast, 0));
	EXPECT_EQ(EINVAL, ibv_attach_mcast(connected->qp, &self->group, 0));
	EXPECT_EQ(EINVAL, ibv_detach_mcast(qp, &self->group, 0));

	ASSERT_EQ(0, ibv_attach_mcast(qp, &self->group, 0));
	EXPECT_EQ(EBUSY, ibv_destroy_qp(qp));
	EXPECT_EQ(0, ibv_detach_mcast(qp, &self->group, 0));
	EXPECT_EQ(0, ibv_destroy_qp(qp));
}

TEST_HARNESS_MAIN
