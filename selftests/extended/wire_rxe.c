// SPDX-License-Identifier: GPL-2.0-only
/*
 * ronic and Linux's rxe understand each other. Both guests run this, and each is
 * requester and responder in every test. Between them the tests use every opcode.
 */
#include <endian.h>

#include "lib/expect.h"
#include "lib/flow.h"
#include "lib/peer.h"

#define OPERATIONS	300
#define ACCESS		(ACCESS_ALL | IBV_ACCESS_MW_BIND | IBV_ACCESS_FLUSH_GLOBAL)
#define PATIENT(...)	TEST_F_TIMEOUT(__VA_ARGS__, 120)

/* The last part of an address is the guest's rank, plus one. */
#define IPV4		"::ffff:192.0.2.%d"
#define LINK_LOCAL	"fe80::5054:ff:fe00:20%d"
#define IPV6		"2001:db8::%d"
#define VLAN_IPV4	"::ffff:198.51.100.%d"
#define VLAN_IPV6	"2001:db8:7::%d"

static bool is_ronic(void)
{
	return guest_rank() == 0;
}

static struct nic *open_own(void)
{
	return nic_open_name(is_ronic() ? "ronic0" : "rxe0");
}

static void add_addresses(const struct nic *nic)
{
	const char *netdev = nic_netdev(nic);
	int host = guest_rank() + 1;

	if (!access("/sys/class/net/vlan7", F_OK))
		return;
	run("ip address add " IPV6 "/64 dev %s", host, netdev);
	run("ip link add vlan7 up link %s type vlan id 7", netdev);
	run("ip address add 198.51.100.%d/24 dev vlan7", host);
	run("ip address add " VLAN_IPV6 "/64 dev vlan7", host);
}

FIXTURE(rxe) {
	struct nic *nic;
	int peer;
	struct buf own, peers;	/* where data lands */
	struct buf message;
};

FIXTURE_VARIANT(rxe) {
	const char *address;
	enum ibv_mtu mtu;
};

FIXTURE_VARIANT_ADD(rxe, ipv4_mtu_4096) { IPV4, IBV_MTU_4096 };
FIXTURE_VARIANT_ADD(rxe, link_local_mtu_2048) { LINK_LOCAL, IBV_MTU_2048 };
FIXTURE_VARIANT_ADD(rxe, ipv6_mtu_1024) { IPV6, IBV_MTU_1024 };
FIXTURE_VARIANT_ADD(rxe, vlan_ipv4_mtu_256) { VLAN_IPV4, IBV_MTU_256 };
FIXTURE_VARIANT_ADD(rxe, vlan_ipv6_mtu_512) { VLAN_IPV6, IBV_MTU_512 };

FIXTURE_SETUP(rxe)
{
	const char *address = format(variant->address, guest_rank() + 1);
	struct nic *nic = open_own();

	add_addresses(nic);
	wait_until((nic->gid_index = gid_index_of(nic, address)) >= 0);
	self->nic = nic;
	self->peer = peer_connect(!guest_rank());
	self->own = buf_alloc(nic, RIG_BYTES, ACCESS);
	self->peers = peer_buf(self->peer, self->own);
	self->message = buf_alloc(nic, RIG_BYTES, ACCESS);
	buf_fill(self->message, guest_rank());
}

FIXTURE_TEARDOWN(rxe)
{
	if (is_ronic()) {
		EXPECT_EQ(0, counter(self->nic, "rx_bad_icrc"));
		EXPECT_EQ(0, counter(self->nic, "rx_malformed"));
	}
}

/* Checks and clears the start of what has landed. */
static bool has_peers_message(struct buf buf, size_t len)
{
	bool matches = buf_matches(slice(buf, 0, len), !guest_rank());

	memset(buf.data, 0, len);
	return matches;
}

PATIENT(rxe, rc_mix)
{
	struct flow *flow = flow_create(self->nic, variant->mtu, OPERATIONS);

	flow_connect_to(flow, self->peer, 0);
	peer_meet(self->peer);
	flows_run(&flow, 1);
	peer_meet(self->peer);
	flows_finish(&flow, 1);
}

PATIENT(rxe, uc)
{
	struct end *end = end_create(self->nic, .type = IBV_QPT_UC, .mtu = variant->mtu);
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE_WITH_IMM,
		IBV_WR_RDMA_WRITE,
	};

	peer_connect_end(self->peer, end);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(opcodes); i++) {
		size_t len = i % 2 ? 5 * (64 << variant->mtu) + 1 : 3;

		post_recv(end, 0, self->own);
		peer_meet(self->peer);
		post(end, opcodes[i / 2], .local = slice(self->message, 0, len),
		     .remote = self->peers);
		if (opcodes[i / 2] == IBV_WR_RDMA_WRITE)
			post(end, IBV_WR_SEND);
		wait_ok(end->recv_cq);
		EXPECT_TRUE(has_peers_message(self->own, len));
	}
	peer_meet(self->peer);
}

PATIENT(rxe, ud)
{
	struct end *end = end_create(self->nic, .type = IBV_QPT_UD);
	struct buf payload = slice(self->own, GRH_SIZE, RIG_BYTES - GRH_SIZE);

	peer_connect_end(self->peer, end);
	for (int imm = 0; imm < 2; imm++) {
		size_t len = imm ? 128 << variant->mtu : 101;
		struct ibv_wc wc;

		post_recv(end, 0, self->own);
		peer_meet(self->peer);
		post(end, imm ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND, .imm = 77,
		     .local = slice(self->message, 0, len));
		wc = wait_ok(end->recv_cq);
		EXPECT_EQ(GRH_SIZE + len, wc.byte_len);
		EXPECT_EQ(end->peer_qpn, wc.src_qp);
		EXPECT_TRUE(!imm || be32toh(wc.imm_data) == 77);
		EXPECT_TRUE(has_peers_message(payload, len));
	}
	peer_meet(self->peer);
}

static void invalidate_each_others_window(struct __test_metadata *_metadata,
					  FIXTURE_DATA(rxe) * self,
					  struct end *end, size_t len)
{
	struct ibv_mw *mw = must(ibv_alloc_mw(self->nic->pd, IBV_MW_TYPE_2));
	struct buf window = post_bind(end, mw, self->own, IBV_ACCESS_REMOTE_WRITE);
	struct work send = { IBV_WR_SEND_WITH_INV, 0, slice(self->message, 0, len) };

	wait_ok(end->send_cq);
	post_recv(end, 0, self->own);
	post_invalidate(end, send, peer_buf(self->peer, window).rkey);
	wait_ok(end->send_cq);
	EXPECT_EQ(window.rkey, wait_ok(end->recv_cq).invalidated_rkey);
	EXPECT_TRUE(has_peers_message(self->own, len));
}

PATIENT(rxe, rc_extensions_and_naks)
{
	struct end *end = end_create(self->nic, .mtu = variant->mtu);
	struct buf to = self->peers;
	struct ibv_qp_ex *qp;

	end_extend(end, IBV_QP_EX_WITH_ATOMIC_WRITE);
	peer_connect_end(self->peer, end);
	invalidate_each_others_window(_metadata, self, end, 5);
	invalidate_each_others_window(_metadata, self, end, RIG_BYTES);

	peer_meet(self->peer);
	qp = batch_start(end);
	ibv_wr_atomic_write(qp, to.rkey, (uintptr_t)to.data, self->message.data);
	ASSERT_EQ(0, ibv_wr_complete(qp));
	wait_ok(end->send_cq);
	peer_meet(self->peer);
	EXPECT_TRUE(has_peers_message(self->own, 8));

	/* Receiver not ready. */
	post(end, IBV_WR_SEND, .local = self->message);
	peer_meet(self->peer);
	give_it_time();
	post_recv(end, 0, self->own);
	wait_ok(end->send_cq);
	wait_ok(end->recv_cq);
	EXPECT_TRUE(has_peers_message(self->own, RIG_BYTES));

	/* An error takes both QPs with it, so take turns. */
	to.rkey ^= 1;
	for (int turn = 0; turn < 2; turn++) {
		end = end_create(self->nic, .mtu = variant->mtu);
		peer_connect_end(self->peer, end);
		if (turn == guest_rank()) {
			post(end, IBV_WR_RDMA_WRITE, .local = self->message, .remote = to);
			EXPECT_STATUS(IBV_WC_REM_ACCESS_ERR, end->send_cq);
		}
		peer_meet(self->peer);
	}
}

/* rping has the server READ and WRITE the client's data, which checks it. */
PATIENT(rxe, rdma_cm)
{
	const char *zone = strcmp(variant->address, LINK_LOCAL) ? "" :
			   format("%%%s", nic_netdev(self->nic));

	for (int server = 0; server < 2; server++) {
		const char *address = format(variant->address, server + 1);
		char *rping;
		FILE *pipe;

		if (!strncmp(address, "::ffff:", 7))
			address += 7;
		rping = format("timeout 60 rping -C 5 -S 10000 -V -a %s%s", address, zone);
		if (server != guest_rank()) {
			peer_meet(self->peer);
			run("%s -c 2>&1", rping);
			continue;
		}
		pipe = must(popen(format("%s -s >/dev/null 2>&1", rping), "r"));
		wait_until(strstr(run("rdma resource show cm_id"), "LISTEN"));
		peer_meet(self->peer);
		EXPECT_EQ(0, pclose(pipe));
	}
}

/*
 * For the capture. rxe cannot take part: it computes a FLUSH packet's ICRC over
 * the transport headers twice, so that only another rxe accepts it.
 */
TEST(flush_in_loopback)
{
	struct nic *nic = open_own();
	struct buf buf = buf_alloc(nic, 8, ACCESS);
	struct end *end = end_create(nic);
	struct ibv_qp_ex *qp;

	end_extend(end, IBV_QP_EX_WITH_FLUSH);
	end_connect(end, end_address(end));
	modify(end, IBV_QP_ACCESS_FLAGS, .qp_access_flags = ACCESS);
	qp = batch_start(end);
	ibv_wr_flush(qp, buf.rkey, (uintptr_t)buf.data, buf.len, IBV_FLUSH_GLOBAL,
		     IBV_FLUSH_RANGE);
	ASSERT_EQ(0, ibv_wr_complete(qp));
	EXPECT_STATUS(IBV_WC_SUCCESS, end->send_cq);
}

TEST_HARNESS_MAIN
