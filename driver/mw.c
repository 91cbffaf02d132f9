// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Memory windows. Both types are bound through a send queue, without the driver.
 */
#include "verbs.h"

static int ronic_alloc_mw(struct ib_mw *mw, struct ib_udata *udata)
{
	const struct ronic_mr_attr attr = {
		.type = mw->type == IB_MW_TYPE_1 ? RONIC_MR_WINDOW_1 :
						   RONIC_MR_WINDOW_2,
		.pd = cpu_to_le32(to_ronic_pd(mw->pd)->pdn),
	};

	return ronic_user_no_request(udata) ?:
	       ronic_cmd_create_mr(to_ronic_dev(mw->device), &attr, NULL,
				   &mw->rkey);
}

static int ronic_dealloc_mw(struct ib_mw *mw)
{
	return ronic_cmd_destroy_mr(to_ronic_dev(mw->device), mw->rkey);
}

const struct ib_device_ops ronic_mw_ops = {
	.alloc_mw = ronic_alloc_mw,
	.dealloc_mw = ronic_dealloc_mw,

	INIT_RDMA_OBJ_SIZE(ib_mw, ronic_mw, ibmw),
};
