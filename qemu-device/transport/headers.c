// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "transport/bytes.h"
#include "transport/headers.h"

#define OPCODE_SERVICE		0xe0
#define OPCODE_FLAGS		(RONIC_PKT_ONLY | RONIC_PKT_IMM | RONIC_PKT_INV)

#define BTH_SOLICITED		0x80
#define BTH_MIGRATED		0x40
#define BTH_PAD_SHIFT		4
#define BTH_VERSION		0x0f
#define BTH_ACK_REQ		0x80

#define FETH_TYPE		0x0f
#define FETH_LEVEL_SHIFT	4

/* By the low five bits of the opcode. */
static const struct {
	u8 message;
	u8 flags;
} operations[32] = {
	[0x00] = { RONIC_MSG_SEND, RONIC_PKT_FIRST },
	[0x01] = { RONIC_MSG_SEND, 0 },
	[0x02] = { RONIC_MSG_SEND, RONIC_PKT_LAST },
	[0x03] = { RONIC_MSG_SEND, RONIC_PKT_LAST | RONIC_PKT_IMM },
	[0x04] = { RONIC_MSG_SEND, RONIC_PKT_ONLY },
	[0x05] = { RONIC_MSG_SEND, RONIC_PKT_ONLY | RONIC_PKT_IMM },
	[0x06] = { RONIC_MSG_WRITE, RONIC_PKT_FIRST },
	[0x07] = { RONIC_MSG_WRITE, 0 },
	[0x08] = { RONIC_MSG_WRITE, RONIC_PKT_LAST },
	[0x09] = { RONIC_MSG_WRITE, RONIC_PKT_LAST | RONIC_PKT_IMM },
	[0x0a] = { RONIC_MSG_WRITE, RONIC_PKT_ONLY },
	[0x0b] = { RONIC_MSG_WRITE, RONIC_PKT_ONLY | RONIC_PKT_IMM },
	[0x0c] = { RONIC_MSG_READ, RONIC_PKT_ONLY },
	[0x0d] = { RONIC_MSG_READ_RESPONSE, RONIC_PKT_FIRST },
	[0x0e] = { RONIC_MSG_READ_RESPONSE, 0 },
	[0x0f] = { RONIC_MSG_READ_RESPONSE, RONIC_PKT_LAST },
	[0x10] = { RONIC_MSG_READ_RESPONSE, RONIC_PKT_ONLY },
	[0x11] = { RONIC_MSG_ACK, RONIC_PKT_ONLY },
	[0x12] = { RONIC_MSG_ATOMIC_ACK, RONIC_PKT_ONLY },
	[0x13] = { RONIC_MSG_CMP_SWAP, RONIC_PKT_ONLY },
	[0x14] = { RONIC_MSG_FETCH_ADD, RONIC_PKT_ONLY },
	[0x16] = { RONIC_MSG_SEND, RONIC_PKT_LAST | RONIC_PKT_INV },
	[0x17] = { RONIC_MSG_SEND, RONIC_PKT_ONLY | RONIC_PKT_INV },
	[0x1c] = { RONIC_MSG_FLUSH, RONIC_PKT_ONLY },
	[0x1d] = { RONIC_MSG_ATOMIC_WRITE, RONIC_PKT_ONLY },
};

/* The extended headers, in their order on the wire. */
enum header { DETH, FETH, RETH, ATOMIC_ETH, AETH, ATOMIC_ACK_ETH, IMM, HEADERS };

static const u8 header_size[HEADERS] = { 8, 4, 16, 28, 4, 8, 4 };

static bool has(const struct ronic_packet *pkt, enum header header)
{
	switch (header) {
	case DETH:
		return pkt->service == RONIC_SERVICE_UD;
	case FETH:
		return pkt->message == RONIC_MSG_FLUSH;
	case RETH:
		if (pkt->message == RONIC_MSG_WRITE)
			return pkt->flags & RONIC_PKT_FIRST;
		return ronic_message_needs_response(pkt->message) &&
		       !ronic_message_is_atomic(pkt->message);
	case ATOMIC_ETH:
		return ronic_message_is_atomic(pkt->message);
	case AETH:
		return ronic_message_is_response(pkt->message) &&
		       (pkt->flags & RONIC_PKT_ONLY);
	case ATOMIC_ACK_ETH:
		return pkt->message == RONIC_MSG_ATOMIC_ACK;
	default:
		return pkt->flags & (RONIC_PKT_IMM | RONIC_PKT_INV);
	}
}

u32 ronic_headers_size(const struct ronic_packet *pkt)
{
	u32 size = RONIC_BTH_SIZE;

	for (int header = 0; header < HEADERS; header++)
		if (has(pkt, header))
			size += header_size[header];
	return size;
}

static u8 opcode_of(const struct ronic_packet *pkt)
{
	u8 op = 0;

	while (op < G_N_ELEMENTS(operations) - 1 &&
	       (operations[op].message != pkt->message ||
		operations[op].flags != (pkt->flags & OPCODE_FLAGS)))
		op++;
	return pkt->service | op;
}

void ronic_headers_write(const struct ronic_packet *pkt, u8 *at)
{
	ronic_put(&at, opcode_of(pkt), 1);
	ronic_put(&at, (pkt->flags & RONIC_PKT_SOLICITED ? BTH_SOLICITED : 0) |
		  BTH_MIGRATED |
		  ronic_padding(pkt->payload.length) << BTH_PAD_SHIFT, 1);
	ronic_put(&at, pkt->pkey, 2);
	ronic_put(&at, pkt->dest_qpn, 4);
	ronic_put(&at, pkt->flags & RONIC_PKT_ACK_REQ ? BTH_ACK_REQ : 0, 1);
	ronic_put(&at, pkt->psn, 3);

	if (has(pkt, DETH)) {
		ronic_put(&at, pkt->qkey, 4);
		ronic_put(&at, pkt->src_qpn, 4);
	}
	if (has(pkt, FETH))
		ronic_put(&at, pkt->flush_level % 4 << FETH_LEVEL_SHIFT |
			  (pkt->flush_type & FETH_TYPE), 4);
	if (has(pkt, RETH) || has(pkt, ATOMIC_ETH)) {
		ronic_put(&at, pkt->addr, 8);
		ronic_put(&at, pkt->key, 4);
	}
	if (has(pkt, RETH))
		ronic_put(&at, pkt->dma_length, 4);
	if (has(pkt, ATOMIC_ETH)) {
		ronic_put(&at, pkt->operand, 8);
		ronic_put(&at, pkt->compare, 8);
	}
	if (has(pkt, AETH)) {
		ronic_put(&at, pkt->syndrome, 1);
		ronic_put(&at, pkt->msn, 3);
	}
	if (has(pkt, ATOMIC_ACK_ETH))
		ronic_put(&at, pkt->operand, 8);
	if (has(pkt, IMM))
		ronic_put(&at, pkt->imm, 4);
}

static bool service_has_operation(const struct ronic_packet *pkt)
{
	switch (pkt->service) {
	case RONIC_SERVICE_RC:
		return pkt->message != RONIC_MSG_NONE;
	case RONIC_SERVICE_UC:
		return (pkt->message == RONIC_MSG_SEND ||
			pkt->message == RONIC_MSG_WRITE) &&
		       !(pkt->flags & RONIC_PKT_INV);
	case RONIC_SERVICE_UD:
		return pkt->message == RONIC_MSG_SEND &&
		       (pkt->flags & (RONIC_PKT_ONLY | RONIC_PKT_INV)) ==
		       RONIC_PKT_ONLY;
	default:
		return false;
	}
}

static bool may_have_payload(enum ronic_message message)
{
	return message == RONIC_MSG_SEND || message == RONIC_MSG_WRITE ||
	       message == RONIC_MSG_ATOMIC_WRITE ||
	       message == RONIC_MSG_READ_RESPONSE;
}

static void read_extended(struct ronic_packet *pkt, const u8 *at)
{
	if (has(pkt, DETH)) {
		pkt->qkey = ronic_get(&at, 4);
		pkt->src_qpn = ronic_get(&at, 4) & RONIC_QPN_MASK;
	}
	if (has(pkt, FETH)) {
		u32 feth = ronic_get(&at, 4);

		pkt->flush_type = feth & FETH_TYPE;
		pkt->flush_level = (feth >> FETH_LEVEL_SHIFT) % 4;
	}
	if (has(pkt, RETH) || has(pkt, ATOMIC_ETH)) {
		pkt->addr = ronic_get(&at, 8);
		pkt->key = ronic_get(&at, 4);
	}
	if (has(pkt, RETH))
		pkt->dma_length = ronic_get(&at, 4);
	if (has(pkt, ATOMIC_ETH)) {
		pkt->operand = ronic_get(&at, 8);
		pkt->compare = ronic_get(&at, 8);
	}
	if (has(pkt, AETH)) {
		pkt->syndrome = ronic_get(&at, 1);
		pkt->msn = ronic_get(&at, 3);
	}
	if (has(pkt, ATOMIC_ACK_ETH))
		pkt->operand = ronic_get(&at, 8);
	if (has(pkt, IMM))
		pkt->imm = ronic_get(&at, 4);
}

bool ronic_headers_read(struct ronic_packet *pkt, const u8 *at, u32 len)
{
	const u8 *start = at;
	u32 size, padding;
	u8 opcode, bits;

	if (len < RONIC_BTH_SIZE || len % 4)
		return false;

	opcode = ronic_get(&at, 1);
	bits = ronic_get(&at, 1);
	pkt->service = opcode & OPCODE_SERVICE;
	pkt->message = operations[opcode & ~OPCODE_SERVICE].message;
	pkt->flags = operations[opcode & ~OPCODE_SERVICE].flags;
	pkt->count = 1;
	pkt->pkey = ronic_get(&at, 2);
	pkt->dest_qpn = ronic_get(&at, 4) & RONIC_QPN_MASK;
	if (bits & BTH_SOLICITED)
		pkt->flags |= RONIC_PKT_SOLICITED;
	if (ronic_get(&at, 1) & BTH_ACK_REQ)
		pkt->flags |= RONIC_PKT_ACK_REQ;
	pkt->psn = ronic_get(&at, 3);

	size = ronic_headers_size(pkt);
	padding = (bits >> BTH_PAD_SHIFT) % 4;
	if ((bits & BTH_VERSION) || !service_has_operation(pkt) ||
	    len < size + padding ||
	    (len > size && !may_have_payload(pkt->message)))
		return false;

	read_extended(pkt, at);
	pkt->payload.bytes = start + size;
	pkt->payload.length = len - size - padding;
	return true;
}
