// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The QP state machine, and the attributes that go with it.
 */
#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/qp.h"

#define STATE(name)	(1U << RONIC_QPS_##name)
#define ANY_STATE	0x7f

/* For each state, those from which a command can reach it. */
static const u8 reached_from[] = {
	[RONIC_QPS_RESET]	= ANY_STATE,
	[RONIC_QPS_INIT]	= STATE(RESET) | STATE(INIT),
	[RONIC_QPS_RTR]		= STATE(INIT),
	[RONIC_QPS_RTS]		= STATE(RTR) | STATE(RTS) | STATE(SQD) | STATE(SQE),
	[RONIC_QPS_SQD]		= STATE(RTS) | STATE(SQD),
	[RONIC_QPS_SQE]		= 0,
	[RONIC_QPS_ERR]		= ANY_STATE,
};

/* Returns the name of an attribute that is out of range, or comes too late. */
static const char *bad_attribute(const struct ronic_qp *qp,
				 const struct ronic_qp_attr *attr, u32 mask)
{
	const struct {
		const char *name;
		u32 bit;
		bool valid;
	} checks[] = {
		{ "GID index", RONIC_QP_ATTR_AV,
		  attr->av.sgid_index < RONIC_NUM_GIDS },
		{ "MTU", RONIC_QP_ATTR_MTU, qp->state < RONIC_QPS_RTR &&
		  attr->mtu >= RONIC_MTU_256 && attr->mtu <= RONIC_MTU_4096 },
		{ "timeout", RONIC_QP_ATTR_TIMEOUT, attr->timeout < 32 },
		{ "retry count", RONIC_QP_ATTR_RETRY_COUNT, attr->retry_count < 8 },
		{ "RNR retry count", RONIC_QP_ATTR_RNR_RETRY, attr->rnr_retry < 8 },
		{ "RNR timer", RONIC_QP_ATTR_MIN_RNR_TIMER,
		  attr->min_rnr_timer < 32 },
		{ "receive PSN", RONIC_QP_ATTR_RQ_PSN, qp->state < RONIC_QPS_RTR },
		{ "send PSN", RONIC_QP_ATTR_SQ_PSN, qp->state < RONIC_QPS_RTS },
		{ "initiator depth", RONIC_QP_ATTR_MAX_RD_ATOMIC,
		  attr->max_rd_atomic <= RONIC_MAX_RD_ATOMIC },
		{ "responder depth", RONIC_QP_ATTR_MAX_DEST_RD_ATOMIC,
		  attr->max_dest_rd_atomic <= RONIC_MAX_RD_ATOMIC },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(checks); i++)
		if ((mask & checks[i].bit) && !checks[i].valid)
			return checks[i].name;
	return NULL;
}

static void set_attributes(struct ronic_qp *qp,
			   const struct ronic_qp_attr *attr, u32 mask)
{
	struct ronic_qp_config *config = &qp->config;

	if (mask & RONIC_QP_ATTR_ACCESS)
		config->access = le32toh(attr->access);
	if (mask & RONIC_QP_ATTR_QKEY)
		config->qkey = le32toh(attr->qkey);
	if (mask & RONIC_QP_ATTR_AV)
		config->av = attr->av;
	if (mask & RONIC_QP_ATTR_MTU)
		config->mtu = attr->mtu;
	if (mask & RONIC_QP_ATTR_TIMEOUT)
		config->timeout = attr->timeout;
	if (mask & RONIC_QP_ATTR_RETRY_COUNT)
		config->retry_count = attr->retry_count;
	if (mask & RONIC_QP_ATTR_RNR_RETRY)
		config->rnr_retry = attr->rnr_retry;
	if (mask & RONIC_QP_ATTR_MIN_RNR_TIMER)
		config->min_rnr_timer = attr->min_rnr_timer;
	if (mask & RONIC_QP_ATTR_MAX_RD_ATOMIC)
		config->max_rd_atomic = attr->max_rd_atomic;
	if (mask & RONIC_QP_ATTR_MAX_DEST_RD_ATOMIC)
		config->max_dest_rd_atomic = attr->max_dest_rd_atomic;
	if (mask & RONIC_QP_ATTR_DEST_QPN)
		config->dest_qpn = le32toh(attr->dest_qpn) & RONIC_QPN_MASK;
	if (mask & RONIC_QP_ATTR_RQ_PSN)
		qp->responder.expected = le32toh(attr->rq_psn) & RONIC_PSN_MASK;
	if (mask & RONIC_QP_ATTR_SQ_PSN)
		ronic_requester_set_psn(qp, le32toh(attr->sq_psn));
	qp->route.generation = 0;
}

enum ronic_cmd_status ronic_cmd_modify_qp(struct ronic_call *call)
{
	struct ronic_qp *qp = ronic_table_get(&call->nic->qps, call->id);
	const struct ronic_qp_attr *attr = &call->in.qp_attr;
	u32 mask = le32toh(attr->mask), state;
	const char *bad;

	if (!qp)
		return RONIC_CMD_NOT_FOUND;
	state = mask & RONIC_QP_ATTR_STATE ? attr->state : qp->state;
	if (state >= G_N_ELEMENTS(reached_from) ||
	    !(reached_from[state] & 1U << qp->state))
		return ronic_invalid(qp->nic, "QP %u cannot go from state %u to %u",
				     call->id, qp->state, state);
	if (state == RONIC_QPS_INIT &&
	    (qp->send_cq.cq->error || qp->recv_cq.cq->error))
		return ronic_invalid(qp->nic, "QP %u has a CQ in error", call->id);
	bad = bad_attribute(qp, attr, mask);
	if (bad)
		return ronic_invalid(qp->nic, "QP %u: bad %s", call->id, bad);

	if (state == RONIC_QPS_RESET) {
		ronic_qp_reset(qp);
		return RONIC_CMD_OK;
	}
	if (state == RONIC_QPS_ERR)
		ronic_reply_finish(qp);
	set_attributes(qp, attr, mask);
	if (state != qp->state)
		qp->config.notify_drained = mask & RONIC_QP_ATTR_NOTIFY_DRAINED;
	qp->state = state;
	ronic_engine_schedule(qp);
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_query_qp(struct ronic_call *call)
{
	const struct ronic_qp *qp = ronic_table_get(&call->nic->qps, call->id);

	if (!qp)
		return RONIC_CMD_NOT_FOUND;
	call->out.qp_attr = (struct ronic_qp_attr){
		.av = qp->config.av,
		.access = htole32(qp->config.access),
		.qkey = htole32(qp->config.qkey),
		.rq_psn = htole32(qp->responder.expected),
		.sq_psn = htole32(qp->requester.unassigned & RONIC_PSN_MASK),
		.dest_qpn = htole32(qp->config.dest_qpn),
		.state = qp->state,
		.mtu = qp->config.mtu,
		.timeout = qp->config.timeout,
		.retry_count = qp->config.retry_count,
		.rnr_retry = qp->config.rnr_retry,
		.min_rnr_timer = qp->config.min_rnr_timer,
		.max_rd_atomic = qp->config.max_rd_atomic,
		.max_dest_rd_atomic = qp->config.max_dest_rd_atomic,
		.draining = qp->state == RONIC_QPS_SQD && qp->requester.in_flight,
	};
	return RONIC_CMD_OK;
}
