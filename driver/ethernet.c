// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Sending and receiving frames, through a QP of the Ethernet type.
 *
 * The transmit lock serialises posters of sends. NAPI owns the CQ and the
 * receive queue. Frames land through a relaxed key, and it is the strict write
 * of the CQE that makes them visible.
 */
#include <linux/etherdevice.h>
#include <net/netdev_queues.h>
#include <net/page_pool/helpers.h>

#include "cmd.h"
#include "ethernet.h"
#include "ring/cq.h"
#include "ring/sq.h"

#define RONIC_TX_DEPTH		256
#define RONIC_TX_WAKE		(RONIC_TX_DEPTH / 4)
#define RONIC_RX_DEPTH		128
#define RONIC_ETH_CQ_DEPTH	(RONIC_TX_DEPTH + RONIC_RX_DEPTH)
#define RONIC_ETH_VECTOR	ronic_comp_to_vector(0)

struct ronic_tx_buffer {
	struct sk_buff *skb;
	dma_addr_t dma;
};

struct ronic_rx_buffer {
	struct page *pages[RONIC_RX_MAX_PAGES];
};

/* A wr_id is an index into tx or rx. */
struct ronic_eth {
	struct ronic_dev *dev;
	struct napi_struct napi;
	struct ronic_listener listener;
	struct page_pool *pool;
	u32 pdn, key, cqn, qpn;
	struct ronic_cq_ring cq;
	struct ronic_wq sq, rq;
	struct ronic_ring_mem cq_mem, sq_mem, rq_mem;
	struct ronic_tx_buffer tx[RONIC_TX_DEPTH];
	struct ronic_rx_buffer rx[RONIC_RX_DEPTH];
};

static u32 ronic_tx_space(const struct ronic_eth *eth)
{
	return eth->sq.depth - (READ_ONCE(eth->sq.head) - READ_ONCE(eth->sq.tail));
}

static int ronic_tx_push(struct ronic_eth *eth, struct sk_buff *skb)
{
	struct ronic_sqe *sqe = ronic_sq_reserve(&eth->sq);
	struct device *dma_dev = &eth->dev->pdev->dev;
	u32 index = eth->sq.head % RONIC_TX_DEPTH;
	struct ib_sge sge = {
		.length = skb->len,
		.lkey = eth->key,
	};

	if (!sqe || skb->len > ronic_max_frame(eth->dev))
		return -EINVAL;

	sge.addr = dma_map_single(dma_dev, skb->data, skb->len, DMA_TO_DEVICE);
	if (dma_mapping_error(dma_dev, sge.addr))
		return -ENOMEM;

	eth->tx[index].skb = skb;
	eth->tx[index].dma = sge.addr;
	skb_tx_timestamp(skb);

	ronic_sqe_init(sqe, RONIC_OP_SEND, IB_SEND_SIGNALED);
	ronic_sqe_set_sges(&eth->sq, sqe, &sge, 1);
	ronic_sq_push(&eth->sq, index);
	return 0;
}

netdev_tx_t ronic_eth_xmit(struct ronic_eth *eth, struct sk_buff *skb)
{
	struct net_device *netdev = eth->dev->netdev;
	struct netdev_queue *txq = netdev_get_tx_queue(netdev, 0);

	if (ronic_tx_push(eth, skb)) {
		DEV_STATS_INC(netdev, tx_dropped);
		dev_kfree_skb_any(skb);
	}

	netif_txq_maybe_stop(txq, ronic_tx_space(eth), 1, RONIC_TX_WAKE);
	if (!netdev_xmit_more() || netif_xmit_stopped(txq))
		ronic_sq_ring(&eth->sq, eth->dev->doorbells, eth->qpn);
	return NETDEV_TX_OK;
}

static void ronic_tx_release(struct ronic_eth *eth, struct ronic_tx_buffer *buf,
			     int budget)
{
	dma_unmap_single(&eth->dev->pdev->dev, buf->dma, buf->skb->len,
			 DMA_TO_DEVICE);
	napi_consume_skb(buf->skb, budget);
	buf->skb = NULL;
}

static void ronic_tx_complete(struct ronic_eth *eth, const struct ronic_cqe *cqe,
			      int budget)
{
	struct ronic_tx_buffer *buf;
	u64 index;

	/* Release the buffer first: retiring hands its slot to the poster. */
	buf = &eth->tx[le32_to_cpu(cqe->wqe) % RONIC_TX_DEPTH];
	if (!buf->skb)
		return;

	if (cqe->status == RONIC_WC_SUCCESS)
		dev_sw_netstats_tx_add(eth->dev->netdev, 1, buf->skb->len);
	else
		DEV_STATS_INC(eth->dev->netdev, tx_errors);
	ronic_tx_release(eth, buf, budget);
	ronic_wq_retire(&eth->sq, cqe, &index);
}

static void ronic_rx_post(struct ronic_eth *eth, u32 index)
{
	struct ib_sge sges[RONIC_RX_MAX_PAGES];
	const struct ib_recv_wr wr = {
		.wr_id = index,
		.sg_list = sges,
		.num_sge = eth->rq.max_sge,
	};
	const struct ib_recv_wr *list = &wr;
	int i;

	for (i = 0; i < wr.num_sge; i++) {
		sges[i].addr = page_pool_get_dma_addr(eth->rx[index].pages[i]);
		sges[i].length = PAGE_SIZE;
		sges[i].lkey = eth->key;
	}
	/* There are as many slots as buffers, so this cannot fail. */
	ronic_rq_post(&eth->rq, &list, eth->dev->doorbells, eth->qpn);
}

/* Passes up the pages that the frame used, and puts new ones in their place. */
static int ronic_rx_deliver(struct ronic_eth *eth, struct ronic_rx_buffer *buf,
			    u32 length)
{
	struct sk_buff *skb = napi_get_frags(&eth->napi);
	int i;

	if (!skb)
		return -ENOMEM;

	skb_mark_for_recycle(skb);
	for (i = 0; skb->len < length; i++) {
		struct page *page = page_pool_dev_alloc_pages(eth->pool);
		u32 size = min_t(u32, length - skb->len, PAGE_SIZE);

		if (!page) {
			napi_free_frags(&eth->napi);
			return -ENOMEM;
		}
		swap(page, buf->pages[i]);
		page_pool_dma_sync_for_cpu(eth->pool, page, 0, size);
		skb_add_rx_frag(skb, i, page, 0, size, PAGE_SIZE);
	}

	dev_sw_netstats_rx_add(eth->dev->netdev, length);
	napi_gro_frags(&eth->napi);
	return 0;
}

static void ronic_rx_complete(struct ronic_eth *eth, const struct ronic_cqe *cqe)
{
	struct net_device *netdev = eth->dev->netdev;
	u32 length = le32_to_cpu(cqe->byte_len);
	u64 index;

	/* After a flush, the buffer would only come straight back. */
	if (!ronic_wq_retire(&eth->rq, cqe, &index) ||
	    cqe->status == RONIC_WC_WR_FLUSH_ERR)
		return;

	if (cqe->status != RONIC_WC_SUCCESS || length < ETH_HLEN ||
	    length > ronic_max_frame(eth->dev))
		DEV_STATS_INC(netdev, rx_errors);
	else if (ronic_rx_deliver(eth, &eth->rx[index], length))
		DEV_STATS_INC(netdev, rx_dropped);
	ronic_rx_post(eth, index);
}

static int ronic_eth_poll(struct napi_struct *napi, int budget)
{
	struct ronic_eth *eth = container_of(napi, struct ronic_eth, napi);
	struct netdev_queue *txq = netdev_get_tx_queue(napi->dev, 0);
	struct ronic_cqe cqe;
	int done;

	for (done = 0; done < budget && ronic_cq_poll(&eth->cq, &cqe); done++) {
		if (ronic_cqe_is_recv(&cqe))
			ronic_rx_complete(eth, &cqe);
		else
			ronic_tx_complete(eth, &cqe, budget);
	}

	/* Pairs with the barrier in netif_txq_maybe_stop(). */
	smp_mb();
	if (netif_tx_queue_stopped(txq) && ronic_tx_space(eth) >= RONIC_TX_WAKE)
		netif_tx_wake_queue(txq);

	if (done == budget)
		return budget;

	/* Arming gives no event for an entry that came just before it. */
	ronic_cq_arm(eth->dev->doorbells, eth->cqn, false);
	if (ronic_cq_peek(&eth->cq))
		return budget;

	napi_complete_done(napi, done);
	return done;
}

static void ronic_eth_notify(struct ronic_listener *listener, unsigned int event)
{
	struct ronic_eth *eth = container_of(listener, struct ronic_eth, listener);

	napi_schedule(&eth->napi);
}

static void ronic_eth_free(struct ronic_eth *eth)
{
	int i, j;

	for (i = 0; i < RONIC_TX_DEPTH; i++)
		if (eth->tx[i].skb)
			ronic_tx_release(eth, &eth->tx[i], 0);

	for (i = 0; i < RONIC_RX_DEPTH; i++)
		for (j = 0; j < RONIC_RX_MAX_PAGES && eth->rx[i].pages[j]; j++)
			page_pool_put_full_page(eth->pool, eth->rx[i].pages[j],
						false);
	page_pool_destroy(eth->pool);

	ronic_wq_free(eth->dev, &eth->rq, &eth->rq_mem);
	ronic_wq_free(eth->dev, &eth->sq, &eth->sq_mem);
	ronic_ring_mem_free(eth->dev, &eth->cq_mem);
	kvfree(eth);
}

/* ronic_eth_free() undoes however much of this was done. */
static int ronic_eth_alloc_queues(struct ronic_eth *eth)
{
	struct ronic_dev *dev = eth->dev;
	const struct page_pool_params params = {
		.flags = PP_FLAG_DMA_MAP | PP_FLAG_DMA_SYNC_DEV,
		.pool_size = RONIC_RX_DEPTH,
		.nid = dev_to_node(&dev->pdev->dev),
		.dev = &dev->pdev->dev,
		.dma_dir = DMA_FROM_DEVICE,
		.max_len = PAGE_SIZE,
	};
	struct page_pool *pool;
	int i, j, err;

	ronic_sq_plan(&eth->sq, RONIC_TX_DEPTH, 1, 0);
	err = ronic_wq_alloc(dev, &eth->sq, &eth->sq_mem);
	if (err)
		return err;

	ronic_rq_plan(&eth->rq, RONIC_RX_DEPTH, PFN_UP(ronic_max_frame(dev)));
	err = ronic_wq_alloc(dev, &eth->rq, &eth->rq_mem);
	if (err)
		return err;

	pool = page_pool_create(&params);
	if (IS_ERR(pool))
		return PTR_ERR(pool);
	eth->pool = pool;

	for (i = 0; i < RONIC_RX_DEPTH; i++) {
		for (j = 0; j < eth->rq.max_sge; j++) {
			eth->rx[i].pages[j] = page_pool_alloc_pages(pool,
								    GFP_KERNEL);
			if (!eth->rx[i].pages[j])
				return -ENOMEM;
		}
	}
	return 0;
}

static int ronic_eth_create_key(struct ronic_eth *eth)
{
	const struct ronic_mr_attr attr = {
		.type = RONIC_MR_DMA,
		.pd = cpu_to_le32(eth->pdn),
		.access = cpu_to_le32(RONIC_ACCESS_LOCAL_WRITE |
				      ronic_relaxed_access(eth->dev)),
	};

	return ronic_cmd_create_mr(eth->dev, &attr, NULL, &eth->key);
}

static int ronic_eth_create_cq(struct ronic_eth *eth)
{
	struct ronic_cq_attr attr = {
		.requested = cpu_to_le32(RONIC_ETH_CQ_DEPTH),
		.context = cpu_to_le32(RONIC_KERNEL_CONTEXT),
		.vector = cpu_to_le16(RONIC_ETH_VECTOR),
	};
	struct ronic_dev *dev = eth->dev;
	u32 depth;
	int err;

	err = ronic_cmd_negotiate_cq(dev, RONIC_ETH_CQ_DEPTH, &depth,
				     &eth->cq.ring);
	if (err)
		return err;

	err = ronic_ring_mem_alloc(dev, &eth->cq_mem, &eth->cq.ring);
	if (err)
		return err;

	ronic_cq_init(&eth->cq, eth->cq_mem.ring.header, false);
	attr.depth = cpu_to_le32(depth);
	return ronic_cmd_create_cq(dev, &attr, &eth->cq_mem, &eth->cqn);
}

static int ronic_eth_create_qp(struct ronic_eth *eth)
{
	const struct ronic_qp_init_attr attr = {
		.type = RONIC_QP_ETHERNET,
		.pd = cpu_to_le32(eth->pdn),
		.send_cq = cpu_to_le32(eth->cqn),
		.recv_cq = cpu_to_le32(eth->cqn),
	};
	struct ronic_dev *dev = eth->dev;
	int i, err;

	err = ronic_cmd_create_qp(dev, &attr, &eth->sq_mem, &eth->rq_mem,
				  &eth->qpn);
	if (err)
		return err;

	for (i = 0; i < RONIC_RX_DEPTH; i++)
		ronic_rx_post(eth, i);

	err = ronic_cmd_set_qp_state(dev, eth->qpn, RONIC_QPS_INIT) ?:
	      ronic_cmd_set_qp_state(dev, eth->qpn, RONIC_QPS_RTR) ?:
	      ronic_cmd_set_qp_state(dev, eth->qpn, RONIC_QPS_RTS);
	if (err)
		ronic_cmd_destroy_qp(dev, eth->qpn);
	return err;
}

/* The caller then starts the transmit queue. */
struct ronic_eth *ronic_eth_start(struct ronic_dev *dev)
{
	struct ronic_eth *eth = kvzalloc(sizeof(*eth), GFP_KERNEL);
	int err;

	if (!eth)
		return ERR_PTR(-ENOMEM);

	eth->dev = dev;
	eth->listener.notify = ronic_eth_notify;

	err = ronic_eth_alloc_queues(eth);
	if (err)
		goto err_free;

	err = ronic_cmd_create_pd(dev, RONIC_KERNEL_CONTEXT, &eth->pdn);
	if (err)
		goto err_free;

	err = ronic_eth_create_key(eth);
	if (err)
		goto err_destroy_pd;

	err = ronic_eth_create_cq(eth);
	if (err)
		goto err_destroy_key;

	err = ronic_eth_create_qp(eth);
	if (err)
		goto err_destroy_cq;

	netif_napi_add(dev->netdev, &eth->napi, ronic_eth_poll);
	err = ronic_listen(dev, RONIC_ETH_VECTOR, RONIC_SOURCE_CQ, eth->cqn,
			   &eth->listener);
	if (err)
		goto err_del_napi;

	/* The first poll arms the CQ. */
	napi_enable(&eth->napi);
	local_bh_disable();
	napi_schedule(&eth->napi);
	local_bh_enable();
	return eth;

err_del_napi:
	netif_napi_del(&eth->napi);
	ronic_cmd_destroy_qp(dev, eth->qpn);
err_destroy_cq:
	ronic_cmd_destroy_cq(dev, eth->cqn);
err_destroy_key:
	ronic_cmd_destroy_mr(dev, eth->key);
err_destroy_pd:
	ronic_cmd_destroy_pd(dev, eth->pdn);
err_free:
	ronic_eth_free(eth);
	return ERR_PTR(err);
}

void ronic_eth_stop(struct ronic_eth *eth)
{
	struct ronic_dev *dev = eth->dev;

	/* NAPI goes first, or it could wake the transmit queue again. */
	napi_disable(&eth->napi);
	netif_tx_disable(dev->netdev);
	ronic_unlisten(dev, RONIC_ETH_VECTOR, RONIC_SOURCE_CQ, eth->cqn);
	netif_napi_del(&eth->napi);

	ronic_cmd_destroy_qp(dev, eth->qpn);
	ronic_cmd_destroy_cq(dev, eth->cqn);
	ronic_cmd_destroy_mr(dev, eth->key);
	ronic_cmd_destroy_pd(dev, eth->pdn);
	ronic_eth_free(eth);
}
