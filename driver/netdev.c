// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The net device. It outlives a reset, during which it is detached.
 */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/if_vlan.h>
#include <linux/rtnetlink.h>

#include "cmd.h"
#include "ethernet.h"

/**
 * struct ronic_netdev - the net device's private data, all under rtnl
 * @dev: Its function.
 * @eth: The data path, while the interface is both up and attached.
 * @promiscuous: What the device was last told.
 * @tx_stuck: The transmit queue has timed out. Set from a timer, without rtnl.
 * @listener: For changes of the link, and the death of the device.
 * @work: Does what atomic context cannot, about those and the receive mode.
 */
struct ronic_netdev {
	struct ronic_dev *dev;
	struct ronic_eth *eth;
	bool promiscuous;
	bool tx_stuck;
	struct ronic_listener listener;
	struct work_struct work;
};

static int ronic_set_port(struct net_device *netdev, const u8 *mac,
			  unsigned int mtu)
{
	struct ronic_netdev *priv = netdev_priv(netdev);
	bool promiscuous = netdev->flags & IFF_PROMISC;
	struct ronic_port_attr attr = {
		.flags = promiscuous ? RONIC_PORT_PROMISCUOUS : 0,
		.mtu = ronic_roce_mtu(mtu),
	};
	int err;

	ASSERT_RTNL();

	memcpy(attr.mac, mac, ETH_ALEN);
	err = ronic_cmd_set_port(priv->dev, &attr);
	if (!err)
		priv->promiscuous = promiscuous;
	return err;
}

static void ronic_update_carrier(struct net_device *netdev)
{
	struct ronic_netdev *priv = netdev_priv(netdev);
	struct ronic_dev *dev = priv->dev;

	ASSERT_RTNL();

	if (!ronic_is_dead(dev) &&
	    readl(dev->regs + RONIC_REG_STATUS) & RONIC_STATUS_LINK_UP) {
		netif_carrier_on(netdev);
	} else if (netif_carrier_ok(netdev)) {
		netif_carrier_off(netdev);
		/* The link watch may take a second, and so miss a short loss. */
		netdev_state_change(netdev);
	}
}

static void ronic_link_notify(struct ronic_listener *listener,
			      unsigned int event)
{
	struct ronic_netdev *priv = container_of(listener, struct ronic_netdev,
						 listener);

	schedule_work(&priv->work);
}

static int ronic_open(struct net_device *netdev)
{
	struct ronic_netdev *priv = netdev_priv(netdev);
	struct ronic_eth *eth = ronic_eth_start(priv->dev);

	if (IS_ERR(eth))
		return PTR_ERR(eth);

	WRITE_ONCE(priv->eth, eth);
	netdev->watchdog_timeo = ronic_timeout() * HZ;
	netif_start_queue(netdev);
	ronic_update_carrier(netdev);
	return 0;
}

static int ronic_close(struct net_device *netdev)
{
	struct ronic_netdev *priv = netdev_priv(netdev);

	netif_carrier_off(netdev);
	if (priv->eth)
		ronic_eth_stop(priv->eth);
	WRITE_ONCE(priv->eth, NULL);
	return 0;
}

static void ronic_netdev_update(struct net_device *netdev)
{
	struct ronic_netdev *priv = netdev_priv(netdev);
	bool tx_stuck = xchg(&priv->tx_stuck, false);
	int err;

	if (!priv->eth)
		return;

	if (ronic_is_dead(priv->dev)) {
		/* Sockets wait for the frames that it will never send. */
		ronic_close(netdev);
	} else if (tx_stuck) {
		/* If it is the whole device that is stuck, these find out. */
		ronic_close(netdev);
		err = ronic_open(netdev);
		if (err)
			netdev_err(netdev, "cannot restart the queues: %pe\n",
				   ERR_PTR(err));
	} else {
		ronic_update_carrier(netdev);
	}

	ronic_set_port(netdev, netdev->dev_addr, netdev->mtu);
}

static void ronic_netdev_work(struct work_struct *work)
{
	struct ronic_netdev *priv = container_of(work, struct ronic_netdev, work);

	rtnl_lock();
	ronic_netdev_update(priv->dev->netdev);
	rtnl_unlock();
}

static void ronic_tx_timeout(struct net_device *netdev, unsigned int queue)
{
	struct ronic_netdev *priv = netdev_priv(netdev);

	DEV_STATS_INC(netdev, tx_errors);
	WRITE_ONCE(priv->tx_stuck, true);
	schedule_work(&priv->work);
}

static netdev_tx_t ronic_start_xmit(struct sk_buff *skb,
				    struct net_device *netdev)
{
	struct ronic_netdev *priv = netdev_priv(netdev);
	struct ronic_eth *eth = READ_ONCE(priv->eth);

	/* NAPI starts before ronic_open() ends, and may wake the queue. */
	if (unlikely(!eth)) {
		DEV_STATS_INC(netdev, tx_dropped);
		dev_kfree_skb_any(skb);
		return NETDEV_TX_OK;
	}
	return ronic_eth_xmit(eth, skb);
}

/* Multicast is never filtered, and the core goes promiscuous for more MACs. */
static void ronic_set_rx_mode(struct net_device *netdev)
{
	struct ronic_netdev *priv = netdev_priv(netdev);

	if (!!(netdev->flags & IFF_PROMISC) != READ_ONCE(priv->promiscuous))
		schedule_work(&priv->work);
}

static int ronic_set_mac_address(struct net_device *netdev, void *data)
{
	struct sockaddr *addr = data;
	int err;

	err = eth_prepare_mac_addr_change(netdev, addr) ?:
	      ronic_set_port(netdev, addr->sa_data, netdev->mtu);
	if (!err)
		eth_commit_mac_addr_change(netdev, addr);
	return err;
}

/* Receive buffers always fit the largest frame, so the queues stay as they are. */
static int ronic_change_mtu(struct net_device *netdev, int mtu)
{
	int err = ronic_set_port(netdev, netdev->dev_addr, mtu);

	if (!err)
		WRITE_ONCE(netdev->mtu, mtu);
	return err;
}

static const struct net_device_ops ronic_netdev_ops = {
	.ndo_open = ronic_open,
	.ndo_stop = ronic_close,
	.ndo_start_xmit = ronic_start_xmit,
	.ndo_tx_timeout = ronic_tx_timeout,
	.ndo_set_rx_mode = ronic_set_rx_mode,
	.ndo_set_mac_address = ronic_set_mac_address,
	.ndo_validate_addr = eth_validate_addr,
	.ndo_change_mtu = ronic_change_mtu,
};

static void ronic_get_drvinfo(struct net_device *netdev,
			      struct ethtool_drvinfo *info)
{
	struct ronic_netdev *priv = netdev_priv(netdev);

	strscpy(info->driver, KBUILD_MODNAME);
	strscpy(info->bus_info, pci_name(priv->dev->pdev));
	snprintf(info->fw_version, sizeof(info->fw_version), "%u",
		 RONIC_HW_VERSION);
}

static const struct ethtool_ops ronic_ethtool_ops = {
	.get_drvinfo = ronic_get_drvinfo,
	.get_link = ethtool_op_get_link,
	.get_ts_info = ethtool_op_get_ts_info,
};

/* The first ronic_netdev_attach() registers it. */
int ronic_netdev_create(struct ronic_dev *dev)
{
	struct net_device *netdev = alloc_etherdev(sizeof(struct ronic_netdev));
	struct ronic_netdev *priv;

	if (!netdev)
		return -ENOMEM;

	priv = netdev_priv(netdev);
	priv->dev = dev;
	priv->listener.notify = ronic_link_notify;
	INIT_WORK(&priv->work, ronic_netdev_work);

	SET_NETDEV_DEV(netdev, &dev->pdev->dev);
	netdev->netdev_ops = &ronic_netdev_ops;
	netdev->ethtool_ops = &ronic_ethtool_ops;
	netdev->features = NETIF_F_HIGHDMA;
	netdev->priv_flags |= IFF_LIVE_ADDR_CHANGE;
	netdev->pcpu_stat_type = NETDEV_PCPU_STAT_TSTATS;
	netdev->max_mtu = ronic_max_frame(dev) - VLAN_ETH_HLEN;
	if (is_valid_ether_addr(dev->info.mac))
		eth_hw_addr_set(netdev, dev->info.mac);
	else
		eth_hw_addr_random(netdev);
	netif_carrier_off(netdev);

	dev->netdev = netdev;
	return 0;
}

/* It must be detached, if it exists at all. */
void ronic_netdev_destroy(struct ronic_dev *dev)
{
	struct net_device *netdev = dev->netdev;
	struct ronic_netdev *priv;

	if (!netdev)
		return;

	priv = netdev_priv(netdev);
	if (netdev->reg_state == NETREG_REGISTERED)
		unregister_netdev(netdev);
	cancel_work_sync(&priv->work);
	free_netdev(netdev);
}

static int ronic_netdev_resume(struct net_device *netdev)
{
	int err = ronic_set_port(netdev, netdev->dev_addr, netdev->mtu);

	if (err)
		return err;
	if (netdev->reg_state == NETREG_UNINITIALIZED)
		return register_netdevice(netdev);

	if (netif_running(netdev)) {
		err = ronic_open(netdev);
		if (err)
			return err;
	}
	netif_device_attach(netdev);
	return 0;
}

int ronic_netdev_attach(struct ronic_dev *dev)
{
	struct ronic_netdev *priv = netdev_priv(dev->netdev);
	int err;

	err = ronic_listen(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_LINK, 0,
			   &priv->listener);
	if (err)
		return err;

	rtnl_lock();
	err = ronic_netdev_resume(dev->netdev);
	rtnl_unlock();
	if (err)
		ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_LINK, 0);
	return err;
}

void ronic_netdev_detach(struct ronic_dev *dev)
{
	rtnl_lock();
	netif_device_detach(dev->netdev);
	ronic_close(dev->netdev);
	rtnl_unlock();
	ronic_unlisten(dev, RONIC_ASYNC_VECTOR, RONIC_SOURCE_LINK, 0);
}
