/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The path from devices to memory: TLPs, and who may pass whom. One fabric
 * serves all functions below a root port, each through a port of its own.
 */
#ifndef RONIC_FABRIC_H
#define RONIC_FABRIC_H

#include "host.h"

struct ronic_fabric;
struct ronic_port;

enum ronic_rules {
	RONIC_RULES_PCIE,
	RONIC_RULES_AXI,
};

/* Faulty hardware. */
enum ronic_break {
	RONIC_BREAK_RELAXED_CQE		= 0x1,
	RONIC_BREAK_BRIDGE_INVENTS_RO	= 0x2,
	RONIC_BREAK_ROOT_PORT_REORDERS	= 0x4,
};

/* How the platform treats one port's TLPs. Rates are per million. */
struct ronic_fabric_settings {
	u64 seed;
	u64 rules;		/* enum ronic_rules */
	u64 broken;		/* enum ronic_break */
	u64 reorder;		/* if 0, the platform ignores RO and IDO */
	u64 hold_relaxed;	/* rate of operations with an RO TLP held */
	u64 hold_strict;	/* rate of operations with a strict TLP held */
	u64 hold_time;		/* a held TLP lands within this time */
	u64 strict_waits;	/* if 0, a strict write ends the holds before it */
	u64 stall_every;	/* bytes of payload between stalls; 0 for none */
	u64 stall_time;
};

/* What the guest has configured in the function's PCIe capability. */
struct ronic_pcie_config {
	u16 requester_id;
	u16 max_payload;	/* in bytes */
	u16 max_read_request;
	bool relaxed_ordering;
	bool ido;
};

/* What a TLP carries. To the fabric, mostly a label for the trace. */
enum ronic_cargo_kind {
	/* Writes. */
	RONIC_CARGO_PAYLOAD,
	RONIC_CARGO_READ_RESPONSE,
	RONIC_CARGO_FRAME,
	RONIC_CARGO_CQE,
	RONIC_CARGO_EQE,
	RONIC_CARGO_MSIX,
	RONIC_CARGO_CONTROL,	/* also a read, which waits for earlier writes */
	RONIC_CARGO_ATOMIC,
	/* A read that waits for earlier writes. */
	RONIC_CARGO_READ_SOURCE,
	/* Reads that count as issued first, unless they overlap a held write. */
	RONIC_CARGO_WQE,
	RONIC_CARGO_INDEX,
	RONIC_CARGO_SEND_SOURCE,
	RONIC_CARGO_RECEIVE_WQE,
	RONIC_NUM_CARGO_KINDS
};

/**
 * struct ronic_cargo - what one access is a part of
 * @kind: What it carries.
 * @relaxed: The NIC would like Relaxed Ordering on this write.
 * @queue: The number of the queue that it belongs to, for the trace.
 * @operation: The place of the operation in that queue's own stream.
 * @offset: How far into the operation's bytes this access begins.
 *
 * The fabric's choices depend on the seed, @kind, @operation and @offset alone.
 */
struct ronic_cargo {
	enum ronic_cargo_kind kind;
	bool relaxed;
	u32 queue;
	u32 operation;
	u32 offset;
};

struct ronic_port_stats {
	u64 strict;		/* write TLPs without RO */
	u64 relaxed;
	u64 ido;
	u64 held;
	u64 passed;		/* landed ahead of an earlier write */
	u64 stalls;
	u64 flushes;		/* reads that waited for all earlier writes */
	u64 faults;		/* accesses that reached no RAM */
};

enum ronic_atomic_op {
	RONIC_ATOMIC_CMP_SWAP,
	RONIC_ATOMIC_FETCH_ADD,
};

struct ronic_fabric *ronic_fabric_new(void);
/* Its ports must be gone. */
void ronic_fabric_free(struct ronic_fabric *fabric);
/* When ronic_fabric_advance() next has work, or RONIC_NEVER. Cheap. */
u64 ronic_fabric_deadline(const struct ronic_fabric *fabric);
/* Land what is due. Kicks the host of each port that stops being congested. */
void ronic_fabric_advance(struct ronic_fabric *fabric, u64 now);

struct ronic_port *ronic_port_new(struct ronic_fabric *fabric,
				  struct ronic_host *host);
void ronic_port_free(struct ronic_port *port);
/* Both apply from the next TLP. */
void ronic_port_set(struct ronic_port *port,
		    const struct ronic_fabric_settings *settings);
void ronic_port_configure(struct ronic_port *port,
			  const struct ronic_pcie_config *config);
/*
 * Record the whole fabric in a file, until its last port is freed. A second
 * port may name the same one.
 */
bool ronic_port_trace(struct ronic_port *port, const char *path, GError **err);
const struct ronic_port_stats *ronic_port_stats(const struct ronic_port *port);

/*
 * Post a write; the data is copied if it cannot land at once. It never fails:
 * one that reaches no RAM is counted and dropped. Returns a nonzero ticket.
 */
u64 ronic_port_write(struct ronic_port *port, u64 addr, const void *data,
		     u32 len, const struct ronic_cargo *cargo);
/* Post an MSI-X message, which is a strict write. */
void ronic_port_interrupt(struct ronic_port *port, unsigned int vector);
/* Whether that write is wholly visible. True for ticket 0. */
bool ronic_port_landed(const struct ronic_port *port, u64 ticket);
/*
 * Whether the port has used up its credits, so that the device should start no
 * more work. Even if it does, the port's memory stays below 32 MiB.
 */
bool ronic_port_congested(const struct ronic_port *port);

/*
 * A read or an atomic does not block: the writes that it may not pass land
 * first, at once. Each fails if it reaches no RAM.
 */
bool ronic_port_read(struct ronic_port *port, u64 addr, void *data, u32 len,
		     const struct ronic_cargo *cargo);
/* Read without a copy. May shorten *len. The port may be used in between. */
const void *ronic_port_read_begin(struct ronic_port *port, u64 addr, u32 *len,
				  const struct ronic_cargo *cargo);
void ronic_port_read_end(struct ronic_port *port, const void *data, u32 len);
/* On an aligned little-endian u64; atomic against the guest's CPUs too. */
bool ronic_port_atomic(struct ronic_port *port, u64 addr,
		       enum ronic_atomic_op op, u64 operand, u64 compare,
		       u64 *original, const struct ronic_cargo *cargo);
/* A zero-length read: all of this port's writes land. */
void ronic_port_flush(struct ronic_port *port);
/* The completion of a CPU's read of a register, which passes no write. */
void ronic_port_complete_read(struct ronic_port *port);
/* For a reset: this port's writes that have not landed never will. */
void ronic_port_cancel(struct ronic_port *port);

#endif /* RONIC_FABRIC_H */
