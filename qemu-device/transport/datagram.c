// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Receiving on QPs that have no peer: UD, GSI and Ethernet.
 */
#include "nic/device.h"
#include "nic/qp.h"
#include "transport/frame.h"

void ronic_datagram_deliver(struct ronic_qp *qp, const u8 *grh,
			    struct ronic_payload *payload, struct ronic_cqe *cqe,
			    bool solicited)
{
	struct ronic_payload header = {
		.bytes = grh,
		.length = grh ? RONIC_GRH_SIZE : 0,
	};
	enum ronic_wc_status status;

	if (!ronic_recv_get(qp)) {
		ronic_responder_no_receive(qp, RONIC_MSG_SEND);
		return;
	}
	/* Anybody can send to the kernel's own QPs: that is not the guest's mistake. */
	if (qp->type != RONIC_QP_UD &&
	    header.length + payload->length > qp->recv->capacity) {
		ronic_count(qp->nic, RONIC_CNT_RX_MALFORMED);
		return;
	}

	ronic_recv_restart(qp);
	status = ronic_recv_fill(qp, &header) ?: ronic_recv_fill(qp, payload);
	if (status == RONIC_WC_LOC_LEN_ERR) {
		/* As with UC, the message is dropped and the entry used again. */
		ronic_count(qp->nic, RONIC_CNT_RX_NO_BUFFER);
		ronic_check_receive(qp, RONIC_MSG_SEND, 0);
	} else if (status) {
		ronic_check_receive(qp, RONIC_MSG_SEND, status);
		ronic_qp_error(qp);
		ronic_recv_fail(qp, status);
	} else if (!payload->faulted) {
		cqe->byte_len = htole32(qp->recv->filled);
		ronic_recv_complete(qp, cqe, solicited);
		qp->responder.messages++;
	}
}

void ronic_datagram_receive(struct ronic_qp *qp, struct ronic_packet *pkt)
{
	const struct ronic_route *route = pkt->route;
	struct ronic_cqe cqe = {
		.src_qpn = htole32(pkt->src_qpn),
		.opcode = RONIC_OP_RECV,
		.flags = RONIC_CQE_GRH,
		.sl = route->sl,
		.vlan_id = htole16(route->vlan_id),
	};
	u8 grh[RONIC_GRH_SIZE];

	if (pkt->payload.length > 1U << ronic_mtu_shift(qp->nic->port.mtu)) {
		ronic_count(qp->nic, RONIC_CNT_RX_MALFORMED);
		return;
	}

	if (ronic_route_is_ipv4(route))
		cqe.flags |= RONIC_CQE_IPV4;
	if (route->vlan_id != RONIC_NO_VLAN)
		cqe.flags |= RONIC_CQE_VLAN;
	memcpy(cqe.smac, route->smac, sizeof(cqe.smac));
	ronic_cqe_set_imm(&cqe, pkt);
	ronic_frame_grh(pkt, grh);
	ronic_datagram_deliver(qp, grh, &pkt->payload, &cqe,
			       pkt->flags & RONIC_PKT_SOLICITED);
}
