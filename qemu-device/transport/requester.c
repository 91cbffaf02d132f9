// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The requester turns work requests into packets.
 */
#include "nic/device.h"
#include "nic/qp.h"

/* The length of a turn, in the engine's costs. */
#define TURN			RONIC_MAX_BURST
#define QKEY_USE_OWN		0x80000000
#define LATE_FETCHES		(RONIC_ALWAYS / 2)

enum ronic_service ronic_service_of(const struct ronic_qp *qp)
{
	if (!ronic_qp_is_connected(qp))
		return RONIC_SERVICE_UD;
	return qp->type == RONIC_QP_RC ? RONIC_SERVICE_RC : RONIC_SERVICE_UC;
}

void ronic_packet_init(struct ronic_packet *pkt, struct ronic_qp *qp,
		       enum ronic_message message, u32 psn)
{
	*pkt = (struct ronic_packet){
		.route = &qp->route,
		.service = ronic_service_of(qp),
		.message = message,
		.flags = RONIC_PKT_ONLY,
		.mtu_shift = ronic_mtu_shift(qp->config.mtu),
		.count = 1,
		.psn = psn & RONIC_PSN_MASK,
		.dest_qpn = qp->config.dest_qpn,
		.pkey = RONIC_DEFAULT_PKEY,
	};
}

static void fetch_timer_expired(struct ronic_timer *timer)
{
	ronic_engine_schedule(ronic_container_of(timer, struct ronic_qp,
						 requester.fetch_timer));
}

void ronic_requester_reset(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;

	ronic_wqes_discard(qp);
	ronic_timer_stop(&req->ack_timer);
	ronic_timer_stop(&req->rnr_timer);
	ronic_timer_stop(&req->fetch_timer);
	g_clear_pointer(&req->sums, g_array_unref);
	*req = (struct ronic_requester){
		.producer = RONIC_FIRST_POSITION,
		.fetched = RONIC_FIRST_POSITION,
		.window = RONIC_FIRST_WINDOW,
		.past_fence = RONIC_FIRST_POSITION,
		.fetch_timer.expire = fetch_timer_expired,
	};
	STAILQ_INIT(&req->wqes);
	ronic_completer_reset(qp);
}

void ronic_requester_set_psn(struct ronic_qp *qp, u32 psn)
{
	struct ronic_requester *req = &qp->requester;

	req->unacknowledged = psn;
	req->unsent = psn;
	req->never_sent = psn;
	req->unassigned = psn;
}

static void maybe_fetch_late(struct ronic_qp *qp)
{
	const struct ronic_settings *settings = &qp->nic->settings;
	struct ronic_requester *req = &qp->requester;
	u64 choice = ronic_choose(~settings->fabric.seed, req->producer);
	u64 delay = qp->nic->check ? ronic_check_fetch_delay(qp) : 0;

	if (settings->fetch_delay && ronic_happens(choice, LATE_FETCHES))
		delay += 1 + (u32)choice % settings->fetch_delay;
	if (delay && !ronic_timer_running(&req->fetch_timer))
		ronic_timer_start(qp->nic, &req->fetch_timer, delay);
}

void ronic_requester_ring(struct ronic_qp *qp, u32 producer)
{
	struct ronic_requester *req = &qp->requester;
	u32 waiting = producer - req->fetched;

	if (qp->state < RONIC_QPS_RTS) {
		ronic_guest_error(qp->nic, "QP %u is not ready to send",
				  ronic_qpn(qp));
		return;
	}
	if (waiting > qp->sq.slots || waiting < req->producer - req->fetched) {
		ronic_blame(qp->nic, RONIC_CAUSE_CORRUPT_QUEUE,
			    "the send queue has a wild index");
		ronic_check_qp(qp);
		ronic_qp_fatal(qp);
		return;
	}

	if (qp->nic->settings.fetch_delay || qp->nic->check)
		maybe_fetch_late(qp);
	req->producer = producer;
	if (qp->state == RONIC_QPS_SQE)
		req->doomed = waiting;
	ronic_engine_schedule(qp);
}

static enum ronic_wc_status execute_locally(struct ronic_qp *qp,
					    const struct ronic_sqe *sqe)
{
	bool done;

	if (sqe->opcode == RONIC_OP_BIND_MW)
		done = ronic_key_bind(qp, &sqe->bind);
	else if (sqe->opcode == RONIC_OP_REG_MR)
		done = ronic_key_register(qp, &sqe->reg);
	else
		done = ronic_key_invalidate(qp, le32toh(sqe->invalidate_key), false);
	return done ? RONIC_WC_SUCCESS : RONIC_WC_MW_BIND_ERR;
}

static bool must_wait(const struct ronic_qp *qp, const struct ronic_wqe *wqe)
{
	const struct ronic_requester *req = &qp->requester;

	if (!wqe->issued && (wqe->sqe.flags & RONIC_SQE_FENCE) &&
	    req->unsent == wqe->first_psn) {
		if (wqe->sqe.opcode == RONIC_OP_LOCAL_INV ?
		    wqe != STAILQ_FIRST(&req->wqes) : req->reads)
			return true;
	}
	/* Like common hardware, take a depth of 0 for 1. */
	if (ronic_message_needs_response(wqe->message) &&
	    req->reads >= MAX(qp->config.max_rd_atomic, 1))
		return true;
	return req->unsent - req->unacknowledged >=
	       req->window >> ronic_mtu_shift(qp->config.mtu);
}

static enum ronic_way find_way(struct ronic_qp *qp, const struct ronic_wqe *wqe)
{
	if (ronic_qp_is_connected(qp))
		return ronic_route_to_peer(qp)->way;
	if (qp->type == RONIC_QP_ETHERNET)
		return RONIC_WAY_WIRE;
	ronic_route_derive(qp, &wqe->sqe.ud.av);
	return qp->route.way;
}

static void address_datagram(const struct ronic_qp *qp,
			     const struct ronic_sqe_ud *ud,
			     struct ronic_packet *pkt)
{
	pkt->dest_qpn = le32toh(ud->qpn) & RONIC_QPN_MASK;
	pkt->src_qpn = ronic_qpn(qp);
	pkt->qkey = le32toh(ud->qkey);
	if (qp->type == RONIC_QP_GSI && pkt->dest_qpn == RONIC_GSI_QPN)
		pkt->qkey = RONIC_GSI_QKEY;
	else if (pkt->qkey & QKEY_USE_OWN)
		pkt->qkey = qp->config.qkey;
}

/* A SEND or a WRITE: as many packets as there is room for. */
static enum ronic_wc_status send_data(struct ronic_qp *qp,
				      const struct ronic_wqe *wqe,
				      struct ronic_packet *pkt, u32 offset,
				      u32 room)
{
	struct ronic_payload *payload = &pkt->payload;
	struct ronic_span spans[RONIC_MAX_SGE];
	u32 length = wqe->length - offset;
	bool sent;

	pkt->flags = (offset ? 0 : RONIC_PKT_FIRST) |
		     (length <= room ? wqe->flags : 0) |
		     (qp->type == RONIC_QP_RC ? RONIC_PKT_ACK_REQ : 0);
	pkt->imm = wqe->flags & RONIC_PKT_INV ? le32toh(wqe->sqe.invalidate_key) :
						be32toh(wqe->sqe.imm);
	pkt->dma_length = wqe->length;
	payload->length = MIN(length, room);
	if (ronic_qp_is_connected(qp))
		pkt->count = ronic_packets_for(payload->length, pkt->mtu_shift);
	else
		address_datagram(qp, &wqe->sqe.ud, pkt);

	if (wqe->sqe.flags & RONIC_SQE_INLINE)
		payload->bytes = (const u8 *)wqe->sge + offset;
	else if (!ronic_sgl_resolve(qp->pd, wqe->sge, offset, payload->length, 0,
				    spans))
		return RONIC_WC_LOC_PROT_ERR;
	payload->guest = (struct ronic_cursor){
		.span = spans,
		.cargo = { RONIC_CARGO_SEND_SOURCE, false, ronic_qpn(qp),
			   wqe->position, offset },
	};

	qp->requester.unsent += pkt->count;
	sent = qp->type == RONIC_QP_ETHERNET ?
	       ronic_link_send_frame(qp->nic, payload) :
	       ronic_link_send(qp->nic, pkt);
	payload->guest.span = NULL;
	return sent ? RONIC_WC_SUCCESS : RONIC_WC_LOC_PROT_ERR;
}

/*
 * A request that has a response of its own. A long READ goes as several, so that
 * the window bounds the responses too. Its parts have fixed ends, so that a
 * retry is always the duplicate of one earlier request.
 */
static void send_request(struct ronic_qp *qp, const struct ronic_wqe *wqe,
			 struct ronic_packet *pkt, u32 offset)
{
	const struct ronic_sqe_rdma *rdma = &wqe->sqe.rdma;
	u32 responses = 1;

	pkt->flags |= RONIC_PKT_ACK_REQ;
	switch (wqe->message) {
	case RONIC_MSG_READ:
		pkt->addr += offset;
		pkt->dma_length = MIN(wqe->length - offset,
				      RONIC_MAX_BURST - offset % RONIC_MAX_BURST);
		responses = ronic_packets_for(pkt->dma_length, pkt->mtu_shift);
		break;
	case RONIC_MSG_ATOMIC_WRITE:
		pkt->dma_length = sizeof(rdma->operand);
		pkt->payload.bytes = (const u8 *)&rdma->operand;
		pkt->payload.length = sizeof(rdma->operand);
		break;
	case RONIC_MSG_FLUSH:
		pkt->dma_length = le32toh(rdma->flush_length);
		pkt->flush_type = rdma->flush_type;
		pkt->flush_level = rdma->flush_level;
		break;
	default:
		pkt->operand = le64toh(rdma->operand);
		pkt->compare = le64toh(rdma->compare);
	}

	qp->requester.unsent += responses;
	qp->requester.reads++;
	ronic_link_send(qp->nic, pkt);
}

/* One that exceeds the port's MTU is not sent, and is no error (C10-93.1.1). */
static bool drops_datagram(struct ronic_qp *qp, const struct ronic_wqe *wqe)
{
	u32 mtu = 1U << ronic_mtu_shift(qp->nic->port.mtu);

	if (ronic_qp_is_connected(qp) || qp->type == RONIC_QP_ETHERNET ||
	    wqe->length <= mtu)
		return false;
	ronic_count(qp->nic, RONIC_CNT_TX_DROPPED);
	ronic_blame(qp->nic, RONIC_CAUSE_BAD_REQUEST,
		    "it is %u bytes long and was dropped; the port's MTU is %u",
		    wqe->length, mtu);
	ronic_check_send(qp, wqe, 0);
	return true;
}

static void send_burst(struct ronic_qp *qp, struct ronic_wqe *wqe, u32 room)
{
	struct ronic_requester *req = &qp->requester;
	struct ronic_packet pkt;
	u32 offset;

	ronic_packet_init(&pkt, qp, wqe->message, req->unsent);
	pkt.addr = le64toh(wqe->sqe.rdma.addr);
	pkt.key = le32toh(wqe->sqe.rdma.key);
	offset = (req->unsent - wqe->first_psn) << pkt.mtu_shift;
	if (ronic_message_needs_response(wqe->message))
		send_request(qp, wqe, &pkt, offset);
	else if (drops_datagram(qp, wqe))
		req->unsent++;
	else
		ronic_wqe_fail(qp, wqe, send_data(qp, wqe, &pkt, offset, room));

	if (ronic_psn_before(req->never_sent, req->unsent))
		req->never_sent = req->unsent;
	if (qp->type == RONIC_QP_RC)
		ronic_engine_watch(qp);
	else
		req->unacknowledged = req->unsent;
}

/* One burst, one local operation, or one flush error. */
static enum ronic_turn step(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;
	struct ronic_wqe *wqe;
	u32 room;

	if (qp->state == RONIC_QPS_ERR || req->doomed)
		return ronic_wqe_flush(qp) ? RONIC_TURN_AGAIN : RONIC_TURN_DONE;
	if (ronic_timer_running(&req->rnr_timer))
		return RONIC_TURN_DONE;
	if (!req->sending && qp->state == RONIC_QPS_RTS &&
	    !ronic_timer_running(&req->fetch_timer))
		req->sending = ronic_wqe_fetch(qp);
	wqe = req->sending;
	if (!wqe)
		return RONIC_TURN_DONE;
	if (wqe->status || qp->state == RONIC_QPS_ERR || must_wait(qp, wqe)) {
		ronic_wqes_retire(qp);
		return RONIC_TURN_DONE;
	}

	if (wqe->message != RONIC_MSG_NONE) {
		room = ronic_link_room(qp->nic, find_way(qp, wqe));
		if (!room)
			return RONIC_TURN_BLOCKED;
		send_burst(qp, wqe, room);
	} else if (!wqe->issued) {
		ronic_wqe_fail(qp, wqe, execute_locally(qp, &wqe->sqe));
	}

	if (!wqe->status && req->unsent == ronic_wqe_end(wqe)) {
		if (qp->nic->check)
			ronic_check_sent(qp, wqe);
		wqe->issued = true;
		req->sending = STAILQ_NEXT(wqe, link);
	}
	ronic_wqes_retire(qp);
	return req->sending || req->fetched != req->producer ? RONIC_TURN_AGAIN :
							       RONIC_TURN_DONE;
}

enum ronic_turn ronic_requester_run(struct ronic_qp *qp)
{
	struct ronic_engine *engine = &qp->nic->engine;
	struct ronic_requester *req = &qp->requester;
	s64 end = engine->budget - TURN;
	enum ronic_turn result;

	if (req->timed_out)
		ronic_completer_time_out(qp);

	/* With a READ out, give way at once: in loopback, to its responder. */
	do {
		ronic_engine_charge(engine, RONIC_COST_STEP);
		result = step(qp);
	} while (result == RONIC_TURN_AGAIN && engine->budget > end &&
		 !req->reads && !qp->nic->settings.interleave);

	if (qp->state == RONIC_QPS_SQD && qp->config.notify_drained &&
	    !req->in_flight) {
		qp->config.notify_drained = false;
		ronic_event_raise(qp->nic, &qp->events, RONIC_EVENT_SQ_DRAINED);
	}
	return result;
}
