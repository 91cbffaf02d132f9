// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Random operations on CQs, against a model: a list with a greatest length.
 */
#include "tests/rig.h"

#define SEEDS		12
#define STEPS		3000
#define CQS		4
#define QPS		8
#define MAX_REQUEST	40
#define SETTLE		RONIC_MS

struct model_cq {
	struct rig_cq real;
	bool exists, error;
	u32 depth;
	GArray *entries;	/* of struct ronic_cqe */
	u8 armed;
	int completion_events, error_events;	/* expected, and not yet seen */
};

/* Each is connected to itself, so that a SEND completes on both of its CQs. */
struct model_qp {
	struct rig_qp real;
	struct model_cq *send_cq, *recv_cq;
	bool exists, error;
	int fatal_events;
};

static struct world {
	struct rig *rig;
	GRand *rand;
	int policy;
	struct model_cq cqs[CQS];
	struct model_qp qps[QPS];
} world;

static struct {
	unsigned int polled, overflows, resizes, refused_resizes, events, busy;
} seen;

static u32 pick(u32 count)
{
	return g_rand_int_range(world.rand, 0, count);
}

static u32 granted(u32 requested)
{
	u32 depth = 1;

	if (world.policy == RONIC_CQ_EXACT)
		return requested;
	while (depth < requested)
		depth = 2 * depth + (world.policy == RONIC_CQ_POW2_MINUS_1);
	return depth;
}

static bool uses(const struct model_qp *qp, const struct model_cq *cq)
{
	return qp->exists && (qp->send_cq == cq || qp->recv_cq == cq);
}

static void model_push(struct model_cq *cq, struct ronic_cqe cqe, bool solicited)
{
	if (cq->error)
		return;
	if (cq->entries->len == cq->depth) {
		seen.overflows++;
		cq->error = true;
		cq->error_events++;
		for (struct model_qp *qp = world.qps; qp < world.qps + QPS; qp++) {
			if (uses(qp, cq) && !qp->error) {
				qp->error = true;
				qp->fatal_events++;
			}
		}
		return;
	}
	g_array_append_val(cq->entries, cqe);
	if (cq->armed == RONIC_ARM_ANY || (cq->armed && (solicited || cqe.status))) {
		cq->armed = 0;
		cq->completion_events++;
	}
}

static void model_complete(struct model_qp *qp, u8 opcode, u32 wqe, bool solicited)
{
	model_push(opcode == RONIC_OP_RECV ? qp->recv_cq : qp->send_cq,
		   (struct ronic_cqe){
			.qpn = qp->real.id,
			.wqe = wqe,
			.opcode = opcode,
			.status = qp->error ? RONIC_WC_WR_FLUSH_ERR : 0,
		   }, solicited);
}

static void post(struct model_qp *qp)
{
	struct ronic_sqe sqe = { .flags = pick(4) ? 0 : RONIC_SQE_SOLICITED };

	if (pick(2)) {
		sqe.opcode = RONIC_OP_SEND;
		model_complete(qp, RONIC_OP_RECV, qp->real.rq.position, sqe.flags);
		rig_post_recv(&qp->real, (struct ronic_sge){});
	} else {
		sqe.opcode = RONIC_OP_WRITE;
	}
	model_complete(qp, RONIC_OP_SEND, qp->real.sq.position, false);
	rig_post(&qp->real, sqe, (struct ronic_sge){});
}

static void poll_some(struct model_cq *cq)
{
	struct ronic_cqe got, want;

	for (u32 n = pick(6); n; n--) {
		g_assert_cmpint(rig_poll(&cq->real, &got), ==, cq->entries->len > 0);
		if (!cq->entries->len)
			return;
		want = g_array_index(cq->entries, struct ronic_cqe, 0);
		g_array_remove_index(cq->entries, 0);
		g_assert_cmpuint(got.qpn, ==, want.qpn);
		g_assert_cmpuint(got.wqe, ==, want.wqe);
		g_assert_cmpuint(got.status, ==, want.status);
		g_assert_cmpint(got.opcode == RONIC_OP_RECV, ==,
				want.opcode == RONIC_OP_RECV);
		seen.polled++;
	}
}

static void arm(struct model_cq *cq)
{
	u8 how = pick(2) ? RONIC_ARM_ANY : RONIC_ARM_SOLICITED;

	if (cq->armed != RONIC_ARM_ANY)
		cq->armed = how;
	rig_doorbell(world.rig, RIG_CONTEXT, RONIC_DB_ARM_CQ, cq->real.id, how);
}

static void resize(struct model_cq *cq)
{
	struct ronic_request request = { RONIC_CMD_RESIZE_CQ, .id = cq->real.id };
	u32 requested = 1 + pick(MAX_REQUEST), first = cq->real.ring.position;
	bool fits = !cq->error && requested >= cq->entries->len;
	struct ronic_response response;
	struct rig_ring ring;

	request.cq = rig_cq_attr(world.rig, requested, &ring);
	ring.position = first;
	ring.header->index = first;
	g_assert_cmpuint(rig_command(world.rig, request, &response), ==,
			 fits ? RONIC_CMD_OK : RONIC_CMD_INVALID);
	if (!fits) {
		seen.refused_resizes++;
		return;
	}

	seen.resizes++;
	cq->depth = granted(requested);
	g_assert_cmpuint(response.cq.depth, ==, cq->depth);
	g_assert_cmpuint(response.cq.producer - first, ==, cq->entries->len);
	for (u32 at = first; at != response.cq.producer; at++)
		memcpy(rig_slot(&ring, at), rig_slot(&cq->real.ring, at),
		       sizeof(struct ronic_cqe));
	cq->real.ring = ring;
}

static void create_cq(struct model_cq *cq)
{
	u32 requested = 1 + pick(MAX_REQUEST);

	*cq = (struct model_cq){
		.real = rig_cq(world.rig, requested),
		.exists = true,
		.depth = granted(requested),
		.entries = g_array_new(false, false, sizeof(struct ronic_cqe)),
	};
	g_assert_cmpuint(cq->real.depth, ==, cq->depth);
}

static void destroy_cq(struct model_cq *cq)
{
	bool busy = false;

	for (int i = 0; i < QPS; i++)
		busy |= uses(&world.qps[i], cq);
	g_assert_cmpuint(rig_try(world.rig, DESTROY_CQ, .id = cq->real.id), ==,
			 busy ? RONIC_CMD_BUSY : RONIC_CMD_OK);
	seen.busy += busy;
	cq->exists = busy;
	if (!busy)
		g_array_unref(cq->entries);
}

static void attach(struct model_qp *qp, struct model_cq *send, struct model_cq *recv)
{
	if (!send->exists || send->error || !recv->exists || recv->error)
		return;
	*qp = (struct model_qp){
		.real = rig_qp(&send->real, &recv->real, RONIC_QP_RC, 1),
		.send_cq = send,
		.recv_cq = recv,
		.exists = true,
	};
	rig_connect(&qp->real, &qp->real);
}

static void destroy_qp(struct model_qp *qp)
{
	g_assert_cmpuint(rig_state(&qp->real), ==,
			 qp->error ? RONIC_QPS_ERR : RONIC_QPS_RTS);
	rig_do(world.rig, DESTROY_QP, .id = qp->real.id);
	qp->exists = false;
}

static int *expectation(const struct ronic_eqe *eqe)
{
	for (struct model_qp *qp = world.qps; qp < world.qps + QPS; qp++)
		if (qp->exists && qp->real.id == eqe->id &&
		    eqe->event == RONIC_EVENT_QP_FATAL)
			return &qp->fatal_events;
	for (struct model_cq *cq = world.cqs; cq < world.cqs + CQS; cq++) {
		if (!cq->exists || cq->real.id != eqe->id)
			continue;
		if (eqe->event == RONIC_EVENT_COMPLETION)
			return &cq->completion_events;
		if (eqe->event == RONIC_EVENT_CQ_ERROR)
			return &cq->error_events;
	}
	g_error("unexpected event %u for %u", eqe->event, eqe->id);
}

static void check_events(void)
{
	struct ronic_eqe eqe;

	for (u32 vector = 0; vector <= RIG_VECTOR; vector++) {
		while (rig_run(world.rig, SETTLE), rig_event(world.rig, vector, &eqe)) {
			g_assert_cmpint(eqe.event == RONIC_EVENT_COMPLETION, ==,
					vector == RIG_VECTOR);
			--*expectation(&eqe);
			seen.events++;
		}
	}
	for (int i = 0; i < CQS; i++) {
		g_assert_cmpint(world.cqs[i].completion_events, ==, 0);
		g_assert_cmpint(world.cqs[i].error_events, ==, 0);
	}
	for (int i = 0; i < QPS; i++)
		g_assert_cmpint(world.qps[i].fatal_events, ==, 0);
}

static void step(void)
{
	struct model_cq *cq = &world.cqs[pick(CQS)];
	struct model_qp *qp = &world.qps[pick(QPS)];
	u32 roll = pick(100);

	if (!cq->exists)
		create_cq(cq);
	else if (roll < 55 && !qp->exists)
		attach(qp, cq, &world.cqs[pick(CQS)]);
	else if (roll < (qp->error ? 25 : 54))
		post(qp);
	else if (roll < 55)
		destroy_qp(qp);
	else if (roll < 75)
		poll_some(cq);
	else if (roll < 88)
		arm(cq);
	else if (roll < 93)
		resize(cq);
	else
		destroy_cq(cq);
	check_events();
}

static void test_model(const void *profile)
{
	static const char *const policies[] = {
		"cq-policy=pow2", "cq-policy=pow2-minus-1", "cq-policy=exact",
	};

	memset(&seen, 0, sizeof(seen));
	for (u32 seed = 0; seed < SEEDS; seed++) {
		world = (struct world){
			.rig = rig_new(1, profile),
			.rand = g_rand_new_with_seed(seed),
			.policy = seed % G_N_ELEMENTS(policies),
		};
		rig_set(world.rig, policies[world.policy]);
		for (int i = 0; i < STEPS; i++)
			step();

		for (int i = 0; i < CQS; i++)
			if (world.cqs[i].exists)
				g_array_unref(world.cqs[i].entries);
		g_rand_free(world.rand);
		rig_free(world.rig);
	}
	g_assert_cmpuint(seen.polled, >, 5000);
	g_assert_cmpuint(MIN(seen.overflows, seen.events), >, 50);
	g_assert_cmpuint(MIN(seen.resizes, seen.refused_resizes), >, 50);
	g_assert_cmpuint(seen.busy, >, 50);
}

/* An entry that is held in the fabric when the CQ is armed counts as new. */
static void test_arm_with_entry_in_flight(void)
{
	struct rig *rig = rig_new(1, "hold-strict=100% hold-time=1ms strict-waits=on");
	struct rig_cq cq = rig_cq(rig, 4);
	struct rig_qp qp = rig_qp(&cq, &cq, RONIC_QP_RC, 1);
	struct ronic_eqe eqe;

	rig_connect(&qp, &qp);
	rig_post(&qp, (struct ronic_sqe){ .opcode = RONIC_OP_WRITE },
		 (struct ronic_sge){});
	g_assert_null(rig_peek(&cq.ring, cq.ring.position));
	rig_doorbell(rig, RIG_CONTEXT, RONIC_DB_ARM_CQ, cq.id, RONIC_ARM_ANY);
	g_assert_cmpuint(rig->interrupts, ==, 0);

	rig_run(rig, 5 * RONIC_MS);
	g_assert_cmpuint(rig->interrupts, ==, 1);
	g_assert_true(rig_event(rig, RIG_VECTOR, &eqe));
	g_assert_nonnull(rig_peek(&cq.ring, cq.ring.position));
	rig_free(rig);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/cq/model/inorder", "profile=inorder", test_model);
	g_test_add_data_func("/cq/model/typical", "profile=typical", test_model);
	g_test_add_data_func("/cq/model/hostile", "profile=hostile", test_model);
	g_test_add_func("/cq/arm-with-entry-in-flight", test_arm_with_entry_in_flight);
	return g_test_run();
}
