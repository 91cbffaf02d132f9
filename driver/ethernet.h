/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The net device's data path, which exists while the interface is up.
 */
#ifndef RONIC_ETHERNET_H
#define RONIC_ETHERNET_H

#include <linux/netdevice.h>
#include <rdma/ib_addr.h>

#include "ronic.h"

/* A received frame is scattered over at most this many pages. */
#define RONIC_RX_MAX_PAGES	4

struct ronic_eth;

/* With Ethernet header and VLAN tag. */
static inline u32 ronic_max_frame(const struct ronic_dev *dev)
{
	return min_t(u32, le32_to_cpu(dev->info.max_frame),
		     RONIC_RX_MAX_PAGES * PAGE_SIZE);
}

/* The RoCE MTU that goes with an Ethernet MTU. */
static inline enum ib_mtu ronic_roce_mtu(unsigned int mtu)
{
	return iboe_get_mtu(mtu) ?: IB_MTU_256;
}

struct ronic_eth *ronic_eth_start(struct ronic_dev *dev);
void ronic_eth_stop(struct ronic_eth *eth);
netdev_tx_t ronic_eth_xmit(struct ronic_eth *eth, struct sk_buff *skb);

#endif /* RONIC_ETHERNET_H */
