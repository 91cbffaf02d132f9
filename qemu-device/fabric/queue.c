// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The writes that are on their way, and who may pass whom.
 *
 * A write is queued if it is delayed itself, or may not pass one that is
 * queued. Between calls, each queued write still has one of these reasons.
 */
#include "fabric/internal.h"

/* A port is congested once it has queued this much. */
#define CREDIT_BYTES	(1U << 20)
#define CREDIT_WRITES	4096U

/*
 * At this many times its credits, a port's oldest writes land early. With the
 * bookkeeping of the worst case, that keeps it below 32 MiB of host memory.
 */
#define OVERDRAFT	4

/* A longer run is queued in parts. */
#define MAX_QUEUED_RUN	(32U << 10)

/**
 * struct write - a queued run
 * @run: Its TLPs.
 * @order: Its place among all that were ever queued.
 * @ticket: Of the write that it is a part of.
 * @deadline: When its own delay ends.
 * @timer: Its place in the port's holds or stalls, until then.
 * @in_fabric: Its link in the fabric's writes.
 * @in_port: In the port's.
 * @in_lane: In its lane, if it has one.
 * @from: The first byte of @run that has not landed.
 * @len: How many have not.
 * @data: Those bytes.
 */
struct write {
	struct ronic_run run;
	u64 order;
	u64 ticket;
	u64 deadline;
	GSequenceIter *timer;
	GList in_fabric;
	GList in_port;
	GList in_lane;
	u32 from;
	u32 len;
	u8 data[];
};

static struct write *oldest(const GQueue *queue)
{
	return queue->head ? queue->head->data : NULL;
}

static struct write *oldest_before(const GQueue *queue, u64 order)
{
	struct write *write = oldest(queue);

	return write && write->order < order ? write : NULL;
}

/* Strict writes share lane 0. Relaxed ones have a lane only on AXI. */
static GQueue *lane_of(const struct ronic_run *run)
{
	if (!(run->passes & RONIC_PASSES_ALL))
		return &run->port->lanes[0];
	return run->axi_id ? &run->port->lanes[run->axi_id] : NULL;
}

static bool may_pass_port(const struct ronic_run *run,
			  const struct ronic_port *port)
{
	return port != run->port && run->passes & RONIC_PASSES_OTHERS;
}

/* The ordering table. Returns an earlier write that @run may not pass. */
static struct write *blocker(const struct ronic_run *run, u64 order)
{
	struct ronic_port *port = run->port;

	if (run->passes & RONIC_PASSES_ALL)
		return run->axi_id ? oldest_before(lane_of(run), order) : NULL;
	if (!(run->passes & RONIC_PASSES_RELAXED))
		return oldest_before(run->passes & RONIC_PASSES_OTHERS ?
				     &port->writes : &port->fabric->writes, order);

	for (port = port->fabric->ports; port; port = port->next) {
		struct write *strict = oldest_before(&port->lanes[0], order);

		if (strict && !may_pass_port(run, port))
			return strict;
	}
	return NULL;
}

static bool over_credits(const struct ronic_port *port, u32 times)
{
	return port->bytes >= times * CREDIT_BYTES ||
	       port->writes.length >= times * CREDIT_WRITES;
}

static void stop_timer(struct write *write)
{
	g_clear_pointer(&write->timer, g_sequence_remove);
}

static void dequeue(struct write *write, enum ronic_trace_event event)
{
	struct ronic_run *run = &write->run;
	struct ronic_port *port = run->port;
	GQueue *lane = lane_of(run);

	ronic_trace(run, event);
	stop_timer(write);
	g_queue_unlink(&port->fabric->writes, &write->in_fabric);
	g_queue_unlink(&port->writes, &write->in_port);
	if (lane)
		g_queue_unlink(lane, &write->in_lane);
	if (run->cargo.kind != RONIC_CARGO_MSIX)
		ronic_footprint_remove(port->fabric->footprint, run->addr,
				       run->len);
	port->bytes -= write->len;
	g_free(write);
}

/* Make @len bytes visible, which begin @from bytes into @run. */
static void deliver(const struct ronic_run *run, u32 from, const u8 *data,
		    u32 len)
{
	struct ronic_port *port = run->port;

	if (run->cargo.kind == RONIC_CARGO_MSIX)
		port->host->interrupt(port->host, run->addr);
	else
		ronic_memory_store(port, run->addr + from, data, len,
				   run->passes & RONIC_PASSES_ALL &&
				   ronic_is_payload(run->cargo.kind));
}

static void count_pass(const struct ronic_run *run, u64 order)
{
	struct ronic_port *port = run->port;

	if (oldest_before(&port->fabric->writes, order))
		port->stats.passed += ronic_count_tlps(run->addr, run->len,
						       run->limit);
}

static void land(struct write *write)
{
	count_pass(&write->run, write->order);
	deliver(&write->run, write->from, write->data, write->len);
	dequeue(write, RONIC_TRACE_LANDED);
}

/* Land @write or, if it has to wait, one that stands in its way. */
static void force(struct write *write)
{
	struct write *earlier;

	while ((earlier = blocker(&write->run, write->order)))
		write = earlier;
	land(write);
}

static bool try_to_land(struct write *write)
{
	if (!write || write->timer || blocker(&write->run, write->order))
		return false;
	land(write);
	return true;
}

static struct write *next_due(GSequence *timers)
{
	if (g_sequence_is_empty(timers))
		return NULL;
	return g_sequence_get(g_sequence_get_begin_iter(timers));
}

static void end_delays(GSequence *timers, u64 now)
{
	struct write *write;

	while ((write = next_due(timers)) && write->deadline <= now) {
		stop_timer(write);
		try_to_land(write);
	}
}

static u64 deadline_of(GSequence *timers)
{
	struct write *write = next_due(timers);

	return write ? write->deadline : RONIC_NEVER;
}

static bool run_lanes(struct ronic_port *port)
{
	guint before = port->writes.length;

	for (size_t i = 0; i < G_N_ELEMENTS(port->lanes); i++)
		while (try_to_land(oldest(&port->lanes[i])))
			;
	return port->writes.length != before;
}

/* After writes have left the queue: land those that waited only for them. */
static void settle(struct ronic_fabric *fabric)
{
	struct ronic_port *port;
	bool moved = true;

	while (moved && fabric->writes.length) {
		moved = false;
		for (port = fabric->ports; port; port = port->next)
			moved |= run_lanes(port);
	}

	fabric->deadline = RONIC_NEVER;
	for (port = fabric->ports; port; port = port->next) {
		u64 hold = deadline_of(port->holds);
		u64 stall = deadline_of(port->stalls);

		fabric->deadline = MIN(fabric->deadline, MIN(hold, stall));
		if (port->congested && !over_credits(port, 1)) {
			port->congested = false;
			port->host->kick(port->host);
		}
	}
}

u64 ronic_fabric_deadline(const struct ronic_fabric *fabric)
{
	return fabric->deadline;
}

void ronic_fabric_advance(struct ronic_fabric *fabric, u64 now)
{
	if (now < fabric->deadline)
		return;
	for (struct ronic_port *port = fabric->ports; port; port = port->next) {
		end_delays(port->holds, now);
		end_delays(port->stalls, now);
	}
	settle(fabric);
}

/* End the holds, but not the stalls, that a strict @run would wait for. */
static void end_holds(const struct ronic_run *run)
{
	struct ronic_fabric *fabric = run->port->fabric;

	for (struct ronic_port *port = fabric->ports; port; port = port->next)
		if (!may_pass_port(run, port))
			end_delays(port->holds, RONIC_NEVER);
	settle(fabric);
}

static int compare_deadlines(const void *a, const void *b,
			     void *unused G_GNUC_UNUSED)
{
	const struct write *x = a, *y = b;

	if (x->deadline != y->deadline)
		return x->deadline < y->deadline ? -1 : 1;
	return (x->order > y->order) - (x->order < y->order);
}

static void start_timer(struct write *write, u64 deadline)
{
	struct ronic_port *port = write->run.port;
	bool stall = write->run.flags & RONIC_TRACE_STALLED;

	write->deadline = deadline;
	write->timer = g_sequence_insert_sorted(stall ? port->stalls : port->holds,
						write, compare_deadlines, NULL);
	port->fabric->deadline = MIN(port->fabric->deadline, deadline);
}

static void append(GQueue *queue, GList *link, struct write *write)
{
	link->data = write;
	g_queue_push_tail_link(queue, link);
}

static struct write *enqueue(struct ronic_run *run, const u8 *data, u32 from,
			     u32 to)
{
	struct write *write = g_malloc(sizeof(*write) + to - from);
	struct ronic_port *port = run->port;
	GQueue *lane = lane_of(run);

	ronic_trace(run, RONIC_TRACE_ISSUED);
	*write = (struct write){
		.run = *run,
		.order = port->fabric->queued++,
		.ticket = port->ticket,
		.from = from,
		.len = to - from,
	};
	memcpy(write->data, data + from, write->len);
	append(&port->fabric->writes, &write->in_fabric, write);
	append(&port->writes, &write->in_port, write);
	if (lane)
		append(lane, &write->in_lane, write);
	if (run->cargo.kind != RONIC_CARGO_MSIX)
		ronic_footprint_add(port->fabric->footprint, run->addr,
				    run->len);
	port->bytes += write->len;
	port->congested = over_credits(port, 1);
	return write;
}

static bool must_wait(const struct ronic_run *run)
{
	return blocker(run, UINT64_MAX);
}

/* Queue a delayed TLP. If it may, the bytes outside the delay land now. */
static struct write *enqueue_delayed(struct ronic_run *run, const u8 *data,
				     const struct ronic_delay *delay)
{
	u32 from = delay->from, to = delay->to;
	struct write *write;

	if (to - from == run->len || must_wait(run))
		return enqueue(run, data, 0, run->len);
	run->flags |= RONIC_TRACE_TORN;
	write = enqueue(run, data, from, to);
	deliver(run, to, data + to, run->len - to);
	deliver(run, 0, data, from);
	return write;
}

/**
 * ronic_queue_post() - land a run of writes, or queue it
 * @run: The run. Its length is cut to the TLPs that were taken.
 * @data: Its bytes.
 * @delay: If not NULL, the run is one TLP and waits this long at least.
 */
void ronic_queue_post(struct ronic_run *run, const u8 *data,
		      const struct ronic_delay *delay)
{
	struct ronic_port *port = run->port;
	u64 now = 0;

	if (!port->settings.strict_waits &&
	    !(run->passes & (RONIC_PASSES_ALL | RONIC_PASSES_RELAXED)) &&
	    must_wait(run))
		end_holds(run);
	if (delay || must_wait(run)) {
		/* A busy host may be late with its timer. */
		now = port->host->now(port->host);
		ronic_fabric_advance(port->fabric, now);
	}

	if (delay) {
		start_timer(enqueue_delayed(run, data, delay), now + delay->time);
	} else if (must_wait(run)) {
		run->len = MIN(run->len, MAX_QUEUED_RUN -
					 run->addr % RONIC_TLP_BOUNDARY);
		enqueue(run, data, 0, run->len);
	} else {
		count_pass(run, UINT64_MAX);
		deliver(run, 0, data, run->len);
		ronic_trace(run, RONIC_TRACE_DIRECT);
	}

	while (over_credits(port, OVERDRAFT)) {
		force(oldest(&port->writes));
		settle(port->fabric);
	}
}

/* Land all of @port's writes now or, if it is NULL, those of all ports. */
void ronic_queue_drain(struct ronic_fabric *fabric, struct ronic_port *port)
{
	GQueue *writes = port ? &port->writes : &fabric->writes;

	if (!writes->length)
		return;
	while (writes->length)
		force(oldest(writes));
	settle(fabric);
}

void ronic_port_cancel(struct ronic_port *port)
{
	while (port->writes.length)
		dequeue(oldest(&port->writes), RONIC_TRACE_CANCELLED);
	settle(port->fabric);
}

bool ronic_port_landed(const struct ronic_port *port, u64 ticket)
{
	const struct write *write = oldest(&port->lanes[0]);

	if (!(ticket & RONIC_TICKET_RELAXED))
		return !write || write->ticket > ticket;

	for (GList *link = port->writes.tail; link; link = link->prev) {
		write = link->data;
		if (write->ticket <= ticket)
			return write->ticket != ticket;
	}
	return true;
}

bool ronic_port_congested(const struct ronic_port *port)
{
	return port->congested;
}
