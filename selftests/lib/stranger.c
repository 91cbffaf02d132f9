// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <grp.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "stranger.h"

#define NOBODY		65534

void become_stranger(void)
{
	must_0(setgroups(0, NULL));
	must_0(setresgid(NOBODY, NOBODY, NOBODY));
	must_0(setresuid(NOBODY, NOBODY, NOBODY));
	/* Or it could not read its own files in /proc. */
	must_0(prctl(PR_SET_DUMPABLE, 1));
}

static void *allocate(struct ibv_pd *pd, void *context, size_t size,
		      size_t alignment, uint64_t type)
{
	struct rings *rings = context;
	void *memory = NULL;

	must(rings->count < MAX_RINGS);
	must_0(posix_memalign(&memory, alignment, size));
	rings->ring[rings->count++] = (struct buf){ memory, size };
	return memory;
}

/* The test may still look at it. */
static void keep(struct ibv_pd *pd, void *context, void *memory, uint64_t type)
{
}

struct nic *nic_showing_rings(const struct nic *nic, struct rings *rings)
{
	struct nic *shown = must(malloc(sizeof(*shown)));
	struct ibv_parent_domain_init_attr attr = {
		.pd = nic->pd,
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = allocate,
		.free = keep,
		.pd_context = rings,
	};

	*shown = *nic;
	shown->pd = must(ibv_alloc_parent_domain(nic->ctx, &attr));
	return shown;
}

struct ibv_cq *cq_showing_ring(const struct nic *shown, int depth)
{
	struct ibv_cq_init_attr_ex attr = {
		.cqe = depth,
		.comp_mask = IBV_CQ_INIT_ATTR_MASK_PD,
		.parent_domain = shown->pd,
	};

	return ibv_cq_ex_to_cq(must(ibv_create_cq_ex(shown->ctx, &attr)));
}
