// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The responder executes the requests that reach an RC or UC QP. Where RC
 * answers with a NAK, UC drops the message and waits for the next.
 */
#include <inttypes.h>

#include "nic/device.h"
#include "nic/qp.h"

#define HALF_OF_PSNS	0x800000

static const struct ronic_refusal invalid_request = {
	RONIC_AETH_INVALID, RONIC_WC_REM_INV_REQ_ERR, RONIC_EVENT_QP_REQ_ERROR,
}, receive_too_short = {
	RONIC_AETH_INVALID, RONIC_WC_LOC_LEN_ERR, RONIC_EVENT_QP_REQ_ERROR,
}, receive_unwritable = {
	RONIC_AETH_OPERATIONAL, RONIC_WC_LOC_PROT_ERR, RONIC_EVENT_QP_FATAL,
};

const struct ronic_refusal ronic_refusal_access = {
	RONIC_AETH_ACCESS, RONIC_WC_LOC_ACCESS_ERR, RONIC_EVENT_QP_ACCESS_ERROR,
};

/* Each handler returns whether the burst was executed. So this returns false. */
static bool refuse(struct ronic_qp *qp, const struct ronic_packet *pkt,
		   const struct ronic_refusal *why)
{
	bool fatal = qp->type == RONIC_QP_RC || why == &receive_unwritable;

	ronic_check_receive(qp, pkt->message, fatal ? why->status : 0);
	if (fatal)
		ronic_reply_refuse(qp, why, qp->responder.expected);
	return false;
}

#define refuse_invalid(qp, pkt, cause, ...) ({ \
	struct ronic_qp *refuser = (qp); \
	ronic_blame(refuser->nic, RONIC_CAUSE_##cause, __VA_ARGS__); \
	refuse(refuser, pkt, &invalid_request); \
})

void ronic_responder_no_receive(struct ronic_qp *qp, enum ronic_message message)
{
	ronic_count(qp->nic, RONIC_CNT_RX_NO_BUFFER);
	if (!qp->nic->check || qp->config.dropped ||
	    (qp->type != RONIC_QP_UC && qp->type != RONIC_QP_UD))
		return;
	qp->config.dropped = true;
	ronic_blame(qp->nic, RONIC_CAUSE_DROPPED,
		    "it found no receive posted, and was dropped");
	ronic_check_receive(qp, message, 0);
}

static bool pretends_not_ready(struct ronic_qp *qp)
{
	if (qp->type != RONIC_QP_RC || qp->recv->held ||
	    !ronic_strikes(qp->nic, RONIC_FAULT_RNR))
		return false;
	return ronic_because(true, qp->nic, INJECTED, "an RNR NAK was injected");
}

static bool get_receive(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	if (pretends_not_ready(qp))
		ronic_check_receive(qp, pkt->message, 0);
	else if (ronic_recv_get(qp))
		return true;
	ronic_responder_no_receive(qp, pkt->message);
	if (qp->type == RONIC_QP_RC) {
		ronic_reply_ack(qp, RONIC_AETH_RNR | qp->config.min_rnr_timer,
				qp->responder.expected);
		qp->responder.nak_sent = true;
	}
	return false;
}

void ronic_cqe_set_imm(struct ronic_cqe *cqe, const struct ronic_packet *pkt)
{
	if (pkt->flags & RONIC_PKT_IMM) {
		cqe->flags |= RONIC_CQE_IMM;
		cqe->imm = htobe32(pkt->imm);
	} else if (pkt->flags & RONIC_PKT_INV) {
		cqe->flags |= RONIC_CQE_INV;
		cqe->invalidated_key = htole32(pkt->imm);
	}
}

static void complete(struct ronic_qp *qp, const struct ronic_packet *pkt,
		     enum ronic_opcode opcode, u32 length)
{
	struct ronic_cqe cqe = {
		.byte_len = htole32(length),
		.src_qpn = htole32(qp->config.dest_qpn),
		.opcode = opcode,
		.sl = pkt->route->sl,
	};

	ronic_cqe_set_imm(&cqe, pkt);
	ronic_recv_complete(qp, &cqe, pkt->flags & RONIC_PKT_SOLICITED);
}

static bool execute_send(struct ronic_qp *qp, struct ronic_packet *pkt)
{
	enum ronic_wc_status status;

	if (!get_receive(qp, pkt))
		return false;
	if (pkt->flags & RONIC_PKT_FIRST)
		ronic_recv_restart(qp);

	status = ronic_recv_fill(qp, &pkt->payload);
	if (status)
		return refuse(qp, pkt, status == RONIC_WC_LOC_LEN_ERR ?
				       &receive_too_short : &receive_unwritable);
	if (pkt->payload.faulted)
		return false;
	if ((pkt->flags & RONIC_PKT_INV) &&
	    !ronic_key_invalidate(qp, pkt->imm, true))
		return refuse(qp, pkt, &ronic_refusal_access);

	if (pkt->flags & RONIC_PKT_LAST)
		complete(qp, pkt, RONIC_OP_RECV, qp->recv->filled);
	return true;
}

static struct ronic_cargo cargo_for(const struct ronic_qp *qp,
				    enum ronic_cargo_kind kind, u32 offset)
{
	return (struct ronic_cargo){
		kind, false, ronic_qpn(qp), qp->responder.messages, offset,
	};
}

static bool execute_write(struct ronic_qp *qp, struct ronic_packet *pkt)
{
	struct ronic_responder *resp = &qp->responder;
	u32 length = pkt->payload.length, left;
	struct ronic_span span;
	struct ronic_cursor to = { .span = &span };

	if (pkt->flags & RONIC_PKT_FIRST) {
		resp->addr = pkt->addr;
		resp->key = pkt->key;
		resp->length = pkt->dma_length;
		resp->written = 0;
	}
	left = resp->length - resp->written;
	if (resp->length > RONIC_MAX_MESSAGE ||
	    (pkt->flags & RONIC_PKT_LAST ? length != left : length >= left))
		return refuse_invalid(qp, pkt, BAD_REQUEST,
				      "its packets do not add up to its length, %u",
				      resp->length);
	if (!ronic_key_resolve(qp, resp->key, resp->addr + resp->written, left,
			       RONIC_ACCESS_REMOTE_WRITE, &span))
		return refuse(qp, pkt, &ronic_refusal_access);
	if ((pkt->flags & RONIC_PKT_IMM) && !get_receive(qp, pkt))
		return false;

	to.cargo = cargo_for(qp, RONIC_CARGO_PAYLOAD, resp->written);
	if (!ronic_payload_place(qp->nic, &pkt->payload, &to, length))
		return false;
	resp->written += length;
	if (pkt->flags & RONIC_PKT_IMM)
		complete(qp, pkt, RONIC_OP_RECV_WRITE_IMM, resp->length);
	return true;
}

/* The target must be aligned both as the peer names it and where it really is. */
static bool execute_atomic(struct ronic_qp *qp, struct ronic_packet *pkt,
			   u32 access, u64 *original)
{
	struct ronic_cargo cargo = cargo_for(qp, RONIC_CARGO_ATOMIC, 0);
	u32 len = sizeof(u64);
	struct ronic_span span;
	u64 addr;

	if (pkt->addr % sizeof(u64))
		return refuse_invalid(qp, pkt, BAD_REQUEST,
				      "its address, %#" PRIx64 ", is not a multiple of 8",
				      pkt->addr);
	if (!ronic_key_resolve(qp, pkt->key, pkt->addr, len, access, &span))
		return refuse(qp, pkt, &ronic_refusal_access);
	addr = ronic_buffer_run(span.buffer, span.offset, &len);
	if (addr % sizeof(u64) || len != sizeof(u64))
		return refuse_invalid(qp, pkt, BAD_REQUEST,
				      "the memory at iova %#" PRIx64 " is not 8-byte aligned",
				      pkt->addr);

	if (pkt->message == RONIC_MSG_ATOMIC_WRITE) {
		if (pkt->payload.length != len || pkt->dma_length != len)
			return refuse_invalid(qp, pkt, BAD_REQUEST,
					      "it is not 8 bytes long");
		/* Like the other atomics, no later RO write may pass it. */
		cargo.kind = RONIC_CARGO_PAYLOAD;
		ronic_port_write(qp->nic->dma, addr, pkt->payload.bytes, len,
				 &cargo);
		ronic_port_flush(qp->nic->dma);
		return true;
	}
	if (ronic_port_atomic(qp->nic->dma, addr, pkt->message == RONIC_MSG_CMP_SWAP ?
			      RONIC_ATOMIC_CMP_SWAP : RONIC_ATOMIC_FETCH_ADD,
			      pkt->operand, pkt->compare, original, &cargo))
		return true;
	ronic_blame(qp->nic, RONIC_CAUSE_OUT_OF_BOUNDS, "its target is not mapped for DMA");
	return refuse(qp, pkt, &receive_unwritable);
}

static bool execute_flush(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	const u32 access = RONIC_ACCESS_FLUSH_GLOBAL;
	struct ronic_span span;

	if (pkt->flush_level > RONIC_FLUSH_REGION)
		return refuse_invalid(qp, pkt, BAD_REQUEST, "its level is unknown");
	if (pkt->flush_type != RONIC_FLUSH_GLOBAL) {
		ronic_blame(qp->nic, RONIC_CAUSE_BAD_REQUEST,
			    "no memory here is persistent: only IBV_FLUSH_GLOBAL works");
		return refuse(qp, pkt, &ronic_refusal_access);
	}
	if (!(pkt->flush_level == RONIC_FLUSH_REGION ?
	      ronic_key_allows(qp, pkt->key, access) :
	      ronic_key_resolve(qp, pkt->key, pkt->addr, pkt->dma_length, access,
				&span)))
		return refuse(qp, pkt, &ronic_refusal_access);
	ronic_port_flush(qp->nic->dma);
	return true;
}

/* Only checks: the data is read when the response is sent. */
static bool accept_read(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	struct ronic_span span;

	if (pkt->dma_length > RONIC_MAX_MESSAGE)
		return refuse_invalid(qp, pkt, BAD_REQUEST, "it is longer than 2 GiB");
	if (!ronic_key_resolve(qp, pkt->key, pkt->addr, pkt->dma_length,
			       RONIC_ACCESS_REMOTE_READ, &span))
		return refuse(qp, pkt, &ronic_refusal_access);
	/* A READ of no bytes is how programs ask for earlier writes to land. */
	if (!pkt->dma_length)
		ronic_port_flush(qp->nic->dma);
	return true;
}

static const u32 needed_access[RONIC_MSG_READ_RESPONSE] = {
	[RONIC_MSG_WRITE]		= RONIC_ACCESS_REMOTE_WRITE,
	[RONIC_MSG_READ]		= RONIC_ACCESS_REMOTE_READ,
	[RONIC_MSG_CMP_SWAP]		= RONIC_ACCESS_REMOTE_ATOMIC,
	[RONIC_MSG_FETCH_ADD]		= RONIC_ACCESS_REMOTE_ATOMIC,
	[RONIC_MSG_ATOMIC_WRITE]	= RONIC_ACCESS_REMOTE_WRITE,
	[RONIC_MSG_FLUSH]		= RONIC_ACCESS_FLUSH_GLOBAL,
};

static bool admit(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	u32 missing = needed_access[pkt->message] & ~qp->config.access;
	u32 mtu_shift = ronic_mtu_shift(qp->config.mtu);
	u32 length = pkt->payload.length;

	if (qp->responder.message !=
	    (pkt->flags & RONIC_PKT_FIRST ? RONIC_MSG_NONE : pkt->message))
		return refuse_invalid(qp, pkt, CONNECTION_MISMATCH,
				      "the packet with PSN %#x does not belong to the message before it",
				      pkt->psn);
	if (missing)
		return refuse_invalid(qp, pkt, QP_ACCESS, "the QP lacks %s",
				      ronic_access_name(missing));
	if (ronic_message_needs_response(pkt->message) && !ronic_reply_has_room(qp))
		return refuse_invalid(qp, pkt, CONNECTION_MISMATCH,
				      "more READs and atomics are outstanding than max_dest_rd_atomic, %u",
				      qp->config.max_dest_rd_atomic);
	if (pkt->flags & RONIC_PKT_LAST ?
	    pkt->count != ronic_packets_for(length, mtu_shift) :
	    length != pkt->count << mtu_shift)
		return refuse_invalid(qp, pkt, CONNECTION_MISMATCH,
				      "its packets were not cut to this QP's path MTU, %u",
				      1U << mtu_shift);
	return true;
}

static bool execute(struct ronic_qp *qp, struct ronic_packet *pkt, u64 *original)
{
	if (!admit(qp, pkt))
		return false;

	switch (pkt->message) {
	case RONIC_MSG_SEND:
		return execute_send(qp, pkt);
	case RONIC_MSG_WRITE:
		return execute_write(qp, pkt);
	case RONIC_MSG_READ:
		return accept_read(qp, pkt);
	case RONIC_MSG_FLUSH:
		return execute_flush(qp, pkt);
	default:
		return execute_atomic(qp, pkt, needed_access[pkt->message],
				      original);
	}
}

/*
 * A duplicate is acknowledged by its own PSN. A later one would tell the
 * requester that the responses in between, which it will ask for next, are lost.
 */
static void receive_duplicate(struct ronic_qp *qp,
			      const struct ronic_packet *pkt, u32 behind)
{
	const struct ronic_responder *resp = &qp->responder;
	u32 last = pkt->psn + MIN(pkt->count, behind) - 1;

	ronic_count(qp->nic, RONIC_CNT_RX_DUPLICATE);
	if (ronic_message_needs_response(pkt->message))
		ronic_reply_again(qp, pkt);
	else if (!resp->syndrome ||
		 ((last - resp->syndrome_psn) & RONIC_PSN_MASK) < HALF_OF_PSNS)
		ronic_reply_ack(qp, RONIC_AETH_ACK, last);
}

static bool is_in_sequence(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	struct ronic_responder *resp = &qp->responder;
	u32 behind = (resp->expected - pkt->psn) & RONIC_PSN_MASK;

	if (qp->type == RONIC_QP_UC) {
		if (behind)
			ronic_count(qp->nic, RONIC_CNT_RX_OUT_OF_SEQUENCE);
		if (behind || (pkt->flags & RONIC_PKT_FIRST))
			resp->message = RONIC_MSG_NONE;
		return resp->message != RONIC_MSG_NONE || (pkt->flags & RONIC_PKT_FIRST);
	}

	if (!behind) {
		resp->nak_sent = false;
	} else if (behind <= HALF_OF_PSNS) {
		receive_duplicate(qp, pkt, behind);
	} else {
		ronic_count(qp->nic, RONIC_CNT_RX_OUT_OF_SEQUENCE);
		if (!resp->nak_sent)
			ronic_reply_ack(qp, RONIC_AETH_SEQUENCE, resp->expected);
		resp->nak_sent = true;
	}
	return !behind;
}

void ronic_responder_receive(struct ronic_qp *qp, struct ronic_packet *pkt)
{
	struct ronic_responder *resp = &qp->responder;
	u32 psns = pkt->count;
	u64 original = 0;

	if (resp->refusal || !is_in_sequence(qp, pkt))
		return;
	if (qp->state == RONIC_QPS_RTR && !qp->config.established) {
		qp->config.established = true;
		ronic_event_raise(qp->nic, &qp->events, RONIC_EVENT_COMM_EST);
	}
	if (!execute(qp, pkt, &original))
		return;

	resp->message = pkt->flags & RONIC_PKT_LAST ? RONIC_MSG_NONE : pkt->message;
	resp->messages += resp->message == RONIC_MSG_NONE;
	if (pkt->message == RONIC_MSG_READ)
		psns = ronic_packets_for(pkt->dma_length,
					 ronic_mtu_shift(qp->config.mtu));
	resp->expected = (pkt->psn + psns) & RONIC_PSN_MASK;

	/* Either takes the place of an ACK or NAK that has not been sent yet. */
	if (ronic_message_needs_response(pkt->message))
		ronic_reply_queue(qp, pkt, psns, original);
	else if (qp->type == RONIC_QP_RC &&
		 (resp->syndrome || (pkt->flags & RONIC_PKT_ACK_REQ)))
		ronic_reply_ack(qp, RONIC_AETH_ACK, resp->expected - 1);
}
