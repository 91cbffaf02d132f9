// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <libdeflate.h>

#include "tests/fuzz/guest.h"
#include "transport/bytes.h"
#include "transport/frame.h"

#define ETHERNET	14
#define VLAN_TAG	4
#define IPV4		20
#define IPV6		40
#define UDP		8
#define BTH		12
#define ICRC		4
#define HEADERS		(ETHERNET + VLAN_TAG + IPV6 + UDP + BTH + 28)

struct frame {
	u32 len;
	u8 bytes[RONIC_MAX_FRAME + 8];
};

static void check_parser(const u8 *frame, u32 len)
{
	struct ronic_route route;
	struct ronic_packet pkt;

	if (len < ETHERNET || ronic_frame_parse(frame, len, &route, &pkt) != RONIC_FRAME_ROCE)
		return;
	g_assert_true(pkt.payload.bytes >= frame + ETHERNET + IPV4 + UDP + BTH);
	g_assert_cmpuint(pkt.payload.bytes - frame + (u64)pkt.payload.length + ICRC, <=, len);
}

/* In a block of just its size, so that ASan sees a read past its end. */
static bool offer(const struct frame *frame)
{
	g_autofree u8 *copy = g_memdup2(frame->bytes, frame->len);
	bool taken = ronic_nic_receive(guest.rig->nic, copy, frame->len);

	audit();
	check_parser(copy, frame->len);
	return taken;
}

static u8 *ip_header(struct frame *frame)
{
	bool tagged = ronic_peek(frame->bytes + ETHERNET - 2, 2) == 0x8100;

	return frame->bytes + ETHERNET + (tagged ? VLAN_TAG : 0);
}

static bool is_ipv4(const u8 *ip)
{
	return ronic_peek(ip - 2, 2) == 0x0800;
}

static void put16(u8 *at, u32 value)
{
	ronic_put(&at, value, 2);
}

static void put_icrc(u8 *ip, u32 header, u32 len)
{
	static const u8 variant[][7] = {
		{ 1, 2, 3, 7, IPV6 + 6, IPV6 + 7, IPV6 + UDP + 4 },
		{ 1, 8, 10, 11, IPV4 + 6, IPV4 + 7, IPV4 + UDP + 4 },
	};
	u8 masked[8 + IPV6 + UDP + BTH];
	u32 size = header + UDP + BTH, crc;

	memset(masked, 0xff, 8);
	memcpy(masked + 8, ip, size);
	masked[8] |= header == IPV6 ? 0x0f : 0;
	for (size_t i = 0; i < sizeof(*variant); i++)
		masked[8 + variant[header == IPV4][i]] = 0xff;
	crc = libdeflate_crc32(libdeflate_crc32(0, masked, 8 + size), ip + size, len - size);
	memcpy(ip + len, &crc, ICRC);
}

/* Make the lengths and the sums right, so that the rest is looked at. */
static void seal(struct frame *frame)
{
	u8 *ip = ip_header(frame);
	u32 header = is_ipv4(ip) ? IPV4 : IPV6, len, sum = 0;

	if (frame->len < ip - frame->bytes + header + UDP + BTH + ICRC)
		return;
	len = frame->bytes + frame->len - ip;
	put16(ip + header + 4, len - header);
	if (header == IPV4) {
		put16(ip + 2, len);
		put16(ip + 10, 0);
		for (int i = 0; i < IPV4; i += 2)
			sum += ronic_peek(ip + i, 2);
		put16(ip + 10, ~(sum % 0xffff));
	} else {
		put16(ip + 4, len - header);
	}
	put_icrc(ip, header, len - ICRC);
}

static void swap(u8 *first, u32 size)
{
	u8 saved[16];

	memcpy(saved, first, size);
	memcpy(first, first + size, size);
	memcpy(first + size, saved, size);
}

static bool peek_at_wire(struct frame *frame)
{
	GBytes *sent = g_queue_peek_head(&guest.rig->wire);
	u8 *ip;

	if (!sent)
		return false;
	frame->len = g_bytes_get_size(sent);
	g_assert_cmpuint(frame->len, >=, ETHERNET);
	g_assert_cmpuint(frame->len, <=, RONIC_MAX_FRAME);
	memset(frame->bytes, 0, HEADERS);
	memcpy(frame->bytes, g_bytes_get_data(sent, NULL), frame->len);

	ip = ip_header(frame);
	swap(frame->bytes, 6);
	if (is_ipv4(ip) ? ip[16] < 224 : ip[24] != 0xff)
		swap(ip + (is_ipv4(ip) ? 12 : 8), is_ipv4(ip) ? 4 : 16);
	seal(frame);
	return true;
}

static void drop_from_wire(void)
{
	g_bytes_unref(g_queue_pop_head(&guest.rig->wire));
	if (guest.rig->wire.length || !guest.rig->wire_full)
		return;
	guest.rig->wire_full = false;
	ronic_nic_tx_ready(guest.rig->nic);
}

bool reflect_frame(void)
{
	struct frame frame;

	if (!peek_at_wire(&frame) || !offer(&frame))
		return false;
	drop_from_wire();
	return true;
}

static void damage(struct frame *frame)
{
	u8 *ip = ip_header(frame), *bth = ip + (is_ipv4(ip) ? IPV4 : IPV6) + UDP;
	u32 len = frame->len;

	if (sometimes()) {
		len = pick(2) ? pick(HEADERS) : pick(2) ? len + 4 * (pick(9) - 4) : pick(0x4000);
		len = MIN(len, sizeof(frame->bytes));
	}
	if (len > frame->len)
		memset(frame->bytes + frame->len, 0, len - frame->len);
	frame->len = len;
	do {
		u8 *byte = pick(2) ? frame->bytes + pick(HEADERS) : bth + pick(pick(2) ? 2 : 40);

		*byte = pick(2) ? pick(256) : *byte ^ 1 << pick(8);
	} while (pick(2));
	if (!sometimes())
		seal(frame);
}

/* Lose, repeat, put off or damage one frame of a real exchange. */
void tamper_with_wire(void)
{
	struct frame frame;

	for (u32 n = pick(4); n; n--)
		reflect_frame();
	if (!peek_at_wire(&frame))
		return;
	switch (pick(4)) {
	case 0:
		drop_from_wire();
		break;
	case 1:
		offer(&frame);
		break;
	case 2:
		g_queue_push_tail(&guest.rig->wire, g_queue_pop_head(&guest.rig->wire));
		break;
	default:
		damage(&frame);
		offer(&frame);
		drop_from_wire();
	}
}

static struct ronic_route route_to(const struct object *qp)
{
	struct ronic_gid_attr own = rig_gid(guest.rig, qp->gid);
	struct ronic_av peer = av_to(qp->gid, qp->remote);
	struct ronic_route route = { .vlan_id = own.vlan_id };

	memcpy(route.sgid, peer.dgid, sizeof(route.sgid));
	memcpy(route.smac, peer.dmac, sizeof(route.smac));
	memcpy(route.dgid, own.gid, sizeof(route.dgid));
	memcpy(route.dmac, own.mac, sizeof(route.dmac));
	return route;
}

/* Near what the oldest request is waiting for. */
static void forge_response(const struct ronic_qp *qp, struct ronic_packet *pkt, u32 mtu)
{
	const struct ronic_requester *req = &qp->requester;
	const struct ronic_wqe *wqe = STAILQ_FIRST(&req->wqes);

	pkt->message = ONE_OF(RONIC_MSG_ACK, RONIC_MSG_READ_RESPONSE, RONIC_MSG_ATOMIC_ACK);
	pkt->psn = ONE_OF(req->unacknowledged, req->unacknowledged, req->never_sent - 1);
	pkt->syndrome = ONE_OF(RONIC_AETH_ACK, RONIC_AETH_ACK, RONIC_AETH_RNR + 1,
			       RONIC_AETH_SEQUENCE, RONIC_AETH_INVALID + pick(4));
	if (pkt->message != RONIC_MSG_READ_RESPONSE)
		return;
	pkt->flags = pick(4);
	if (wqe)
		pkt->payload.length = MIN(wqe->length - (pkt->psn - wqe->first_psn) * mtu, mtu);
}

/* Near what would begin a message, or carry on the one in progress. */
static void forge_request(const struct ronic_qp *qp, struct ronic_packet *pkt, u32 mtu)
{
	const struct ronic_responder *resp = &qp->responder;
	struct ronic_sge memory = some_memory(qp->pd->context);
	u32 left = resp->message == RONIC_MSG_WRITE ? resp->length - resp->written :
						      memory.length;

	pkt->message = RONIC_MSG_SEND + pick(qp->type == RONIC_QP_RC ? 7 :
					     qp->type == RONIC_QP_UC ? 2 : 1);
	if (resp->message && !rarely())
		pkt->message = resp->message;
	pkt->psn = resp->expected;
	pkt->addr = memory.addr;
	pkt->key = memory.key;
	pkt->dma_length = pkt->message == RONIC_MSG_ATOMIC_WRITE ? mostly(8) : memory.length;
	pkt->flush_type = mostly(RONIC_FLUSH_GLOBAL);
	pkt->flush_level = pick(3);
	pkt->imm = some_key(qp->pd->context)->id;
	pkt->payload.length = pkt->message == RONIC_MSG_ATOMIC_WRITE ? 8 : 0;
	if (pkt->message > RONIC_MSG_WRITE)
		return;

	if (!ronic_qp_is_connected(qp))
		mtu = left;
	pkt->payload.length = MIN(left, mtu);
	pkt->flags = resp->message ? 0 : RONIC_PKT_FIRST;
	if (left <= mtu)
		pkt->flags |= RONIC_PKT_LAST |
			      ONE_OF(0, RONIC_PKT_IMM, 0,
				     pkt->message == RONIC_MSG_SEND ? RONIC_PKT_INV : 0);
}

/* Returns false if the device has no such QP. */
static bool forge(struct object *to, struct frame *frame)
{
	static const u8 payload[RONIC_MAX_FRAME - HEADERS - ICRC] = { 1, 2, 3 };
	struct ronic_route route = route_to(to);
	struct ronic_qp *qp = device_qp(to);
	struct ronic_packet pkt;
	u32 mtu;

	if (!qp)
		return false;
	ronic_packet_init(&pkt, qp, RONIC_MSG_NONE, 0);
	pkt.route = &route;
	pkt.dest_qpn = to->id;
	pkt.qkey = qp->type == RONIC_QP_GSI ? RONIC_GSI_QKEY : RIG_QKEY;
	mtu = 1U << pkt.mtu_shift;
	if (qp->type == RONIC_QP_UD && sometimes()) {
		group_gid(route.dgid);
		pkt.dest_qpn = RONIC_MULTICAST_QPN;
	}
	if (qp->type == RONIC_QP_RC && (qp->requester.in_flight ? pick(2) : rarely()))
		forge_response(qp, &pkt, mtu);
	else
		forge_request(qp, &pkt, mtu);

	pkt.psn += sometimes() ? ONE_OF(-1, 1, -2, 2, -5, 0x800000) : 0;
	pkt.flags |= pick(4) * RONIC_PKT_SOLICITED;
	pkt.payload.bytes = payload;
	pkt.payload.length = mostly(pkt.payload.length);
	pkt.payload.length = MIN(pkt.payload.length, sizeof(payload));
	memset(frame->bytes, 0, HEADERS);
	frame->len = ronic_frame_build(qp->nic, &pkt, frame->bytes);
	return true;
}

void forge_packet(void)
{
	struct object *qp = working_qp();
	struct frame frame;

	if (!sometimes())
		WITH_USUAL_CHOICES(give_receive(qp));
	if (!forge(qp, &frame))
		return;
	if (sometimes())
		damage(&frame);
	for (u32 n = rarely() ? 20 : 1; n; n--)
		offer(&frame);
}

/* For the netdev, unless it happens to be RoCE. */
void raw_frame(void)
{
	struct frame frame = { .len = ONE_OF(60, 14, 17, 33, 1514, RONIC_MAX_FRAME, 0, 13) };
	const struct ronic_qp *netdev = guest.rig->nic->port.frames;
	struct object *qp = netdev ? find_object(QP, ronic_qpn(netdev)) : NULL;

	if (qp && !sometimes())
		WITH_USUAL_CHOICES(give_receive(qp));
	frame.len = mostly(frame.len) % sizeof(frame.bytes);
	memcpy(frame.bytes, guest.rig->mac, sizeof(guest.rig->mac));
	frame.bytes[0] ^= pick(3);
	put16(frame.bytes + ETHERNET - 2, ONE_OF(0x0800, 0x86dd, 0x8100, 0x0806));
	for (u32 i = ETHERNET; i < HEADERS; i++)
		frame.bytes[i] = any(1);
	offer(&frame);
}
