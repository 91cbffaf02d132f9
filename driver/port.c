// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The one port: its state, which is that of the net device, and its GIDs.
 */
#include <rdma/ib_cache.h>
#include <rdma/ib_mad.h>

#include "ethernet.h"
#include "verbs.h"

static enum ib_port_state ronic_port_state(const struct net_device *netdev)
{
	return netif_running(netdev) && netif_carrier_ok(netdev) ?
	       IB_PORT_ACTIVE : IB_PORT_DOWN;
}

static int ronic_query_port(struct ib_device *ibdev, u32 port,
			    struct ib_port_attr *attr)
{
	struct ronic_dev *dev = to_ronic_dev(ibdev);
	struct net_device *netdev = dev->netdev;

	attr->state = ronic_port_state(netdev);
	if (attr->state == IB_PORT_ACTIVE)
		attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	else if (netif_running(netdev))
		attr->phys_state = IB_PORT_PHYS_STATE_POLLING;
	else
		attr->phys_state = IB_PORT_PHYS_STATE_DISABLED;

	attr->max_mtu = ronic_roce_mtu(netdev->max_mtu);
	attr->active_mtu = ronic_roce_mtu(READ_ONCE(netdev->mtu));
	attr->max_msg_sz = RONIC_MAX_MESSAGE;
	attr->gid_tbl_len = le32_to_cpu(dev->info.num_gids);
	attr->ip_gids = true;
	attr->pkey_tbl_len = 1;
	attr->port_cap_flags = IB_PORT_CM_SUP;
	attr->max_vl_num = 1;
	/* The wire has no rate, but software needs one: 100 Gb/s. */
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_EDR;
	return 0;
}

static int ronic_get_port_immutable(struct ib_device *ibdev, u32 port,
				    struct ib_port_immutable *immutable)
{
	immutable->core_cap_flags = RDMA_CORE_PORT_IBA_ROCE_UDP_ENCAP;
	immutable->gid_tbl_len = le32_to_cpu(to_ronic_dev(ibdev)->info.num_gids);
	immutable->pkey_tbl_len = 1;
	immutable->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static enum rdma_link_layer ronic_get_link_layer(struct ib_device *ibdev,
						 u32 port)
{
	return IB_LINK_LAYER_ETHERNET;
}

static int ronic_query_pkey(struct ib_device *ibdev, u32 port, u16 index,
			    u16 *pkey)
{
	if (index)
		return -EINVAL;

	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static int ronic_add_gid(const struct ib_gid_attr *attr, void **context)
{
	struct ronic_gid_attr gid;
	u16 vlan_id;
	int err;

	err = rdma_read_gid_l2_fields(attr, &vlan_id, gid.mac);
	if (err)
		return err;

	memcpy(gid.gid, &attr->gid, sizeof(gid.gid));
	gid.vlan_id = cpu_to_le16(vlan_id < VLAN_N_VID ? vlan_id : RONIC_NO_VLAN);
	return ronic_cmd_set_gid(to_ronic_dev(attr->device), attr->index, &gid);
}

static int ronic_del_gid(const struct ib_gid_attr *attr, void **context)
{
	ronic_cmd_clear_gid(to_ronic_dev(attr->device), attr->index);
	return 0;
}

const struct ib_device_ops ronic_port_ops = {
	.add_gid = ronic_add_gid,
	.del_gid = ronic_del_gid,
	.get_link_layer = ronic_get_link_layer,
	.get_port_immutable = ronic_get_port_immutable,
	.query_pkey = ronic_query_pkey,
	.query_port = ronic_query_port,
};

static int ronic_netdev_event(struct notifier_block *nb, unsigned long what,
			      void *info)
{
	struct ronic_ib *ib = container_of(nb, struct ronic_ib, netdev_notifier);
	struct net_device *netdev = netdev_notifier_info_to_dev(info);
	enum ib_port_state state = ronic_port_state(netdev);
	const struct ib_event event = {
		.device = &ib->ibdev,
		.element.port_num = RONIC_PORT,
		.event = state == IB_PORT_ACTIVE ? IB_EVENT_PORT_ACTIVE :
						   IB_EVENT_PORT_ERR,
	};

	if (netdev != ib->dev->netdev || state == ib->reported_state)
		return NOTIFY_DONE;

	ib->reported_state = state;
	ib_dispatch_event(&event);
	return NOTIFY_OK;
}

int ronic_port_events_start(struct ronic_ib *ib)
{
	if (RONIC_CORE_SENDS_PORT_EVENTS)
		return 0;

	/* If the port is active, registering replays an event that shows it. */
	ib->reported_state = IB_PORT_DOWN;
	ib->netdev_notifier.notifier_call = ronic_netdev_event;
	return register_netdevice_notifier(&ib->netdev_notifier);
}

void ronic_port_events_stop(struct ronic_ib *ib)
{
	if (!RONIC_CORE_SENDS_PORT_EVENTS)
		unregister_netdevice_notifier(&ib->netdev_notifier);
}
