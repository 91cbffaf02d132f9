/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
#ifndef RONIC_SELFTEST_H
#define RONIC_SELFTEST_H

#include <linux/iopoll.h>
#include <rdma/ib_verbs.h>

#define PATIENCE_US	(20 * USEC_PER_SEC)
#define MAX_LOOPS	2
#define LOOP_DEPTH	256

/**
 * struct loop - an RC QP that is connected to itself
 * @qp: Both of its queues complete on the test's CQ.
 * @cqe: Of every request, for a CQ from ib_alloc_cq().
 * @posted: The wr_id of the next request, for a CQ from ib_create_cq().
 * @polled: And of the next completion.
 * @successes: Completions that @cqe has seen.
 * @flushes: Likewise.
 * @misplaced: Those of them that came in the wrong context.
 * @fatal_events: How often IB_EVENT_QP_FATAL came.
 */
struct loop {
	struct ib_qp *qp;
	struct ib_cqe cqe;
	u64 posted;
	u64 polled;
	atomic_t successes;
	atomic_t flushes;
	atomic_t misplaced;
	atomic_t fatal_events;
};

/* A case may return at any point: whatever is set here is then destroyed. */
struct test {
	struct ib_device *device;
	struct ib_pd *pd;
	struct ib_cq *cq;
	void (*release_cq)(struct ib_cq *cq);
	struct loop loop[MAX_LOOPS];
	atomic_t completion_events;
	atomic_t cq_errors;
};

struct test_case {
	const char *name;
	int (*run)(struct test *test);
};

extern const struct test_case cq_cases[];
extern const struct test_case object_cases[];

/* Notes the failure for the "failure" file, unless there is an earlier one. */
bool check_at(bool ok, const char *file, int line, const char *text);
#define holds(condition) \
	check_at(condition, kbasename(__FILE__), __LINE__, #condition)

#define eventually(condition) ({					\
	bool __met;							\
									\
	read_poll_timeout((bool), __met, __met, 100, PATIENCE_US, false,\
			  condition);					\
	check_at(__met, kbasename(__FILE__), __LINE__, #condition);	\
})

int loop_create(struct test *test, struct loop *loop);
/* Signalled and without data. */
int loop_post(struct loop *loop, enum ib_wr_opcode opcode, unsigned int count);
int loop_post_recv(struct loop *loop, unsigned int count);

#endif /* RONIC_SELFTEST_H */
