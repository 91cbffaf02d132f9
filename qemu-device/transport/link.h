/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The link: takes packets to loopback or to the wire, with any faults that are
 * to be injected, and brings frames from the wire to their QPs.
 */
#ifndef RONIC_LINK_H
#define RONIC_LINK_H

#include "nic/timer.h"
#include "transport/packet.h"

struct ronic_link {
	u8 permanent_mac[6];
	bool carrier;
	bool up;

	u32 queued;		/* frames that the host has had to queue */
	bool stuck;		/* for so long that frames are dropped instead */
	struct ronic_timer patience;

	GQueue delayed;		/* frames, by the time that they are due */
	bool due;		/* the first of them is */
	struct ronic_timer delay;
	struct ronic_timer bounce;

	struct ronic_pcap *pcap;
};

static inline bool ronic_link_blocked(const struct ronic_link *link)
{
	return link->queued && !link->stuck;
}

static inline bool ronic_link_due(const struct ronic_link *link)
{
	return link->due;
}

void ronic_link_init(struct ronic_nic *nic, const u8 mac[6]);
/* After a change of carrier or settings. */
void ronic_link_update(struct ronic_nic *nic);
/* Take the link down for a while. */
void ronic_link_bounce(struct ronic_nic *nic);
/* Drop the delayed frames. */
void ronic_link_cancel(struct ronic_nic *nic);
/* Pass on the delayed frame that is due. */
void ronic_link_release(struct ronic_nic *nic);

/* How much payload the next burst on a route may carry; 0 while it must wait. */
u32 ronic_link_room(const struct ronic_nic *nic, enum ronic_way way);
/* Up to a point, an ACK does not wait: its peer's time-out is running. */
bool ronic_link_takes_ack(const struct ronic_nic *nic, enum ronic_way way);
/*
 * Send a burst. Loopback executes it at once, which may put any QP in error but
 * never sends: answers wait for their QP's turn. False if the payload faulted.
 */
bool ronic_link_send(struct ronic_nic *nic, struct ronic_packet *burst);
/* Send a frame of the netdev. False if the payload faulted. */
bool ronic_link_send_frame(struct ronic_nic *nic, struct ronic_payload *payload);
void ronic_link_receive(struct ronic_nic *nic, const u8 *frame, size_t len);

#endif /* RONIC_LINK_H */
