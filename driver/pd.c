// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Protection domains.
 */
#include "verbs.h"

static int ronic_alloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	return ronic_user_no_request(udata) ?:
	       ronic_cmd_create_pd(to_ronic_dev(ibpd->device),
				   ronic_context_id(udata),
				   &to_ronic_pd(ibpd)->pdn);
}

static int ronic_dealloc_pd(struct ib_pd *ibpd, struct ib_udata *udata)
{
	ronic_cmd_destroy_pd(to_ronic_dev(ibpd->device), to_ronic_pd(ibpd)->pdn);
	return 0;
}

const struct ib_device_ops ronic_pd_ops = {
	.alloc_pd = ronic_alloc_pd,
	.dealloc_pd = ronic_dealloc_pd,

	INIT_RDMA_OBJ_SIZE(ib_pd, ronic_pd, ibpd),
};
