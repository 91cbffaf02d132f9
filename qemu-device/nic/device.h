/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The state of one NIC.
 */
#ifndef RONIC_DEVICE_H
#define RONIC_DEVICE_H

#include <sys/queue.h>

#include "abi/ronic_cmds.h"
#include "abi/ronic_regs.h"
#include "check/check.h"
#include "nic/engine.h"
#include "nic/eq.h"
#include "nic/inject.h"
#include "nic/nic.h"
#include "nic/port.h"
#include "nic/table.h"
#include "nic/timer.h"
#include "transport/link.h"

/* Each of these is there once for the kernel, and once for all users. */
#define RONIC_MAX_PD		65536
#define RONIC_MAX_MR		262144
#define RONIC_MAX_CQ		65536
#define RONIC_MAX_QP		65536
#define RONIC_MAX_SRQ		65536
#define RONIC_MAX_PAGES		(1U << 25)	/* in all page lists */

/* The most that a NIC allocates; tests/test_limits.c derives it from the limits. */
#define RONIC_MEMORY_BOUND	(1536ULL << 20)

#define ronic_container_of(ptr, type, member) \
	((type *)((char *)(ptr) - offsetof(type, member)))

struct ronic_command_queue {
	u64 base;
	u32 producer;
	u32 consumer;
};

struct ronic_nic {
	struct ronic_host *host;
	struct ronic_fabric *fabric;
	struct ronic_port *dma;
	struct ronic_engine engine;
	struct ronic_link link;
	struct ronic_check *check;	/* NULL unless checking is on */
	bool relaxed_ordering;

	GSequence *timers;
	u64 first_timer;	/* no timer is due before this */
	u64 host_deadline;

	/* What a reset clears. */
	bool fatal;
	struct ronic_command_queue commands;
	struct ronic_ether_port port;
	struct ronic_eq eqs[RONIC_NUM_VECTORS];
	struct ronic_table pds, mrs, cqs, srqs, qps;
	GHashTable *multicast_groups[2];	/* of users, and of the kernel */
	u32 pages[2];		/* likewise */
	u32 wqes;		/* fetched, and not yet completed */

	u64 serial;		/* tells apart objects that had the same number */
	u64 counters[RONIC_NUM_COUNTERS];
	struct ronic_injector injector;
	struct ronic_blame blame;
	struct ronic_settings settings;
};

static inline u64 ronic_now(struct ronic_nic *nic)
{
	return nic->host->now(nic->host);
}

static inline void ronic_count(struct ronic_nic *nic, enum ronic_counter which)
{
	nic->counters[which]++;
}

void ronic_guest_error(struct ronic_nic *nic, const char *format, ...)
	G_GNUC_PRINTF(2, 3);

/* Logs why a command is invalid, and is the status to answer with. */
#define ronic_invalid(nic, ...) \
	(ronic_guest_error(nic, __VA_ARGS__), RONIC_CMD_INVALID)

#endif /* RONIC_DEVICE_H */
