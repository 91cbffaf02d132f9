/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The InfiniBand transport headers of one packet, on the wire.
 */
#ifndef RONIC_HEADERS_H
#define RONIC_HEADERS_H

#include "transport/packet.h"

#define RONIC_BTH_SIZE		12

u32 ronic_headers_size(const struct ronic_packet *pkt);
void ronic_headers_write(const struct ronic_packet *pkt, u8 *at);
/* From the BTH to the end of the padding. False if that is malformed. */
bool ronic_headers_read(struct ronic_packet *pkt, const u8 *at, u32 len);

static inline u32 ronic_padding(u32 length)
{
	return -length % 4;
}

#endif /* RONIC_HEADERS_H */
