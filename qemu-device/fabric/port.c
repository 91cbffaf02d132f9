// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Fabrics, their ports, and what is set on a port.
 */
#include "fabric/internal.h"

struct ronic_fabric *ronic_fabric_new(void)
{
	struct ronic_fabric *fabric = g_new0(struct ronic_fabric, 1);

	fabric->deadline = RONIC_NEVER;
	fabric->footprint = ronic_footprint_new();
	return fabric;
}

void ronic_fabric_free(struct ronic_fabric *fabric)
{
	g_hash_table_unref(fabric->footprint);
	g_free(fabric);
}

struct ronic_port *ronic_port_new(struct ronic_fabric *fabric,
				  struct ronic_host *host)
{
	struct ronic_port *port = g_new0(struct ronic_port, 1);

	port->fabric = fabric;
	port->host = host;
	port->max_payload = 128;
	port->max_read_request = 512;
	port->stall_in = UINT64_MAX;
	port->holds = g_sequence_new(NULL);
	port->stalls = g_sequence_new(NULL);
	port->next = fabric->ports;
	fabric->ports = port;
	return port;
}

void ronic_port_free(struct ronic_port *port)
{
	struct ronic_port **link = &port->fabric->ports;

	port->congested = false;	/* so that its host is not kicked */
	ronic_port_cancel(port);
	while (*link != port)
		link = &(*link)->next;
	*link = port->next;
	ronic_trace_detach(port);
	g_sequence_free(port->holds);
	g_sequence_free(port->stalls);
	g_free(port);
}

void ronic_port_set(struct ronic_port *port,
		    const struct ronic_fabric_settings *settings)
{
	/* This decides a write's lane, and an AXI ID must not be in two. */
	if (settings->reorder != port->settings.reorder)
		ronic_queue_drain(port->fabric, port);
	if (settings->stall_every != port->settings.stall_every)
		port->stall_in = settings->stall_every ?: UINT64_MAX;
	port->settings = *settings;
}

/* The guest can write reserved values into the size fields. */
static u16 valid_size(u16 size)
{
	return 1U << (g_bit_storage(CLAMP(size, 128, RONIC_TLP_BOUNDARY)) - 1);
}

void ronic_port_configure(struct ronic_port *port,
			  const struct ronic_pcie_config *config)
{
	/* A port's queued writes all have its present ID. */
	if (config->requester_id != port->requester_id)
		ronic_queue_drain(port->fabric, port);
	port->requester_id = config->requester_id;
	port->max_payload = valid_size(config->max_payload);
	port->max_read_request = valid_size(config->max_read_request);
	port->enabled = (config->relaxed_ordering ? RONIC_TLP_RO : 0) |
			(config->ido ? RONIC_TLP_IDO : 0);
}

const struct ronic_port_stats *ronic_port_stats(const struct ronic_port *port)
{
	return &port->stats;
}
