/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The NIC, as its host sees it.
 */
#ifndef RONIC_NIC_H
#define RONIC_NIC_H

#include "fabric/fabric.h"
#include "nic/settings.h"

struct ronic_nic;

/* Copies the settings. Fails if a file that they name cannot be written. */
struct ronic_nic *ronic_nic_new(struct ronic_host *host,
				struct ronic_fabric *fabric,
				const struct ronic_settings *settings,
				const u8 mac[6], GError **err);
void ronic_nic_free(struct ronic_nic *nic);
/* Destroy every object and cancel all DMA. Settings stay. */
void ronic_nic_reset(struct ronic_nic *nic);
/* Tell the driver, and do nothing more until a reset. */
void ronic_nic_halt(struct ronic_nic *nic);

const struct ronic_settings *ronic_nic_settings(const struct ronic_nic *nic);
/* Change a setting at run time. */
bool ronic_nic_set(struct ronic_nic *nic, const struct ronic_setting *setting,
		   const char *text, GError **err);
/* Call after a reset, and after each write to configuration space. */
void ronic_nic_configure(struct ronic_nic *nic,
			 const struct ronic_pcie_config *config);

/* Accesses of any size and offset are safe; wrong ones are guest errors. */
u64 ronic_nic_reg_read(struct ronic_nic *nic, u64 offset, unsigned int size);
void ronic_nic_reg_write(struct ronic_nic *nic, u64 offset, u64 value,
			 unsigned int size);
u64 ronic_nic_doorbell_read(struct ronic_nic *nic, u64 offset,
			    unsigned int size);
void ronic_nic_doorbell_write(struct ronic_nic *nic, u64 offset, u64 value,
			      unsigned int size);

/*
 * A frame from the wire. Returns false to refuse it until rx_ready(). It never
 * transmits: answers wait for ronic_nic_run(), so that they coalesce.
 */
bool ronic_nic_receive(struct ronic_nic *nic, const u8 *frame, size_t len);
void ronic_nic_tx_ready(struct ronic_nic *nic);
/* The carrier starts up. */
void ronic_nic_set_carrier(struct ronic_nic *nic, bool up);

/* Each does a bounded amount of work, and kicks the host if more is left. */
void ronic_nic_run(struct ronic_nic *nic);
void ronic_nic_timer(struct ronic_nic *nic);

#endif /* RONIC_NIC_H */
