// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Hazards of completion queues: too shallow, and not polled after an arm.
 */
#include <stdio.h>

#include "check/check.h"
#include "nic/device.h"
#include "nic/qp.h"

#define NAMED_QUEUES	6
/* How long entries may wait in an armed CQ; if it or the run ends, less. */
#define PATIENCE	(2000 * RONIC_MS)
#define LAST_PATIENCE	(500 * RONIC_MS)

static struct ronic_report *report(struct ronic_cq *cq)
{
	char object[32];

	snprintf(object, sizeof(object), "CQ %u", ronic_cq_number(cq));
	return ronic_report(cq->nic, cq->context, "", object, NULL);
}

/* Names the queues that feed a CQ, and the depth that they can fill. */
static char *describe_users(const struct ronic_cq *cq)
{
	GHashTable *srqs = g_hash_table_new(NULL, NULL);
	GString *text = g_string_new(NULL);
	const struct ronic_cq_user *user;
	unsigned long long total = 0;
	u32 queues = 0;

	LIST_FOREACH(user, &cq->users, link) {
		struct ronic_qp *qp = user->qp;
		bool send = user == &qp->send_cq;
		u32 depth = send ? qp->sq.capacity :
			    qp->srq ? qp->srq->rq.ring.capacity : qp->rq.ring.capacity;

		if (!depth || (!send && qp->srq && !g_hash_table_add(srqs, qp->srq)))
			continue;
		total += depth;
		if (queues++ < NAMED_QUEUES)
			g_string_append_printf(text, "%sQP %u %s %u", text->len ? ", " : "",
					       ronic_qpn(qp),
					       send ? "send" : qp->srq ? "SRQ" : "receive",
					       depth);
	}
	if (queues > NAMED_QUEUES)
		g_string_append_printf(text, " and %u more", queues - NAMED_QUEUES);
	g_string_prepend(text, "(");
	g_string_append_printf(text, ") need a depth of %llu", total);
	g_hash_table_unref(srqs);
	return g_string_free(text, false);
}

void ronic_blame_overflow(struct ronic_cq *cq)
{
	char *users = describe_users(cq);

	ronic_blame(cq->nic, RONIC_CAUSE_CQ_OVERFLOW,
		    "it overflowed at %u entries (%u were asked for); its queues %s",
		    cq->depth, cq->requested, users);
	ronic_guest_error(cq->nic, "CQ %u: %s", ronic_cq_number(cq),
			  cq->nic->blame.text);
	g_free(users);
}

void ronic_check_cq_failed(struct ronic_cq *cq)
{
	struct ronic_report *made;
	struct ronic_cq_user *user;

	/* Rounding did not save it after all. */
	if (cq->check.rounding && cq->nic->blame.cause == RONIC_CAUSE_CQ_OVERFLOW)
		ronic_report_withdraw(cq->nic->check->reports,
				      g_steal_pointer(&cq->check.rounding));
	made = report(cq);
	LIST_FOREACH(user, &cq->users, link)
		if (!user->qp->config.report)
			user->qp->config.report = made;
}

void ronic_check_cq_push(struct ronic_cq *cq)
{
	char *users;

	ronic_check_completing(cq);
	if (cq->check.exceeded || cq->producer - cq->consumer < cq->requested ||
	    (cq->flags & RONIC_CQ_IGNORE_OVERRUN) ||
	    ronic_cq_count_unpolled(cq) < cq->requested)
		return;

	cq->check.exceeded = true;
	users = describe_users(cq);
	ronic_blame(cq->nic, RONIC_CAUSE_CQ_ROUNDING,
		    "it held more than the %u entries that were asked for, and fit them only because %u were granted; its queues %s",
		    cq->requested, cq->depth, users);
	cq->check.rounding = report(cq);
	g_free(users);
}

static void judge_wait(struct ronic_cq *cq, u64 waited)
{
	ronic_cq_count_unpolled(cq);
	if (cq->armed != RONIC_ARM_ANY || cq->error ||
	    (s32)(cq->check.armed_at - cq->consumer) <= 0)
		return;
	ronic_blame(cq->nic, RONIC_CAUSE_MISSED_WAKEUP,
		    "it was armed %.1f s ago, and still holds %u of the entries from before that; those raise no event",
		    (double)waited / (1000 * RONIC_MS),
		    cq->check.armed_at - cq->consumer);
	report(cq);
}

static void patience_expired(struct ronic_timer *timer)
{
	judge_wait(ronic_container_of(timer, struct ronic_cq, check.patience), PATIENCE);
}

/* The kernel's consumers learn of such entries from the arm itself. */
void ronic_check_cq_armed(struct ronic_cq *cq)
{
	ronic_timer_stop(&cq->check.patience);
	if (cq->armed != RONIC_ARM_ANY || cq->context == RONIC_KERNEL_CONTEXT ||
	    !ronic_cq_count_unpolled(cq))
		return;
	cq->check.armed_at = cq->producer;
	cq->check.patience.expire = patience_expired;
	ronic_timer_start(cq->nic, &cq->check.patience, PATIENCE);
}

void ronic_check_cq_at_end(struct ronic_cq *cq)
{
	u64 waited = ronic_now(cq->nic) + PATIENCE - cq->check.patience.deadline;

	if (ronic_timer_running(&cq->check.patience) && waited >= LAST_PATIENCE)
		judge_wait(cq, waited);
}
