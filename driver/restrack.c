// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What the driver adds to "rdma resource show".
 */
#include <net/netlink.h>
#include <rdma/restrack.h>

#include "verbs.h"

static const char *ronic_cq_state(const struct ronic_cq_info *info)
{
	if (info->error)
		return "error";
	if (info->armed == RONIC_ARM_SOLICITED)
		return "armed-solicited";
	return info->armed ? "armed" : "idle";
}

static int ronic_put_le32(struct sk_buff *msg, const char *name, __le32 value)
{
	return rdma_nl_put_driver_u32(msg, name, le32_to_cpu(value));
}

static int ronic_fill_res_cq_entry(struct sk_buff *msg, struct ib_cq *ibcq)
{
	struct ronic_cq_info info;
	struct nlattr *table;

	/* One CQ that has just been destroyed must not end the whole dump. */
	if (ronic_cmd_query_cq(to_ronic_dev(ibcq->device),
			       to_ronic_cq(ibcq)->cqn, &info))
		return 0;

	table = nla_nest_start_noflag(msg, RDMA_NLDEV_ATTR_DRIVER);
	if (!table)
		return -EMSGSIZE;

	if (ronic_put_le32(msg, "requested", info.requested) ||
	    ronic_put_le32(msg, "depth", info.depth) ||
	    ronic_put_le32(msg, "producer", info.producer) ||
	    ronic_put_le32(msg, "consumer", info.consumer) ||
	    ronic_put_le32(msg, "high_water", info.high_water) ||
	    rdma_nl_put_driver_string(msg, "state", ronic_cq_state(&info))) {
		nla_nest_cancel(msg, table);
		return -EMSGSIZE;
	}

	nla_nest_end(msg, table);
	return 0;
}

const struct ib_device_ops ronic_restrack_ops = {
	.fill_res_cq_entry = ronic_fill_res_cq_entry,
};
