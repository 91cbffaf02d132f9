// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/device.h"
#include "nic/mcast.h"
#include "nic/qp.h"
#include "transport/dispatch.h"
#include "transport/frame.h"

#define PKEY_FULL_MEMBER	0x8000

static bool comes_from_peer(struct ronic_qp *qp, const struct ronic_route *route)
{
	const struct ronic_route *back = ronic_route_to_peer(qp);

	return back->way != RONIC_WAY_NONE &&
	       !memcmp(route->sgid, back->dgid, sizeof(route->sgid)) &&
	       !memcmp(route->dgid, back->sgid, sizeof(route->dgid));
}

static bool is_for(struct ronic_qp *qp, const struct ronic_packet *pkt)
{
	if (!qp || !ronic_qp_receives(qp) || qp->type == RONIC_QP_ETHERNET ||
	    pkt->service != ronic_service_of(qp) ||
	    (pkt->pkey | PKEY_FULL_MEMBER) != RONIC_DEFAULT_PKEY)
		return false;
	if (ronic_qp_is_connected(qp))
		return comes_from_peer(qp, pkt->route);
	return pkt->qkey == (qp->type == RONIC_QP_GSI ? RONIC_GSI_QKEY :
							qp->config.qkey);
}

static void deliver(struct ronic_nic *nic, struct ronic_qp *qp,
		    struct ronic_packet *pkt)
{
	if (!is_for(qp, pkt)) {
		nic->counters[RONIC_CNT_RX_MISADDRESSED] += pkt->count;
		return;
	}
	nic->counters[RONIC_CNT_RX_PACKETS] += pkt->count;
	nic->counters[RONIC_CNT_RX_BYTES] += pkt->payload.length;

	if (!ronic_qp_is_connected(qp))
		ronic_datagram_receive(qp, pkt);
	else if (ronic_message_is_response(pkt->message))
		ronic_completer_receive(qp, pkt);
	else
		ronic_responder_receive(qp, pkt);
}

static void deliver_to_group(struct ronic_nic *nic, GHashTable *groups,
			     const struct ronic_packet *pkt)
{
	const struct ronic_mcast_group *group;

	group = g_hash_table_lookup(groups, pkt->route->dgid);
	for (u32 i = 0; group && i < group->count; i++) {
		struct ronic_packet copy = *pkt;

		deliver(nic, group->qps[i], &copy);
	}
}

void ronic_dispatch_multicast(struct ronic_nic *nic,
			      const struct ronic_packet *pkt)
{
	if (pkt->dest_qpn != RONIC_MULTICAST_QPN)
		return;
	for (size_t i = 0; i < G_N_ELEMENTS(nic->multicast_groups); i++)
		deliver_to_group(nic, nic->multicast_groups[i], pkt);
}

void ronic_dispatch(struct ronic_nic *nic, struct ronic_packet *pkt)
{
	deliver(nic, ronic_table_get(&nic->qps, pkt->dest_qpn), pkt);
}

void ronic_dispatch_frame(struct ronic_nic *nic, const u8 *frame, u32 len,
			  enum ronic_way way)
{
	struct ronic_packet pkt;
	struct ronic_route route;

	switch (ronic_frame_parse(frame, len, &route, &pkt)) {
	case RONIC_FRAME_ROCE:
		if (way == RONIC_WAY_WIRE && !ronic_route_ends_here(nic, &route))
			ronic_count(nic, RONIC_CNT_RX_MISADDRESSED);
		else if (ronic_gid_is_multicast(route.dgid))
			ronic_dispatch_multicast(nic, &pkt);
		else
			ronic_dispatch(nic, &pkt);
		break;
	case RONIC_FRAME_OTHER:
		ronic_ether_receive(nic, frame, len);
		break;
	case RONIC_FRAME_MALFORMED:
		ronic_count(nic, RONIC_CNT_RX_MALFORMED);
		break;
	case RONIC_FRAME_BAD_ICRC:
		ronic_count(nic, RONIC_CNT_RX_BAD_ICRC);
		break;
	}
}
