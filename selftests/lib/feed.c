// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Putting numbered entries into a CQ.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "feed.h"

struct feed *feed_create(const struct nic *nic, struct ibv_cq *cq)
{
	struct feed *feed = must(calloc(1, sizeof(*feed)));
	struct ibv_cq *own = cq_create(nic, 1);

	feed->sender = end_create(nic);
	feed->receiver = end_create(nic, .recv_cq = cq, .send_cq = own,
				    .cap.max_recv_wr = FEED_DEPTH);
	pair_connect(feed->sender, feed->receiver);
	return feed;
}

void feed_post(struct feed *feed, unsigned int send_flags)
{
	post_recv(feed->receiver, feed->added++, (struct buf){});
	post(feed->sender, IBV_WR_SEND, .flags = send_flags);
}

void feed_add(struct feed *feed, unsigned int count)
{
	unsigned int window = feed->sender->cap.max_send_wr, posted = 0;

	for (unsigned int done = 0; done < count; done++) {
		for (; posted < count && posted - done < window; posted++)
			feed_post(feed, 0);
		wait_ok(feed->sender->send_cq);
	}
}

void feed_add_solicited(struct feed *feed)
{
	feed_post(feed, IBV_SEND_SOLICITED);
	wait_ok(feed->sender->send_cq);
}

void feed_take(struct feed *feed, unsigned int count)
{
	uint32_t qpn = feed->receiver->qp->qp_num;

	for (; count; count--, feed->taken++) {
		struct ibv_wc wc = wait_ok(feed->receiver->recv_cq);

		if (wc.qp_num != qpn || wc.wr_id != feed->taken)
			fail("expected entry %" PRIu64 " of QP %u, got %" PRIu64 " of QP %u",
			     feed->taken, qpn, wc.wr_id, wc.qp_num);
	}
}

void feed_overflow(struct feed *feed)
{
	struct ibv_async_event event;

	feed_post(feed, 0);
	event = wait_async(feed->receiver->nic);
	if (event.event_type != IBV_EVENT_CQ_ERR ||
	    event.element.cq != feed->receiver->recv_cq)
		fail("expected this CQ's error, got '%s'",
		     ibv_event_type_str(event.event_type));
}
