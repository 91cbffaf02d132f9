// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The device's counters, for "rdma statistic" and sysfs.
 */
#include "verbs.h"

static const struct rdma_stat_desc ronic_counters[] = {
	[RONIC_CNT_TX_PACKETS].name = "tx_packets",
	[RONIC_CNT_TX_BYTES].name = "tx_bytes",
	[RONIC_CNT_RX_PACKETS].name = "rx_packets",
	[RONIC_CNT_RX_BYTES].name = "rx_bytes",
	[RONIC_CNT_TX_DROPPED].name = "tx_dropped",
	[RONIC_CNT_RX_MALFORMED].name = "rx_malformed",
	[RONIC_CNT_RX_BAD_ICRC].name = "rx_bad_icrc",
	[RONIC_CNT_RX_MISADDRESSED].name = "rx_misaddressed",
	[RONIC_CNT_RX_NO_BUFFER].name = "rx_no_buffer",
	[RONIC_CNT_RX_DUPLICATE].name = "rx_duplicate",
	[RONIC_CNT_RX_OUT_OF_SEQUENCE].name = "rx_out_of_sequence",
	[RONIC_CNT_RETRANSMITS].name = "retransmits",
	[RONIC_CNT_ACK_TIMEOUTS].name = "ack_timeouts",
	[RONIC_CNT_FAULTS_INJECTED].name = "faults_injected",
	[RONIC_CNT_COMPLETIONS].name = "completions",
	[RONIC_CNT_CQ_OVERFLOWS].name = "cq_overflows",
	[RONIC_CNT_CQ_INDEX_READS].name = "cq_index_reads",
	[RONIC_CNT_DOORBELLS].name = "doorbells",
	[RONIC_CNT_REGISTER_READS].name = "register_reads",
	[RONIC_CNT_GUEST_ERRORS].name = "guest_errors",
	[RONIC_CNT_DMA_FAULTS].name = "dma_faults",
	[RONIC_CNT_TLPS_STRICT].name = "tlps_strict",
	[RONIC_CNT_TLPS_RELAXED].name = "tlps_relaxed",
	[RONIC_CNT_TLPS_IDO].name = "tlps_ido",
	[RONIC_CNT_TLPS_HELD].name = "tlps_held",
	[RONIC_CNT_TLPS_PASSED].name = "tlps_passed",
	[RONIC_CNT_STALLS].name = "stalls",
	[RONIC_CNT_ACTIVE_PDS].name = "active_pds",
	[RONIC_CNT_ACTIVE_KEYS].name = "active_keys",
	[RONIC_CNT_ACTIVE_CQS].name = "active_cqs",
	[RONIC_CNT_ACTIVE_SRQS].name = "active_srqs",
	[RONIC_CNT_ACTIVE_QPS].name = "active_qps",
	[RONIC_CNT_ACTIVE_MCAST_GROUPS].name = "active_mcast_groups",
	[RONIC_CNT_ACTIVE_PAGES].name = "active_pages",
};

static_assert(ARRAY_SIZE(ronic_counters) == RONIC_NUM_COUNTERS);

static struct rdma_hw_stats *ronic_alloc_hw_port_stats(struct ib_device *ibdev,
						       u32 port)
{
	/* Tests compare readings close in time, so they have no lifespan. */
	return rdma_alloc_hw_stats_struct(ronic_counters, RONIC_NUM_COUNTERS, 0);
}

static int ronic_get_hw_stats(struct ib_device *ibdev,
			      struct rdma_hw_stats *stats, u32 port, int index)
{
	return ronic_cmd_query_counters(to_ronic_dev(ibdev), stats->value) ?:
	       RONIC_NUM_COUNTERS;
}

const struct ib_device_ops ronic_stats_ops = {
	.alloc_hw_port_stats = ronic_alloc_hw_port_stats,
	.get_hw_stats = ronic_get_hw_stats,
};
