// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The life of a NIC: creation, reset and settings.
 */
#include "nic/cq.h"
#include "nic/device.h"
#include "nic/mcast.h"
#include "nic/mr.h"
#include "nic/qp.h"
#include "transport/pcap.h"

void ronic_guest_error(struct ronic_nic *nic, const char *format, ...)
{
	char message[400];
	va_list args;

	va_start(args, format);
	g_vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	ronic_count(nic, RONIC_CNT_GUEST_ERRORS);
	nic->host->guest_error(nic->host, message);
}

static void start(struct ronic_nic *nic)
{
	nic->commands = (struct ronic_command_queue){};
	ronic_ether_port_init(nic);
	ronic_table_init(&nic->pds, 1, RONIC_MAX_PD);
	ronic_table_init(&nic->mrs, 1, RONIC_MAX_MR);
	ronic_table_init(&nic->cqs, 1, RONIC_MAX_CQ);
	ronic_table_init(&nic->srqs, 1, RONIC_MAX_SRQ);
	ronic_table_init(&nic->qps, RONIC_GSI_QPN + 1, RONIC_MAX_QP);
	ronic_mcast_init(nic);
	nic->injector.in_use = false;
}

/* Users first, so that each finds what it refers to. */
static void stop(struct ronic_nic *nic)
{
	ronic_mcast_free(nic);
	ronic_table_destroy(&nic->qps, ronic_qp_free);
	ronic_table_destroy(&nic->srqs, ronic_srq_free);
	ronic_table_destroy(&nic->cqs, ronic_cq_free);
	ronic_table_destroy(&nic->mrs, ronic_mr_free);
	ronic_table_destroy(&nic->pds, g_free);
	ronic_eqs_free(nic);
	ronic_link_cancel(nic);
	ronic_port_cancel(nic->dma);
}

void ronic_nic_reset(struct ronic_nic *nic)
{
	stop(nic);
	start(nic);
	nic->fatal = false;
	ronic_engine_defer(nic);
}

void ronic_nic_halt(struct ronic_nic *nic)
{
	ronic_event_raise(nic, &nic->port.events, RONIC_EVENT_DEVICE_FATAL);
	ronic_port_flush(nic->dma);
	ronic_nic_reset(nic);
	nic->fatal = true;
}

static void announce_breaks(struct ronic_nic *nic)
{
	g_autofree char *names = NULL, *message = NULL;

	names = ronic_setting_format(ronic_setting_find("break"),
				     &nic->settings);
	message = g_strconcat("deliberately faulty hardware is on: ", names,
			      NULL);
	nic->host->warn(nic->host, message);
}

struct ronic_nic *ronic_nic_new(struct ronic_host *host,
				struct ronic_fabric *fabric,
				const struct ronic_settings *settings,
				const u8 mac[6], GError **err)
{
	struct ronic_nic *nic = g_new0(struct ronic_nic, 1);

	nic->host = host;
	nic->fabric = fabric;
	nic->settings = *settings;
	nic->dma = ronic_port_new(fabric, host);
	nic->timers = g_sequence_new(NULL);
	nic->first_timer = RONIC_NEVER;
	nic->host_deadline = RONIC_NEVER;
	ronic_port_set(nic->dma, &settings->fabric);
	ronic_engine_init(&nic->engine);
	ronic_link_init(nic, mac);
	start(nic);

	if (*settings->trace &&
	    !ronic_port_trace(nic->dma, settings->trace, err))
		goto err_free;
	if (*settings->pcap) {
		nic->link.pcap = ronic_pcap_open(settings->pcap, err);
		if (!nic->link.pcap)
			goto err_free;
	}
	if (*settings->report && !ronic_check_start(nic, err))
		goto err_free;
	if (settings->fabric.broken)
		announce_breaks(nic);
	return nic;

err_free:
	ronic_nic_free(nic);
	return NULL;
}

void ronic_nic_free(struct ronic_nic *nic)
{
	ronic_check_finish(nic);
	stop(nic);
	ronic_check_free(nic);
	if (nic->link.pcap)
		ronic_pcap_close(nic->link.pcap, nic->host);
	ronic_port_free(nic->dma);
	g_sequence_free(nic->timers);
	g_free(nic);
}

const struct ronic_settings *ronic_nic_settings(const struct ronic_nic *nic)
{
	return &nic->settings;
}

bool ronic_nic_set(struct ronic_nic *nic, const struct ronic_setting *setting,
		   const char *text, GError **err)
{
	u64 broken = nic->settings.fabric.broken;

	if (setting->flags & RONIC_SETTING_FIXED) {
		g_set_error(err, G_OPTION_ERROR, G_OPTION_ERROR_FAILED,
			    "%s: cannot change at run time", setting->name);
		return false;
	}
	if (!ronic_setting_parse(setting, &nic->settings, text, err))
		return false;

	if (nic->settings.fabric.broken & ~broken)
		announce_breaks(nic);
	ronic_port_set(nic->dma, &nic->settings.fabric);
	nic->injector = (struct ronic_injector){ .in_use = nic->injector.in_use };
	ronic_link_update(nic);
	ronic_engine_defer(nic);
	return true;
}

void ronic_nic_configure(struct ronic_nic *nic,
			 const struct ronic_pcie_config *config)
{
	nic->relaxed_ordering = config->relaxed_ordering;
	ronic_port_configure(nic->dma, config);
}
