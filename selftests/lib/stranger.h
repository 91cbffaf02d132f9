/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Processes of an unprivileged user, and a view of the rings that they own.
 */
#ifndef RONIC_SELFTESTS_STRANGER_H
#define RONIC_SELFTESTS_STRANGER_H

#include "lib.h"

/* Gives up root and every capability, for good. */
void become_stranger(void);

#define MAX_RINGS	8

/* In the order of their creation. */
struct rings {
	int count;
	struct buf ring[MAX_RINGS];
};

/* The same NIC with a parent domain, whose rings are noted in @rings. */
struct nic *nic_showing_rings(const struct nic *nic, struct rings *rings);
struct ibv_cq *cq_showing_ring(const struct nic *shown, int depth);

#endif /* RONIC_SELFTESTS_STRANGER_H */
