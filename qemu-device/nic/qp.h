/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Queue pairs.
 */
#ifndef RONIC_QP_H
#define RONIC_QP_H

#include "nic/cq.h"
#include "nic/engine.h"
#include "nic/rq.h"
#include "transport/requester.h"
#include "transport/responder.h"

/* What a reset forgets. */
struct ronic_qp_config {
	struct ronic_av av;
	u32 access;
	u32 qkey;
	u32 dest_qpn;
	u8 mtu;			/* enum ronic_mtu */
	u8 timeout;
	u8 retry_count;
	u8 rnr_retry;
	u8 min_rnr_timer;
	u8 max_rd_atomic;
	u8 max_dest_rd_atomic;
	bool notify_drained;
	bool fatal_reported;
	bool established;
	bool dropped;		/* a message, as was reported */
	struct ronic_report *report;	/* of what made it fail */
};

struct ronic_qp {
	struct ronic_engine_place places[RONIC_NUM_LINES];
	struct ronic_nic *nic;
	struct ronic_pd *pd;
	enum ronic_qp_type type;
	enum ronic_qp_state state;
	bool signal_all;
	struct ronic_event_source events;

	struct ronic_qp_config config;
	struct ronic_route route;	/* as last derived from an AV */
	struct ronic_requester requester;
	struct ronic_responder responder;

	struct ronic_ring sq;
	struct ronic_rq rq;
	struct ronic_srq *srq;
	struct ronic_recv *recv;
	struct ronic_cq_user send_cq;
	struct ronic_cq_user recv_cq;

	u64 serial;
	u32 multicast_groups;
};

static inline u32 ronic_qpn(const struct ronic_qp *qp)
{
	return qp->events.id;
}

static inline bool ronic_qp_is_connected(const struct ronic_qp *qp)
{
	return qp->type == RONIC_QP_RC || qp->type == RONIC_QP_UC;
}

static inline bool ronic_qp_receives(const struct ronic_qp *qp)
{
	return qp->state >= RONIC_QPS_RTR && qp->state != RONIC_QPS_ERR;
}

static inline u32 ronic_mtu_shift(enum ronic_mtu mtu)
{
	return mtu + 7;
}

/* A flush error is no hazard, but counts towards the one behind it. */
static inline void ronic_qp_count_flush(const struct ronic_qp *qp, u32 status)
{
	if (status == RONIC_WC_WR_FLUSH_ERR && qp->config.report)
		qp->config.report->flushed++;
}

/*
 * Both only change the state, and leave the flushing to the QP's next turn, so
 * they can be called from anywhere. The second also tells the owner, once.
 */
void ronic_qp_error(struct ronic_qp *qp);
void ronic_qp_fatal(struct ronic_qp *qp);

void ronic_qp_reset(struct ronic_qp *qp);
void ronic_qp_free(void *object);

#endif /* RONIC_QP_H */
