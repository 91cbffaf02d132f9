/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The Ethernet port: its addresses, and the frames that are not RoCE.
 */
#ifndef RONIC_PORT_H
#define RONIC_PORT_H

#include "nic/eq.h"
#include "transport/packet.h"

#define RONIC_NUM_GIDS		128
#define RONIC_MAX_FRAME		9018

struct ronic_gid_entry {
	u8 gid[16];
	u8 mac[6];
	u16 vlan_id;
	bool valid;
};

struct ronic_ether_port {
	u8 mac[6];
	bool promiscuous;
	enum ronic_mtu mtu;
	struct ronic_qp *frames;	/* the RONIC_QP_ETHERNET */
	struct ronic_event_source events;
	u64 generation;		/* of the GID table; never 0 */
	u32 gids_used;		/* no entry from here on is valid */
	struct ronic_gid_entry gids[RONIC_NUM_GIDS];
};

void ronic_ether_port_init(struct ronic_nic *nic);
bool ronic_gid_is_local(const struct ronic_nic *nic, const u8 gid[16]);
/* The way from one of the QP's GIDs to a destination. */
void ronic_route_derive(struct ronic_qp *qp, const struct ronic_av *av);
/* That of a connected QP, which is kept while the GID table stays the same. */
const struct ronic_route *ronic_route_to_peer(struct ronic_qp *qp);
/* Whether a packet from the wire is for this port. */
bool ronic_route_ends_here(const struct ronic_nic *nic,
			   const struct ronic_route *route);

/* Give a frame to the netdev, if its address filter lets it through. */
void ronic_ether_receive(struct ronic_nic *nic, const u8 *frame, u32 len);

#endif /* RONIC_PORT_H */
