/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The sending side of a QP. wqe.c fetches and completes work requests,
 * requester.c turns them into packets, and completer.c takes the responses.
 */
#ifndef RONIC_REQUESTER_H
#define RONIC_REQUESTER_H

#include <sys/queue.h>

#include "nic/engine.h"
#include "nic/timer.h"
#include "transport/packet.h"

#define RONIC_GSI_QKEY		0x80010000

/*
 * How many bytes a QP may have sent or asked for, and not seen acknowledged. A
 * wide window lets the posting vCPU do the sending, but going back wastes all of
 * it. So it grows by what is acknowledged, and shrinks at a retry.
 */
#define RONIC_LEAST_WINDOW	(256U << 10)
#define RONIC_FIRST_WINDOW	(1U << 20)
#define RONIC_WIDEST_WINDOW	(16U << 20)

/* The device's copy of a work request, from its fetch to its completion. */
struct ronic_wqe {
	STAILQ_ENTRY(ronic_wqe) link;
	u32 position;
	u32 length;
	u32 first_psn;
	u32 packets;		/* PSNs that it takes: none if it is local */
	u8 message;		/* enum ronic_message */
	u8 flags;		/* of its last packet */
	u8 status;		/* an error waits for the requests before it */
	bool issued;		/* all sent at least once, or executed */
	struct ronic_sqe sqe;
	struct ronic_sge sge[];	/* or inline data */
};

STAILQ_HEAD(ronic_wqes, ronic_wqe);

/*
 * PSNs are kept in 32 bits here, as one message can take half of the 24-bit
 * space. In order: unacknowledged <= unsent <= never_sent <= unassigned.
 */
struct ronic_requester {
	u32 producer;
	u32 fetched;
	u32 doomed;		/* unfetched entries that are to be flushed */
	u32 in_flight;
	struct ronic_wqes wqes;
	struct ronic_wqe *sending;	/* NULL if all of those are sent */

	u32 unacknowledged;
	u32 unsent;
	u32 never_sent;
	u32 unassigned;
	u32 window;

	u8 reads;		/* requests that await a response of their own */
	u8 retries;		/* these two: since the last progress */
	u8 rnr_retries;
	bool recovering;	/* has gone back, and made no progress since */
	bool timed_out;
	struct ronic_timer ack_timer;
	struct ronic_timer rnr_timer;
	struct ronic_timer fetch_timer;

	/* The checker's. */
	GArray *sums;
	u32 past_fence;
};

static inline bool ronic_psn_before(u32 a, u32 b)
{
	return (s32)(a - b) < 0;
}

static inline u32 ronic_wqe_end(const struct ronic_wqe *wqe)
{
	return wqe->first_psn + wqe->packets;
}

enum ronic_service ronic_service_of(const struct ronic_qp *qp);
/* Fills in what all packets from a connected QP have in common. */
void ronic_packet_init(struct ronic_packet *pkt, struct ronic_qp *qp,
		       enum ronic_message message, u32 psn);

void ronic_requester_reset(struct ronic_qp *qp);
void ronic_requester_set_psn(struct ronic_qp *qp, u32 psn);
void ronic_requester_ring(struct ronic_qp *qp, u32 producer);
enum ronic_turn ronic_requester_run(struct ronic_qp *qp);

/* Copy an entry and check the copy, which the caller frees. */
struct ronic_wqe *ronic_wqe_read(struct ronic_qp *qp, u32 position);
/* Give a request its error, for what was last blamed. Ignores a status of 0. */
void ronic_wqe_fail(struct ronic_qp *qp, struct ronic_wqe *wqe, u32 status);
/* Returns NULL if there is none, or no room for it yet. */
struct ronic_wqe *ronic_wqe_fetch(struct ronic_qp *qp);
/* Complete the oldest requests, as far as they are finished or have failed. */
void ronic_wqes_retire(struct ronic_qp *qp);
/* Complete one request with a flush error. False if none is left. */
bool ronic_wqe_flush(struct ronic_qp *qp);
void ronic_wqes_discard(struct ronic_qp *qp);

void ronic_completer_reset(struct ronic_qp *qp);
void ronic_completer_receive(struct ronic_qp *qp, struct ronic_packet *pkt);
/* Start the ACK timer if packets are outstanding. */
void ronic_completer_watch(struct ronic_qp *qp);
void ronic_completer_time_out(struct ronic_qp *qp);

#endif /* RONIC_REQUESTER_H */
