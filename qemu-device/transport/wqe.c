// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The two ends of a send work request: its fetch and check, and its completion.
 */
#include <inttypes.h>

#include "nic/device.h"
#include "nic/qp.h"
#include "transport/frame.h"

#define MAX_IN_FLIGHT		128
/* For the whole NIC. Past it, each QP can still have one. */
#define MAX_WQES		65536

#define RC	(1U << RONIC_QP_RC)
#define UC	(1U << RONIC_QP_UC)
#define UD	(1U << RONIC_QP_UD | 1U << RONIC_QP_GSI)
#define ETHER	(1U << RONIC_QP_ETHERNET)

static const struct operation {
	u8 qp_types;
	u8 message;
	u8 flags;
} operations[RONIC_NUM_OPS] = {
	[RONIC_OP_SEND]		= { RC | UC | UD | ETHER, RONIC_MSG_SEND, 0 },
	[RONIC_OP_SEND_IMM]	= { RC | UC | UD, RONIC_MSG_SEND, RONIC_PKT_IMM },
	[RONIC_OP_SEND_INV]	= { RC, RONIC_MSG_SEND, RONIC_PKT_INV },
	[RONIC_OP_WRITE]	= { RC | UC, RONIC_MSG_WRITE, 0 },
	[RONIC_OP_WRITE_IMM]	= { RC | UC, RONIC_MSG_WRITE, RONIC_PKT_IMM },
	[RONIC_OP_READ]		= { RC, RONIC_MSG_READ, 0 },
	[RONIC_OP_CMP_SWAP]	= { RC, RONIC_MSG_CMP_SWAP, 0 },
	[RONIC_OP_FETCH_ADD]	= { RC, RONIC_MSG_FETCH_ADD, 0 },
	[RONIC_OP_ATOMIC_WRITE]	= { RC, RONIC_MSG_ATOMIC_WRITE, 0 },
	[RONIC_OP_FLUSH]	= { RC, RONIC_MSG_FLUSH, 0 },
	[RONIC_OP_LOCAL_INV]	= { RC | UC, RONIC_MSG_NONE, 0 },
	[RONIC_OP_BIND_MW]	= { RC | UC, RONIC_MSG_NONE, 0 },
	[RONIC_OP_REG_MR]	= { RC | UC, RONIC_MSG_NONE, 0 },
};

static u64 max_length(const struct ronic_qp *qp)
{
	return qp->type == RONIC_QP_ETHERNET ? RONIC_MAX_FRAME : RONIC_MAX_MESSAGE;
}

/* For what the driver and the provider refuse to post. */
static enum ronic_wc_status corrupt(const struct ronic_qp *qp)
{
	return ronic_because(RONIC_WC_LOC_QP_OP_ERR, qp->nic, CORRUPT_QUEUE,
			     "the send queue has a wild entry");
}

static enum ronic_wc_status measure(const struct ronic_qp *qp,
				    struct ronic_wqe *wqe)
{
	u32 room = qp->sq.entry_size - sizeof(wqe->sqe);
	const struct ronic_sqe *sqe = &wqe->sqe;
	u64 length;

	if (sqe->flags & RONIC_SQE_INLINE) {
		length = le32toh(sqe->inline_length);
		if (length > room || ronic_message_needs_response(wqe->message))
			return corrupt(qp);
	} else {
		if (sqe->num_sge > room / sizeof(*wqe->sge))
			return corrupt(qp);
		length = ronic_sgl_length(wqe->sge, sqe->num_sge);
	}

	if (ronic_message_is_atomic(wqe->message)) {
		if (length < sizeof(u64))
			return ronic_because(RONIC_WC_LOC_LEN_ERR, qp->nic, BAD_REQUEST,
					     "it has no room for the 8 bytes of its result");
		length = sizeof(u64);
	}
	if (length > max_length(qp) ||
	    (qp->type == RONIC_QP_ETHERNET && length < RONIC_ETHER_HEADER_SIZE))
		return ronic_because(RONIC_WC_LOC_LEN_ERR, qp->nic, BAD_REQUEST,
				     "it is %" PRIu64 " bytes long; the limit is %" PRIu64,
				     length, max_length(qp));
	wqe->length = length;
	return RONIC_WC_SUCCESS;
}

static enum ronic_wc_status decode(const struct ronic_qp *qp,
				   struct ronic_wqe *wqe)
{
	enum ronic_wc_status status;
	const struct operation *op;

	if (wqe->sqe.opcode >= RONIC_NUM_OPS)
		return corrupt(qp);
	op = &operations[wqe->sqe.opcode];
	if (!(op->qp_types & 1U << qp->type))
		return corrupt(qp);

	wqe->message = op->message;
	wqe->flags = op->flags | RONIC_PKT_LAST;
	switch (wqe->message) {
	case RONIC_MSG_NONE:
		return RONIC_WC_SUCCESS;
	case RONIC_MSG_ATOMIC_WRITE:
	case RONIC_MSG_FLUSH:
		wqe->packets = 1;
		return RONIC_WC_SUCCESS;
	}

	status = measure(qp, wqe);
	if (status)
		return status;
	if ((wqe->sqe.flags & RONIC_SQE_SOLICITED) &&
	    (wqe->message == RONIC_MSG_SEND || (op->flags & RONIC_PKT_IMM)))
		wqe->flags |= RONIC_PKT_SOLICITED;
	wqe->packets = !ronic_qp_is_connected(qp) ? 1 :
		       ronic_packets_for(wqe->length,
					 ronic_mtu_shift(qp->config.mtu));
	return RONIC_WC_SUCCESS;
}

struct ronic_wqe *ronic_wqe_read(struct ronic_qp *qp, u32 position)
{
	const size_t own = offsetof(struct ronic_wqe, sqe);
	struct ronic_wqe *wqe = g_malloc(own + qp->sq.entry_size);
	struct ronic_cargo cargo = {
		.kind = RONIC_CARGO_WQE,
		.queue = ronic_qpn(qp),
		.operation = position,
	};

	memset(wqe, 0, own);
	wqe->position = position;
	if (ronic_ring_read(qp->nic, &qp->sq, position, &wqe->sqe, &cargo)) {
		wqe->status = decode(qp, wqe);
	} else {
		memset(&wqe->sqe, 0, sizeof(wqe->sqe));
		wqe->status = corrupt(qp);
	}
	return wqe;
}

void ronic_wqe_fail(struct ronic_qp *qp, struct ronic_wqe *wqe, u32 status)
{
	if (status) {
		wqe->status = status;
		ronic_check_send(qp, wqe, status);
	}
}

struct ronic_wqe *ronic_wqe_fetch(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;
	struct ronic_wqe *wqe;

	if (req->fetched == req->producer || req->in_flight == MAX_IN_FLIGHT ||
	    (req->in_flight && qp->nic->wqes >= MAX_WQES))
		return NULL;

	wqe = ronic_wqe_read(qp, req->fetched++);
	ronic_wqe_fail(qp, wqe, wqe->status);
	if (qp->nic->settings.faults.active && !wqe->status)
		ronic_inject_request(qp, wqe);

	wqe->first_psn = req->unassigned;
	req->unassigned += wqe->packets;
	STAILQ_INSERT_TAIL(&req->wqes, wqe, link);
	req->in_flight++;
	qp->nic->wqes++;
	return wqe;
}

static void drop_oldest(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;
	struct ronic_wqe *wqe = STAILQ_FIRST(&req->wqes);

	if (req->sending == wqe)
		req->sending = STAILQ_NEXT(wqe, link);
	STAILQ_REMOVE_HEAD(&req->wqes, link);
	req->in_flight--;
	qp->nic->wqes--;
	g_free(wqe);
}

static void complete(struct ronic_qp *qp, u32 position, u8 opcode, u32 length,
		     enum ronic_wc_status status)
{
	struct ronic_cqe cqe = {
		.qpn = htole32(ronic_qpn(qp)),
		.wqe = htole32(position),
		.byte_len = htole32(length),
		.opcode = opcode < RONIC_OP_RECV ? opcode : RONIC_OP_SEND,
		.status = status,
	};

	ronic_qp_count_flush(qp, status);
	ronic_cq_push(qp->send_cq.cq, &cqe, position, false);
}

static void complete_oldest(struct ronic_qp *qp, enum ronic_wc_status status)
{
	const struct ronic_wqe *wqe = STAILQ_FIRST(&qp->requester.wqes);

	if (status || qp->signal_all || (wqe->sqe.flags & RONIC_SQE_SIGNALED))
		complete(qp, wqe->position, wqe->sqe.opcode, wqe->length, status);
	drop_oldest(qp);
}

/* Without acknowledgments an error is the sender's alone: receiving goes on. */
static void fail_oldest(struct ronic_qp *qp, enum ronic_wc_status status)
{
	struct ronic_requester *req = &qp->requester;

	if (qp->type == RONIC_QP_RC) {
		ronic_qp_error(qp);
	} else {
		qp->state = RONIC_QPS_SQE;
		req->doomed = req->producer - req->fetched;
		ronic_requester_set_psn(qp, req->unsent);
		ronic_engine_schedule(qp);
	}
	complete_oldest(qp, status);
}

void ronic_wqes_retire(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;
	const struct ronic_wqe *wqe;

	while (qp->state != RONIC_QPS_ERR && (wqe = STAILQ_FIRST(&req->wqes))) {
		if (wqe->status)
			fail_oldest(qp, wqe->status);
		else if (wqe->issued &&
			 !ronic_psn_before(req->unacknowledged, ronic_wqe_end(wqe)))
			complete_oldest(qp, RONIC_WC_SUCCESS);
		else
			break;
	}
}

bool ronic_wqe_flush(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;

	if (qp->state == RONIC_QPS_ERR) {
		if (req->in_flight) {
			complete_oldest(qp, RONIC_WC_WR_FLUSH_ERR);
			return true;
		}
		req->doomed = req->producer - req->fetched;
	}
	if (!req->doomed)
		return false;
	req->doomed--;
	complete(qp, req->fetched++, RONIC_OP_SEND, 0, RONIC_WC_WR_FLUSH_ERR);
	return true;
}

void ronic_wqes_discard(struct ronic_qp *qp)
{
	while (qp->requester.in_flight)
		drop_oldest(qp);
}
