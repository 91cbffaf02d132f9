// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating, resetting and destroying QPs.
 */
#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/mcast.h"
#include "nic/qp.h"

void ronic_qp_error(struct ronic_qp *qp)
{
	if (qp->state == RONIC_QPS_ERR)
		return;
	/* Software may post sends from now on, and has no other way to tell. */
	if (qp->state < RONIC_QPS_RTS)
		ronic_ring_set(qp->nic, &qp->sq, RONIC_RING_WORD(flushing),
			       ronic_qpn(qp), 1);
	qp->state = RONIC_QPS_ERR;
	ronic_engine_schedule(qp);
}

void ronic_qp_fatal(struct ronic_qp *qp)
{
	ronic_qp_error(qp);
	if (!qp->config.fatal_reported)
		ronic_event_raise(qp->nic, &qp->events, RONIC_EVENT_QP_FATAL);
	qp->config.fatal_reported = true;
}

static void clear(struct ronic_qp *qp)
{
	ronic_engine_forget(qp);
	ronic_requester_reset(qp);
	ronic_responder_reset(qp);
	ronic_rq_rewind(&qp->rq);
	qp->recv->held = false;
	qp->config = (struct ronic_qp_config){ .mtu = RONIC_MTU_256 };
	qp->state = RONIC_QPS_RESET;
}

/*
 * An entry taken from an SRQ outlives the QP. It goes back by a completion,
 * which software finds when it removes the QP's entries from the CQ.
 */
void ronic_qp_reset(struct ronic_qp *qp)
{
	ronic_reply_finish(qp);
	if (qp->srq && qp->recv->held)
		ronic_recv_fail(qp, RONIC_WC_WR_FLUSH_ERR);
	clear(qp);
}

static enum ronic_cmd_status check_type(struct ronic_nic *nic, u8 type,
					u32 context)
{
	bool taken;

	if (type > RONIC_QP_ETHERNET)
		return ronic_invalid(nic, "bad QP type %u", type);
	if (type < RONIC_QP_GSI)
		return RONIC_CMD_OK;
	if (context != RONIC_KERNEL_CONTEXT)
		return RONIC_CMD_DENIED;
	taken = type == RONIC_QP_GSI ? ronic_table_get(&nic->qps, RONIC_GSI_QPN) :
				       nic->port.frames;
	return taken ? RONIC_CMD_BUSY : RONIC_CMD_OK;
}

static bool can_use(const struct ronic_qp *qp, const struct ronic_cq *cq)
{
	return cq && cq->context == qp->pd->context && !cq->error;
}

static enum ronic_cmd_status set_up(struct ronic_qp *qp,
				    const struct ronic_qp_init_attr *attr)
{
	struct ronic_nic *nic = qp->nic;
	u32 context = qp->pd->context;
	enum ronic_cmd_status status;

	if (attr->flags & ~(RONIC_QP_SIGNAL_ALL | RONIC_QP_HAS_SRQ))
		return ronic_invalid(nic, "bad QP flags 0x%x", attr->flags);
	qp->send_cq.cq = ronic_table_get(&nic->cqs, le32toh(attr->send_cq));
	qp->recv_cq.cq = ronic_table_get(&nic->cqs, le32toh(attr->recv_cq));
	if (!can_use(qp, qp->send_cq.cq) || !can_use(qp, qp->recv_cq.cq))
		return ronic_invalid(nic, "a QP cannot use that CQ");

	if (attr->flags & RONIC_QP_HAS_SRQ) {
		qp->srq = ronic_table_get(&nic->srqs, le32toh(attr->srq));
		if (!qp->srq || qp->srq->pd->context != context)
			return ronic_invalid(nic, "a QP cannot use that SRQ");
	} else {
		status = ronic_rq_create(nic, &qp->rq, context, &attr->rq);
		if (status)
			return status;
	}

	status = ronic_ring_create(nic, &qp->sq, context, &attr->sq,
				   sizeof(struct ronic_sqe), RONIC_MAX_SQE_SIZE,
				   RONIC_MAX_WR);
	if (status)
		ronic_buffer_free(nic, &qp->rq.ring.buffer);
	return status;
}

static void attach(struct ronic_qp *qp, struct ronic_cq_user *user)
{
	user->qp = qp;
	LIST_INSERT_HEAD(&user->cq->users, user, link);
}

static void publish(struct ronic_qp *qp)
{
	const struct ronic_rq *rq = qp->srq ? &qp->srq->rq : &qp->rq;
	struct ronic_nic *nic = qp->nic;

	qp->recv = g_malloc0(sizeof(*qp->recv) + rq->ring.entry_size -
			     sizeof(qp->recv->rqe));
	qp->serial = nic->serial++;
	clear(qp);

	qp->pd->users++;
	if (qp->srq)
		qp->srq->users++;
	attach(qp, &qp->send_cq);
	attach(qp, &qp->recv_cq);

	if (qp->type == RONIC_QP_GSI) {
		qp->events.id = RONIC_GSI_QPN;
		nic->qps.slots[RONIC_GSI_QPN] = qp;
	} else {
		qp->events.id = ronic_table_add(&nic->qps, qp->pd->context, qp);
	}
	if (qp->type == RONIC_QP_ETHERNET)
		nic->port.frames = qp;
}

enum ronic_cmd_status ronic_cmd_create_qp(struct ronic_call *call)
{
	const struct ronic_qp_init_attr *attr = &call->in.qp;
	struct ronic_nic *nic = call->nic;
	struct ronic_pd *pd = ronic_table_get(&nic->pds, le32toh(attr->pd));
	enum ronic_cmd_status status;
	struct ronic_qp *qp;

	if (!pd)
		return RONIC_CMD_NOT_FOUND;
	status = check_type(nic, attr->type, pd->context);
	if (status)
		return status;
	if (ronic_table_full(&nic->qps, pd->context))
		return RONIC_CMD_NO_RESOURCES;

	qp = g_new0(struct ronic_qp, 1);
	qp->nic = nic;
	qp->pd = pd;
	qp->type = attr->type;
	qp->signal_all = attr->flags & RONIC_QP_SIGNAL_ALL;
	status = set_up(qp, attr);
	if (status) {
		g_free(qp);
		return status;
	}

	publish(qp);
	call->out.id = htole32(ronic_qpn(qp));
	return RONIC_CMD_OK;
}

void ronic_qp_free(void *object)
{
	struct ronic_qp *qp = object;
	struct ronic_nic *nic = qp->nic;

	clear(qp);
	ronic_events_cancel(nic, &qp->events);
	if (nic->port.frames == qp)
		nic->port.frames = NULL;
	LIST_REMOVE(&qp->send_cq, link);
	LIST_REMOVE(&qp->recv_cq, link);
	if (qp->srq)
		qp->srq->users--;
	qp->pd->users--;
	ronic_buffer_free(nic, &qp->sq.buffer);
	ronic_buffer_free(nic, &qp->rq.ring.buffer);
	g_free(qp->recv);
	g_free(qp);
}

enum ronic_cmd_status ronic_cmd_destroy_qp(struct ronic_call *call)
{
	struct ronic_qp *qp = ronic_table_get(&call->nic->qps, call->id);

	if (!qp)
		return RONIC_CMD_NOT_FOUND;
	ronic_mcast_detach_all(qp);
	ronic_qp_reset(qp);
	ronic_table_remove(&call->nic->qps, qp->pd->context, call->id);
	ronic_qp_free(qp);
	return RONIC_CMD_OK;
}
