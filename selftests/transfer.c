// SPDX-License-Identifier: GPL-2.0-only
/*
 * SEND, WRITE and READ on a reliable connection carry exactly their bytes.
 */
#include <endian.h>

#include "kselftest_harness.h"
#include "lib/rig.h"

#define REGION		(260 * 1024)
#define MARGIN		64
#define SGES		4
#define INLINE		512
#define IMM		0x12345678

/* Around a TLP, a packet and a page; and many packets. */
static const size_t sizes[] = {
	0, 1, 3, 63, 255, 256, 257, 1023, 1025, 4095, 4096, 4097, 65537, 262147,
};

FIXTURE(transfer) {
	struct end *a, *b;
	struct buf local, remote;
};

FIXTURE_VARIANT(transfer) {
	int peer;
	int gid_index;
	unsigned int access;
	enum ibv_mtu mtu;
};

FIXTURE_VARIANT_ADD(transfer, loopback) {
	0, GID_IPV4, ACCESS_ALL, IBV_MTU_4096
};

FIXTURE_VARIANT_ADD(transfer, loopback_link_local_relaxed) {
	0, GID_LINK_LOCAL, ACCESS_RELAXED, IBV_MTU_256
};

FIXTURE_VARIANT_ADD(transfer, two_nics_relaxed) {
	1, GID_IPV4, ACCESS_RELAXED, IBV_MTU_4096
};

FIXTURE_VARIANT_ADD(transfer, two_nics_link_local) {
	1, GID_LINK_LOCAL, ACCESS_ALL, IBV_MTU_1024
};

FIXTURE_SETUP(transfer)
{
	struct nic *a = nic_open(0), *b = nic_open(variant->peer);
	struct pair pair;

	a->gid_index = variant->gid_index;
	b->gid_index = variant->gid_index;
	pair = pair_create(a, b, .mtu = variant->mtu, .cap.max_send_sge = SGES,
			   .cap.max_recv_sge = SGES,
			   .cap.max_inline_data = INLINE);
	self->a = pair.a;
	self->b = pair.b;
	self->local = buf_alloc(a, REGION, variant->access);
	self->remote = buf_alloc(b, REGION, variant->access);
}

FIXTURE_TEARDOWN(transfer)
{
	pair_destroy((struct pair){ self->a, self->b });
	buf_free(self->local);
	buf_free(self->remote);
}

/* At an odd address, with clear margins. */
static struct buf landing(struct buf region, size_t len)
{
	memset(region.data, 0, len + 3 * MARGIN);
	return slice(region, MARGIN + 3, len);
}

static struct buf message(struct buf region, size_t len)
{
	struct buf buf = slice(region, 1, len);

	buf_fill(buf, len);
	return buf;
}

static bool arrived(struct buf buf)
{
	struct buf before = { buf.data - MARGIN, MARGIN };
	struct buf after = { buf.data + buf.len, MARGIN };

	return buf_matches(buf, buf.len) && buf_is_zero(before) &&
	       buf_is_zero(after);
}

TEST_F(transfer, send)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(sizes); i++) {
		struct buf to = landing(self->remote, sizes[i / 2]);
		bool imm = i % 2;
		struct ibv_wc wc;

		post_recv(self->b, ~i, slice(self->remote, MARGIN + 3, to.len + 9));
		post(self->a, imm ? IBV_WR_SEND_WITH_IMM : IBV_WR_SEND, .id = i,
		     .local = message(self->local, to.len), .imm = IMM);

		wc = wait_ok(self->b->recv_cq);
		ASSERT_TRUE(arrived(to))
			TH_LOG("%zu bytes", to.len);
		EXPECT_EQ(~i, wc.wr_id);
		EXPECT_EQ(IBV_WC_RECV, wc.opcode);
		EXPECT_EQ(to.len, wc.byte_len);
		EXPECT_EQ(self->b->qp->qp_num, wc.qp_num);
		EXPECT_EQ(imm ? IBV_WC_WITH_IMM : 0, wc.wc_flags);
		EXPECT_TRUE(!imm || be32toh(wc.imm_data) == IMM);

		wc = wait_ok(self->a->send_cq);
		EXPECT_EQ(i, wc.wr_id);
		EXPECT_EQ(IBV_WC_SEND, wc.opcode);
		EXPECT_EQ(self->a->qp->qp_num, wc.qp_num);
	}
}

TEST_F(transfer, write)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct buf to = landing(self->remote, sizes[i]);

		post(self->a, IBV_WR_RDMA_WRITE, .remote = to,
		     .local = message(self->local, to.len));
		EXPECT_EQ(IBV_WC_RDMA_WRITE, wait_ok(self->a->send_cq).opcode);
		rig_settle((struct rig){ self->a, self->b });
		ASSERT_TRUE(arrived(to))
			TH_LOG("%zu bytes", to.len);
	}
	EXPECT_TRUE(cq_is_empty(self->b->recv_cq));
}

TEST_F(transfer, write_with_immediate)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct buf to = landing(self->remote, sizes[i]);
		struct ibv_wc wc;

		post_recv(self->b, i, (struct buf){});
		post(self->a, IBV_WR_RDMA_WRITE_WITH_IMM, .remote = to,
		     .local = message(self->local, to.len), .imm = IMM + i);

		wc = wait_ok(self->b->recv_cq);
		ASSERT_TRUE(arrived(to))
			TH_LOG("%zu bytes", to.len);
		EXPECT_EQ(i, wc.wr_id);
		EXPECT_EQ(IBV_WC_RECV_RDMA_WITH_IMM, wc.opcode);
		EXPECT_EQ(to.len, wc.byte_len);
		EXPECT_EQ(IBV_WC_WITH_IMM, wc.wc_flags);
		EXPECT_EQ(IMM + i, be32toh(wc.imm_data));
		EXPECT_EQ(IBV_WC_RDMA_WRITE, wait_ok(self->a->send_cq).opcode);
	}
}

TEST_F(transfer, read)
{
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct buf to = landing(self->local, sizes[i]);
		struct ibv_wc wc;

		post(self->a, IBV_WR_RDMA_READ, .local = to,
		     .remote = message(self->remote, to.len));
		wc = wait_ok(self->a->send_cq);
		ASSERT_TRUE(arrived(to))
			TH_LOG("%zu bytes", to.len);
		EXPECT_EQ(IBV_WC_RDMA_READ, wc.opcode);
		EXPECT_EQ(to.len, wc.byte_len);
	}
}

/* With nothing to transfer, no key is looked at. */
TEST_F(transfer, no_data_needs_no_key)
{
	post(self->a, IBV_WR_RDMA_WRITE);
	post(self->a, IBV_WR_RDMA_READ);
	EXPECT_EQ(IBV_WC_RDMA_WRITE, wait_ok(self->a->send_cq).opcode);
	EXPECT_EQ(IBV_WC_RDMA_READ, wait_ok(self->a->send_cq).opcode);
}

TEST_F(transfer, inline_data_is_copied_by_the_post)
{
	static const size_t lengths[] = { 1, 15, 16, 17, 257, INLINE };
	uint8_t unregistered[INLINE];

	for (size_t i = 0; i < 2 * ARRAY_SIZE(lengths); i++) {
		struct buf to = landing(self->remote, lengths[i / 2]);
		struct buf from = { unregistered, to.len };

		buf_fill(from, to.len);
		post_recv(self->b, 0, to);
		post(self->a, i % 2 ? IBV_WR_SEND : IBV_WR_RDMA_WRITE_WITH_IMM,
		     .local = from, .remote = to, .flags = IBV_SEND_INLINE);
		explicit_bzero(unregistered, sizeof(unregistered));

		EXPECT_EQ(to.len, wait_ok(self->b->recv_cq).byte_len);
		ASSERT_TRUE(arrived(to))
			TH_LOG("%zu bytes", to.len);
		wait_ok(self->a->send_cq);
	}
}

/* Two ways to cut up one message. Neither cuts where a packet ends. */
#define LIST_BYTES	9001
static const size_t cuts[][SGES] = { { 1, 4100, 0, 4900 }, { 5000, 7, 3993, 1 } };

/* The pieces lie in the region in falling order. */
static void make_list(struct ibv_sge *list, struct buf region, const size_t *cut)
{
	for (int i = 0; i < SGES; i++)
		list[i] = buf_sge(slice(region, (SGES - i) * 8191, cut[i]));
}

static void scatter(const struct ibv_sge *list, unsigned int seed)
{
	uint8_t whole[LIST_BYTES], *next = whole;

	buf_fill((struct buf){ whole, LIST_BYTES }, seed);
	for (int i = 0; i < SGES; next += list[i++].length)
		memcpy((void *)list[i].addr, next, list[i].length);
}

static bool gathers_to(const struct ibv_sge *list, unsigned int seed)
{
	uint8_t whole[LIST_BYTES], *next = whole;

	for (int i = 0; i < SGES; i++)
		next = mempcpy(next, (void *)list[i].addr, list[i].length);
	return buf_matches((struct buf){ whole, LIST_BYTES }, seed);
}

static void complete_list(struct end *end, enum ibv_wr_opcode opcode,
			  struct ibv_sge *list, struct buf remote)
{
	struct work work = { .opcode = opcode, .remote = remote };
	struct ibv_send_wr wr, *bad;
	struct ibv_sge unused;

	work_to_wr(end, work, &wr, &unused);
	wr.sg_list = list;
	wr.num_sge = SGES;
	must_0(ibv_post_send(end->qp, &wr, &bad));
	wait_ok(end->send_cq);
}

TEST_F(transfer, scatter_lists)
{
	struct buf flat = slice(self->remote, REGION / 2, LIST_BYTES);
	struct ibv_sge local[SGES], remote[SGES];
	struct ibv_recv_wr *bad, wr = { .sg_list = remote, .num_sge = SGES };

	make_list(local, self->local, cuts[0]);
	make_list(remote, self->remote, cuts[1]);

	scatter(local, 1);
	ASSERT_EQ(0, ibv_post_recv(self->b->qp, &wr, &bad));
	complete_list(self->a, IBV_WR_SEND, local, (struct buf){});
	EXPECT_EQ(LIST_BYTES, wait_ok(self->b->recv_cq).byte_len);
	EXPECT_TRUE(gathers_to(remote, 1));

	scatter(local, 2);
	complete_list(self->a, IBV_WR_RDMA_WRITE, local, flat);
	rig_settle((struct rig){ self->a, self->b });
	EXPECT_TRUE(buf_matches(flat, 2));

	buf_fill(flat, 3);
	complete_list(self->a, IBV_WR_RDMA_READ, local, flat);
	EXPECT_TRUE(gathers_to(local, 3));
}

/* Both queues and both CQs go round their rings and past position 2^32. */
TEST_F(transfer, stream_stays_in_order)
{
	const unsigned int total = 1000, window = 32, len = 100;

	for (unsigned int i = 0; i < total + window; i++) {
		struct buf from = slice(self->local, i % window * len, len);
		struct buf to = slice(self->remote, i % window * len, len);

		if (i >= window) {
			ASSERT_EQ(i - window, wait_ok(self->b->recv_cq).wr_id);
			ASSERT_TRUE(buf_matches(to, i - window));
			ASSERT_EQ(i - window, wait_ok(self->a->send_cq).wr_id);
		}
		if (i < total) {
			buf_fill(from, i);
			post_recv(self->b, i, to);
			post(self->a, IBV_WR_SEND, .id = i, .local = from);
		}
	}
}

TEST_HARNESS_MAIN
