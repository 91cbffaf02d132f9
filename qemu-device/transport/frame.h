/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * RoCE v2 frames: Ethernet, IP and UDP around a packet, and the ICRC.
 */
#ifndef RONIC_FRAME_H
#define RONIC_FRAME_H

#include "transport/packet.h"

#define RONIC_ETHER_HEADER_SIZE	14

enum ronic_frame_kind {
	RONIC_FRAME_ROCE,
	RONIC_FRAME_OTHER,
	RONIC_FRAME_MALFORMED,
	RONIC_FRAME_BAD_ICRC,
};

/*
 * Builds the frame of a burst's first packet, and takes that off the burst.
 * Returns its length, or 0 if the payload faulted.
 */
u32 ronic_frame_build(struct ronic_nic *nic, struct ronic_packet *burst,
		      u8 *frame);
/* The frame has a whole Ethernet header. The packet points into it. */
enum ronic_frame_kind ronic_frame_parse(const u8 *frame, u32 len,
					struct ronic_route *route,
					struct ronic_packet *pkt);
/* What a datagram's receiver gets: the IP header, at the end of 40 bytes. */
void ronic_frame_grh(const struct ronic_packet *pkt, u8 grh[RONIC_GRH_SIZE]);

#endif /* RONIC_FRAME_H */
