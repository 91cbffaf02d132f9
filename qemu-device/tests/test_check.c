// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The checker's reports, and the faults that can be injected.
 */
#include <glib/gstdio.h>

#include "tests/rig.h"

#define LONG_ENOUGH	(100 * RONIC_MS)

struct bench {
	char *path;
	struct rig *rig;
	struct rig_cq cq;
	struct rig_qp a, b;
	struct rig_mr mr, relaxed;
};

static void set_up(struct bench *t, const void *unused)
{
	char *settings;

	g_close(g_file_open_tmp(NULL, &t->path, NULL), NULL);
	settings = g_strconcat("report=", t->path, NULL);
	t->rig = rig_new(1, settings);
	t->cq = rig_cq(t->rig, 6);
	t->a = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 4);
	t->b = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 4);
	t->mr = rig_mr(t->rig, 4096, RIG_ACCESS & ~RONIC_ACCESS_REMOTE_READ);
	t->relaxed = rig_mr(t->rig, 4096, RIG_ACCESS | RONIC_ACCESS_RELAXED);
	rig_connect(&t->a, &t->b);
	g_free(settings);
}

static void tear_down(struct bench *t, const void *unused)
{
	g_unlink(t->path);
	g_free(t->path);
}

/* Ends the run. There must be one report, with these lines in it; or none. */
static void expect(struct bench *t, const char *const *lines)
{
	char *text;

	rig_run(t->rig, LONG_ENOUGH);
	rig_free(t->rig);
	g_assert_true(g_file_get_contents(t->path, &text, NULL, NULL));
	g_test_message("%s", text);
	g_assert_cmpint(!!strstr(text, "[report "), ==, !!*lines);
	g_assert_true(strstr(text, "[report ") == g_strrstr(text, "[report "));
	for (; *lines; lines++)
		if (!strstr(text, *lines))
			g_error("no '%s' in the report", *lines);
	g_free(text);
}

#define EXPECT(t, ...)	expect(t, (const char *const[]){ __VA_ARGS__, NULL })

static void post(struct bench *t, u8 opcode, struct rig_mr to, u32 offset)
{
	struct ronic_sqe sqe = { opcode, .rdma = { to.addr + offset, to.key }, .wr_id = 7 };

	rig_post(&t->a, sqe, rig_sge(t->mr, 0, 16));
}

static void post_writes(struct bench *t, int count)
{
	while (count--)
		post(t, RONIC_OP_WRITE, t->mr, 100);
}

static void test_clean(struct bench *t, const void *unused)
{
	for (int i = 0; i < 40; i++) {
		t->mr.data[0]++;
		post(t, RONIC_OP_WRITE, t->relaxed, 0);
		rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_ARM_CQ, t->cq.id, RONIC_ARM_ANY);
		g_assert_cmpuint(rig_wait(&t->cq).status, ==, 0);
	}
	post_writes(t, 6);
	EXPECT(t, NULL);
}

/* The fence is posted while the checker is too busy to look at it. */
static void test_fence_in_long_queue(struct bench *t, const void *unused)
{
	struct ronic_sqe sqe = { RONIC_OP_WRITE, .rdma = { t->mr.addr + 100, t->mr.key } };
	struct ronic_sqe read = { RONIC_OP_READ, .rdma = { t->relaxed.addr, t->relaxed.key } };
	struct rig_cq cq = rig_cq(t->rig, 256);

	t->a = rig_qp(&cq, &cq, RONIC_QP_RC, 8);
	rig_connect(&t->a, &t->a);
	t->relaxed.data[0] = 1;
	post_writes(t, 128);
	post(t, RONIC_OP_SEND, t->mr, 0);
	rig_post(&t->a, read, rig_sge(t->mr, 200, 8));
	sqe.flags = RONIC_SQE_FENCE;
	rig_post(&t->a, sqe, rig_sge(t->mr, 200, 8));

	/* The SEND waits for its receive, and holds up the READ. */
	rig_run(t->rig, 10 * RONIC_MS);
	sqe.flags = 0;
	rig_post(&t->a, sqe, rig_sge(t->mr, 200, 8));
	rig_post_recv(&t->a, rig_sge(t->mr, 300, 16));
	rig_run(t->rig, 10 * RONIC_MS);
	g_assert_cmpuint(t->mr.data[100], ==, 1);
	EXPECT(t, NULL);
}

static void test_rounding(struct bench *t, const void *unused)
{
	post_writes(t, 7);
	EXPECT(t, "cause=cq-rounding", "the 6 entries", "8 were granted", "depth of 64",
	       "process=test?\n", "pid=42");
}

static void test_overflow(struct bench *t, const void *unused)
{
	post_writes(t, 12);
	EXPECT(t, "cause=cq-overflow", "severity=hazard", "QP 2 send 16", "flushed=3");
}

/* Each overflow takes back a report of rounding, whose place is free again. */
static void test_many_overflows(struct bench *t, const void *unused)
{
	for (int i = 0; i < 300; i++) {
		t->cq = rig_cq(t->rig, 6);
		t->a = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 4);
		rig_connect(&t->a, &t->a);
		post_writes(t, 9);
		rig_run(t->rig, LONG_ENOUGH);
	}
	EXPECT(t, "cause=cq-overflow", "count=300", "left-out=0");
}

/* QEMU may be killed at any time. */
static void test_saved_at_once(struct bench *t, const void *unused)
{
	g_autofree char *text = NULL;

	rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_SEND, t->a.id, 12345);
	g_assert_true(g_file_get_contents(t->path, &text, NULL, NULL));
	g_assert_nonnull(strstr(text, "cause=corrupt-queue"));
	EXPECT(t, "cause=corrupt-queue");
}

static void test_missed_wakeup(struct bench *t, const void *unused)
{
	post_writes(t, 2);
	rig_run(t->rig, LONG_ENOUGH);
	rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_ARM_CQ, t->cq.id, RONIC_ARM_ANY);
	rig_wait(&t->cq);
	rig_run(t->rig, 5 * LONG_ENOUGH);
	EXPECT(t, "cause=missed-wakeup", "still holds 1 ");
}

/* As when a time-out kills the program. */
static void test_missed_wakeup_until_killed(struct bench *t, const void *unused)
{
	post_writes(t, 2);
	rig_run(t->rig, LONG_ENOUGH);
	rig_doorbell(t->rig, RIG_CONTEXT, RONIC_DB_ARM_CQ, t->cq.id, RONIC_ARM_ANY);
	rig_run(t->rig, 6 * LONG_ENOUGH);
	rig_do(t->rig, DESTROY_QP, .id = t->a.id);
	rig_do(t->rig, DESTROY_QP, .id = t->b.id);
	rig_do(t->rig, DESTROY_CQ, .id = t->cq.id);
	EXPECT(t, "cause=missed-wakeup", "still holds 2 ");
}

static void test_buffer_changed(struct bench *t, const void *unused)
{
	post_writes(t, 1);
	t->mr.data[15]++;
	EXPECT(t, "cause=send-buffer-changed", "RDMA_WRITE with wr_id 0x7\n");
}

/* What was summed as a scatter list is inline data by the time it is fetched. */
static void test_request_changed(struct bench *t, const void *unused)
{
	struct ronic_sqe *sqe = rig_slot(&t->a.sq, t->a.sq.position);

	post_writes(t, 1);
	sqe->flags = RONIC_SQE_INLINE;
	sqe->inline_length = sizeof(struct ronic_sge);
	memset(sqe + 1, 0, sqe->inline_length);
	g_assert_cmpuint(rig_wait(&t->cq).status, ==, 0);
	EXPECT(t, NULL);
}

static void test_one_budget_for_a_doorbell(struct bench *t, const void *unused)
{
	struct rig_mr from = rig_mr(t->rig, 24 << 20, 0), to = rig_mr(t->rig, 24 << 20, RIG_ACCESS);
	struct ronic_sqe sqe = { RONIC_OP_WRITE, .rdma = { to.addr, to.key } };

	/* The checker puts off the work of the first doorbells. */
	for (int i = 0; i < 16; i++) {
		post_writes(t, 1);
		rig_wait(&t->cq);
	}
	memset(from.data, 1, 24 << 20);
	rig_post(&t->a, sqe, rig_sge(from, 0, 24 << 20));
	g_assert_cmpuint(to.data[7 << 20], ==, 1);
	g_assert_cmpuint(to.data[9 << 20], ==, 0);
	EXPECT(t, NULL);
}

static void test_fenced_read_fills_buffer(struct bench *t, const void *unused)
{
	struct ronic_sqe fenced = {
		RONIC_OP_WRITE, RONIC_SQE_FENCE, .rdma = { t->mr.addr + 100, t->mr.key },
	};

	t->relaxed.data[0] = 1;
	post(t, RONIC_OP_READ, t->relaxed, 0);
	rig_post(&t->a, fenced, rig_sge(t->mr, 0, 16));
	post_writes(t, 1);
	EXPECT(t, NULL);
}

static void test_overlap(struct bench *t, const void *unused)
{
	post(t, RONIC_OP_WRITE, t->relaxed, 0);
	rig_run(t->rig, LONG_ENOUGH);
	post(t, RONIC_OP_WRITE, t->relaxed, 12);
	EXPECT(t, "cause=relaxed-overlap", "what=4 bytes");
}

static void test_deregistered(struct bench *t, const void *unused)
{
	post_writes(t, 3);
	rig_do(t->rig, DESTROY_MR, .id = t->mr.key);
	EXPECT(t, "cause=mr-deregistered", "IBV_WC_LOC_PROT_ERR", "flushed=2");
}

static void test_bounds(struct bench *t, const void *unused)
{
	post(t, RONIC_OP_WRITE, t->mr, 4090);
	EXPECT(t, "cause=out-of-bounds", "which has 4096 bytes", "object=QP 3",
	       "effect=QP 2 of test? (pid 42) had posted RDMA_WRITE", "REM_ACCESS_ERR");
}

static void test_access(struct bench *t, const void *unused)
{
	post(t, RONIC_OP_READ, t->mr, 100);
	EXPECT(t, "cause=mr-access", "lacks IBV_ACCESS_REMOTE_READ");
}

static void test_lkey_and_rkey_differ(struct bench *t, const void *unused)
{
	struct ronic_sqe sqe = { RONIC_OP_WRITE, .rdma = { t->mr.addr, t->mr.key } };
	struct rig_qp other = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 1);
	char *text;

	rig_connect(&other, &other);
	rig_post(&other, sqe, rig_sge(t->mr, 4090, 16));
	post(t, RONIC_OP_WRITE, t->mr, 4090);
	rig_run(t->rig, LONG_ENOUGH);
	rig_free(t->rig);
	g_assert_true(g_file_get_contents(t->path, &text, NULL, NULL));
	g_assert_nonnull(strstr(text, "[report 2]"));
	g_free(text);
}

static void test_short_receive(struct bench *t, const void *unused)
{
	rig_post_recv(&t->b, rig_sge(t->mr, 100, 15));
	post(t, RONIC_OP_SEND, t->mr, 0);
	EXPECT(t, "cause=receive-too-short", "room for 15 bytes", "REM_INV_REQ_ERR");
}

static void test_wrong_psn(struct bench *t, const void *unused)
{
	struct ronic_qp_attr attr = rig_path(&t->a, RIG_GID_IPV4);

	rig_do(t->rig, MODIFY_QP, t->b.id, .qp_attr.mask = RONIC_QP_ATTR_STATE);
	attr.rq_psn = 0xf00000;
	rig_ready(&t->b, attr);
	post_writes(t, 1);
	EXPECT(t, "cause=no-answer", "expects PSN 0xf00000", "sent 0xfffff0");
}

static void test_peer_not_ready(struct bench *t, const void *unused)
{
	rig_do(t->rig, MODIFY_QP, t->b.id, .qp_attr.mask = RONIC_QP_ATTR_STATE);
	post_writes(t, 1);
	EXPECT(t, "cause=no-answer", "in state RESET");
}

/* Two NICs that name one file tell both sides of a failure in one report. */
static void test_peer_on_another_nic(struct bench *t, const void *unused)
{
	g_autofree char *settings = g_strconcat("report=", t->path, NULL);
	struct rig *other = rig_new(2, settings);
	struct rig_cq cq = rig_cq(other, 4);
	struct rig_qp peer = rig_qp(&cq, &cq, RONIC_QP_RC, 1);

	rig_wire(t->rig, other);
	t->a = rig_qp(&t->cq, &t->cq, RONIC_QP_RC, 1);
	rig_connect(&t->a, &peer);
	post(t, RONIC_OP_WRITE, rig_mr(other, 8, RIG_ACCESS), 0);
	rig_run(t->rig, LONG_ENOUGH);
	rig_free(other);
	EXPECT(t, "cause=out-of-bounds", "object=QP 2", "effect=QP 4 ");
}

static void test_inject_error(struct bench *t, const void *unused)
{
	static const u8 statuses[] = { 0, 0, 10, RONIC_WC_WR_FLUSH_ERR };

	rig_set(t->rig, "fault=error@3+status=10");
	post_writes(t, 4);
	for (int i = 0; i < 4; i++)
		g_assert_cmpuint(rig_wait(&t->cq).status, ==, statuses[i]);
	EXPECT(t, "severity=note", "at request 3", "flushed=1");
}

static void test_inject_rnr(struct bench *t, const void *unused)
{
	rig_set(t->rig, "fault=rnr@1");
	rig_post_recv(&t->b, rig_sge(t->mr, 100, 16));
	post(t, RONIC_OP_SEND, t->mr, 0);
	g_assert_cmpuint(rig_wait(&t->cq).status, ==, 0);
	g_assert_cmpuint(rig_counter(t->rig, RONIC_CNT_RETRANSMITS), ==, 1);
	EXPECT(t, "severity=note", "RNR");
}

static void expect_event(struct bench *t, enum ronic_event event)
{
	struct ronic_eqe eqe;

	rig_run(t->rig, 2 * LONG_ENOUGH);
	g_assert_true(rig_event(t->rig, RONIC_ASYNC_VECTOR, &eqe));
	g_assert_cmpuint(eqe.event, ==, event);
}

static void test_inject_qp_fatal(struct bench *t, const void *unused)
{
	rig_set(t->rig, "fault=qp-fatal=100%");
	post_writes(t, 1);
	expect_event(t, RONIC_EVENT_QP_FATAL);
	g_assert_cmpuint(rig_wait(&t->cq).status, ==, RONIC_WC_WR_FLUSH_ERR);
	EXPECT(t, "severity=note");
}

static void test_inject_cq_fatal(struct bench *t, const void *unused)
{
	rig_set(t->rig, "fault=cq-fatal@1");
	post_writes(t, 1);
	expect_event(t, RONIC_EVENT_CQ_ERROR);
	g_assert_cmpuint(rig_state(&t->b), ==, RONIC_QPS_ERR);
	EXPECT(t, "severity=note", "object=CQ");
}

static void test_inject_bounce(struct bench *t, const void *unused)
{
	rig_set(t->rig, "fault=bounce@1+bounce-time=10ms");
	post_writes(t, 1);
	expect_event(t, RONIC_EVENT_LINK);
	expect_event(t, RONIC_EVENT_LINK);
	g_assert_cmpuint(rig_wait(&t->cq).status, ==, 0);
	g_assert_cmpuint(rig_counter(t->rig, RONIC_CNT_TX_DROPPED), ==, 3);
	EXPECT(t, "severity=note");
}

static void test_inject_device_fatal(struct bench *t, const void *unused)
{
	rig_set(t->rig, "fault=device-fatal@1");
	post_writes(t, 2);
	expect_event(t, RONIC_EVENT_DEVICE_FATAL);
	g_assert_true(ronic_nic_reg_read(t->rig->nic, RONIC_REG_STATUS, 4) &
		      RONIC_STATUS_FATAL);
	EXPECT(t, "severity=note");
}

static void test_inject_command(struct bench *t, const void *unused)
{
	rig_set(t->rig, "fault=command@2");
	rig_do(t->rig, CREATE_PD, .id = 0);
	rig_do(t->rig, DESTROY_QP, .id = t->a.id);
	g_assert_cmpuint(rig_try(t->rig, CREATE_PD, .id = 0), ==, RONIC_CMD_NO_RESOURCES);
	rig_do(t->rig, CREATE_PD, .id = 0);
	EXPECT(t, "severity=note", "command 2");
}

#define ADD(name)	g_test_add("/check/" #name, struct bench, NULL, set_up, \
				   test_##name, tear_down)

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	ADD(clean);
	ADD(fence_in_long_queue);
	ADD(rounding);
	ADD(overflow);
	ADD(many_overflows);
	ADD(saved_at_once);
	ADD(missed_wakeup);
	ADD(missed_wakeup_until_killed);
	ADD(buffer_changed);
	ADD(request_changed);
	ADD(one_budget_for_a_doorbell);
	ADD(fenced_read_fills_buffer);
	ADD(overlap);
	ADD(deregistered);
	ADD(bounds);
	ADD(access);
	ADD(lkey_and_rkey_differ);
	ADD(short_receive);
	ADD(wrong_psn);
	ADD(peer_not_ready);
	ADD(peer_on_another_nic);
	ADD(inject_error);
	ADD(inject_rnr);
	ADD(inject_qp_fatal);
	ADD(inject_cq_fatal);
	ADD(inject_bounce);
	ADD(inject_device_fatal);
	ADD(inject_command);
	return g_test_run();
}
