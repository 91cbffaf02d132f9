// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/cmd.h"
#include "nic/device.h"
#include "nic/qp.h"

/* RoCE v2 source ports are in the dynamic range. */
#define UDP_DYNAMIC_PORTS	0xc000

void ronic_ether_port_init(struct ronic_nic *nic)
{
	nic->port = (struct ronic_ether_port){
		.mtu = RONIC_MTU_1024,
		.generation = 1,
	};
	memcpy(nic->port.mac, nic->link.permanent_mac, sizeof(nic->port.mac));
}

enum ronic_cmd_status ronic_cmd_set_port(struct ronic_call *call)
{
	const struct ronic_port_attr *attr = &call->in.port;
	struct ronic_ether_port *port = &call->nic->port;

	if (attr->mtu < RONIC_MTU_256 || attr->mtu > RONIC_MTU_4096 ||
	    (attr->flags & ~RONIC_PORT_PROMISCUOUS))
		return ronic_invalid(call->nic, "bad MTU or flags for the port");
	memcpy(port->mac, attr->mac, sizeof(port->mac));
	port->promiscuous = attr->flags;
	port->mtu = attr->mtu;
	return RONIC_CMD_OK;
}

static enum ronic_cmd_status store_gid(struct ronic_call *call,
				       const struct ronic_gid_entry *entry)
{
	struct ronic_ether_port *port = &call->nic->port;

	if (call->id >= RONIC_NUM_GIDS)
		return ronic_invalid(call->nic, "bad GID index %u", call->id);
	port->gids[call->id] = *entry;
	port->gids_used = MAX(port->gids_used, call->id + 1);
	port->generation++;
	return RONIC_CMD_OK;
}

enum ronic_cmd_status ronic_cmd_set_gid(struct ronic_call *call)
{
	struct ronic_gid_entry entry = {
		.vlan_id = le16toh(call->in.gid.vlan_id),
		.valid = true,
	};

	if (entry.vlan_id > RONIC_VLAN_ID_MASK && entry.vlan_id != RONIC_NO_VLAN)
		return ronic_invalid(call->nic, "bad VLAN %u", entry.vlan_id);
	memcpy(entry.gid, call->in.gid.gid, sizeof(entry.gid));
	memcpy(entry.mac, call->in.gid.mac, sizeof(entry.mac));
	return store_gid(call, &entry);
}

enum ronic_cmd_status ronic_cmd_clear_gid(struct ronic_call *call)
{
	return store_gid(call, &(struct ronic_gid_entry){});
}

/* The same GID can be there once for each VLAN, so this goes on from an entry. */
static const struct ronic_gid_entry *
find_gid(const struct ronic_ether_port *port, const struct ronic_gid_entry *from,
	 const u8 gid[16])
{
	for (; from < port->gids + port->gids_used; from++)
		if (from->valid && !memcmp(from->gid, gid, sizeof(from->gid)))
			return from;
	return NULL;
}

bool ronic_gid_is_local(const struct ronic_nic *nic, const u8 gid[16])
{
	return find_gid(&nic->port, nic->port.gids, gid);
}

void ronic_route_derive(struct ronic_qp *qp, const struct ronic_av *av)
{
	const struct ronic_ether_port *port = &qp->nic->port;
	struct ronic_route *route = &qp->route;
	const struct ronic_gid_entry *source;

	*route = (struct ronic_route){
		.generation = port->generation,
		.flow_label = le32toh(av->flow_label) & RONIC_FLOW_LABEL_MASK,
		.udp_port = le16toh(av->udp_sport) ?:
			    UDP_DYNAMIC_PORTS | ronic_qpn(qp),
		.hop_limit = av->hop_limit,
		.traffic_class = av->traffic_class,
		.sl = av->sl % 8,
	};
	if (av->sgid_index >= RONIC_NUM_GIDS || !port->gids[av->sgid_index].valid)
		return;

	source = &port->gids[av->sgid_index];
	memcpy(route->sgid, source->gid, sizeof(route->sgid));
	memcpy(route->smac, source->mac, sizeof(route->smac));
	memcpy(route->dgid, av->dgid, sizeof(route->dgid));
	memcpy(route->dmac, av->dmac, sizeof(route->dmac));
	route->vlan_id = source->vlan_id;
	route->way = ronic_gid_is_local(qp->nic, av->dgid) ? RONIC_WAY_LOOPBACK :
							     RONIC_WAY_WIRE;
}

const struct ronic_route *ronic_route_to_peer(struct ronic_qp *qp)
{
	if (qp->route.generation != qp->nic->port.generation)
		ronic_route_derive(qp, &qp->config.av);
	return &qp->route;
}

static bool same_mac(const u8 *a, const u8 *b)
{
	return !memcmp(a, b, 6);
}

bool ronic_route_ends_here(const struct ronic_nic *nic,
			   const struct ronic_route *route)
{
	const struct ronic_ether_port *port = &nic->port;
	const struct ronic_gid_entry *entry = port->gids;

	if (ronic_gid_is_multicast(route->dgid))
		return true;
	for (; (entry = find_gid(port, entry, route->dgid)); entry++)
		if (entry->vlan_id == route->vlan_id &&
		    (same_mac(route->dmac, entry->mac) ||
		     same_mac(route->dmac, port->mac)))
			return true;
	return false;
}

void ronic_ether_receive(struct ronic_nic *nic, const u8 *frame, u32 len)
{
	struct ronic_payload payload = { .bytes = frame, .length = len };
	struct ronic_cqe cqe = { .opcode = RONIC_OP_RECV };
	struct ronic_qp *qp = nic->port.frames;
	bool group = frame[0] & 1;

	if (qp && ronic_qp_receives(qp) &&
	    (group || nic->port.promiscuous || same_mac(frame, nic->port.mac)))
		ronic_datagram_deliver(qp, NULL, &payload, &cqe, false);
}
