// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Send buffers that change while the device may still read them. A request that
 * outlasts its doorbell has its payload summed then, and again once it is sent.
 */
#include "check/check.h"
#include "nic/device.h"
#include "nic/qp.h"

/* Most requests are over before the program runs on, so some are put off. */
#define FIRST_DOORBELLS		16
#define FIRST_DELAY		(3 * RONIC_MS)
#define LATER_DOORBELLS		8192
#define LATER_DELAY		(300 * RONIC_US)

#define MAX_SUMS		128		/* for a QP */
#define MAX_SUMMED		(4U << 20)	/* bytes, in one doorbell */

struct sum {
	u32 position;
	u32 length;
	u32 crc;
};

u64 ronic_check_fetch_delay(struct ronic_qp *qp)
{
	u32 doorbell = qp->nic->check->owners[qp->pd->context].doorbells++;

	if (qp->pd->context == RONIC_KERNEL_CONTEXT)
		return 0;
	if (doorbell < FIRST_DOORBELLS)
		return FIRST_DELAY;
	return doorbell % LATER_DOORBELLS ? 0 : LATER_DELAY;
}

/*
 * The guest can change a request between our copies of it, so each copy must
 * show for itself that it has a scatter list of that length.
 */
static bool add_up(struct ronic_qp *qp, const struct ronic_wqe *wqe, u32 length,
		   u32 *crc)
{
	struct ronic_span spans[RONIC_MAX_SGE];
	struct ronic_payload payload = {
		.guest.span = spans,
		.guest.cargo = { RONIC_CARGO_SEND_SOURCE, false, ronic_qpn(qp),
				 wqe->position, 0 },
	};

	return length && length <= wqe->length && !wqe->status &&
	       !(wqe->sqe.flags & RONIC_SQE_INLINE) &&
	       !ronic_message_needs_response(wqe->message) &&
	       ronic_sgl_resolve(qp->pd, wqe->sge, 0, length, 0, spans) &&
	       ronic_payload_sum(qp->nic, &payload, length, crc);
}

static u32 oldest_position(const struct ronic_requester *req)
{
	return req->fetched - req->in_flight;
}

static void drop_completed(struct ronic_requester *req)
{
	u32 done = 0;

	while (done < req->sums->len &&
	       (s32)(g_array_index(req->sums, struct sum, done).position -
		     oldest_position(req)) < 0)
		done++;
	g_array_remove_range(req->sums, 0, done);
}

void ronic_check_posted(struct ronic_qp *qp, u32 first)
{
	struct ronic_requester *req = &qp->requester;
	u32 budget = MAX_SUMMED, oldest = oldest_position(req);
	struct ronic_wqe *wqe;
	struct sum sum;

	if (oldest == req->producer || qp->pd->context == RONIC_KERNEL_CONTEXT)
		return;
	if (!req->sums)
		req->sums = g_array_new(false, false, sizeof(sum));
	drop_completed(req);

	sum.position = (s32)(first - oldest) < 0 ? oldest : first;
	for (int n = MAX_SUMS - req->sums->len;
	     n && budget && sum.position != req->producer; n--, sum.position++) {
		wqe = ronic_wqe_read(qp, sum.position);
		sum.length = MIN(wqe->length, budget);

		/* Behind a fence, it may be a READ that rightly fills the buffer. */
		if (wqe->sqe.flags & RONIC_SQE_FENCE)
			req->past_fence = sum.position + 1;
		else if ((s32)(req->past_fence - oldest) < 0)
			req->past_fence = oldest;

		if (req->past_fence == oldest && add_up(qp, wqe, sum.length, &sum.crc)) {
			g_array_append_val(req->sums, sum);
			budget -= sum.length;
		}
		g_free(wqe);
	}
	/* There may be a fence among those that were left out. */
	if (sum.position != req->producer)
		req->past_fence = req->producer;
}

void ronic_check_sent(struct ronic_qp *qp, const struct ronic_wqe *wqe)
{
	GArray *sums = qp->requester.sums;
	u32 crc;

	if (sums)
		drop_completed(&qp->requester);
	for (guint i = 0; sums && i < sums->len; i++) {
		struct sum sum = g_array_index(sums, struct sum, i);

		if (sum.position != wqe->position)
			continue;
		if (!add_up(qp, wqe, sum.length, &crc) || crc == sum.crc)
			return;
		g_array_remove_index(sums, i);
		ronic_blame(qp->nic, RONIC_CAUSE_SEND_BUFFER_CHANGED,
			    "its data (address %#llx, length %u) changed after the post, before the NIC was done with it",
			    (unsigned long long)le64toh(wqe->sge[0].addr), wqe->length);
		ronic_check_send(qp, wqe, 0);
		return;
	}
}
