// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Asynchronous events and completion events.
 */
#include <poll.h>

#include "lib.h"

static bool readable_within(int fd, int seconds)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };

	return poll(&pollfd, 1, seconds * 1000) == 1;
}

bool readable(int fd)
{
	return readable_within(fd, 0);
}

struct ibv_async_event wait_async(const struct nic *nic)
{
	struct ibv_async_event event;

	if (!readable_within(nic->ctx->async_fd, PATIENCE_S))
		fail("timed out waiting for an asynchronous event");
	must_0(ibv_get_async_event(nic->ctx, &event));
	ibv_ack_async_event(&event);
	return event;
}

struct ibv_async_event wait_async_past_gids(const struct nic *nic)
{
	for (;;) {
		struct ibv_async_event event = wait_async(nic);

		if (event.event_type != IBV_EVENT_GID_CHANGE)
			return event;
		must(event.element.port_num == PORT);
	}
}

struct ibv_cq *wait_cq_event(struct ibv_comp_channel *channel)
{
	struct ibv_cq *cq;
	void *context;

	if (!readable_within(channel->fd, PATIENCE_S))
		fail("timed out waiting for a completion event");
	must_0(ibv_get_cq_event(channel, &cq, &context));
	ibv_ack_cq_events(cq, 1);
	return cq;
}

/*
 * An event queue is first in, first out. So the two below raise an event of their
 * own, in another context, and wait for that.
 */
static struct end *flushing_end(const struct nic *nic, struct ibv_cq *cq)
{
	struct end *end = end_create(nic, .send_cq = cq, .recv_cq = cq,
				     .cap.max_recv_wr = cq->cqe + 1);

	end_to_init(end);
	end_set_state(end, IBV_QPS_ERR);
	return end;
}

void sync_async_events(const struct nic *nic)
{
	struct nic *other = nic_open_name(nic->name);
	struct ibv_cq *cq = cq_create(other, 1);
	struct end *end = flushing_end(other, cq);

	for (int i = 0; i <= cq->cqe; i++)
		post_recv(end, i, (struct buf){});
	while (wait_async(other).event_type != IBV_EVENT_CQ_ERR)
		;
	nic_close(other);
}

void sync_cq_events(const struct nic *nic, int vector)
{
	struct nic *other = nic_open_name(nic->name);
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;

	channel = must(ibv_create_comp_channel(other->ctx));
	cq = must(ibv_create_cq(other->ctx, 1, NULL, channel, vector));
	must_0(ibv_req_notify_cq(cq, 0));
	post_recv(flushing_end(other, cq), 0, (struct buf){});
	wait_cq_event(channel);
	nic_close(other);
}
