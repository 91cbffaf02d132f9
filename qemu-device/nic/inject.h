/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Faults on demand: when one strikes, and what those that hit a request do.
 */
#ifndef RONIC_INJECT_H
#define RONIC_INJECT_H

#include "nic/settings.h"

#define RONIC_NETWORK_FAULTS	(RONIC_FRAME_FAULTS | 1U << RONIC_FAULT_BOUNCE)

struct ronic_nic;
struct ronic_qp;
struct ronic_request;
struct ronic_wqe;

/* All but in_use start again whenever a setting changes. */
struct ronic_injector {
	u64 chances[RONIC_NUM_FAULTS];
	u32 struck;		/* a bit for each fault that has */
	u64 choice;		/* the last one's, for its details */
	bool in_use;		/* a process has opened the device since its reset */
};

/* Counts a chance for a fault. Returns whether it strikes. */
bool ronic_strikes(struct ronic_nic *nic, enum ronic_fault fault);
/* For a send request that was just fetched. */
void ronic_inject_request(struct ronic_qp *qp, struct ronic_wqe *wqe);
/* Whether to fail this command. */
bool ronic_inject_command(struct ronic_nic *nic,
			  const struct ronic_request *request);
/* The interface version to claim. */
u32 ronic_inject_version(const struct ronic_nic *nic);

#endif /* RONIC_INJECT_H */
