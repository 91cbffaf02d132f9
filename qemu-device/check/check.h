/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The checker watches for hazards in the guest's use of the NIC, and explains
 * failures. It is on while the "report" setting names a file.
 */
#ifndef RONIC_CHECK_H
#define RONIC_CHECK_H

#include "abi/ronic_regs.h"
#include "check/report.h"
#include "nic/payload.h"
#include "nic/timer.h"

#define RONIC_REMEMBERED_KEYS	1024
#define RONIC_REMEMBERED_WRITES	32

struct ronic_cq;
struct ronic_qp;
struct ronic_wqe;

struct ronic_owner {
	char process[16];
	u32 pid;
	u32 doorbells;
};

/* The relaxed writes that a later one could still pass. */
struct ronic_unordered {
	struct ronic_unordered_write {
		const struct ronic_buffer *buffer;
		u64 start, end;
		u32 queue;
		bool read;
	} writes[RONIC_REMEMBERED_WRITES];
	u32 count;
	u64 barriers;		/* the fabric's count when that last held */
	struct ronic_cq *cq;	/* the one CQ with entries since the first, */
	u32 position;		/* and the first of those */
};

struct ronic_check {
	struct ronic_reports *reports;
	char device[32];
	struct ronic_owner owners[RONIC_NUM_CONTEXTS];
	u32 dead_keys[RONIC_REMEMBERED_KEYS];
	u32 next_dead_key;
	struct ronic_unordered unordered;
	const struct ronic_buffer *overlapped;	/* last reported */
};

/* What a CQ keeps for the checker. */
struct ronic_cq_check {
	struct ronic_timer patience;
	u32 armed_at;		/* the producer's position */
	bool exceeded;		/* what was asked for */
	struct ronic_report *rounding;
};

/* check.c */
bool ronic_check_start(struct ronic_nic *nic, GError **err);
/* The end of the run: reports what is still waiting. Call it before a stop. */
void ronic_check_finish(struct ronic_nic *nic);
void ronic_check_free(struct ronic_nic *nic);
void ronic_check_key_destroyed(struct ronic_nic *nic, u32 key);
bool ronic_check_key_was_destroyed(const struct ronic_nic *nic, u32 key);

/*
 * failure.c: each logs what was last blamed, checking or not, and reports it.
 * A status of 0 is for what gives no error completion.
 */
void ronic_check_send(struct ronic_qp *qp, const struct ronic_wqe *wqe,
		      u32 status);
void ronic_check_receive(struct ronic_qp *qp, u32 message, u32 status);
void ronic_check_qp(struct ronic_qp *qp);
/* These two find the blame themselves. */
void ronic_check_refused(struct ronic_qp *qp, const struct ronic_wqe *wqe,
			 u32 status);
void ronic_check_unanswered(struct ronic_qp *qp, const struct ronic_wqe *wqe);

/* cq.c. Of what follows, only the first is called while checking is off. */
void ronic_check_cq_failed(struct ronic_cq *cq);
void ronic_check_cq_push(struct ronic_cq *cq);
void ronic_check_cq_armed(struct ronic_cq *cq);
void ronic_check_cq_at_end(struct ronic_cq *cq);
/* Blames an overflow, and names the queues behind it. */
void ronic_blame_overflow(struct ronic_cq *cq);

/* source.c: send buffers */
/* How long to put off the work of this doorbell, so that a change can show. */
u64 ronic_check_fetch_delay(struct ronic_qp *qp);
/* As a doorbell returns; its requests begin at that position. */
void ronic_check_posted(struct ronic_qp *qp, u32 first);
void ronic_check_sent(struct ronic_qp *qp, const struct ronic_wqe *wqe);

/* overlap.c */
/* Before len bytes are placed. */
void ronic_check_placing(struct ronic_nic *nic, const struct ronic_cursor *to,
			 u32 len);
/* Before an entry is written. */
void ronic_check_completing(struct ronic_cq *cq);
void ronic_check_forget_writes(struct ronic_nic *nic);

#endif /* RONIC_CHECK_H */
