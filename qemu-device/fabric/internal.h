/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What the files of the fabric share.
 *
 *   port.c       fabrics, ports and their settings
 *   write.c      a write's attributes, and which of its TLPs are held
 *   read.c       reads, atomics and completions
 *   queue.c      the writes on their way, and who may pass whom
 *   footprint.c  which bytes those writes cover
 *   memory.c     landing in guest RAM
 *   trace.c      the trace file
 */
#ifndef RONIC_FABRIC_INTERNAL_H
#define RONIC_FABRIC_INTERNAL_H

#include "fabric/fabric.h"
#include "fabric/trace_format.h"

/* No TLP crosses a multiple of this. */
#define RONIC_TLP_BOUNDARY	4096U

/* On AXI, strict writes have ID 0 and relaxed ones take turns with the rest. */
#define RONIC_AXI_RELAXED_IDS	8

#define RONIC_TLP_RO		RONIC_TRACE_RO
#define RONIC_TLP_IDO		RONIC_TRACE_IDO

/* Which earlier writes the platform lets a TLP pass. */
enum ronic_passes {
	RONIC_PASSES_ALL	= 0x1,	/* on AXI, all with another ID */
	RONIC_PASSES_OTHERS	= 0x2,	/* those of other ports */
	RONIC_PASSES_RELAXED	= 0x4,	/* relaxed ones, which is a fault */
};

/**
 * struct ronic_run - consecutive TLPs that are treated alike
 * @port: Who issued them.
 * @addr: Where they begin; for MSI-X, the vector.
 * @len: Their bytes. A TLP ends at each multiple of @limit in the address.
 * @cargo: What they carry.
 * @number: The first one's number in the trace.
 * @limit: The greatest size of a TLP.
 * @type: An enum ronic_trace_type.
 * @flags: A set of enum ronic_trace_flag.
 * @enabled: The attributes that config space allowed.
 * @sent: Those that the NIC set.
 * @arrived: Those that reached the root port.
 * @passes: A set of enum ronic_passes.
 * @axi_id: 0 on PCIe.
 */
struct ronic_run {
	struct ronic_port *port;
	u64 addr;
	u32 len;
	struct ronic_cargo cargo;
	u64 number;
	u16 limit;
	u8 type;
	u8 flags;
	u8 enabled;
	u8 sent;
	u8 arrived;
	u8 passes;
	u8 axi_id;
};

/* Why a run cannot land yet, apart from the writes before it. */
struct ronic_delay {
	u64 time;
	u32 from, to;		/* the bytes that need to wait */
};

struct ronic_port {
	struct ronic_fabric *fabric;
	struct ronic_host *host;
	struct ronic_port *next;
	struct ronic_fabric_settings settings;
	struct ronic_port_stats stats;
	u16 requester_id;
	u16 max_payload;
	u16 max_read_request;
	u8 enabled;
	bool congested;
	u64 stall_in;		/* bytes of payload, up to the one that stalls */
	u64 ticket;		/* of the latest write */

	/* Queued writes, oldest first. Those in one lane land in order. */
	GQueue writes;
	GQueue lanes[1 + RONIC_AXI_RELAXED_IDS];
	size_t bytes;
	/* Those that wait for a time, earliest first. */
	GSequence *holds;
	GSequence *stalls;
};

struct ronic_fabric {
	struct ronic_port *ports;
	GQueue writes;		/* of all ports, oldest first */
	u64 queued;		/* how many there have ever been */
	u64 deadline;
	GHashTable *footprint;
	struct ronic_trace *trace;
};

/* How many of @len bytes at @addr lie before the next multiple of @size. */
static inline u32 ronic_span(u64 addr, u32 len, u32 size)
{
	return MIN(len, size - (addr & (size - 1)));
}

static inline u32 ronic_count_tlps(u64 addr, u32 len, u32 limit)
{
	return ((addr & (limit - 1)) + len + limit - 1) >> __builtin_ctz(limit);
}

static inline bool ronic_is_payload(enum ronic_cargo_kind kind)
{
	return kind <= RONIC_CARGO_FRAME;
}

/* Begin a run that has no attribute but IDO, which applies to all requests. */
static inline struct ronic_run ronic_run(struct ronic_port *port, u8 type,
					 u64 addr, u32 len,
					 const struct ronic_cargo *cargo)
{
	u8 ido = port->enabled & RONIC_TLP_IDO;
	bool axi = port->settings.rules == RONIC_RULES_AXI;

	return (struct ronic_run){
		.port = port,
		.addr = addr,
		.len = len,
		.cargo = *cargo,
		.limit = type == RONIC_TRACE_READ ? port->max_read_request :
						    port->max_payload,
		.type = type,
		.flags = axi ? RONIC_TRACE_AXI : 0,
		.enabled = port->enabled,
		.sent = ido,
		.arrived = ido,
		.passes = ido && port->settings.reorder ? RONIC_PASSES_OTHERS : 0,
	};
}

/* queue.c */
void ronic_queue_post(struct ronic_run *run, const u8 *data,
		      const struct ronic_delay *delay);
void ronic_queue_drain(struct ronic_fabric *fabric, struct ronic_port *port);

/* The low bit of a ticket says that its write need not land in order. */
#define RONIC_TICKET_RELAXED	0x1

/* footprint.c */
GHashTable *ronic_footprint_new(void);
void ronic_footprint_add(GHashTable *footprint, u64 addr, u32 len);
void ronic_footprint_remove(GHashTable *footprint, u64 addr, u32 len);
bool ronic_footprint_overlaps(GHashTable *footprint, u64 addr, u32 len);

/* memory.c */
void ronic_memory_store(struct ronic_port *port, u64 addr, const u8 *data,
			u32 len, bool any_order);

/* trace.c */
void ronic_trace_record(struct ronic_run *run, enum ronic_trace_event event);
void ronic_trace_detach(struct ronic_port *port);

static inline void ronic_trace(struct ronic_run *run,
			       enum ronic_trace_event event)
{
	if (G_UNLIKELY(run->port->fabric->trace))
		ronic_trace_record(run, event);
}

#endif /* RONIC_FABRIC_INTERNAL_H */
