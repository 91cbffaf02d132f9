// SPDX-License-Identifier: GPL-2.0-only
/*
 * Datagrams, their GRH and Q_Key, and address handles.
 */
#include <endian.h>
#include <netinet/ip.h>

#include "lib/expect.h"

#define MTU		4096
/* UDP, BTH, DETH and ICRC. */
#define OVERHEAD	(8 + 12 + 8 + 4)

FIXTURE(ud) {
	struct rig rig;
};

FIXTURE_VARIANT(ud) {
	int peer;
	int gid_index;
};

FIXTURE_VARIANT_ADD(ud, loopback_ipv4) { 0, GID_IPV4 };
FIXTURE_VARIANT_ADD(ud, loopback_ipv6) { 0, GID_LINK_LOCAL };
FIXTURE_VARIANT_ADD(ud, two_nics_ipv4) { 1, GID_IPV4 };
FIXTURE_VARIANT_ADD(ud, two_nics_ipv6) { 1, GID_LINK_LOCAL };

FIXTURE_SETUP(ud)
{
	struct rig r = rig_prepare(variant->peer, .type = IBV_QPT_UD);

	((struct nic *)r.a->nic)->gid_index = variant->gid_index;
	((struct nic *)r.b->nic)->gid_index = variant->gid_index;
	self->rig = rig_connect(r);
}

FIXTURE_TEARDOWN(ud)
{
}

TEST_F(ud, payload_follows_the_grh)
{
	static const size_t sizes[] = { 0, 1, 255, 1026, MTU };
	struct rig r = self->rig;

	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		size_t len = sizes[i / 2];
		bool imm = i % 2;
		struct ibv_wc wc;

		memset(r.remote.data, 0, GRH_SIZE + len);
		post_recv(r.b, i, slice(r.remote, 0, GRH_SIZE + len));
		post(r.a, imm ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND, .imm = i,
		     .local = slice(r.local, 0, len));
		wc = wait_ok(r.b->recv_cq);
		EXPECT_EQ(i, wc.wr_id);
		EXPECT_EQ(GRH_SIZE + len, wc.byte_len);
		EXPECT_EQ(r.a->qp->qp_num, wc.src_qp);
		EXPECT_EQ(IBV_WC_GRH | (imm ? IBV_WC_WITH_IMM : 0), wc.wc_flags);
		EXPECT_TRUE(!imm || be32toh(wc.imm_data) == i);
		EXPECT_TRUE(buf_matches(slice(r.remote, GRH_SIZE, len), RIG_SEED));
		EXPECT_EQ(IBV_WC_SEND, wait_ok(r.a->send_cq).opcode);
	}
}

TEST_F(ud, grh_is_the_ip_header_and_leads_back)
{
	struct rig r = self->rig;
	union ibv_gid from = nic_gid(r.a->nic), to = nic_gid(r.b->nic);
	struct ibv_ah_attr path = path_to(r.a->nic, to);
	struct iphdr *ip = (void *)(r.remote.data + GRH_SIZE - sizeof(*ip));
	struct ibv_grh *grh = (void *)r.remote.data;
	struct ibv_wc wc;

	path.grh.traffic_class = 0x68;
	path.grh.flow_label = 0x12345;
	r.a->ah = must(ibv_create_ah(r.a->nic->pd, &path));
	post_recv(r.b, 0, r.remote);
	post(r.a, IBV_WR_SEND, .local = slice(r.local, 0, 100));
	wc = wait_ok(r.b->recv_cq);

	if (variant->gid_index == GID_IPV4) {
		EXPECT_EQ(SL_IPV4, wc.sl);
		EXPECT_EQ(4, (int)ip->version);
		EXPECT_EQ(0x68, ip->tos);
		EXPECT_EQ(sizeof(*ip) + OVERHEAD + 100, be16toh(ip->tot_len));
		EXPECT_EQ(IPPROTO_UDP, ip->protocol);
		EXPECT_EQ(0, memcmp(&ip->saddr, from.raw + 12, 4));
		EXPECT_EQ(0, memcmp(&ip->daddr, to.raw + 12, 4));
	} else {
		EXPECT_EQ(SL_IPV6, wc.sl);
		EXPECT_EQ(0x66812345, be32toh(grh->version_tclass_flow));
		EXPECT_EQ(OVERHEAD + 100, be16toh(grh->paylen));
		EXPECT_EQ(IPPROTO_UDP, grh->next_hdr);
		EXPECT_EQ(0, memcmp(&grh->sgid, &from, sizeof(from)));
		EXPECT_EQ(0, memcmp(&grh->dgid, &to, sizeof(to)));
	}

	r.b->ah = must(ibv_create_ah_from_wc(r.b->nic->pd, &wc, grh, PORT));
	post_recv(r.a, 0, r.local);
	post(r.b, IBV_WR_SEND);
	EXPECT_EQ(r.b->qp->qp_num, wait_ok(r.a->recv_cq).src_qp);
}

static void send_with_qkey(struct end *end, uint32_t qkey, uint32_t imm)
{
	struct work work = { IBV_WR_SEND_WITH_IMM, .imm = imm };
	struct ibv_send_wr wr, *bad;
	struct ibv_sge sge;

	work_to_wr(end, work, &wr, &sge);
	wr.wr.ud.remote_qkey = qkey;
	must_0(ibv_post_send(end->qp, &wr, &bad));
	wait_ok(end->send_cq);
}

static uint32_t next_immediate(struct end *end)
{
	return be32toh(wait_ok(end->recv_cq).imm_data);
}

TEST(qkey_must_match)
{
	struct rig r = rig_create(1, .type = IBV_QPT_UD);

	for (int i = 0; i < 3; i++)
		post_recv(r.b, i, r.remote);
	send_with_qkey(r.a, QKEY + 1, 1);
	send_with_qkey(r.a, QKEY, 2);
	EXPECT_EQ(2, next_immediate(r.b));

	/* The top bit stands for the sending QP's own. */
	send_with_qkey(r.a, 0x80000000, 3);
	EXPECT_EQ(3, next_immediate(r.b));

	modify(r.b, IBV_QP_QKEY, .qkey = 7);
	EXPECT_EQ(7, end_query(r.b).qkey);
	send_with_qkey(r.a, QKEY, 4);
	send_with_qkey(r.a, 0x80000007, 5);
	send_with_qkey(r.a, 7, 6);
	EXPECT_EQ(6, next_immediate(r.b));
}

TEST(dropped_without_a_receive_or_a_qp)
{
	struct rig r = rig_create(1, .type = IBV_QPT_UD);
	uint64_t dropped = counter(r.b->nic, "rx_no_buffer");
	struct pair connected = pair_create(r.a->nic, r.b->nic);

	send_with_qkey(r.a, QKEY, 1);
	wait_until(counter(r.b->nic, "rx_no_buffer") > dropped);

	post_recv(r.b, 0, r.remote);
	post_recv(connected.b, 0, r.remote);
	r.a->peer_qpn = connected.b->qp->qp_num;
	send_with_qkey(r.a, QKEY, 2);
	r.a->peer_qpn = 0xfffffe;
	send_with_qkey(r.a, QKEY, 3);
	r.a->peer_qpn = r.b->qp->qp_num;
	send_with_qkey(r.a, QKEY, 4);
	EXPECT_EQ(4, next_immediate(r.b));
	EXPECT_TRUE(cq_is_empty(connected.b->recv_cq));
}

/* C10-93.1.1: no packet, and no error either. */
TEST(longer_than_the_mtu)
{
	struct rig r = rig_create(0, .type = IBV_QPT_UD);

	post_recv(r.b, 0, r.remote);
	post(r.a, IBV_WR_SEND, .local = slice(r.local, 0, MTU + 1));
	EXPECT_STATUS(IBV_WC_SUCCESS, r.a->send_cq);
	send_with_qkey(r.a, QKEY, 1);
	EXPECT_EQ(1, next_immediate(r.b));
}

/* As when a program forgets the room for the GRH. The next one gets the entry. */
TEST(longer_than_the_receive)
{
	const size_t len = 100, room = GRH_SIZE + len - 1;
	struct rig r = rig_create(0, .type = IBV_QPT_UD);

	post_recv(r.b, 0, slice(r.remote, 0, room));
	post(r.a, IBV_WR_SEND, .local = slice(r.local, 0, len));
	EXPECT_STATUS(IBV_WC_SUCCESS, r.a->send_cq);
	send_with_qkey(r.a, QKEY, 1);
	EXPECT_EQ(1, next_immediate(r.b));
	EXPECT_TRUE(buf_is_zero(slice(r.remote, room, len)));
}

TEST(bad_requests_and_addresses)
{
	struct rig r = rig_create(0, .type = IBV_QPT_UD);
	const struct ibv_ah_attr good = path_to(r.a->nic, nic_gid(r.b->nic));
	struct ibv_pd *pd = r.a->nic->pd;
	struct ibv_ah_attr path;

	EXPECT_EQ(EINVAL, try_post(r.a, (struct work){ IBV_WR_RDMA_WRITE }));

	path = good;
	path.is_global = 0;
	EXPECT_REFUSED(EINVAL, ibv_create_ah(pd, &path));
	path = good;
	path.port_num = PORT + 1;
	EXPECT_REFUSED(EINVAL, ibv_create_ah(pd, &path));
	path = good;
	path.grh.sgid_index = port_attr(r.a->nic).gid_tbl_len - 1;
	EXPECT_NULL(ibv_create_ah(pd, &path));
}

TEST_HARNESS_MAIN
