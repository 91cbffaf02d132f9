/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The layout of a trace file: a header, records in the order in which things
 * happened, and an end record. Numbers are little-endian. See docs/trace.md.
 */
#ifndef RONIC_TRACE_FORMAT_H
#define RONIC_TRACE_FORMAT_H

#include <stdint.h>

#define RONIC_TRACE_MAGIC	"RONICTLP"
#define RONIC_TRACE_VERSION	1

/* The "operation" of the first request of a send queue. */
#define RONIC_TRACE_FIRST_REQUEST	0xffffffc0U

struct ronic_trace_header {
	char magic[8];
	uint32_t version;
	uint32_t record_size;
};

enum ronic_trace_event {
	RONIC_TRACE_DIRECT = 1,		/* issued, and landed at once */
	RONIC_TRACE_ISSUED,		/* a write that has to wait */
	RONIC_TRACE_LANDED,		/* its last byte became visible */
	RONIC_TRACE_CANCELLED,		/* or a reset discarded it */
	RONIC_TRACE_END,		/* "number" counts the TLPs */
};

enum ronic_trace_type {
	RONIC_TRACE_WRITE,
	RONIC_TRACE_READ,
	RONIC_TRACE_ATOMIC,
	RONIC_TRACE_COMPLETION,		/* of a CPU's read of a register */
};

enum ronic_trace_cargo {
	RONIC_TRACE_PAYLOAD,
	RONIC_TRACE_READ_RESPONSE,
	RONIC_TRACE_FRAME,
	RONIC_TRACE_CQE,
	RONIC_TRACE_EQE,
	RONIC_TRACE_MSIX,		/* "address" is the vector */
	RONIC_TRACE_CONTROL,
	RONIC_TRACE_ATOMIC_TARGET,
	RONIC_TRACE_READ_SOURCE,
	RONIC_TRACE_WQE,
	RONIC_TRACE_INDEX,
	RONIC_TRACE_SEND_SOURCE,
	RONIC_TRACE_RECEIVE_WQE,
};

enum ronic_trace_attribute {
	RONIC_TRACE_RO		= 0x1,
	RONIC_TRACE_IDO		= 0x2,
};

enum ronic_trace_flag {
	RONIC_TRACE_AXI		= 0x01,	/* AXI's rules apply, not PCIe's */
	RONIC_TRACE_EARLY	= 0x02,	/* a read that counts as issued first */
	RONIC_TRACE_HELD	= 0x04,
	RONIC_TRACE_TORN	= 0x08,	/* some bytes landed when it was issued */
	RONIC_TRACE_STALLED	= 0x10,
};

struct ronic_trace_record {
	uint8_t event;
	uint8_t type;
	uint8_t cargo;
	uint8_t flags;
	uint8_t enabled;	/* attributes that config space allowed */
	uint8_t sent;		/* attributes as the NIC set them */
	uint8_t arrived;	/* and as they reached the root port */
	uint8_t axi_id;
	uint16_t requester;
	uint16_t length;
	uint16_t limit;		/* Max_Payload_Size or Max_Read_Request_Size */
	uint16_t reserved1;
	uint32_t queue;
	uint32_t operation;
	uint32_t offset;
	uint32_t reserved2;
	uint64_t number;	/* in the order of issue, from 0 */
	uint64_t address;
	uint64_t time;		/* of this event, in nanoseconds */
};

_Static_assert(sizeof(struct ronic_trace_header) == 16, "header layout");
_Static_assert(sizeof(struct ronic_trace_record) == 56, "record layout");

#endif /* RONIC_TRACE_FORMAT_H */
