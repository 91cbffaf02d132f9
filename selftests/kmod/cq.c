// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * CQs as kernel consumers use them. A failed holds() or eventually() fails the
 * case, whatever it returns.
 */
#include "compat.h"
#include "selftest.h"

#define ALLOCATED_DEPTH	(2 * LOOP_DEPTH)
#define DEPTH		100

static int adopt_cq(struct test *test, struct ib_cq *cq,
		    void (*release)(struct ib_cq *cq))
{
	if (IS_ERR(cq))
		return PTR_ERR(cq);
	test->cq = cq;
	test->release_cq = release;
	return loop_create(test, &test->loop[0]);
}

static int alloc_cq(struct test *test, enum ib_poll_context context)
{
	return adopt_cq(test, ib_alloc_cq(test->device, NULL, ALLOCATED_DEPTH, 0,
					  context), ib_free_cq);
}

static int successes(struct test *test, struct loop *loop)
{
	if (test->cq->poll_ctx == IB_POLL_DIRECT)
		ib_process_cq_direct(test->cq, -1);
	return atomic_read(&loop->successes);
}

/* Bursts from one message to more than any poll budget. */
static int exchange(struct test *test, struct loop *loop)
{
	int expected = 0, err;

	for (int burst = 1; burst <= LOOP_DEPTH; burst *= 2) {
		err = loop_post_recv(loop, burst) ?:
		      loop_post(loop, IB_WR_SEND, burst);
		if (err)
			return err;
		expected += 2 * burst;
		if (!eventually(successes(test, loop) == expected))
			return -ETIMEDOUT;
	}
	holds(!atomic_read(&loop->misplaced));
	return 0;
}

static int poll_direct(struct test *test)
{
	return alloc_cq(test, IB_POLL_DIRECT) ?: exchange(test, test->loop);
}

static int poll_softirq(struct test *test)
{
	return alloc_cq(test, IB_POLL_SOFTIRQ) ?: exchange(test, test->loop);
}

static int poll_workqueue(struct test *test)
{
	return alloc_cq(test, IB_POLL_WORKQUEUE) ?: exchange(test, test->loop);
}

static int poll_unbound_workqueue(struct test *test)
{
	return alloc_cq(test, IB_POLL_UNBOUND_WORKQUEUE) ?:
	       exchange(test, test->loop);
}

static struct ib_cq *pool_get(struct test *test)
{
	return ib_cq_pool_get(test->device, ALLOCATED_DEPTH, 0, IB_POLL_SOFTIRQ);
}

static void pool_put(struct ib_cq *cq)
{
	ib_cq_pool_put(cq, ALLOCATED_DEPTH);
}

static int pool(struct test *test)
{
	struct ib_cq *again;
	int err;

	err = adopt_cq(test, pool_get(test), pool_put);
	if (err)
		return err;

	again = pool_get(test);
	if (IS_ERR(again))
		return PTR_ERR(again);
	holds(again == test->cq);
	pool_put(again);

	return loop_create(test, &test->loop[1]) ?:
	       exchange(test, &test->loop[0]) ?: exchange(test, &test->loop[1]);
}

static int drain(struct test *test)
{
	struct loop *loop = test->loop;
	int err;

	/* The first has sends that find no receive, the second only receives. */
	err = alloc_cq(test, IB_POLL_SOFTIRQ) ?: loop_create(test, &loop[1]) ?:
	      loop_post(&loop[0], IB_WR_SEND, 100) ?:
	      loop_post_recv(&loop[1], 100);
	if (err)
		return err;

	for (int i = 0; i < MAX_LOOPS; i++) {
		holds(!atomic_read(&loop[i].flushes));
		ib_drain_qp(loop[i].qp);
		holds(atomic_read(&loop[i].flushes) == 100);
	}
	return 0;
}

static void count_completion_event(struct ib_cq *cq, void *context)
{
	struct test *test = context;

	atomic_inc(&test->completion_events);
}

static void count_cq_error(struct ib_event *event, void *context)
{
	struct test *test = context;

	if (event->event == IB_EVENT_CQ_ERR)
		atomic_inc(&test->cq_errors);
}

static struct ib_cq *new_cq(struct test *test, int depth, int vector)
{
	struct ib_cq_init_attr attr = { .cqe = depth, .comp_vector = vector };

	return ib_create_cq(test->device, count_completion_event, count_cq_error,
			    test, &attr);
}

static int create_cq(struct test *test)
{
	return adopt_cq(test, new_cq(test, DEPTH, 0), ib_destroy_cq);
}

static int arm(struct test *test)
{
	return ib_req_notify_cq(test->cq,
				IB_CQ_NEXT_COMP | IB_CQ_REPORT_MISSED_EVENTS);
}

/* Returns when the entries are in the CQ: each is announced by an event. */
static int add(struct test *test, struct loop *loop, unsigned int count)
{
	while (count--) {
		int events = atomic_read(&test->completion_events);
		int err = ib_req_notify_cq(test->cq, IB_CQ_NEXT_COMP) ?:
			  loop_post(loop, IB_WR_RDMA_WRITE, 1);

		if (err)
			return err;
		if (!eventually(atomic_read(&test->completion_events) == events + 1))
			return -ETIMEDOUT;
	}
	return 0;
}

static int take(struct test *test, struct loop *loop, unsigned int count)
{
	struct ib_wc wc;

	while (count--)
		if (!holds(ib_poll_cq(test->cq, 1, &wc) == 1) ||
		    !holds(wc.status == IB_WC_SUCCESS) ||
		    !holds(wc.qp == loop->qp) ||
		    !holds(wc.wr_id == loop->polled++))
			return -EIO;
	return 0;
}

static int expect_empty(struct test *test)
{
	struct ib_wc wc;

	return holds(!ib_poll_cq(test->cq, 1, &wc)) ? 0 : -EIO;
}

static int missed_events(struct test *test)
{
	int err = create_cq(test);

	if (err)
		return err;
	holds(arm(test) == 0);

	err = add(test, test->loop, 2);
	if (err)
		return err;
	holds(arm(test) > 0);
	holds(ib_req_notify_cq(test->cq, IB_CQ_NEXT_COMP) == 0);

	err = take(test, test->loop, 1);
	holds(arm(test) > 0);
	err = err ?: take(test, test->loop, 1);
	holds(arm(test) == 0);
	holds(atomic_read(&test->completion_events) == 2);
	return err;
}

static bool is_invalid(struct ib_cq *cq)
{
	if (!IS_ERR(cq))
		ib_destroy_cq(cq);
	return cq == ERR_PTR(-EINVAL);
}

/* Not a depth of 0, which newer kernels refuse themselves, with a warning. */
static int bad_attributes(struct test *test)
{
	holds(is_invalid(new_cq(test, test->device->attrs.max_cqe + 1, 0)));
	holds(is_invalid(new_cq(test, 1, test->device->num_comp_vectors)));
	return 0;
}

static int resize(struct test *test)
{
	struct loop *loop = test->loop;
	int err;

	/* 40 unpolled entries, on both sides of position 2^32. */
	err = create_cq(test) ?: add(test, loop, 90) ?: take(test, loop, 50);
	if (err)
		return err;

	holds(ib_resize_cq(test->cq, 20) == -EINVAL);
	holds(test->cq->cqe >= DEPTH);
	holds(!ib_resize_cq(test->cq, 40));
	holds(test->cq->cqe >= 40 && test->cq->cqe < DEPTH);
	holds(!ib_resize_cq(test->cq, 200));
	holds(test->cq->cqe >= 200);

	return add(test, loop, 160) ?: take(test, loop, 200) ?: expect_empty(test);
}

static int overflow(struct test *test)
{
	struct loop *loop = test->loop;
	int err;

	err = create_cq(test) ?: loop_create(test, &loop[1]) ?:
	      add(test, loop, test->cq->cqe);
	if (err)
		return err;
	holds(!atomic_read(&test->cq_errors));

	err = loop_post(loop, IB_WR_RDMA_WRITE, 1);
	if (err)
		return err;
	for (int i = 0; i < MAX_LOOPS; i++)
		eventually(atomic_read(&loop[i].fatal_events) == 1);
	holds(atomic_read(&test->cq_errors) == 1);

	return take(test, loop, test->cq->cqe) ?: expect_empty(test);
}

/* A QP that the device has moved to ERR takes sends, even before RTS. */
static int early_error(struct test *test)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_RESET, .port_num = 1 };
	struct loop *loop = test->loop, *early = &loop[1];
	int err;

	err = create_cq(test) ?: loop_create(test, early) ?:
	      ib_modify_qp(early->qp, &attr, IB_QP_STATE);
	if (err)
		return err;

	attr.qp_state = IB_QPS_INIT;
	err = ib_modify_qp(early->qp, &attr, IB_QP_STATE | IB_QP_PKEY_INDEX |
			   IB_QP_PORT | IB_QP_ACCESS_FLAGS);
	if (err)
		return err;
	holds(loop_post(early, IB_WR_SEND, 1) == -EINVAL);

	err = add(test, loop, test->cq->cqe) ?:
	      loop_post(loop, IB_WR_RDMA_WRITE, 1);
	if (err)
		return err;
	eventually(atomic_read(&early->fatal_events) == 1);
	holds(!loop_post(early, IB_WR_SEND, 1));
	return 0;
}

static int destroy_qp(struct test *test)
{
	struct loop *loop = test->loop;
	int err = create_cq(test) ?: loop_create(test, &loop[1]);

	for (int i = 0; i < 80 && !err; i++)
		err = add(test, &loop[i % 2], 1);
	if (err)
		return err;

	holds(!ib_destroy_qp(loop[1].qp));
	loop[1].qp = NULL;
	return take(test, loop, 40) ?: expect_empty(test);
}

/* Moderation holds an event back until after the last QP has gone. */
static int late_event(struct test *test)
{
	struct loop *loop = test->loop;
	int events, err;

	err = create_cq(test) ?: rdma_set_cq_moderation(test->cq, 0, U16_MAX) ?:
	      arm(test) ?: loop_post(loop, IB_WR_RDMA_WRITE, 1);
	if (err)
		return err;
	eventually(arm(test) > 0);
	holds(!ib_destroy_qp(loop->qp));
	loop->qp = NULL;

	/* The consumer may be freeing the CQ now. */
	events = atomic_read(&test->completion_events);
	fsleep(3 * U16_MAX);
	holds(atomic_read(&test->completion_events) == events);

	/* Or it keeps the CQ, and has no reason to arm unless it had an event. */
	if (events)
		arm(test);
	err = loop_create(test, &loop[1]) ?:
	      loop_post(&loop[1], IB_WR_RDMA_WRITE, 1);
	if (!err)
		eventually(atomic_read(&test->completion_events) > events);
	return err;
}

#define CASE(function)	{ #function, function }

const struct test_case cq_cases[] = {
	CASE(poll_direct),
	CASE(poll_softirq),
	CASE(poll_workqueue),
	CASE(poll_unbound_workqueue),
	CASE(pool),
	CASE(drain),
	CASE(missed_events),
	CASE(bad_attributes),
	CASE(resize),
	CASE(overflow),
	CASE(early_error),
	CASE(destroy_qp),
	CASE(late_event),
	{}
};
