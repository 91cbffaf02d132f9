/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The receiving side of a QP. responder.c executes the requests of a connected
 * QP, reply.c sends its responses, and datagram.c serves the other types.
 */
#ifndef RONIC_RESPONDER_H
#define RONIC_RESPONDER_H

#include "nic/engine.h"
#include "transport/packet.h"

/* A request with a response of its own, kept so that it can be answered again. */
struct ronic_response_slot {
	u32 first_psn;
	u32 packets;
	u8 message;
	bool pending;
	bool answered;		/* wholly, at least once */
	bool started;
	u32 msn;
	u64 original;		/* of an atomic */
	/* What is left to send. */
	u32 psn;
	u32 key;
	u32 length;
	u64 addr;
};

/* Why a request is refused for good, and how each side hears of it. */
struct ronic_refusal {
	u8 syndrome;
	u8 status;		/* for the receive entry in use; if none, */
	u8 event;
};

struct ronic_responder {
	u32 expected;		/* PSN */
	u32 messages;		/* finished so far; the MSN */
	u8 message;		/* in progress, or RONIC_MSG_NONE */
	bool nak_sent;		/* for the expected PSN */
	bool flushing;

	/* A WRITE in progress. */
	u32 key;
	u32 length;
	u32 written;
	u64 addr;

	/* The ACK or NAK to send when the pending responses are out. */
	u8 syndrome;		/* 0 for none */
	u32 syndrome_psn;
	const struct ronic_refusal *refusal;

	struct ronic_response_slot *slots;	/* a ring, made on first use */
	u32 next_slot;
	u8 pending;
	u8 unanswered;
};

extern const struct ronic_refusal ronic_refusal_access;

void ronic_responder_reset(struct ronic_qp *qp);
void ronic_responder_receive(struct ronic_qp *qp, struct ronic_packet *pkt);
enum ronic_turn ronic_responder_run(struct ronic_qp *qp);
/* Counts a message that found no receive. */
void ronic_responder_no_receive(struct ronic_qp *qp, enum ronic_message message);
/* Fills in the immediate or the invalidated key. */
void ronic_cqe_set_imm(struct ronic_cqe *cqe, const struct ronic_packet *pkt);

void ronic_reply_ack(struct ronic_qp *qp, u8 syndrome, u32 psn);
/* Takes no more requests, and enters the error state after the NAK. */
void ronic_reply_refuse(struct ronic_qp *qp, const struct ronic_refusal *why,
			u32 psn);
bool ronic_reply_has_room(const struct ronic_qp *qp);
void ronic_reply_queue(struct ronic_qp *qp, const struct ronic_packet *pkt,
		       u32 packets, u64 original);
void ronic_reply_again(struct ronic_qp *qp, const struct ronic_packet *pkt);
/*
 * Send what is owed before software stops the QP. It may do so as soon as it sees
 * the last message, which can be before the QP's next turn.
 */
void ronic_reply_finish(struct ronic_qp *qp);

void ronic_datagram_receive(struct ronic_qp *qp, struct ronic_packet *pkt);
/* One whole message, after a GRH if there is one. */
void ronic_datagram_deliver(struct ronic_qp *qp, const u8 *grh,
			    struct ronic_payload *payload, struct ronic_cqe *cqe,
			    bool solicited);

#endif /* RONIC_RESPONDER_H */
