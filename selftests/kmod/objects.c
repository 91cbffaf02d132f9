// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Every kind of object that a kernel consumer can have, each alive at once.
 */

#include "selftest.h"

#define DEPTH		4

static int join_group(struct ib_qp *qp)
{
	union ib_gid group = { .raw = { 0xff, 0x0e, [13] = 1 } };

	return ib_attach_mcast(qp, &group, 0) ?: ib_detach_mcast(qp, &group, 0);
}

static int with_qp(struct test *test, struct ib_srq *srq)
{
	struct ib_qp_init_attr init = {
		.send_cq = test->cq,
		.recv_cq = test->cq,
		.srq = srq,
		.cap = { DEPTH, 0, 1, 0 },
		.qp_type = IB_QPT_UD,
	};
	struct ib_qp *qp = ib_create_qp(test->pd, &init);
	int err;

	if (IS_ERR(qp))
		return PTR_ERR(qp);
	err = join_group(qp);
	holds(!ib_destroy_qp(qp));
	return err;
}

static int with_srq(struct test *test)
{
	struct ib_srq_init_attr init = { .attr = { DEPTH, 1 } };
	struct ib_srq *srq = ib_create_srq(test->pd, &init);
	int err;

	if (IS_ERR(srq))
		return PTR_ERR(srq);
	err = with_qp(test, srq);
	ib_destroy_srq(srq);
	return err;
}

static int with_mr(struct test *test)
{
	struct ib_mr *mr = ib_alloc_mr(test->pd, IB_MR_TYPE_MEM_REG, DEPTH);
	int err;

	if (IS_ERR(mr))
		return PTR_ERR(mr);
	err = with_srq(test);
	holds(!ib_dereg_mr(mr));
	return err;
}

static int carries_a_write(struct test *test)
{
	int err = loop_post(test->loop, IB_WR_RDMA_WRITE, 1);
	struct ib_wc wc;

	if (!err && eventually(ib_poll_cq(test->cq, 1, &wc) == 1))
		holds(wc.status == IB_WC_SUCCESS);
	return err;
}

static int objects(struct test *test)
{
	const struct ib_cq_init_attr attr = { .cqe = DEPTH };
	struct ib_cq *cq = ib_create_cq(test->device, NULL, NULL, NULL, &attr);

	if (IS_ERR(cq))
		return PTR_ERR(cq);
	test->cq = cq;
	test->release_cq = ib_destroy_cq;

	return loop_create(test, test->loop) ?: with_mr(test) ?:
	       carries_a_write(test);
}

const struct test_case object_cases[] = {
	{ "objects", objects },
	{}
};
