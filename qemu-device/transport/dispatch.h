/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * From an arriving frame or packet to the QP and the role that it is for.
 */
#ifndef RONIC_DISPATCH_H
#define RONIC_DISPATCH_H

#include "transport/packet.h"

void ronic_dispatch_frame(struct ronic_nic *nic, const u8 *frame, u32 len,
			  enum ronic_way way);
void ronic_dispatch(struct ronic_nic *nic, struct ronic_packet *pkt);
/* To each member of its group, if it has any here. Leaves the packet whole. */
void ronic_dispatch_multicast(struct ronic_nic *nic,
			      const struct ronic_packet *pkt);

#endif /* RONIC_DISPATCH_H */
