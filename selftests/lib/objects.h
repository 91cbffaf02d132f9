/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The smallest object of each kind, for tests that count them.
 */
#ifndef RONIC_SELFTESTS_OBJECTS_H
#define RONIC_SELFTESTS_OBJECTS_H

#include "lib.h"

/* How many pages the device lists for all processes together. */
#define LISTED_PAGES	(1U << 25)

/* What objects are made of: a context on ronic0 with a PD, a CQ and a region. */
struct stock {
	struct nic *nic;
	struct ibv_cq *cq;
	struct buf buf;
};

struct stock stock_open(void);

/* Both return what their verbs do. */
struct kind {
	const char *name;
	void *(*create)(const struct stock *stock);
	int (*destroy)(void *object);
};

extern const struct kind kind_pd, kind_cq, kind_qp, kind_srq, kind_mr, kind_mw,
			 kind_ah;

union ibv_gid multicast_gid(int n);
/* Registers what processes have not @taken of LISTED_PAGES. Returns a region. */
struct ibv_mr *take_all_pages(const struct nic *nic, size_t taken);

/* The pages that this process has pinned, in bytes. */
size_t pinned_bytes(void);
/* As text, all that the kernel and the device hold on a NIC's account. */
char *holdings(const char *name);

#endif /* RONIC_SELFTESTS_OBJECTS_H */
