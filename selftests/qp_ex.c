// SPDX-License-Identifier: GPL-2.0-only
/*
 * Posting with ibv_wr_*(). Atomic write and flush have tests of their own.
 */
#include <endian.h>

#include "lib/expect.h"

#define UD_OPS	(IBV_QP_EX_WITH_SEND | IBV_QP_EX_WITH_SEND_WITH_IMM)
#define RC_OPS	(UD_OPS | IBV_QP_EX_WITH_SEND_WITH_INV | IBV_QP_EX_WITH_RDMA_WRITE | \
		 IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM | IBV_QP_EX_WITH_RDMA_READ | \
		 IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP | IBV_QP_EX_WITH_LOCAL_INV | \
		 IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD | IBV_QP_EX_WITH_BIND_MW)
#define LEN	100

static struct rig extended(enum ibv_qp_type type)
{
	struct rig r = rig_prepare(0, .type = type, .cap.max_send_sge = 2,
				   .cap.max_inline_data = LEN);

	end_extend(r.a, type == IBV_QPT_UD ? UD_OPS : RC_OPS);
	end_extend(r.b, type == IBV_QPT_UD ? UD_OPS : RC_OPS);
	return rig_connect(r);
}

static void set_data(struct ibv_qp_ex *qp, struct buf buf)
{
	ibv_wr_set_sge(qp, buf.lkey, (uintptr_t)buf.data, buf.len);
}

static struct buf slot(struct buf region, int i)
{
	return slice(region, i * 256, LEN);
}

static uint64_t address(struct buf remote, int i)
{
	return (uintptr_t)slot(remote, i).data;
}

TEST(each_way_to_give_data)
{
	struct rig r = extended(IBV_QPT_RC);
	struct buf from = slot(r.local, 0), back = slot(r.local, 1);
	struct ibv_sge list[] = {
		buf_sge(slice(from, 0, 7)), buf_sge(slice(from, 7, LEN - 7)),
	};
	struct ibv_data_buf pieces[] = { { from.data, 7 }, { from.data + 7, LEN - 7 } };
	static const enum ibv_wc_opcode opcodes[] = {
		IBV_WC_SEND, IBV_WC_SEND, IBV_WC_RDMA_WRITE, IBV_WC_RDMA_WRITE,
		IBV_WC_RDMA_READ,
	};
	struct ibv_qp_ex *qp = batch_start(r.a);

	post_recv(r.b, 0, slot(r.remote, 0));
	post_recv(r.b, 1, slot(r.remote, 1));
	post_recv(r.b, 2, (struct buf){});

	qp->wr_id = 0;
	ibv_wr_send(qp);
	set_data(qp, from);
	qp->wr_id++;
	ibv_wr_send_imm(qp, htobe32(11));
	ibv_wr_set_sge_list(qp, ARRAY_SIZE(list), list);
	qp->wr_id++;
	ibv_wr_rdma_write(qp, r.remote.rkey, address(r.remote, 2));
	ibv_wr_set_inline_data(qp, from.data, LEN);
	qp->wr_id++;
	ibv_wr_rdma_write_imm(qp, r.remote.rkey, address(r.remote, 3), htobe32(22));
	ibv_wr_set_inline_data_list(qp, ARRAY_SIZE(pieces), pieces);
	qp->wr_id++;
	ibv_wr_rdma_read(qp, r.remote.rkey, address(r.remote, 3));
	set_data(qp, back);
	ASSERT_EQ(0, ibv_wr_complete(qp));

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		struct ibv_wc wc = wait_ok(r.a->send_cq);

		EXPECT_EQ(i, wc.wr_id);
		EXPECT_EQ(opcodes[i], wc.opcode);
	}
	EXPECT_EQ(0, wait_ok(r.b->recv_cq).wc_flags);
	EXPECT_EQ(11, be32toh(wait_ok(r.b->recv_cq).imm_data));
	EXPECT_EQ(22, be32toh(wait_ok(r.b->recv_cq).imm_data));
	for (int i = 0; i < 4; i++)
		EXPECT_TRUE(buf_matches(slot(r.remote, i), RIG_SEED));
	EXPECT_TRUE(buf_matches(back, RIG_SEED));
}

TEST(atomics)
{
	struct rig r = extended(IBV_QPT_RC);
	uint64_t *results = (uint64_t *)r.local.data;
	struct ibv_qp_ex *qp = batch_start(r.a);

	qp->wr_flags = 0;
	ibv_wr_atomic_fetch_add(qp, r.remote.rkey, address(r.remote, 0), 5);
	set_data(qp, slice(r.local, 0, 8));
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_atomic_cmp_swp(qp, r.remote.rkey, address(r.remote, 0), 5, 9);
	set_data(qp, slice(r.local, 8, 8));
	ASSERT_EQ(0, ibv_wr_complete(qp));

	EXPECT_EQ(IBV_WC_COMP_SWAP, wait_ok(r.a->send_cq).opcode);
	EXPECT_EQ(0, results[0]);
	EXPECT_EQ(5, results[1]);
	EXPECT_EQ(9, *(uint64_t *)r.remote.data);
}

TEST(windows)
{
	struct rig r = extended(IBV_QPT_RC);
	struct buf range = buf_alloc(r.b->nic, LEN, ACCESS_ALL | IBV_ACCESS_MW_BIND);
	struct ibv_mw *mw = must(ibv_alloc_mw(r.b->nic->pd, IBV_MW_TYPE_2));
	struct ibv_mw_bind_info info = {
		range.mr, (uintptr_t)range.data, LEN, IBV_ACCESS_REMOTE_WRITE,
	};
	uint32_t first = ibv_inc_rkey(mw->rkey);
	struct ibv_qp_ex *qp = batch_start(r.b);

	range.rkey = ibv_inc_rkey(first);
	ibv_wr_bind_mw(qp, mw, first, &info);
	ibv_wr_local_inv(qp, first);
	ibv_wr_bind_mw(qp, mw, range.rkey, &info);
	ASSERT_EQ(0, ibv_wr_complete(qp));
	EXPECT_EQ(IBV_WC_BIND_MW, wait_ok(r.b->send_cq).opcode);
	EXPECT_EQ(IBV_WC_LOCAL_INV, wait_ok(r.b->send_cq).opcode);
	EXPECT_EQ(IBV_WC_BIND_MW, wait_ok(r.b->send_cq).opcode);

	post_recv(r.b, 0, (struct buf){});
	qp = batch_start(r.a);
	ibv_wr_rdma_write(qp, range.rkey, address(range, 0));
	set_data(qp, slot(r.local, 0));
	ibv_wr_send_inv(qp, range.rkey);
	ibv_wr_set_sge_list(qp, 0, NULL);
	ASSERT_EQ(0, ibv_wr_complete(qp));
	EXPECT_EQ(range.rkey, wait_ok(r.b->recv_cq).invalidated_rkey);
	EXPECT_TRUE(buf_matches(range, RIG_SEED));
}

TEST(datagram)
{
	struct rig r = extended(IBV_QPT_UD);
	struct ibv_qp_ex *qp = batch_start(r.a);

	post_recv(r.b, 0, r.remote);
	ibv_wr_send(qp);
	set_data(qp, slot(r.local, 0));
	ibv_wr_set_ud_addr(qp, r.a->ah, r.a->peer_qpn, QKEY);
	ASSERT_EQ(0, ibv_wr_complete(qp));
	EXPECT_EQ(GRH_SIZE + LEN, wait_ok(r.b->recv_cq).byte_len);
	EXPECT_TRUE(buf_matches(slice(r.remote, GRH_SIZE, LEN), RIG_SEED));
}

static struct ibv_qp_ex *batch_of_writes(struct rig r, unsigned int count)
{
	struct ibv_qp_ex *qp = batch_start(r.a);

	qp->wr_id = 1;
	while (count--) {
		ibv_wr_rdma_write(qp, r.remote.rkey, address(r.remote, 0));
		set_data(qp, slot(r.local, 0));
	}
	return qp;
}

TEST(batch_is_all_or_nothing)
{
	struct rig r = extended(IBV_QPT_RC);
	unsigned int depth = r.a->cap.max_send_wr;
	struct ibv_qp_ex *qp;

	ibv_wr_abort(batch_of_writes(r, 3));
	EXPECT_EQ(ENOMEM, ibv_wr_complete(batch_of_writes(r, depth + 1)));

	qp = batch_of_writes(r, 3);
	ibv_wr_send(qp);
	ibv_wr_set_inline_data(qp, r.local.data, r.a->cap.max_inline_data + 1);
	EXPECT_NE(0, ibv_wr_complete(qp));

	rig_settle(r);
	EXPECT_TRUE(cq_is_empty(r.a->send_cq));
	EXPECT_TRUE(buf_is_zero(r.remote));

	ASSERT_EQ(0, ibv_wr_complete(batch_of_writes(r, depth)));
	while (depth--)
		EXPECT_WC(IBV_WC_SUCCESS, 1, r.a->send_cq);
}

TEST_HARNESS_MAIN
