// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <libdeflate.h>
#include <net/ethernet.h>
#include <netinet/in.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>

#include "transport/bytes.h"
#include "transport/frame.h"
#include "transport/headers.h"

#define ROCE_UDP_PORT		4791
#define ICRC_SIZE		4
#define VLAN_TAG_SIZE		4
#define VLAN_PRIORITY_SHIFT	13
#define IPV4_IN_GID		12
#define IPV6_VERSION_SHIFT	28
#define IPV6_CLASS_SHIFT	20
#define BTH_CONGESTION_BYTE	4
#define LRH_SIZE		8

static u32 ip_header_size(bool ipv4)
{
	return ipv4 ? sizeof(struct iphdr) : sizeof(struct ip6_hdr);
}

static u32 udp_length(const struct ronic_packet *pkt)
{
	return sizeof(struct udphdr) + ronic_headers_size(pkt) +
	       pkt->payload.length + ronic_padding(pkt->payload.length) +
	       ICRC_SIZE;
}

static u16 ipv4_checksum(const void *header)
{
	u32 sum = 0;

	for (size_t i = 0; i < sizeof(struct iphdr); i += 2)
		sum += ronic_peek(header + i, 2);
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

/*
 * A CRC-32 from the IP header to the padding, with ones for InfiniBand's local
 * route header and for the fields that routers may change.
 */
static u32 icrc(const u8 *ip, u32 len, bool ipv4)
{
	u8 masked[LRH_SIZE + sizeof(struct ip6_hdr) + sizeof(struct udphdr) +
		  RONIC_BTH_SIZE];
	u8 *at = masked + LRH_SIZE, *udp = at + ip_header_size(ipv4);
	u8 *bth = udp + sizeof(struct udphdr);
	u32 size = bth + RONIC_BTH_SIZE - at;

	memset(masked, 0xff, LRH_SIZE);
	memcpy(at, ip, size);
	if (ipv4) {
		at[offsetof(struct iphdr, tos)] = 0xff;
		at[offsetof(struct iphdr, ttl)] = 0xff;
		memset(at + offsetof(struct iphdr, check), 0xff, 2);
	} else {
		at[0] |= 0x0f;
		memset(at + 1, 0xff, 3);
		at[offsetof(struct ip6_hdr, ip6_hlim)] = 0xff;
	}
	memset(udp + offsetof(struct udphdr, check), 0xff, 2);
	bth[BTH_CONGESTION_BYTE] = 0xff;

	return libdeflate_crc32(libdeflate_crc32(0, masked, LRH_SIZE + size),
				ip + size, len - size);
}

static void write_ipv4(const struct ronic_route *route, u32 length, u8 *at)
{
	struct iphdr ip = {
		.version = 4,
		.ihl = sizeof(ip) / 4,
		.tos = route->traffic_class,
		.tot_len = htobe16(sizeof(ip) + length),
		.frag_off = htobe16(IP_DF),
		.ttl = route->hop_limit,
		.protocol = IPPROTO_UDP,
	};

	memcpy(&ip.saddr, route->sgid + IPV4_IN_GID, sizeof(ip.saddr));
	memcpy(&ip.daddr, route->dgid + IPV4_IN_GID, sizeof(ip.daddr));
	ip.check = htobe16(ipv4_checksum(&ip));
	memcpy(at, &ip, sizeof(ip));
}

static void write_ipv6(const struct ronic_route *route, u32 length, u8 *at)
{
	struct ip6_hdr ip = {};

	ip.ip6_flow = htobe32(6 << IPV6_VERSION_SHIFT |
			      route->traffic_class << IPV6_CLASS_SHIFT |
			      route->flow_label);
	ip.ip6_plen = htobe16(length);
	ip.ip6_nxt = IPPROTO_UDP;
	ip.ip6_hlim = route->hop_limit;
	memcpy(&ip.ip6_src, route->sgid, sizeof(ip.ip6_src));
	memcpy(&ip.ip6_dst, route->dgid, sizeof(ip.ip6_dst));
	memcpy(at, &ip, sizeof(ip));
}

static void write_ip(const struct ronic_packet *pkt, bool ipv4, u8 *at)
{
	(ipv4 ? write_ipv4 : write_ipv6)(pkt->route, udp_length(pkt), at);
}

void ronic_frame_grh(const struct ronic_packet *pkt, u8 grh[RONIC_GRH_SIZE])
{
	bool ipv4 = ronic_route_is_ipv4(pkt->route);

	memset(grh, 0, RONIC_GRH_SIZE);
	write_ip(pkt, ipv4, grh + RONIC_GRH_SIZE - ip_header_size(ipv4));
}

static u8 *write_ethernet(const struct ronic_route *route, bool ipv4, u8 *at)
{
	memcpy(at, route->dmac, ETH_ALEN);
	memcpy(at + ETH_ALEN, route->smac, ETH_ALEN);
	at += 2 * ETH_ALEN;
	if (route->vlan_id != RONIC_NO_VLAN) {
		ronic_put(&at, ETHERTYPE_VLAN, 2);
		ronic_put(&at, route->sl << VLAN_PRIORITY_SHIFT | route->vlan_id, 2);
	}
	ronic_put(&at, ipv4 ? ETHERTYPE_IP : ETHERTYPE_IPV6, 2);
	return at;
}

/* Returns the first packet's headers and length. Its payload is still to take. */
static struct ronic_packet split(struct ronic_packet *burst)
{
	struct ronic_packet pkt = *burst;

	if (--burst->count) {
		pkt.flags &= RONIC_PKT_FIRST;
		pkt.payload.length = 1U << burst->mtu_shift;
	}
	burst->flags &= ~RONIC_PKT_FIRST;
	burst->psn = (burst->psn + 1) & RONIC_PSN_MASK;
	burst->payload.length -= pkt.payload.length;
	return pkt;
}

u32 ronic_frame_build(struct ronic_nic *nic, struct ronic_packet *burst,
		      u8 *frame)
{
	const struct ronic_packet pkt = split(burst);
	bool ipv4 = ronic_route_is_ipv4(pkt.route);
	u8 *ip = write_ethernet(pkt.route, ipv4, frame);
	u8 *at = ip + ip_header_size(ipv4);
	u32 crc;

	write_ip(&pkt, ipv4, ip);
	ronic_put(&at, pkt.route->udp_port, 2);
	ronic_put(&at, ROCE_UDP_PORT, 2);
	ronic_put(&at, udp_length(&pkt), 2);
	ronic_put(&at, 0, 2);	/* no checksum: the ICRC covers it */

	ronic_headers_write(&pkt, at);
	at += ronic_headers_size(&pkt);
	if (!ronic_payload_copy(nic, &burst->payload, at, pkt.payload.length))
		return 0;
	at += pkt.payload.length;
	ronic_put(&at, 0, ronic_padding(pkt.payload.length));

	crc = htole32(icrc(ip, at - ip, ipv4));
	memcpy(at, &crc, sizeof(crc));
	return at + sizeof(crc) - frame;
}

/* What the IP header says about the UDP datagram in it. */
struct datagram {
	u32 offset;
	u32 length;
	bool sound;		/* the header is as RoCE wants it */
};

static void map_ipv4(u8 gid[16], u32 addr)
{
	memset(gid + IPV4_IN_GID - 2, 0xff, 2);
	memcpy(gid + IPV4_IN_GID, &addr, sizeof(addr));
}

/* This and the next return false if no UDP header follows. */
static bool read_ipv4(const u8 *at, struct ronic_route *route,
		      struct datagram *udp)
{
	struct iphdr ip;

	memcpy(&ip, at, sizeof(ip));
	map_ipv4(route->sgid, ip.saddr);
	map_ipv4(route->dgid, ip.daddr);
	route->traffic_class = ip.tos;
	route->hop_limit = ip.ttl;
	udp->offset = ip.ihl * 4;
	udp->length = be16toh(ip.tot_len) - udp->offset;
	udp->sound = ip.version == 4 && udp->offset == sizeof(ip) &&
		     !(be16toh(ip.frag_off) & IP_MF) && !ipv4_checksum(at);
	return ip.protocol == IPPROTO_UDP && !(be16toh(ip.frag_off) & IP_OFFMASK);
}

static bool read_ipv6(const u8 *at, struct ronic_route *route,
		      struct datagram *udp)
{
	struct ip6_hdr ip;
	u32 flow;

	memcpy(&ip, at, sizeof(ip));
	flow = be32toh(ip.ip6_flow);
	memcpy(route->sgid, &ip.ip6_src, sizeof(route->sgid));
	memcpy(route->dgid, &ip.ip6_dst, sizeof(route->dgid));
	route->traffic_class = flow >> IPV6_CLASS_SHIFT;
	route->flow_label = flow & RONIC_FLOW_LABEL_MASK;
	route->hop_limit = ip.ip6_hlim;
	udp->offset = sizeof(ip);
	udp->length = be16toh(ip.ip6_plen);
	udp->sound = flow >> IPV6_VERSION_SHIFT == 6;
	return ip.ip6_nxt == IPPROTO_UDP;
}

/* Returns the EtherType, and moves on to what it describes. */
static u16 read_ethernet(const u8 **at, u32 len, struct ronic_route *route)
{
	u16 type, tag;

	*route = (struct ronic_route){
		.vlan_id = RONIC_NO_VLAN,
		.way = RONIC_WAY_WIRE,
	};
	memcpy(route->dmac, *at, ETH_ALEN);
	memcpy(route->smac, *at + ETH_ALEN, ETH_ALEN);
	*at += 2 * ETH_ALEN;
	type = ronic_get(at, 2);
	if (type != ETHERTYPE_VLAN || len < ETH_HLEN + VLAN_TAG_SIZE)
		return type;

	/* VLAN 0 only gives a priority. */
	tag = ronic_get(at, 2);
	route->vlan_id = tag & RONIC_VLAN_ID_MASK ?: RONIC_NO_VLAN;
	route->sl = tag >> VLAN_PRIORITY_SHIFT;
	return ronic_get(at, 2);
}

enum ronic_frame_kind ronic_frame_parse(const u8 *frame, u32 len,
					struct ronic_route *route,
					struct ronic_packet *pkt)
{
	const u8 *ip = frame;
	u16 type = read_ethernet(&ip, len, route);
	bool ipv4 = type == ETHERTYPE_IP;
	struct datagram datagram;
	struct udphdr udp;
	u32 crc, covered;

	len -= ip - frame;
	if ((!ipv4 && type != ETHERTYPE_IPV6) || len < ip_header_size(ipv4) ||
	    !(ipv4 ? read_ipv4 : read_ipv6)(ip, route, &datagram) ||
	    len < datagram.offset + sizeof(udp))
		return RONIC_FRAME_OTHER;
	memcpy(&udp, ip + datagram.offset, sizeof(udp));
	if (be16toh(udp.dest) != ROCE_UDP_PORT)
		return RONIC_FRAME_OTHER;

	/* The frame may be longer than the datagram: Ethernet pads short ones. */
	if (!datagram.sound || datagram.length != be16toh(udp.len) ||
	    datagram.length > len - datagram.offset ||
	    datagram.length < sizeof(udp) + RONIC_BTH_SIZE + ICRC_SIZE)
		return RONIC_FRAME_MALFORMED;

	covered = datagram.offset + datagram.length - ICRC_SIZE;
	memcpy(&crc, ip + covered, sizeof(crc));
	if (le32toh(crc) != icrc(ip, covered, ipv4))
		return RONIC_FRAME_BAD_ICRC;

	route->udp_port = be16toh(udp.source);
	*pkt = (struct ronic_packet){ .route = route };
	if (!ronic_headers_read(pkt, ip + datagram.offset + sizeof(udp),
				datagram.length - sizeof(udp) - ICRC_SIZE))
		return RONIC_FRAME_MALFORMED;
	return RONIC_FRAME_ROCE;
}
