// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The completer matches an RC QP's responses to its requests, and has the
 * requester go back when something was lost.
 */
#include "nic/device.h"
#include "nic/qp.h"

#define ACK_TIMEOUT_UNIT	4096ULL
#define RNR_RETRY_FOREVER	7

/* The codes stand for 10, 20, 30, 40, 60, 80, 120, 160 ... us; 0 comes last. */
static u64 rnr_delay(u32 code)
{
	if (code == 1)
		return 10 * RONIC_US;
	code = code ?: 32;
	return (code % 2 ? 15 : 10) * RONIC_US << code / 2;
}

static void ack_timer_expired(struct ronic_timer *timer)
{
	struct ronic_qp *qp = ronic_container_of(timer, struct ronic_qp,
						 requester.ack_timer);

	/* Not now: a local responder that was merely kept waiting goes first. */
	qp->requester.timed_out = true;
	ronic_engine_schedule(qp);
}

static void rnr_timer_expired(struct ronic_timer *timer)
{
	ronic_engine_schedule(ronic_container_of(timer, struct ronic_qp,
						 requester.rnr_timer));
}

void ronic_completer_reset(struct ronic_qp *qp)
{
	qp->requester.ack_timer.expire = ack_timer_expired;
	qp->requester.rnr_timer.expire = rnr_timer_expired;
}

void ronic_completer_watch(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;

	if (req->unsent != req->unacknowledged && qp->config.timeout &&
	    qp->state != RONIC_QPS_ERR && !req->timed_out &&
	    !ronic_timer_running(&req->ack_timer))
		ronic_timer_start(qp->nic, &req->ack_timer,
				  ACK_TIMEOUT_UNIT << qp->config.timeout);
}

static void stop_watching(struct ronic_requester *req)
{
	ronic_timer_stop(&req->ack_timer);
	req->timed_out = false;
}

static void fail(struct ronic_qp *qp, enum ronic_wc_status status)
{
	struct ronic_wqe *wqe = STAILQ_FIRST(&qp->requester.wqes);

	if (status == RONIC_WC_RETRY_EXC_ERR)
		ronic_check_unanswered(qp, wqe);
	else if (status >= RONIC_WC_REM_INV_REQ_ERR)
		ronic_check_refused(qp, wqe, status);
	else
		ronic_check_send(qp, wqe, status);
	wqe->status = status;
	ronic_wqes_retire(qp);
}

static void bad_response(struct ronic_qp *qp)
{
	ronic_blame(qp->nic, RONIC_CAUSE_CONNECTION_MISMATCH,
		    "the response does not fit the request, or this QP's path MTU, %u",
		    1U << ronic_mtu_shift(qp->config.mtu));
	fail(qp, RONIC_WC_BAD_RESP_ERR);
}

static void go_back(struct ronic_qp *qp)
{
	struct ronic_requester *req = &qp->requester;

	stop_watching(req);
	ronic_count(qp->nic, RONIC_CNT_RETRANSMITS);
	req->sending = STAILQ_FIRST(&req->wqes);
	req->unsent = req->unacknowledged;
	req->reads = 0;
	req->window = RONIC_LEAST_WINDOW;
	req->recovering = true;
	ronic_engine_schedule(qp);
}

static void retry(struct ronic_qp *qp)
{
	if (qp->requester.retries++ >= qp->config.retry_count)
		fail(qp, RONIC_WC_RETRY_EXC_ERR);
	else
		go_back(qp);
}

void ronic_completer_time_out(struct ronic_qp *qp)
{
	qp->requester.timed_out = false;
	if (qp->state == RONIC_QPS_ERR)
		return;
	ronic_count(qp->nic, RONIC_CNT_ACK_TIMEOUTS);
	retry(qp);
}

/* All that was sent behind a loss reports it, but one retry covers them all. */
static void lost(struct ronic_qp *qp)
{
	if (!qp->requester.recovering)
		retry(qp);
}

static void not_ready(struct ronic_qp *qp, u32 code)
{
	struct ronic_requester *req = &qp->requester;

	if (ronic_timer_running(&req->rnr_timer))
		return;
	if (qp->config.rnr_retry != RNR_RETRY_FOREVER &&
	    req->rnr_retries++ >= qp->config.rnr_retry) {
		fail(qp, RONIC_WC_RNR_RETRY_EXC_ERR);
		return;
	}
	req->retries = 0;
	go_back(qp);
	ronic_timer_start(qp->nic, &req->rnr_timer, rnr_delay(code));
}

static void progress(struct ronic_qp *qp, u32 psn)
{
	struct ronic_requester *req = &qp->requester;
	u32 bytes = (psn - req->unacknowledged) << ronic_mtu_shift(qp->config.mtu);

	req->window = MIN(req->window + bytes, RONIC_WIDEST_WINDOW);
	req->unacknowledged = psn;
	/* A late answer can overtake a retry. */
	if (ronic_psn_before(req->unsent, psn))
		req->unsent = psn;
	req->retries = 0;
	req->rnr_retries = 0;
	req->recovering = false;
	stop_watching(req);
	ronic_wqes_retire(qp);

	if (req->unsent != psn)
		ronic_engine_watch(qp);
	if (req->sending || req->fetched != req->producer ||
	    qp->state == RONIC_QPS_SQD)
		ronic_engine_schedule(qp);
}

/*
 * Everything before a PSN has been executed. Returns false if that shows a
 * response to be missing, or if the QP has failed.
 */
static bool acknowledge(struct ronic_qp *qp, u32 psn)
{
	struct ronic_requester *req = &qp->requester;

	while (qp->state != RONIC_QPS_ERR && req->unacknowledged != psn) {
		const struct ronic_wqe *wqe = STAILQ_FIRST(&req->wqes);
		u32 end = ronic_wqe_end(wqe);

		if (ronic_message_needs_response(wqe->message)) {
			lost(qp);
			return false;
		}
		progress(qp, ronic_psn_before(psn, end) ? psn : end);
	}
	return qp->state != RONIC_QPS_ERR;
}

static void receive_nak(struct ronic_qp *qp, u8 syndrome)
{
	if ((syndrome & RONIC_AETH_TYPE) == RONIC_AETH_RNR)
		not_ready(qp, syndrome & RONIC_AETH_VALUE);
	else if (syndrome == RONIC_AETH_SEQUENCE)
		lost(qp);
	else if (syndrome == RONIC_AETH_INVALID)
		fail(qp, RONIC_WC_REM_INV_REQ_ERR);
	else if (syndrome == RONIC_AETH_ACCESS)
		fail(qp, RONIC_WC_REM_ACCESS_ERR);
	else if (syndrome == RONIC_AETH_OPERATIONAL)
		fail(qp, RONIC_WC_REM_OP_ERR);
	else
		bad_response(qp);
}

static bool answers(const struct ronic_packet *pkt, const struct ronic_wqe *wqe,
		    u32 offset, u32 mtu_shift)
{
	if (!ronic_message_needs_response(wqe->message))
		return false;
	if (ronic_message_is_atomic(wqe->message))
		return pkt->message == RONIC_MSG_ATOMIC_ACK;
	return pkt->message == RONIC_MSG_READ_RESPONSE &&
	       pkt->count == ronic_packets_for(pkt->payload.length, mtu_shift) &&
	       pkt->payload.length ==
	       MIN(wqe->length - offset, pkt->count << mtu_shift);
}

/* The response that the oldest request is waiting for. */
static void receive_data(struct ronic_qp *qp, struct ronic_packet *pkt)
{
	struct ronic_requester *req = &qp->requester;
	const struct ronic_wqe *wqe = STAILQ_FIRST(&req->wqes);
	u32 mtu_shift = ronic_mtu_shift(qp->config.mtu);
	u32 offset = (req->unacknowledged - wqe->first_psn) << mtu_shift;
	struct ronic_payload *payload = &pkt->payload, atomic;
	struct ronic_span spans[RONIC_MAX_SGE];
	struct ronic_cursor to = {
		.span = spans,
		.cargo = { RONIC_CARGO_READ_RESPONSE, false, ronic_qpn(qp),
			   wqe->position, offset },
	};
	u64 original = htole64(pkt->operand);

	if (!answers(pkt, wqe, offset, mtu_shift)) {
		bad_response(qp);
		return;
	}
	if (pkt->message == RONIC_MSG_ATOMIC_ACK) {
		atomic = (struct ronic_payload){
			.bytes = (const u8 *)&original,
			.length = sizeof(original),
		};
		payload = &atomic;
	}
	if (!ronic_sgl_resolve(qp->pd, wqe->sge, offset, payload->length,
			       RONIC_ACCESS_LOCAL_WRITE, spans)) {
		fail(qp, RONIC_WC_LOC_PROT_ERR);
		return;
	}
	if (!ronic_payload_place(qp->nic, payload, &to, payload->length))
		return;

	/* After going back, only the requests that were sent again count. */
	offset += payload->length;
	if (req->reads && (offset == wqe->length || !(offset % RONIC_MAX_BURST)))
		req->reads--;
	progress(qp, req->unacknowledged + pkt->count);
}

void ronic_completer_receive(struct ronic_qp *qp, struct ronic_packet *pkt)
{
	struct ronic_requester *req = &qp->requester;
	u32 ahead = (pkt->psn - req->unacknowledged) & RONIC_PSN_MASK;
	u32 psn = req->unacknowledged + ahead;
	bool plain = pkt->message == RONIC_MSG_ACK;

	if (ahead + pkt->count > req->never_sent - req->unacknowledged) {
		ronic_count(qp->nic, RONIC_CNT_RX_DUPLICATE);
		return;
	}

	if (plain && !(pkt->syndrome & RONIC_AETH_TYPE))
		acknowledge(qp, psn + 1);
	else if (!acknowledge(qp, psn))
		return;
	else if (plain)
		receive_nak(qp, pkt->syndrome);
	else
		receive_data(qp, pkt);
}
