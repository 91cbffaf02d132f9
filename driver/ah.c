// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Address handles. One is just an address vector to copy into sends, so none of
 * this involves the device, or sleeps for a kernel consumer.
 */
#include <linux/module.h>

#include "verbs.h"

#define RONIC_MAX_SL	15

/* The device has no limit to offer, and no memory cgroup is charged for them. */
static unsigned int max_user_ahs = SZ_1M;
module_param(max_user_ahs, uint, 0644);
MODULE_PARM_DESC(max_user_ahs, "Address handles on a NIC for all processes together (default: 1048576)");

int ronic_max_user_ahs(void)
{
	return min_t(unsigned int, READ_ONCE(max_user_ahs), SZ_1G);
}

/* The core has checked the port and the GRH, and has found the GID and MAC. */
int ronic_av_from_attr(struct ronic_av *av, const struct rdma_ah_attr *attr)
{
	const struct ib_global_route *grh = rdma_ah_read_grh(attr);
	u32 flow_label = grh->flow_label & IB_GRH_FLOWLABEL_MASK;

	if (attr->type != RDMA_AH_ATTR_TYPE_ROCE || !grh->sgid_attr ||
	    rdma_ah_get_sl(attr) > RONIC_MAX_SL)
		return -EINVAL;

	*av = (struct ronic_av){
		.sgid_index = grh->sgid_attr->index,
		.hop_limit = grh->hop_limit,
		.traffic_class = grh->traffic_class,
		.sl = rdma_ah_get_sl(attr),
		.flow_label = cpu_to_le32(flow_label),
	};
	memcpy(av->dgid, &grh->dgid, sizeof(av->dgid));
	memcpy(av->dmac, attr->roce.dmac, sizeof(av->dmac));
	if (flow_label)
		av->udp_sport = cpu_to_le16(rdma_flow_label_to_udp_sport(flow_label));
	return 0;
}

void ronic_av_to_attr(const struct ronic_av *av, struct rdma_ah_attr *attr)
{
	union ib_gid dgid;

	memcpy(&dgid, av->dgid, sizeof(dgid));
	memset(attr, 0, sizeof(*attr));
	attr->type = RDMA_AH_ATTR_TYPE_ROCE;
	rdma_ah_set_port_num(attr, RONIC_PORT);
	rdma_ah_set_sl(attr, av->sl);
	rdma_ah_set_grh(attr, &dgid, le32_to_cpu(av->flow_label),
			av->sgid_index, av->hop_limit, av->traffic_class);
	memcpy(attr->roce.dmac, av->dmac, sizeof(av->dmac));
}

static int ronic_create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init,
			   struct ib_udata *udata)
{
	return ronic_av_from_attr(&to_ronic_ah(ibah)->av, init->ah_attr);
}

static int ronic_create_user_ah(struct ib_ah *ibah,
				struct rdma_ah_init_attr *init,
				struct ib_udata *udata)
{
	struct ronic_ib *ib = to_ronic_ib(ibah->device);
	struct ronic_ah *ah = to_ronic_ah(ibah);
	int err;

	static_assert(sizeof(struct ronic_ib_create_ah_resp) == sizeof(ah->av));

	err = ronic_user_request(udata, NULL, 0, sizeof(ah->av)) ?:
	      ronic_av_from_attr(&ah->av, init->ah_attr) ?:
	      ib_copy_to_udata(udata, &ah->av, sizeof(ah->av));
	if (err)
		return err;

	if (atomic_inc_return(&ib->user_ahs) > ronic_max_user_ahs()) {
		atomic_dec(&ib->user_ahs);
		return -ENOMEM;
	}

	ah->user = true;
	return 0;
}

static int ronic_query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	ronic_av_to_attr(&to_ronic_ah(ibah)->av, attr);
	return 0;
}

static int ronic_destroy_ah(struct ib_ah *ibah, u32 flags)
{
	if (to_ronic_ah(ibah)->user)
		atomic_dec(&to_ronic_ib(ibah->device)->user_ahs);
	return 0;
}

const struct ib_device_ops ronic_ah_ops = {
	.create_ah = ronic_create_ah,
	.create_user_ah = ronic_create_user_ah,
	.destroy_ah = ronic_destroy_ah,
	.query_ah = ronic_query_ah,

	INIT_RDMA_OBJ_SIZE(ib_ah, ronic_ah, ibah),
};
