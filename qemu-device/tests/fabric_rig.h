/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A fabric with a few ports, some RAM and a clock that only the test moves.
 */
#ifndef RONIC_FABRIC_RIG_H
#define RONIC_FABRIC_RIG_H

#include "nic/settings.h"

#define RIG_PORTS	3
#define RIG_RAM		(4U << 20)

struct rig_port {
	struct ronic_host host;
	struct rig *rig;
	struct ronic_port *port;
	struct ronic_settings settings;
	struct ronic_pcie_config config;
	u32 operations[RONIC_NUM_CARGO_KINDS];
	unsigned int kicks, interrupts, warnings;
	u64 last_ticket;
};

struct rig {
	struct ronic_fabric *fabric;
	struct rig_port ports[RIG_PORTS];
	u8 *ram;			/* at address 0 */
	u64 now;
	u64 map_limit;			/* if not 0, no mapping crosses one */
	unsigned int maps, clock_reads;
	int mapped;
	/* Optional: called around each store, and for each MSI-X message. */
	void (*storing)(struct rig *rig);
	void (*stored)(struct rig *rig, u64 addr, u64 len);
	void (*interrupted)(struct rig *rig, unsigned int vector);
};

/* Settings are like "profile=hostile seed=3". Ports have RO on and IDO off. */
void fabric_rig_init(struct rig *rig, const char *settings);
void fabric_rig_destroy(struct rig *rig);
void fabric_rig_set(struct rig_port *p, const char *settings);
void fabric_rig_enable(struct rig_port *p, bool relaxed_ordering, bool ido);
/* Move the clock on, stopping at each of the fabric's deadlines. */
void fabric_rig_wait(struct rig *rig, u64 time);
/* One operation, a page at a time, whose bytes all have one value. */
void fabric_rig_fill(struct rig_port *p, enum ronic_cargo_kind kind,
		     bool relaxed, u64 addr, u32 len, u8 value);
bool fabric_rig_holds(const struct rig *rig, u64 addr, u32 len, u8 value);

#endif /* RONIC_FABRIC_RIG_H */
