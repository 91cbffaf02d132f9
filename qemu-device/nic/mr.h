/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Protection domains, memory regions and memory windows.
 */
#ifndef RONIC_MR_H
#define RONIC_MR_H

#include "nic/buffer.h"
#include "nic/payload.h"

#define RONIC_MAX_FAST_REG_PAGES	1024

struct ronic_qp;

struct ronic_pd {
	struct ronic_nic *nic;
	u32 context;
	u32 users;
};

/* A region, or a window. */
struct ronic_mr {
	struct ronic_pd *pd;
	u32 key;
	u32 access;
	u64 iova;
	u64 length;
	enum ronic_mr_type type;
	bool valid;

	struct ronic_buffer buffer;	/* of a region */
	u32 windows;			/* bound to it */

	struct ronic_mr *region;	/* of a bound window */
	u64 region_offset;
	u64 qp_serial;			/* of the QP that bound it */
};

void ronic_mr_free(void *object);

/* Check a peer's access. One of no bytes needs no key. */
bool ronic_key_resolve(const struct ronic_qp *qp, u32 key, u64 addr, u32 length,
		       u32 access, struct ronic_span *span);
/* Check a peer's right to a whole region. */
bool ronic_key_allows(const struct ronic_qp *qp, u32 key, u32 access);
/*
 * Check local access to a range within a scatter list, which must be that long,
 * and fill in at most one span for each element.
 */
bool ronic_sgl_resolve(const struct ronic_pd *pd, const struct ronic_sge *sge,
		       u32 offset, u32 length, u32 access,
		       struct ronic_span *span);
u64 ronic_sgl_length(const struct ronic_sge *sge, u32 count);

/* Work requests. Each returns false, and changes nothing, if it is refused. */
bool ronic_key_invalidate(const struct ronic_qp *qp, u32 key, bool remote);
bool ronic_key_bind(const struct ronic_qp *qp, const struct ronic_sqe_bind *bind);
bool ronic_key_register(const struct ronic_qp *qp,
			const struct ronic_sqe_reg *reg);

/* For mr.c and key.c. */
struct ronic_mr *ronic_mr_find(const struct ronic_nic *nic, u32 key);
bool ronic_mr_range_is_valid(u64 iova, u64 length, u32 access);
void ronic_mr_invalidate(struct ronic_mr *mr);

static inline bool ronic_mr_is_window(const struct ronic_mr *mr)
{
	return mr->type == RONIC_MR_WINDOW_1 || mr->type == RONIC_MR_WINDOW_2;
}

#endif /* RONIC_MR_H */
