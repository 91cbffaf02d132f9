// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What a responder does in its own turn: it sends responses in the order of
 * their PSNs and then one ACK or NAK, or flushes its receive queue.
 */
#include "nic/device.h"
#include "nic/qp.h"

#define FLUSHES_PER_TURN	64

void ronic_responder_reset(struct ronic_qp *qp)
{
	g_free(qp->responder.slots);
	qp->responder = (struct ronic_responder){};
}

void ronic_reply_ack(struct ronic_qp *qp, u8 syndrome, u32 psn)
{
	qp->responder.syndrome = syndrome;
	qp->responder.syndrome_psn = psn;
	ronic_engine_schedule(qp);
}

void ronic_reply_refuse(struct ronic_qp *qp, const struct ronic_refusal *why,
			u32 psn)
{
	qp->responder.refusal = why;
	ronic_reply_ack(qp, qp->type == RONIC_QP_RC ? why->syndrome : 0, psn);
}

bool ronic_reply_has_room(const struct ronic_qp *qp)
{
	return qp->responder.unanswered < MAX(qp->config.max_dest_rd_atomic, 1);
}

/* From the oldest, at 0. */
static struct ronic_response_slot *slot_at(struct ronic_responder *resp, u32 i)
{
	return &resp->slots[(resp->next_slot + i) % RONIC_MAX_RD_ATOMIC];
}

static void settle(struct ronic_responder *resp,
		   struct ronic_response_slot *slot)
{
	resp->pending -= slot->pending;
	resp->unanswered -= slot->pending && !slot->answered;
	slot->pending = false;
	slot->answered = true;
}

static void arm(struct ronic_qp *qp, struct ronic_response_slot *slot,
		const struct ronic_packet *pkt)
{
	qp->responder.pending += !slot->pending;
	slot->pending = true;
	slot->started = false;
	slot->psn = pkt->psn;
	slot->addr = pkt->addr;
	slot->key = pkt->key;
	slot->length = pkt->message == RONIC_MSG_READ ? pkt->dma_length : 0;
	ronic_engine_schedule(qp);
}

void ronic_reply_queue(struct ronic_qp *qp, const struct ronic_packet *pkt,
		       u32 packets, u64 original)
{
	struct ronic_responder *resp = &qp->responder;
	struct ronic_response_slot *slot;

	if (!resp->slots)
		resp->slots = g_new0(struct ronic_response_slot,
				     RONIC_MAX_RD_ATOMIC);
	slot = slot_at(resp, 0);
	settle(resp, slot);
	*slot = (struct ronic_response_slot){
		.first_psn = pkt->psn,
		.packets = packets,
		.message = pkt->message,
		.msn = resp->messages,
		.original = original,
	};
	resp->next_slot++;
	resp->unanswered++;
	resp->syndrome = 0;
	arm(qp, slot, pkt);
}

/* A READ is read again, from where it resumes. Nothing else is run twice. */
void ronic_reply_again(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	struct ronic_responder *resp = &qp->responder;
	u64 packets = 1;

	if (pkt->message == RONIC_MSG_READ)
		packets = ronic_packets_for(pkt->dma_length,
					    ronic_mtu_shift(qp->config.mtu));
	for (u32 i = RONIC_MAX_RD_ATOMIC; resp->slots && i--;) {
		struct ronic_response_slot *slot = slot_at(resp, i);
		u32 into = (pkt->psn - slot->first_psn) & RONIC_PSN_MASK;

		if (slot->message == pkt->message &&
		    into + packets <= slot->packets) {
			arm(qp, slot, pkt);
			return;
		}
	}
}

static bool send_read_data(struct ronic_qp *qp, struct ronic_response_slot *slot,
			   struct ronic_packet *pkt, u32 room)
{
	u32 length = MIN(slot->length, room);
	struct ronic_span span;
	bool sent;

	if (!ronic_key_resolve(qp, slot->key, slot->addr, length,
			       RONIC_ACCESS_REMOTE_READ, &span))
		return false;

	pkt->flags = (slot->started ? 0 : RONIC_PKT_FIRST) |
		     (length == slot->length ? RONIC_PKT_LAST : 0);
	pkt->count = ronic_packets_for(length, pkt->mtu_shift);
	pkt->payload.length = length;
	pkt->payload.guest = (struct ronic_cursor){
		.span = &span,
		.cargo = { RONIC_CARGO_READ_SOURCE, false, ronic_qpn(qp),
			   slot->msn - 1, 0 },
	};
	sent = ronic_link_send(qp->nic, pkt);
	pkt->payload.guest.span = NULL;
	if (!sent)
		return false;

	slot->started = true;
	slot->psn += ronic_packets_for(length, pkt->mtu_shift);
	slot->addr += length;
	slot->length -= length;
	return true;
}

/* A duplicate is only dropped: its READ may be over, and the key rightly gone. */
static void abandon_read(struct ronic_qp *qp, struct ronic_response_slot *slot)
{
	struct ronic_responder *resp = &qp->responder;

	if (slot->answered) {
		settle(resp, slot);
		return;
	}
	ronic_check_receive(qp, slot->message, ronic_refusal_access.status);
	ronic_reply_refuse(qp, &ronic_refusal_access, slot->psn);
	for (u32 i = 0; i < RONIC_MAX_RD_ATOMIC; i++)
		settle(resp, slot_at(resp, i));
}

static void send_response(struct ronic_qp *qp, u32 room)
{
	struct ronic_responder *resp = &qp->responder;
	struct ronic_response_slot *slot = slot_at(resp, 0);
	struct ronic_packet pkt;

	for (u32 i = 1; !slot->pending; i++)
		slot = slot_at(resp, i);

	ronic_packet_init(&pkt, qp, RONIC_MSG_READ_RESPONSE, slot->psn);
	pkt.syndrome = RONIC_AETH_ACK;
	pkt.msn = slot->msn;
	if (ronic_message_is_atomic(slot->message)) {
		pkt.message = RONIC_MSG_ATOMIC_ACK;
		pkt.operand = slot->original;
		ronic_link_send(qp->nic, &pkt);
	} else if (!send_read_data(qp, slot, &pkt, room)) {
		abandon_read(qp, slot);
	}
	if (!slot->length)
		settle(resp, slot);
}

static void send_ack(struct ronic_qp *qp)
{
	struct ronic_responder *resp = &qp->responder;
	struct ronic_packet pkt;

	ronic_packet_init(&pkt, qp, RONIC_MSG_ACK, resp->syndrome_psn);
	pkt.syndrome = resp->syndrome;
	pkt.msn = resp->messages;
	resp->syndrome = 0;
	ronic_link_send(qp->nic, &pkt);
}

/* One burst of a response and, once none is left, the ACK or NAK. */
static enum ronic_turn answer(struct ronic_qp *qp)
{
	struct ronic_responder *resp = &qp->responder;
	enum ronic_way way;

	if (qp->state == RONIC_QPS_ERR || (!resp->pending && !resp->syndrome))
		return RONIC_TURN_DONE;

	way = ronic_route_to_peer(qp)->way;
	if (resp->pending) {
		u32 room = ronic_link_room(qp->nic, way);

		if (!room)
			return RONIC_TURN_BLOCKED;
		send_response(qp, room);
		if (resp->pending)
			return RONIC_TURN_AGAIN;
	}
	if (resp->syndrome) {
		if (!ronic_link_takes_ack(qp->nic, way))
			return RONIC_TURN_BLOCKED;
		send_ack(qp);
	}
	return RONIC_TURN_DONE;
}

void ronic_reply_finish(struct ronic_qp *qp)
{
	for (int i = 0; i < RONIC_MAX_RD_ATOMIC; i++)
		if (answer(qp) != RONIC_TURN_AGAIN)
			break;
}

static void report_refusal(struct ronic_qp *qp)
{
	const struct ronic_refusal *why = qp->responder.refusal;

	qp->responder.refusal = NULL;
	ronic_qp_error(qp);
	if (qp->recv->held)
		ronic_recv_fail(qp, why->status);
	else
		ronic_event_raise(qp->nic, &qp->events, why->event);
}

/* An SRQ keeps its entries for the other QPs. */
static enum ronic_turn flush_receives(struct ronic_qp *qp)
{
	if (!qp->responder.flushing) {
		qp->responder.flushing = true;
		if (qp->recv->held)
			ronic_recv_fail(qp, RONIC_WC_WR_FLUSH_ERR);
		if (qp->srq)
			ronic_event_raise(qp->nic, &qp->events,
					  RONIC_EVENT_LAST_WQE);
		else
			ronic_rq_begin_flush(qp);
	}

	for (int i = 0; i < FLUSHES_PER_TURN; i++) {
		if (qp->srq || !ronic_recv_get(qp))
			return RONIC_TURN_DONE;
		ronic_engine_charge(&qp->nic->engine, RONIC_COST_STEP);
		ronic_recv_fail(qp, RONIC_WC_WR_FLUSH_ERR);
	}
	return RONIC_TURN_AGAIN;
}

enum ronic_turn ronic_responder_run(struct ronic_qp *qp)
{
	enum ronic_turn result = answer(qp);

	if (result != RONIC_TURN_DONE)
		return result;
	if (qp->responder.refusal)
		report_refusal(qp);
	return qp->state == RONIC_QPS_ERR ? flush_receives(qp) : RONIC_TURN_DONE;
}
