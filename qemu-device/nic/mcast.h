/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Multicast groups.
 */
#ifndef RONIC_MCAST_H
#define RONIC_MCAST_H

#include "base.h"

/* The kernel's QPs have groups of their own, so that users cannot take its places. */
#define RONIC_MAX_MCAST_GROUPS	1024
#define RONIC_MAX_MCAST_QPS	64

struct ronic_nic;
struct ronic_qp;

struct ronic_mcast_group {
	u8 gid[16];		/* first, as it is the key of the table */
	u32 count;
	struct ronic_qp *qps[RONIC_MAX_MCAST_QPS];
};

void ronic_mcast_init(struct ronic_nic *nic);
void ronic_mcast_free(struct ronic_nic *nic);
void ronic_mcast_detach_all(struct ronic_qp *qp);

#endif /* RONIC_MCAST_H */
