// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Posted writes: the attributes that they get, and which TLPs are delayed.
 */
#include "fabric/internal.h"

#define NOWHERE		UINT64_MAX

/*
 * The length of an operation is not known, as it may arrive in many calls. So
 * one that is chosen for holding has marks: at its first byte, then one in each
 * window of bytes. The windows grow eightfold from the first size to the last.
 * A TLP with a mark is held; thus one always is, and one is near the end.
 */
#define FIRST_WINDOW	512U
#define LAST_WINDOW	(32U << 10)

/* Independent streams of choices within an operation. */
enum aspect {
	ASPECT_MARK,
	ASPECT_TIME,
	ASPECT_TEAR,
	ASPECT_AXI_ID,
};

static u64 choose(u64 operation, enum aspect aspect, u64 offset)
{
	return ronic_choose(operation, offset << 2 | aspect);
}

/* The first mark at or after @offset. */
static u64 next_mark(u64 operation, u64 offset)
{
	u64 start = FIRST_WINDOW, size, mark;

	if (!offset)
		return 0;
	if (offset >= LAST_WINDOW)
		start = offset - offset % LAST_WINDOW;
	for (;; start += size) {
		size = MIN(7 * start, LAST_WINDOW);
		mark = start + choose(operation, ASPECT_MARK, start) % size;
		if (mark >= offset)
			return mark;
	}
}

/*
 * Of a relaxed TLP, only the first half or the second quarter may be held, so
 * that its last bytes arrive first. Like real memory, this tears no word.
 */
static void tear(const struct ronic_run *tlp, u64 operation,
		 struct ronic_delay *delay)
{
	u32 manner = choose(operation, ASPECT_TEAR, tlp->cargo.offset) % 4;
	u32 skew = tlp->addr % 8;
	u32 half = (skew + tlp->len / 2 + 7) / 8 * 8 - skew;
	u32 quarter = (skew + half / 2) / 8 * 8;

	if (!manner || !half || half >= tlp->len)
		return;
	delay->to = half;
	if (manner == 1 && quarter)
		delay->from = quarter - skew;
}

static void hold(struct ronic_run *tlp, u64 operation,
		 struct ronic_delay *delay)
{
	u64 most = tlp->port->settings.hold_time;
	u64 choice = choose(operation, ASPECT_TIME, tlp->cargo.offset);

	tlp->flags |= RONIC_TRACE_HELD;
	tlp->port->stats.held++;
	*delay = (struct ronic_delay){
		.time = most - choice % (most / 2 + 1),
		.to = tlp->len,
	};
	if (tlp->passes & RONIC_PASSES_ALL && ronic_is_payload(tlp->cargo.kind))
		tear(tlp, operation, delay);
}

static void stall(struct ronic_run *tlp, struct ronic_delay *delay)
{
	tlp->flags |= RONIC_TRACE_STALLED;
	tlp->port->stats.stalls++;
	*delay = (struct ronic_delay){
		.time = tlp->port->settings.stall_time,
		.to = tlp->len,
	};
}

/* How many of a write's bytes come before the next one that stalls. */
static u64 before_stall(const struct ronic_run *run)
{
	return ronic_is_payload(run->cargo.kind) ? run->port->stall_in - 1 :
						   NOWHERE;
}

static void count_payload(const struct ronic_run *run)
{
	struct ronic_port *port = run->port;
	u64 every = port->settings.stall_every;

	if (!every || !ronic_is_payload(run->cargo.kind))
		return;
	if (run->len < port->stall_in)
		port->stall_in -= run->len;
	else
		port->stall_in = every - (run->len - port->stall_in) % every;
}

static u8 axi_id(const struct ronic_run *tlp, u64 operation)
{
	u64 index = ((u64)tlp->cargo.offset + tlp->limit - 1) / tlp->limit;

	return 1 + (choose(operation, ASPECT_AXI_ID, 0) + index) %
		   RONIC_AXI_RELAXED_IDS;
}

/* Post the longest run at the start of @rest. Returns its length. */
static u32 post_run(const struct ronic_run *rest, const u8 *data, u64 operation,
		    bool marked)
{
	u32 first = ronic_span(rest->addr, rest->len, rest->limit);
	u64 offset = rest->cargo.offset;
	u64 to_hold = marked ? next_mark(operation, offset) - offset : NOWHERE;
	u64 to_stall = before_stall(rest);
	u64 to_delay = MIN(to_hold, to_stall);
	struct ronic_run run = *rest;
	struct ronic_delay delay;

	if (run.flags & RONIC_TRACE_AXI && run.arrived & RONIC_TLP_RO)
		run.axi_id = axi_id(&run, operation);
	if (to_delay < first || run.axi_id)
		run.len = first;
	else if (to_delay < run.len)
		run.len = to_delay - (run.addr + to_delay) % run.limit;

	if (to_stall < first)
		stall(&run, &delay);
	else if (to_hold < first)
		hold(&run, operation, &delay);
	ronic_queue_post(&run, data, to_delay < first ? &delay : NULL);
	count_payload(&run);
	return run.len;
}

static void post_runs(struct ronic_run rest, const u8 *data, u64 operation,
		      bool marked)
{
	while (rest.len) {
		u32 done = post_run(&rest, data, operation, marked);

		rest.addr += done;
		rest.cargo.offset += done;
		rest.len -= done;
		data += done;
	}
}

/*
 * The faults spare event entries, MSI-X and the driver's commands, so that the
 * guest lives to show what happened to its data.
 */
static void add_faults(struct ronic_run *run, u64 broken)
{
	if (run->cargo.kind > RONIC_CARGO_CQE)
		return;
	if (broken & RONIC_BREAK_RELAXED_CQE && run->cargo.kind == RONIC_CARGO_CQE)
		run->sent |= run->enabled & RONIC_TLP_RO;
	if (broken & RONIC_BREAK_BRIDGE_INVENTS_RO)
		run->arrived |= RONIC_TLP_RO;
	if (broken & RONIC_BREAK_ROOT_PORT_REORDERS)
		run->passes |= RONIC_PASSES_RELAXED;
}

static void set_attributes(struct ronic_run *run)
{
	const struct ronic_fabric_settings *settings = &run->port->settings;

	if (run->cargo.relaxed && ronic_is_payload(run->cargo.kind))
		run->sent |= run->enabled & RONIC_TLP_RO;
	if (G_UNLIKELY(settings->broken))
		add_faults(run, settings->broken);
	run->arrived |= run->sent;
	if (!settings->reorder)
		run->passes = 0;
	else if (run->arrived & RONIC_TLP_RO)
		run->passes = RONIC_PASSES_ALL;
}

static void count_tlps(const struct ronic_run *run, u32 tlps)
{
	struct ronic_port_stats *stats = &run->port->stats;

	if (run->sent & RONIC_TLP_RO)
		stats->relaxed += tlps;
	else
		stats->strict += tlps;
	if (run->sent & RONIC_TLP_IDO)
		stats->ido += tlps;
}

static bool is_marked(const struct ronic_run *run, u64 operation)
{
	const struct ronic_fabric_settings *settings = &run->port->settings;
	u64 rate = run->arrived & RONIC_TLP_RO ? settings->hold_relaxed :
						 settings->hold_strict;

	return ronic_happens(operation, rate) && settings->hold_time &&
	       run->cargo.kind <= RONIC_CARGO_EQE;
}

static u64 next_ticket(struct ronic_port *port, bool relaxed)
{
	port->ticket = (port->ticket | RONIC_TICKET_RELAXED) + 1 + relaxed;
	return port->ticket;
}

u64 ronic_port_write(struct ronic_port *port, u64 addr, const void *data,
		     u32 len, const struct ronic_cargo *cargo)
{
	struct ronic_run run = ronic_run(port, RONIC_TRACE_WRITE, addr, len,
					 cargo);
	u64 operation = ronic_choose(port->settings.seed,
				     (u64)cargo->operation << 8 | cargo->kind);
	bool marked, relaxed;
	u64 ticket;

	set_attributes(&run);
	relaxed = run.passes & RONIC_PASSES_ALL;
	ticket = next_ticket(port, relaxed);
	if (!len)
		return ticket;
	count_tlps(&run, ronic_count_tlps(addr, len, run.limit));
	marked = is_marked(&run, operation);

	if (marked || port->fabric->writes.length || port->fabric->trace ||
	    before_stall(&run) < len) {
		post_runs(run, data, operation, marked);
	} else {
		/* With nothing to wait for or to pass, all rules agree. */
		count_payload(&run);
		ronic_memory_store(port, addr, data, len,
				   relaxed && ronic_is_payload(cargo->kind));
	}
	return ticket;
}

void ronic_port_interrupt(struct ronic_port *port, unsigned int vector)
{
	static const struct ronic_cargo cargo = { .kind = RONIC_CARGO_MSIX };
	static const u8 message[4];
	struct ronic_run run = ronic_run(port, RONIC_TRACE_WRITE, vector,
					 sizeof(message), &cargo);

	next_ticket(port, false);
	count_tlps(&run, 1);
	ronic_queue_post(&run, message, NULL);
}
