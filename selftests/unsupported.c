// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the device lacks is not advertised, and asking for it is EOPNOTSUPP.
 */
#include <fcntl.h>

#include "lib/expect.h"

static struct ibv_qp *create_qp(const struct nic *nic, enum ibv_qp_type type,
				uint64_t send_ops)
{
	struct ibv_cq *cq = cq_create(nic, 1);
	struct ibv_qp_init_attr_ex init = {
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { 1, 1, 1, 1 },
		.qp_type = type,
		.comp_mask = IBV_QP_INIT_ATTR_PD |
			     (send_ops ? IBV_QP_INIT_ATTR_SEND_OPS_FLAGS : 0),
		.pd = nic->pd,
		.send_ops_flags = send_ops,
	};

	return ibv_create_qp_ex(nic->ctx, &init);
}

TEST(xrc)
{
	struct ibv_xrcd_init_attr xrcd = {
		IBV_XRCD_INIT_ATTR_FD | IBV_XRCD_INIT_ATTR_OFLAGS, -1, O_CREAT,
	};
	struct nic *nic = nic_open(0);
	struct ibv_srq_init_attr_ex srq = {
		.attr = { 1, 1 },
		.comp_mask = IBV_SRQ_INIT_ATTR_TYPE | IBV_SRQ_INIT_ATTR_PD,
		.srq_type = IBV_SRQT_XRC,
		.pd = nic->pd,
	};

	EXPECT_FALSE(device_attr(nic).orig_attr.device_cap_flags & IBV_DEVICE_XRC);
	EXPECT_REFUSED(EOPNOTSUPP, ibv_open_xrcd(nic->ctx, &xrcd));
	EXPECT_REFUSED(EOPNOTSUPP, create_qp(nic, IBV_QPT_XRC_SEND, 0));
	EXPECT_REFUSED(EOPNOTSUPP, ibv_create_srq_ex(nic->ctx, &srq));
}

TEST(kinds_of_memory)
{
	struct nic *nic = nic_open(0);
	struct ibv_device_attr_ex attr = device_attr(nic);
	struct buf buf = buf_alloc(nic, 1, ACCESS_ALL);
	struct ibv_sge sge = buf_sge(buf);

	EXPECT_EQ(0, attr.odp_caps.general_caps);
	EXPECT_EQ(0, attr.odp_caps.per_transport_caps.rc_odp_caps);
	EXPECT_REFUSED(EOPNOTSUPP, ibv_reg_mr(nic->pd, buf.data, 1, IBV_ACCESS_ON_DEMAND));
	EXPECT_EQ(EOPNOTSUPP, ibv_advise_mr(nic->pd, IBV_ADVISE_MR_ADVICE_PREFETCH, 0,
					    &sge, 1));

	EXPECT_EQ(0, attr.max_dm_size);
	EXPECT_REFUSED(EOPNOTSUPP, ibv_alloc_dm(nic->ctx, &(struct ibv_alloc_dm_attr){ 64 }));

	EXPECT_REFUSED(EOPNOTSUPP, ibv_reg_mr(nic->pd, buf.data, 1,
					      ACCESS_ALL | IBV_ACCESS_FLUSH_PERSISTENT));
	EXPECT_REFUSED(EOPNOTSUPP, ibv_reg_dmabuf_mr(nic->pd, 0, 1, 0, -1, 0));
	EXPECT_REFUSED(EOPNOTSUPP, ibv_alloc_null_mr(nic->pd));
}

TEST(offloads)
{
	struct nic *nic = nic_open(0);
	struct ibv_device_attr_ex attr = device_attr(nic);
	struct ibv_flow_attr flow = { .size = sizeof(flow), .port = PORT };
	struct ibv_wq_init_attr wq = {
		.max_wr = 1, .max_sge = 1, .pd = nic->pd, .cq = cq_create(nic, 1),
	};

	EXPECT_EQ(0, attr.raw_packet_caps);
	EXPECT_REFUSED(EOPNOTSUPP, create_qp(nic, IBV_QPT_RAW_PACKET, 0));
	EXPECT_EQ(0, attr.tso_caps.max_tso);
	EXPECT_REFUSED(EOPNOTSUPP, create_qp(nic, IBV_QPT_UD, IBV_QP_EX_WITH_TSO));
	EXPECT_EQ(0, attr.max_wq_type_rq);
	EXPECT_REFUSED(EOPNOTSUPP, ibv_create_wq(nic->ctx, &wq));
	EXPECT_EQ(0, attr.tm_caps.max_num_tags);
	EXPECT_FALSE(attr.orig_attr.device_cap_flags & IBV_DEVICE_MANAGED_FLOW_STEERING);
	EXPECT_REFUSED(EOPNOTSUPP,
		       ibv_create_flow(must(create_qp(nic, IBV_QPT_UD, 0)), &flow));
}

TEST(qp_features)
{
	struct rig r = rig_create(0);
	const struct nic *nic = r.a->nic;
	struct ibv_device_attr_ex attr = device_attr(nic);
	struct ibv_qp_rate_limit_attr rate = { .rate_limit = 1000 };

	EXPECT_REFUSED(EOPNOTSUPP, create_qp(nic, IBV_QPT_UC, IBV_QP_EX_WITH_RDMA_READ));
	EXPECT_REFUSED(EOPNOTSUPP, create_qp(nic, IBV_QPT_UD, IBV_QP_EX_WITH_RDMA_WRITE));

	EXPECT_EQ(0, attr.packet_pacing_caps.supported_qpts);
	EXPECT_EQ(EOPNOTSUPP, ibv_modify_qp_rate_limit(r.a->qp, &rate));

	EXPECT_FALSE(attr.orig_attr.device_cap_flags &
		     (IBV_DEVICE_AUTO_PATH_MIG | IBV_DEVICE_RESIZE_MAX_WR));
	/* The RDMA core refuses this for all of RoCE, before the driver can. */
	EXPECT_EQ(EINVAL, try_modify(r.a, IBV_QP_ALT_PATH, .alt_port_num = PORT,
				     .alt_ah_attr = path_to(nic, nic_gid(nic))));
	rig_settle(r);
}

TEST_HARNESS_MAIN
