/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The device's counters, in the order that RONIC_CMD_QUERY_COUNTERS returns
 * them. The driver shows each under its lower-case name.
 */
#ifndef RONIC_COUNTERS_H
#define RONIC_COUNTERS_H

enum ronic_counter {
	RONIC_CNT_TX_PACKETS,		/* RoCE, loopback included */
	RONIC_CNT_TX_BYTES,		/* of payload */
	RONIC_CNT_RX_PACKETS,
	RONIC_CNT_RX_BYTES,
	RONIC_CNT_TX_DROPPED,		/* link down or stuck, or a stale GID */
	RONIC_CNT_RX_MALFORMED,
	RONIC_CNT_RX_BAD_ICRC,
	RONIC_CNT_RX_MISADDRESSED,	/* wrong MAC, GID, QP, P_Key or Q_Key */
	RONIC_CNT_RX_NO_BUFFER,		/* dropped, or answered by an RNR NAK */
	RONIC_CNT_RX_DUPLICATE,
	RONIC_CNT_RX_OUT_OF_SEQUENCE,
	RONIC_CNT_RETRANSMITS,
	RONIC_CNT_ACK_TIMEOUTS,
	RONIC_CNT_FAULTS_INJECTED,
	RONIC_CNT_COMPLETIONS,
	RONIC_CNT_CQ_OVERFLOWS,
	RONIC_CNT_CQ_INDEX_READS,
	RONIC_CNT_DOORBELLS,
	RONIC_CNT_REGISTER_READS,
	RONIC_CNT_GUEST_ERRORS,
	RONIC_CNT_DMA_FAULTS,
	RONIC_CNT_TLPS_STRICT,		/* posted writes without RO */
	RONIC_CNT_TLPS_RELAXED,		/* and with it */
	RONIC_CNT_TLPS_IDO,
	RONIC_CNT_TLPS_HELD,
	RONIC_CNT_TLPS_PASSED,		/* landed ahead of an earlier write */
	RONIC_CNT_STALLS,
	RONIC_CNT_ACTIVE_PDS,		/* from here on: how many exist now */
	RONIC_CNT_ACTIVE_KEYS,		/* regions and windows */
	RONIC_CNT_ACTIVE_CQS,
	RONIC_CNT_ACTIVE_SRQS,
	RONIC_CNT_ACTIVE_QPS,
	RONIC_CNT_ACTIVE_MCAST_GROUPS,
	RONIC_CNT_ACTIVE_PAGES,		/* in page lists */
	RONIC_NUM_COUNTERS
};

#endif /* RONIC_COUNTERS_H */
