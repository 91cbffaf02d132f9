/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * RoCE v2 packets, as the transport sees them.
 */
#ifndef RONIC_PACKET_H
#define RONIC_PACKET_H

#include "nic/payload.h"

#define RONIC_PSN_MASK		0xffffff
#define RONIC_MULTICAST_QPN	0xffffff
#define RONIC_DEFAULT_PKEY	0xffff
#define RONIC_VLAN_ID_MASK	0xfff
#define RONIC_FLOW_LABEL_MASK	0xfffff
#define RONIC_GRH_SIZE		40

/* The most payload in one burst, and in one READ request. */
#define RONIC_MAX_BURST		(256U << 10)

enum ronic_way {
	RONIC_WAY_NONE,		/* the source GID is gone */
	RONIC_WAY_LOOPBACK,
	RONIC_WAY_WIRE,
};

/* All that comes before the base transport header. */
struct ronic_route {
	u8 sgid[16];
	u8 dgid[16];
	u8 smac[6];
	u8 dmac[6];
	u16 vlan_id;
	u16 udp_port;		/* the source's */
	u32 flow_label;
	u8 hop_limit;
	u8 traffic_class;
	u8 sl;
	u8 way;			/* enum ronic_way */
	u64 generation;		/* of the GID table that this came from */
};

/* The top bits of an opcode. */
enum ronic_service {
	RONIC_SERVICE_RC = 0x00,
	RONIC_SERVICE_UC = 0x20,
	RONIC_SERVICE_UD = 0x60,
};

enum ronic_message {
	RONIC_MSG_NONE,
	RONIC_MSG_SEND,
	RONIC_MSG_WRITE,
	/* Requests that need a response of their own. */
	RONIC_MSG_READ,
	RONIC_MSG_CMP_SWAP,
	RONIC_MSG_FETCH_ADD,
	RONIC_MSG_ATOMIC_WRITE,
	RONIC_MSG_FLUSH,
	/* Responses. */
	RONIC_MSG_READ_RESPONSE,
	RONIC_MSG_ATOMIC_ACK,
	RONIC_MSG_ACK,
};

enum ronic_packet_flags {
	RONIC_PKT_FIRST		= 0x01,
	RONIC_PKT_LAST		= 0x02,
	RONIC_PKT_ONLY		= RONIC_PKT_FIRST | RONIC_PKT_LAST,
	/* The others belong to the last packet of a burst. */
	RONIC_PKT_IMM		= 0x04,
	RONIC_PKT_INV		= 0x08,
	RONIC_PKT_SOLICITED	= 0x10,
	RONIC_PKT_ACK_REQ	= 0x20,
};

/* The first byte of the ACK extended transport header. */
enum ronic_syndrome {
	RONIC_AETH_TYPE		= 0xe0,
	RONIC_AETH_VALUE	= 0x1f,
	RONIC_AETH_ACK		= 0x1f,	/* with no end-to-end credits */
	RONIC_AETH_RNR		= 0x20,	/* and a timer */
	RONIC_AETH_SEQUENCE	= 0x60,
	RONIC_AETH_INVALID	= 0x61,
	RONIC_AETH_ACCESS	= 0x62,
	RONIC_AETH_OPERATIONAL	= 0x63,
};

/**
 * struct ronic_packet - a burst: consecutive packets of one message
 * @route: Where it comes from and goes to.
 * @service: enum ronic_service.
 * @message: enum ronic_message.
 * @flags: enum ronic_packet_flags.
 * @mtu_shift: All its packets but the last carry 2^@mtu_shift bytes.
 * @count: How many packets. A frame holds one; loopback passes the whole burst.
 * @psn: Of the first packet.
 * @dest_qpn: BTH.
 * @pkey: BTH.
 * @flush_type: FETH.
 * @flush_level: FETH.
 * @addr: RETH or AtomicETH.
 * @key: RETH or AtomicETH.
 * @dma_length: RETH.
 * @operand: AtomicETH; or the original value, in an AtomicAckETH.
 * @compare: AtomicETH.
 * @imm: Immediate data as a big-endian number, or the key to invalidate.
 * @syndrome: AETH.
 * @msn: AETH.
 * @qkey: DETH.
 * @src_qpn: DETH.
 * @payload: That of all its packets.
 */
struct ronic_packet {
	const struct ronic_route *route;
	u8 service;
	u8 message;
	u8 flags;
	u8 mtu_shift;
	u32 count;
	u32 psn;
	u32 dest_qpn;
	u16 pkey;
	u8 flush_type;
	u8 flush_level;
	u64 addr;
	u32 key;
	u32 dma_length;
	u64 operand;
	u64 compare;
	u32 imm;
	u8 syndrome;
	u32 msn;
	u32 qkey;
	u32 src_qpn;
	struct ronic_payload payload;
};

static inline bool ronic_message_is_response(enum ronic_message message)
{
	return message >= RONIC_MSG_READ_RESPONSE;
}

static inline bool ronic_message_needs_response(enum ronic_message message)
{
	return message >= RONIC_MSG_READ && !ronic_message_is_response(message);
}

static inline bool ronic_message_is_atomic(enum ronic_message message)
{
	return message == RONIC_MSG_CMP_SWAP || message == RONIC_MSG_FETCH_ADD;
}

/* An empty message takes a packet too. */
static inline u32 ronic_packets_for(u32 length, u32 mtu_shift)
{
	return length ? ((length - 1) >> mtu_shift) + 1 : 1;
}

static inline bool ronic_gid_is_ipv4(const u8 gid[16])
{
	return !memcmp(gid, "\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);
}

static inline bool ronic_gid_is_multicast(const u8 gid[16])
{
	return gid[0] == 0xff || (ronic_gid_is_ipv4(gid) && gid[12] >> 4 == 0xe);
}

static inline bool ronic_route_is_ipv4(const struct ronic_route *route)
{
	return ronic_gid_is_ipv4(route->sgid) && ronic_gid_is_ipv4(route->dgid);
}

#endif /* RONIC_PACKET_H */
