// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Registering the RDMA device, and what it says it can do.
 */
#include <net/addrconf.h>

#include "verbs.h"

/* The clock of completion timestamps counts nanoseconds. */
#define RONIC_CLOCK_KHZ		(NSEC_PER_SEC / 1000)
/* 4.096 us * 2^12 = 17 ms, as the host may be slow to run the device. */
#define RONIC_ACK_DELAY		12

static void ronic_fill_limits(struct ib_device_attr *attr,
			      const struct ronic_device_info *info)
{
	attr->max_pd = le32_to_cpu(info->max_pd);
	attr->max_ah = ronic_max_user_ahs();
	attr->max_pkeys = 1;

	attr->max_mr = le32_to_cpu(info->max_mr);
	attr->max_mw = attr->max_mr;
	attr->max_mr_size = le64_to_cpu(info->max_mr_size);
	attr->page_size_cap = GENMASK(RONIC_MAX_PAGE_SHIFT, RONIC_PAGE_SHIFT);
	attr->max_fast_reg_page_list_len = le32_to_cpu(info->max_fast_reg_pages);

	attr->max_cq = le32_to_cpu(info->max_cq);
	attr->max_cqe = le32_to_cpu(info->max_cqe);
	attr->cq_caps.max_cq_moderation_count = U16_MAX;
	attr->cq_caps.max_cq_moderation_period = U16_MAX;

	attr->max_qp = le32_to_cpu(info->max_qp);
	attr->max_qp_wr = RONIC_MAX_WR;
	attr->max_send_sge = RONIC_MAX_SGE;
	attr->max_recv_sge = RONIC_MAX_SGE;
	attr->max_sge_rd = RONIC_MAX_SGE;
	attr->max_qp_rd_atom = RONIC_MAX_RD_ATOMIC;
	attr->max_qp_init_rd_atom = RONIC_MAX_RD_ATOMIC;
	attr->max_res_rd_atom = attr->max_qp * RONIC_MAX_RD_ATOMIC;

	attr->max_srq = le32_to_cpu(info->max_srq);
	attr->max_srq_wr = RONIC_MAX_WR;
	attr->max_srq_sge = RONIC_MAX_SGE;

	attr->max_mcast_grp = le32_to_cpu(info->max_mcast_groups);
	attr->max_mcast_qp_attach = le32_to_cpu(info->max_mcast_qps);
	attr->max_total_mcast_qp_attach = attr->max_mcast_grp *
					  attr->max_mcast_qp_attach;
}

static int ronic_query_device(struct ib_device *ibdev,
			      struct ib_device_attr *attr,
			      struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibdev);
	struct ronic_device_info info;
	int err;

	/* Ask again, because max_cqe is a setting. */
	err = ronic_user_no_request(udata) ?: ronic_cmd_query_device(dev, &info);
	if (err)
		return err;

	ronic_fill_limits(attr, &info);
	/* Kernel consumers and the older command read only this copy. */
	WRITE_ONCE(ibdev->attrs.max_cqe, attr->max_cqe);

	attr->fw_ver = (u64)RONIC_HW_VERSION << 32;
	attr->sys_image_guid = ibdev->node_guid;
	attr->vendor_id = dev->pdev->vendor;
	attr->vendor_part_id = dev->pdev->device;
	attr->hw_ver = dev->pdev->revision;
	attr->device_cap_flags = IB_DEVICE_CURR_QP_STATE_MOD |
				 IB_DEVICE_PORT_ACTIVE_EVENT |
				 IB_DEVICE_SYS_IMAGE_GUID |
				 IB_DEVICE_RC_RNR_NAK_GEN |
				 IB_DEVICE_SRQ_RESIZE |
				 IB_DEVICE_MEM_WINDOW |
				 IB_DEVICE_MEM_WINDOW_TYPE_2B |
				 IB_DEVICE_MEM_MGT_EXTENSIONS |
				 IB_DEVICE_FLUSH_GLOBAL |
				 IB_DEVICE_ATOMIC_WRITE;
	attr->atomic_cap = IB_ATOMIC_GLOB;
	attr->local_ca_ack_delay = RONIC_ACK_DELAY;
	attr->timestamp_mask = U64_MAX;
	attr->hca_core_clock = RONIC_CLOCK_KHZ;
	return 0;
}

static void ronic_get_dev_fw_str(struct ib_device *ibdev, char *str)
{
	snprintf(str, IB_FW_VERSION_NAME_MAX, "%u.0.0", RONIC_HW_VERSION);
}

static const struct ib_device_ops ronic_device_ops = {
	.owner = THIS_MODULE,
	/* IDs are for drivers in the kernel's tree: match by PCI ID instead. */
	.driver_id = RDMA_DRIVER_UNKNOWN,
	.uverbs_no_driver_id_binding = 1,
	.uverbs_abi_ver = RONIC_UVERBS_ABI_VERSION,

	.get_dev_fw_str = ronic_get_dev_fw_str,
	.query_device = ronic_query_device,
};

static const struct ib_device_ops *const ronic_all_ops[] = {
	&ronic_device_ops,
	&ronic_ah_ops,
	&ronic_context_ops,
	&ronic_cq_ops,
	&ronic_mcast_ops,
	&ronic_mr_ops,
	&ronic_mw_ops,
	&ronic_pd_ops,
	&ronic_poll_ops,
	&ronic_port_ops,
	&ronic_post_ops,
	&ronic_qp_attr_ops,
	&ronic_qp_ops,
	&ronic_restrack_ops,
	&ronic_srq_ops,
	&ronic_stats_ops,
};

static void ronic_ib_notify(struct ronic_listener *listener, unsigned int event)
{
	struct ronic_ib *ib = container_of(listener, struct ronic_ib, listener);
	const struct ib_event fatal = {
		.device = &ib->ibdev,
		.event = IB_EVENT_DEVICE_FATAL,
	};

	if (!ib->fatal_reported)
		ib_dispatch_event(&fatal);
	ib->fatal_reported = true;
}

static struct ronic_ib *ronic_ib_alloc(struct ronic_dev *dev)
{
	struct ronic_ib *ib = ib_alloc_device(ronic_ib, ibdev);
	struct ib_device *ibdev;
	int i;

	if (!ib)
		return NULL;

	ib->dev = dev;
	ib->listener.notify = ronic_ib_notify;
	ida_init(&ib->contexts);
	mutex_init(&ib->mutex);
	INIT_LIST_HEAD(&ib->user_qps);

	ibdev = &ib->ibdev;
	ibdev->dev.parent = &dev->pdev->dev;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = ronic_num_comp_vectors(dev);
	ibdev->driver_def = ronic_uapi_defs;
	strscpy(ibdev->node_desc, "ronic emulated RDMA NIC");
	addrconf_addr_eui48((u8 *)&ibdev->node_guid, dev->info.mac);

	for (i = 0; i < ARRAY_SIZE(ronic_all_ops); i++)
		ib_set_device_ops(ibdev, ronic_all_ops[i]);
	return ib;
}

int ronic_ib_add(struct ronic_dev *dev)
{
	struct ronic_ib *ib = ronic_ib_alloc(dev);
	int err;

	if (!ib)
		return -ENOMEM;

	err = ronic_cmd_set_owner(dev, RONIC_KERNEL_CONTEXT) ?:
	      ib_device_set_netdev(&ib->ibdev, dev->netdev, RONIC_PORT);
	if (err)
		goto err_dealloc;

	err = ib_register_device(&ib->ibdev, dev->name, &dev->pdev->dev);
	if (err)
		goto err_dealloc;

	err = ronic_listen(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_DEVICE, 0,
			   &ib->listener);
	if (err)
		goto err_unregister;

	err = ronic_port_events_start(ib);
	if (err)
		goto err_unlisten;

	dev->ib = ib;
	return 0;

err_unlisten:
	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_DEVICE, 0);
err_unregister:
	ib_unregister_device(&ib->ibdev);
err_dealloc:
	ib_dealloc_device(&ib->ibdev);
	return err;
}

/* The core gives processes a fatal event, and destroys their objects. */
void ronic_ib_remove(struct ronic_dev *dev)
{
	struct ronic_ib *ib = dev->ib;

	ronic_port_events_stop(ib);
	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_DEVICE, 0);
	ronic_flush_user_qps(ib);
	ib_unregister_device(&ib->ibdev);
	ib_dealloc_device(&ib->ibdev);
	dev->ib = NULL;
}
