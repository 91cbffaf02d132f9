// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What a careless guest gets: a status and a log line, and no harm to others.
 */
#include "tests/rig.h"

struct bench {
	struct rig *rig;
	struct rig_cq cq;
	struct rig_qp qp;
	struct rig_mr mr;
};

static void set_up(struct bench *t, const void *unused)
{
	t->rig = rig_new(1, "profile=inorder");
	t->cq = rig_cq(t->rig, 16);
	t->qp = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 2);
	t->mr = rig_mr(t->rig, 8192, RIG_ACCESS);
	rig_connect(&t->qp, &t->qp);
}

static void tear_down(struct bench *t, const void *unused)
{
	rig_free(t->rig);
}

static void assert_fatal(struct bench *t)
{
	struct ronic_eqe eqe;

	g_assert_true(rig_event(t->rig, RONIC_ASYNC_VECTOR, &eqe));
	g_assert_cmpuint(eqe.event, ==, RONIC_EVENT_QP_FATAL);
	g_assert_cmpuint(eqe.id, ==, t->qp.id);
	g_assert_cmpuint(rig_state(&t->qp), ==, RONIC_QPS_ERR);
	g_assert_cmpuint(t->rig->guest_errors, >, 0);
}

static void test_foreign_doorbell(struct bench *t, const void *unused)
{
	const u32 other = RIG_CONTEXT + 1;

	rig_doorbell(t->rig, other, RONIC_DB_SEND, t->qp.id, 12345);
	rig_doorbell(t->rig, other, RONIC_DB_ARM_CQ, t->cq.id, RONIC_ARM_ANY);
	rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_ARM_EQ, 0, RONIC_FIRST_POSITION);
	rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_SEND, UINT32_MAX, 0);
	ronic_nic_doorbell_write(t->rig->nic, RONIC_PAGE_SIZE, t->qp.id, 4);
	g_assert_cmpuint(t->rig->guest_errors, ==, 5);
	g_assert_cmpuint(rig_state(&t->qp), ==, RONIC_QPS_RTS);
	g_assert_cmpuint(rig_do(t->rig, QUERY_CQ, .id = t->cq.id).cq.armed, ==, 0);
}

static void test_wild_send_index(struct bench *t, const void *unused)
{
	rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_SEND, t->qp.id, t->qp.sq.position + 5);
	assert_fatal(t);
}

static void test_wild_receive_index(struct bench *t, const void *unused)
{
	t->qp.rq.header->index--;
	rig_post(&t->qp, (struct ronic_sqe){}, rig_sge(t->mr, 0, 1));
	assert_fatal(t);
}

static void test_bad_requests(struct bench *t, const void *unused)
{
	const struct ronic_sqe_rdma end = { .addr = t->mr.addr + 8185, .key = t->mr.key };
	const struct ronic_sge good = rig_sge(t->mr, 0, 8);
	const struct {
		struct ronic_sqe sqe;
		struct ronic_sge sge;
		enum ronic_wc_status status;
	} cases[] = {
		{ { .opcode = 200 }, good, RONIC_WC_LOC_QP_OP_ERR },
		{ { .opcode = RONIC_OP_RECV }, good, RONIC_WC_LOC_QP_OP_ERR },
		{ { .num_sge = 2 }, good, RONIC_WC_LOC_QP_OP_ERR },
		{ { .flags = RONIC_SQE_INLINE, .inline_length = 17 }, good,
		  RONIC_WC_LOC_QP_OP_ERR },
		{ {}, rig_sge(t->mr, 0, RONIC_MAX_MESSAGE + 1), RONIC_WC_LOC_LEN_ERR },
		{ {}, rig_sge(t->mr, 8191, 2), RONIC_WC_LOC_PROT_ERR },
		{ {}, { UINT64_MAX, 2, t->mr.key }, RONIC_WC_LOC_PROT_ERR },
		{ {}, { t->mr.addr, 1, t->mr.key ^ 1 }, RONIC_WC_LOC_PROT_ERR },
		{ { .opcode = RONIC_OP_REG_MR }, good, RONIC_WC_MW_BIND_ERR },
		{ { .opcode = RONIC_OP_LOCAL_INV, .invalidate_key = t->mr.key }, good,
		  RONIC_WC_MW_BIND_ERR },
		{ { .opcode = RONIC_OP_WRITE, .rdma = end }, good, RONIC_WC_REM_ACCESS_ERR },
		{ { .opcode = RONIC_OP_READ, .rdma = end }, good, RONIC_WC_REM_ACCESS_ERR },
		{ { .opcode = RONIC_OP_FETCH_ADD, .rdma = end }, good, RONIC_WC_REM_INV_REQ_ERR },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		struct rig_qp from = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 2);
		struct rig_qp to = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 2);

		rig_connect(&from, &to);
		rig_post(&from, cases[i].sqe, cases[i].sge);
		g_assert_cmpuint(rig_wait(&t->cq).status, ==, cases[i].status);
		g_assert_cmpuint(rig_state(&from), ==, RONIC_QPS_ERR);
	}
	g_assert_cmpuint(rig_state(&t->qp), ==, RONIC_QPS_RTS);
}

static void test_bad_commands(struct bench *t, const void *unused)
{
	struct ronic_mr_attr mr = { .pd = t->rig->pd, .type = RONIC_MR_DMA };
	struct rig *rig = t->rig;
	struct ronic_cq_attr cq;
	struct rig_ring ring;

	g_assert_cmpuint(rig_try(rig, CREATE_MR, .mr = mr), ==, RONIC_CMD_DENIED);
	mr.type = RONIC_MR_PAGES;
	mr.buffer = (struct ronic_buffer_desc){ RIG_RAM, 1, .page_shift = 12 };
	g_assert_cmpuint(rig_try(rig, CREATE_MR, .mr = mr), ==, RONIC_CMD_DMA_FAULT);
	mr.buffer.length = UINT64_MAX;
	g_assert_cmpuint(rig_try(rig, CREATE_MR, .mr = mr), ==, RONIC_CMD_INVALID);

	cq = rig_cq_attr(rig, 100, &ring);
	cq.depth++;
	g_assert_cmpuint(rig_try(rig, CREATE_CQ, .cq = cq), ==, RONIC_CMD_INVALID);
	cq.depth--;
	cq.ring.buffer.length--;
	g_assert_cmpuint(rig_try(rig, CREATE_CQ, .cq = cq), ==, RONIC_CMD_INVALID);

	g_assert_cmpuint(rig_try(rig, DESTROY_PD, .id = rig->pd), ==, RONIC_CMD_BUSY);
	g_assert_cmpuint(rig_try(rig, DESTROY_QP, .id = 99), ==, RONIC_CMD_NOT_FOUND);
	g_assert_cmpuint(rig_try(rig, GET_SETTING, .id = 0), ==, RONIC_CMD_DENIED);
	g_assert_cmpuint(rig_try(rig, SET_SETTING, .setting = { "seed", "2" }), ==,
			 RONIC_CMD_DENIED);
	g_assert_cmpuint(rig_command(rig, (struct ronic_request){ .opcode = 999 }, NULL),
			 ==, RONIC_CMD_UNSUPPORTED);
}

static void test_wild_command_index(struct bench *t, const void *unused)
{
	struct ronic_nic *nic = t->rig->nic;

	ronic_nic_reg_write(nic, RONIC_REG_CMD_PRODUCER, 1000, 4);
	g_assert_true(ronic_nic_reg_read(nic, RONIC_REG_STATUS, 4) & RONIC_STATUS_FATAL);
	ronic_nic_reg_write(nic, RONIC_REG_CONTROL, RONIC_CONTROL_RESET, 4);
	g_assert_false(ronic_nic_reg_read(nic, RONIC_REG_STATUS, 4) & RONIC_STATUS_FATAL);
	rig_start(t->rig);
	g_assert_cmpuint(rig_try(t->rig, QUERY_QP, .id = t->qp.id), ==, RONIC_CMD_NOT_FOUND);
}

static void test_reset_cancels_writes(struct bench *t, const void *unused)
{
	struct ronic_sqe sqe = { RONIC_OP_WRITE, .rdma = { t->mr.addr + 8, t->mr.key } };

	rig_set(t->rig, "hold-strict=100% hold-time=1ms strict-waits=on");
	t->mr.data[0] = 1;
	rig_post(&t->qp, sqe, rig_sge(t->mr, 0, 1));
	ronic_nic_reset(t->rig->nic);
	rig_run(t->rig, 10 * RONIC_MS);
	g_assert_cmpuint(t->mr.data[8], ==, 0);
	g_assert_null(rig_peek(&t->cq.ring, t->cq.ring.position));
}

/* Users cannot take what the kernel needs, and what is freed is there again. */
static void test_quota(struct bench *t, const void *unused)
{
	u32 max = rig_do(t->rig, QUERY_DEVICE, .id = 0).device.max_pd, id = 0;

	for (u32 i = 1; i < max; i++)
		id = rig_do(t->rig, CREATE_PD, .pd.context = RIG_CONTEXT).id;
	g_assert_cmpuint(rig_try(t->rig, CREATE_PD, .pd.context = 2), ==,
			 RONIC_CMD_NO_RESOURCES);
	rig_do(t->rig, CREATE_PD, .pd.context = RONIC_KERNEL_CONTEXT);

	for (u32 i = 0; i < max + 10; i++) {
		u32 old = id;

		rig_do(t->rig, DESTROY_PD, .id = id);
		id = rig_do(t->rig, CREATE_PD, .pd.context = RIG_CONTEXT).id;
		g_assert_cmpuint(id, !=, old);
	}
}

#define ADD(name)	g_test_add("/guards/" #name, struct bench, NULL, set_up, \
				   test_##name, tear_down)

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	ADD(foreign_doorbell);
	ADD(wild_send_index);
	ADD(wild_receive_index);
	ADD(bad_requests);
	ADD(bad_commands);
	ADD(wild_command_index);
	ADD(reset_cancels_writes);
	ADD(quota);
	return g_test_run();
}
