// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <inttypes.h>

#include "nic/device.h"
#include "nic/qp.h"

void ronic_rq_rewind(struct ronic_rq *rq)
{
	rq->producer = RONIC_FIRST_POSITION;
	rq->consumer = RONIC_FIRST_POSITION;
}

enum ronic_cmd_status ronic_rq_create(struct ronic_nic *nic, struct ronic_rq *rq,
				      u32 context,
				      const struct ronic_ring_desc *desc)
{
	ronic_rq_rewind(rq);
	return ronic_ring_create(nic, &rq->ring, context, desc,
				 sizeof(struct ronic_rqe), RONIC_MAX_RQE_SIZE,
				 RONIC_MAX_WR);
}

void ronic_rq_begin_flush(struct ronic_qp *qp)
{
	ronic_ring_set(qp->nic, &qp->rq.ring, RONIC_RING_WORD(flushing),
		       ronic_qpn(qp), 1);
	ronic_port_flush(qp->nic->dma);
	/* Pairs with software's barrier between the index and the flag. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* Looks for new entries unless it knows of enough. False if that is corrupt. */
static bool refresh(struct ronic_qp *qp, struct ronic_rq *rq, u32 enough)
{
	u32 producer;

	if (rq->producer - rq->consumer >= enough)
		return true;
	if (!ronic_ring_get(qp->nic, &rq->ring, RONIC_RING_WORD(index),
			    ronic_qpn(qp), &producer) ||
	    producer - rq->consumer > rq->ring.slots)
		return false;
	rq->producer = producer;
	return true;
}

static bool fetch(struct ronic_qp *qp, struct ronic_rq *rq)
{
	struct ronic_recv *recv = qp->recv;
	struct ronic_cargo cargo = {
		.kind = RONIC_CARGO_RECEIVE_WQE,
		.queue = ronic_qpn(qp),
		.operation = rq->consumer,
	};

	if (!ronic_ring_read(qp->nic, &rq->ring, rq->consumer, &recv->rqe,
			     &cargo) ||
	    sizeof(recv->rqe) + recv->rqe.num_sge * sizeof(*recv->sge) >
	    rq->ring.entry_size)
		return false;

	rq->consumer++;
	recv->held = true;
	recv->filled = 0;
	recv->capacity = ronic_sgl_length(recv->sge, recv->rqe.num_sge);
	return true;
}

static bool give_up(struct ronic_qp *qp)
{
	struct ronic_srq *srq = qp->srq;

	ronic_blame(qp->nic, RONIC_CAUSE_CORRUPT_QUEUE,
		    "the receive queue has a wild index or entry");
	ronic_check_qp(qp);
	if (srq && !srq->error) {
		srq->error = true;
		ronic_event_raise(qp->nic, &srq->events, RONIC_EVENT_SRQ_ERROR);
	}
	ronic_qp_fatal(qp);
	return false;
}

bool ronic_recv_get(struct ronic_qp *qp)
{
	struct ronic_srq *srq = qp->srq;
	struct ronic_rq *rq = srq ? &srq->rq : &qp->rq;

	if (qp->recv->held)
		return true;
	if ((srq && srq->error) || !refresh(qp, rq, srq ? srq->limit + 1 : 1))
		return give_up(qp);
	if (rq->producer == rq->consumer)
		return false;
	if (!fetch(qp, rq))
		return give_up(qp);

	if (srq && rq->producer - rq->consumer < srq->limit) {
		srq->limit = 0;
		ronic_event_raise(qp->nic, &srq->events, RONIC_EVENT_SRQ_LIMIT);
	}
	return true;
}

void ronic_recv_restart(struct ronic_qp *qp)
{
	/* Or relaxed bytes of the dropped message could land on the new one. */
	if (qp->recv->filled)
		ronic_port_flush(qp->nic->dma);
	qp->recv->filled = 0;
}

enum ronic_wc_status ronic_recv_fill(struct ronic_qp *qp,
				     struct ronic_payload *payload)
{
	struct ronic_span spans[RONIC_MAX_SGE];
	struct ronic_recv *recv = qp->recv;
	struct ronic_cursor to = {
		.span = spans,
		.cargo.kind = qp->type == RONIC_QP_ETHERNET ? RONIC_CARGO_FRAME :
							      RONIC_CARGO_PAYLOAD,
		.cargo.queue = ronic_qpn(qp),
		.cargo.operation = qp->responder.messages,
		.cargo.offset = recv->filled,
	};

	if (payload->length >
	    MIN(recv->capacity, RONIC_MAX_MESSAGE) - recv->filled)
		return ronic_because(RONIC_WC_LOC_LEN_ERR, qp->nic, RECEIVE_TOO_SHORT,
				     "it has room for %" PRIu64
				     " bytes, and at least %" PRIu64 " arrived",
				     recv->capacity, (u64)recv->filled + payload->length);
	if (!ronic_sgl_resolve(qp->srq ? qp->srq->pd : qp->pd, recv->sge,
			       recv->filled, payload->length,
			       RONIC_ACCESS_LOCAL_WRITE, spans))
		return RONIC_WC_LOC_PROT_ERR;
	if (ronic_payload_place(qp->nic, payload, &to, payload->length))
		recv->filled += payload->length;
	return RONIC_WC_SUCCESS;
}

void ronic_recv_complete(struct ronic_qp *qp, struct ronic_cqe *cqe,
			 bool solicited)
{
	cqe->qpn = htole32(ronic_qpn(qp));
	cqe->wqe = qp->recv->rqe.tag;
	qp->recv->held = false;
	ronic_cq_push(qp->recv_cq.cq, cqe, qp->responder.messages, solicited);
}

void ronic_recv_fail(struct ronic_qp *qp, enum ronic_wc_status status)
{
	struct ronic_cqe cqe = { .opcode = RONIC_OP_RECV, .status = status };

	ronic_qp_count_flush(qp, status);
	ronic_recv_complete(qp, &cqe, true);
	qp->responder.messages++;
}
