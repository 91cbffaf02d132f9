/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Receive queues, a QP's own and shared ones.
 */
#ifndef RONIC_RQ_H
#define RONIC_RQ_H

#include "nic/eq.h"
#include "nic/mr.h"

struct ronic_rq {
	struct ronic_ring ring;
	u32 producer;		/* when the device last looked */
	u32 consumer;
};

struct ronic_srq {
	struct ronic_rq rq;
	struct ronic_pd *pd;
	u32 limit;
	u32 users;
	bool error;
	struct ronic_event_source events;
};

/* The device's copy of the entry that a QP is filling. */
struct ronic_recv {
	bool held;
	u32 filled;
	u64 capacity;
	struct ronic_rqe rqe;
	struct ronic_sge sge[];
};

enum ronic_cmd_status ronic_rq_create(struct ronic_nic *nic, struct ronic_rq *rq,
				      u32 context,
				      const struct ronic_ring_desc *desc);
void ronic_rq_rewind(struct ronic_rq *rq);
/* Ask software to ring for each new entry from now on. */
void ronic_rq_begin_flush(struct ronic_qp *qp);
void ronic_srq_free(void *object);

/*
 * Make sure that the QP holds an entry. False if none is posted, or if the
 * queue is corrupt, which is fatal to the QP.
 */
bool ronic_recv_get(struct ronic_qp *qp);
/* Begin a message. The entry may hold part of one that was dropped. */
void ronic_recv_restart(struct ronic_qp *qp);
/* Append to the held entry's buffers. Returns a status. */
enum ronic_wc_status ronic_recv_fill(struct ronic_qp *qp,
				     struct ronic_payload *payload);
/* The caller fills in what only it knows. */
void ronic_recv_complete(struct ronic_qp *qp, struct ronic_cqe *cqe,
			 bool solicited);
void ronic_recv_fail(struct ronic_qp *qp, enum ronic_wc_status status);

#endif /* RONIC_RQ_H */
