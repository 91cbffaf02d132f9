// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A TLP as a line of text. No column is ever empty or contains a space.
 */
#include "ronic-trace.h"

static const char *const types[] = {
	[RONIC_TRACE_WRITE]		= "write",
	[RONIC_TRACE_READ]		= "read",
	[RONIC_TRACE_ATOMIC]		= "atomic",
	[RONIC_TRACE_COMPLETION]	= "cpl",
};

static const char *const cargoes[] = {
	[RONIC_TRACE_PAYLOAD]		= "payload",
	[RONIC_TRACE_READ_RESPONSE]	= "read-response",
	[RONIC_TRACE_FRAME]		= "frame",
	[RONIC_TRACE_CQE]		= "cqe",
	[RONIC_TRACE_EQE]		= "eqe",
	[RONIC_TRACE_MSIX]		= "msi-x",
	[RONIC_TRACE_CONTROL]		= "control",
	[RONIC_TRACE_ATOMIC_TARGET]	= "atomic",
	[RONIC_TRACE_READ_SOURCE]	= "read-source",
	[RONIC_TRACE_WQE]		= "wqe",
	[RONIC_TRACE_INDEX]		= "index",
	[RONIC_TRACE_SEND_SOURCE]	= "send-source",
	[RONIC_TRACE_RECEIVE_WQE]	= "receive-wqe",
};

static const char *const attributes[] = {
	[0]					= "-",
	[RONIC_TRACE_RO]			= "RO",
	[RONIC_TRACE_IDO]			= "IDO",
	[RONIC_TRACE_RO | RONIC_TRACE_IDO]	= "RO+IDO",
};

const char *type_name(const struct tlp *tlp)
{
	return types[tlp->r.type];
}

const char *cargo_name(const struct tlp *tlp)
{
	return cargoes[tlp->r.cargo];
}

const char *requester_name(const struct tlp *tlp)
{
	static char name[8];
	unsigned int id = tlp->r.requester;

	snprintf(name, sizeof(name), "%02x:%02x.%x", id >> 8, id >> 3 & 0x1f, id & 7);
	return name;
}

const char *ordering_name(const struct tlp *tlp)
{
	if (tlp->r.type != RONIC_TRACE_WRITE)
		return type_name(tlp);
	return tlp->r.arrived & RONIC_TRACE_RO ? "relaxed" : "strict";
}

const char *note(const struct tlp *tlp)
{
	if (tlp->fate == FATE_CANCELLED)
		return "cancelled";
	if (tlp->r.flags & RONIC_TRACE_STALLED)
		return "stalled";
	if (tlp->r.flags & RONIC_TRACE_TORN)
		return "torn";
	if (tlp->r.flags & RONIC_TRACE_HELD)
		return "held";
	if (tlp->r.flags & RONIC_TRACE_EARLY)
		return "early";
	return tlp->r.event == RONIC_TRACE_ISSUED ? "blocked" : "-";
}

void print_heading(void)
{
	printf("%9s %12s %12s %-7s %-6s %-13s %14s %4s %-6s %-7s %2s %6s %10s %8s %s\n",
	       "TLP", "ISSUED", "LANDED", "FROM", "TYPE", "CARGO", "ADDRESS",
	       "LEN", "SENT", "ARRIVED", "ID", "QUEUE", "OPERATION", "OFFSET",
	       "NOTE");
}

void print_tlp(const struct tlp *tlp)
{
	const struct ronic_trace_record *r = &tlp->r;
	char landed[24] = "-", id[4] = "-";

	if (tlp->fate == FATE_LANDED)
		snprintf(landed, sizeof(landed), "%" PRIu64, tlp->ended);
	if (r->flags & RONIC_TRACE_AXI && r->type == RONIC_TRACE_WRITE)
		snprintf(id, sizeof(id), "%u", r->axi_id);
	printf("%9" PRIu64 " %12" PRIu64 " %12s ", r->number, r->time, landed);
	printf("%s %-6s %-13s %#14" PRIx64 " %4u ", requester_name(tlp),
	       type_name(tlp), cargo_name(tlp), r->address, r->length);
	printf("%-6s %-7s %2s %6u %10u %8u %s\n", attributes[r->sent],
	       attributes[r->arrived], id, r->queue, r->operation, r->offset,
	       note(tlp));
}

static void dump_tlp(struct tlp *tlp, void *unused)
{
	print_tlp(tlp);
}

enum status dump(struct reader *reader, GError **err)
{
	static const struct visitor visitor = { .retire = dump_tlp };

	print_heading();
	return reader_run(reader, &visitor, NULL, err) ? STATUS_CLEAN :
							 STATUS_TROUBLE;
}
