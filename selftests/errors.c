// SPDX-License-Identifier: GPL-2.0-only
/*
 * How each side of a reliable connection hears of each class of error.
 *
 * The requester gets a completion. The responder gets one too if a receive was
 * in use, an event if not, and nothing if the request was never sent.
 */
#include "lib/expect.h"

#define LEN		8192	/* two packets */

FIXTURE(errors) {
	struct rig rig;
	struct buf from, to;
};

FIXTURE_VARIANT(errors) {
	int peer;
};

FIXTURE_VARIANT_ADD(errors, loopback) { 0 };
FIXTURE_VARIANT_ADD(errors, two_nics) { 1 };

FIXTURE_SETUP(errors)
{
	self->rig = rig_create(variant->peer);
	self->from = slice(self->rig.local, 0, LEN);
	self->to = slice(self->rig.remote, 0, LEN);
}

FIXTURE_TEARDOWN(errors)
{
}

static struct work request(enum ibv_wr_opcode opcode, struct buf local,
			   struct buf remote)
{
	if (opcode == IBV_WR_ATOMIC_FETCH_AND_ADD ||
	    opcode == IBV_WR_ATOMIC_CMP_AND_SWP)
		local.len = sizeof(uint64_t);
	return (struct work){ opcode, 2, local, remote, .compare_add = 1 };
}

/* The request before a bad one succeeds, and the one after it is flushed. */
static void expect_failure(struct __test_metadata *_metadata, struct rig r,
			   struct work bad, enum ibv_wc_status status)
{
	bad.unsignaled = true;
	post(r.a, IBV_WR_RDMA_WRITE, .id = 1);
	must_0(try_post(r.a, bad));
	post(r.a, IBV_WR_RDMA_WRITE, .id = 3);
	EXPECT_WC(IBV_WC_SUCCESS, 1, r.a->send_cq);
	EXPECT_WC(status, 2, r.a->send_cq);
	EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 3, r.a->send_cq);
	EXPECT_EQ(IBV_QPS_ERR, end_state(r.a));
}

static void expect_refusal(struct __test_metadata *_metadata, struct rig r,
			   struct work bad, enum ibv_wc_status status,
			   enum ibv_event_type event)
{
	post_recv(r.b, 0, (struct buf){});
	expect_failure(_metadata, r, bad, status);
	EXPECT_EVENT(event, r.b->qp, r.b->nic);
	EXPECT_EQ(IBV_QPS_ERR, end_state(r.b));
	EXPECT_STATUS(IBV_WC_WR_FLUSH_ERR, r.b->recv_cq);
	rig_connect(r);
}

enum { WRONG_KEY, STALE_KEY, OTHER_PD, BEFORE, BEYOND, NO_RIGHT, WAYS };

/* A way of its own to get at @buf, that does not work. */
static struct buf spoil(const struct nic *nic, struct buf buf, int way,
			unsigned int right)
{
	struct nic other = *nic;
	unsigned int access = ACCESS_ALL;
	struct buf bad;

	if (way == OTHER_PD)
		other.pd = must(ibv_alloc_pd(nic->ctx));
	if (way == NO_RIGHT)
		access = right == IBV_ACCESS_LOCAL_WRITE ? 0 : access & ~right;
	bad = buf_register(&other, buf.data + (way == BEFORE),
			   buf.len - (way == BEFORE || way == BEYOND), access);
	if (way == STALE_KEY)
		must_0(ibv_dereg_mr(bad.mr));

	buf.lkey = bad.lkey ^ (way == WRONG_KEY);
	buf.rkey = bad.rkey ^ (way == WRONG_KEY);
	return buf;
}

TEST_F(errors, local_protection)
{
	struct rig r = self->rig;

	for (int i = 0; i < 2 * WAYS; i++) {
		enum ibv_wr_opcode opcode = i % 2 ? IBV_WR_RDMA_READ :
						    IBV_WR_RDMA_WRITE;
		struct buf bad;

		/* Every key allows local reads. */
		if (i / 2 == NO_RIGHT && opcode == IBV_WR_RDMA_WRITE)
			continue;
		bad = spoil(r.a->nic, self->from, i / 2, IBV_ACCESS_LOCAL_WRITE);
		expect_failure(_metadata, r, request(opcode, bad, self->to),
			       IBV_WC_LOC_PROT_ERR);
		EXPECT_EQ(IBV_QPS_RTS, end_state(r.b));
		EXPECT_NE(0, self->from.data[LEN - 1]);
		rig_connect(r);
		memset(self->to.data, 0, LEN);
	}
	EXPECT_NO_EVENT(r.a->nic);
	EXPECT_NO_EVENT(r.b->nic);
}

static const struct {
	enum ibv_wr_opcode opcode;
	unsigned int right;
	size_t len;
} remote_ops[] = {
	{ IBV_WR_RDMA_WRITE, IBV_ACCESS_REMOTE_WRITE, LEN },
	{ IBV_WR_RDMA_READ, IBV_ACCESS_REMOTE_READ, LEN },
	{ IBV_WR_ATOMIC_FETCH_AND_ADD, IBV_ACCESS_REMOTE_ATOMIC, 8 },
};

TEST_F(errors, remote_access)
{
	struct rig r = self->rig;

	for (size_t i = 0; i < ARRAY_SIZE(remote_ops) * WAYS; i++) {
		struct buf to = slice(self->to, 0, remote_ops[i / WAYS].len);

		to = spoil(r.b->nic, to, i % WAYS, remote_ops[i / WAYS].right);
		expect_refusal(_metadata, r,
			       request(remote_ops[i / WAYS].opcode, self->from, to),
			       IBV_WC_REM_ACCESS_ERR, IBV_EVENT_QP_ACCESS_ERR);
	}
	EXPECT_TRUE(buf_is_zero(r.remote));
	EXPECT_TRUE(buf_matches(r.local, RIG_SEED));
	EXPECT_NO_EVENT(r.a->nic);
	EXPECT_NO_EVENT(r.b->nic);
}

TEST_F(errors, invalid_request)
{
	struct rig r = self->rig;

	/* An operation that the QP has not enabled. */
	for (size_t i = 0; i < ARRAY_SIZE(remote_ops); i++) {
		modify(r.b, IBV_QP_ACCESS_FLAGS,
		       .qp_access_flags = ACCESS_ALL & ~remote_ops[i].right);
		post(r.a, remote_ops[i].opcode, .remote = self->to,
		     .local = slice(self->from, 0, remote_ops[i].len));
		EXPECT_STATUS(IBV_WC_REM_INV_REQ_ERR, r.a->send_cq);
		EXPECT_EVENT(IBV_EVENT_QP_REQ_ERR, r.b->qp, r.b->nic);
		rig_connect(r);
	}

	expect_refusal(_metadata, r,
		       request(IBV_WR_ATOMIC_FETCH_AND_ADD, self->from,
			       slice(self->to, 4, 8)),
		       IBV_WC_REM_INV_REQ_ERR, IBV_EVENT_QP_REQ_ERR);
	EXPECT_TRUE(buf_is_zero(r.remote));
}

static void expect_bad_receive(struct __test_metadata *_metadata, struct rig r,
			       struct buf to, enum ibv_wc_status sender,
			       enum ibv_wc_status receiver)
{
	post_recv(r.b, 1, to);
	post_recv(r.b, 2, r.remote);
	expect_failure(_metadata, r,
		       request(IBV_WR_SEND, slice(r.local, 0, LEN), to), sender);
	EXPECT_WC(receiver, 1, r.b->recv_cq);
	EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 2, r.b->recv_cq);
	EXPECT_EQ(IBV_QPS_ERR, end_state(r.b));
	EXPECT_EQ(0, r.remote.data[LEN - 1]);
	rig_connect(r);
}

TEST_F(errors, bad_receive)
{
	struct rig r = self->rig;

	expect_bad_receive(_metadata, r, slice(self->to, 0, LEN - 1),
			   IBV_WC_REM_INV_REQ_ERR, IBV_WC_LOC_LEN_ERR);
	expect_bad_receive(_metadata, r, (struct buf){},
			   IBV_WC_REM_INV_REQ_ERR, IBV_WC_LOC_LEN_ERR);
	for (int way = 0; way < WAYS; way++)
		expect_bad_receive(_metadata, r,
				   spoil(r.b->nic, self->to, way,
					 IBV_ACCESS_LOCAL_WRITE),
				   IBV_WC_REM_OP_ERR, IBV_WC_LOC_PROT_ERR);
	EXPECT_NO_EVENT(r.a->nic);
	EXPECT_NO_EVENT(r.b->nic);
}

TEST(local_length)
{
	struct rig r = rig_create(0);
	struct work work = request(IBV_WR_ATOMIC_FETCH_AND_ADD, r.local, r.remote);

	work.local.len = 4;
	expect_failure(_metadata, r, work, IBV_WC_LOC_LEN_ERR);
	EXPECT_EQ(IBV_QPS_RTS, end_state(r.b));
}

TEST(others_carry_on)
{
	struct rig r = rig_create(1), other = r;

	other.a = end_create(r.a->nic, .send_cq = r.a->send_cq);
	other.b = end_create(r.b->nic, .recv_cq = r.b->recv_cq);
	rig_connect(other);
	r.remote.rkey ^= 1;
	expect_refusal(_metadata, r, request(IBV_WR_RDMA_WRITE, r.local, r.remote),
		       IBV_WC_REM_ACCESS_ERR, IBV_EVENT_QP_ACCESS_ERR);
	rig_settle(other);
}

TEST_HARNESS_MAIN
