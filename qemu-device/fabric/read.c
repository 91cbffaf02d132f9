// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Reads, atomics and the completions of a CPU's reads. None is ever queued:
 * the writes that it may not pass land first, at once.
 */
#include "fabric/internal.h"

static const struct ronic_cargo control = { .kind = RONIC_CARGO_CONTROL };

static bool counts_as_early(const struct ronic_run *run)
{
	struct ronic_fabric *fabric = run->port->fabric;

	return run->cargo.kind >= RONIC_CARGO_WQE &&
	       !(fabric->writes.length &&
		 ronic_footprint_overlaps(fabric->footprint, run->addr, run->len));
}

static void order(struct ronic_run *run)
{
	struct ronic_port *port = run->port;

	if (run->type == RONIC_TRACE_READ && counts_as_early(run))
		run->flags |= RONIC_TRACE_EARLY;
	else
		ronic_queue_drain(port->fabric,
				  run->passes & RONIC_PASSES_OTHERS ? port : NULL);
	ronic_trace(run, RONIC_TRACE_DIRECT);
}

static inline void request(struct ronic_port *port, u8 type, u64 addr, u32 len,
			   const struct ronic_cargo *cargo)
{
	if (port->fabric->writes.length || port->fabric->trace) {
		struct ronic_run run = ronic_run(port, type, addr, len, cargo);

		order(&run);
	}
	/* Nor may the host's CPU let the load pass those writes' stores. */
	if (cargo->kind < RONIC_CARGO_WQE) {
		port->stats.flushes++;
		__atomic_thread_fence(__ATOMIC_SEQ_CST);
	}
}

const void *ronic_port_read_begin(struct ronic_port *port, u64 addr, u32 *len,
				  const struct ronic_cargo *cargo)
{
	u64 mapped = *len;
	const void *mem = port->host->map(port->host, addr, &mapped, false);

	if (!mem) {
		port->stats.faults++;
		return NULL;
	}
	*len = mapped;
	request(port, RONIC_TRACE_READ, addr, *len, cargo);
	return mem;
}

void ronic_port_read_end(struct ronic_port *port, const void *data, u32 len)
{
	port->host->unmap(port->host, (void *)data, len, false);
}

bool ronic_port_read(struct ronic_port *port, u64 addr, void *data, u32 len,
		     const struct ronic_cargo *cargo)
{
	struct ronic_cargo part = *cargo;

	if (!len)
		request(port, RONIC_TRACE_READ, addr, 0, cargo);
	for (u32 done = 0, n; done < len; done += n, part.offset += n) {
		const void *mem;

		n = len - done;
		mem = ronic_port_read_begin(port, addr + done, &n, &part);
		if (!mem)
			return false;
		memcpy((u8 *)data + done, mem, n);
		ronic_port_read_end(port, mem, n);
	}
	/* A later read must not see older memory than this one did. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return true;
}

static u64 execute(u64 *target, enum ronic_atomic_op op, u64 operand,
		   u64 compare)
{
	u64 old = __atomic_load_n(target, __ATOMIC_SEQ_CST), new;

	do {
		if (op == RONIC_ATOMIC_FETCH_ADD)
			new = htole64(le64toh(old) + operand);
		else if (le64toh(old) == compare)
			new = htole64(operand);
		else
			break;
	} while (!__atomic_compare_exchange_n(target, &old, new, false,
					      __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
	return le64toh(old);
}

bool ronic_port_atomic(struct ronic_port *port, u64 addr,
		       enum ronic_atomic_op op, u64 operand, u64 compare,
		       u64 *original, const struct ronic_cargo *cargo)
{
	struct ronic_host *host = port->host;
	u64 len = sizeof(u64);
	void *mem = host->map(host, addr, &len, true);
	bool whole = mem && len == sizeof(u64) && !((uintptr_t)mem % len);

	if (whole) {
		request(port, RONIC_TRACE_ATOMIC, addr, len, cargo);
		*original = execute(mem, op, operand, compare);
	} else {
		port->stats.faults++;
	}
	if (mem)
		host->unmap(host, mem, len, true);
	return whole;
}

void ronic_port_flush(struct ronic_port *port)
{
	request(port, RONIC_TRACE_READ, 0, 0, &control);
}

void ronic_port_complete_read(struct ronic_port *port)
{
	struct ronic_run run = ronic_run(port, RONIC_TRACE_COMPLETION, 0, 0,
					 &control);

	/* IDO Completion Enable stays clear. */
	run.sent = 0;
	run.arrived = 0;
	run.passes = 0;
	port->stats.flushes++;
	order(&run);
}
