/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Differences between kernel versions. compat.mk finds the RONIC_HAVE_ macros.
 */
#ifndef RONIC_COMPAT_H
#define RONIC_COMPAT_H

#include <rdma/ib_umem.h>
#include <rdma/ib_verbs.h>

/* The DMA block iterators moved out of ib_umem.h, in stable kernels too. */
#ifndef rdma_umem_for_each_dma_block
#include <rdma/iter.h>
#endif

#ifndef RONIC_HAVE_UMEM_GET_VA
#define ib_umem_get_va ib_umem_get
#endif

/* Whether the core turns the net device's changes into port events. */
#define RONIC_CORE_SENDS_PORT_EVENTS __is_defined(RONIC_HAVE_PORT_EVENTS)

/* These two verbs have the newest prototypes. Older kernels get adapters. */
struct ib_dmah;
struct ib_mr *ronic_reg_user_mr(struct ib_pd *pd, u64 start, u64 length,
				u64 iova, int access, struct ib_dmah *dmah,
				struct ib_udata *udata);
int ronic_resize_cq(struct ib_cq *ibcq, unsigned int cqe,
		    struct ib_udata *udata);

#ifdef RONIC_HAVE_DMAH
#define ronic_reg_user_mr_op ronic_reg_user_mr
#else
static inline struct ib_mr *ronic_reg_user_mr_op(struct ib_pd *pd, u64 start,
						 u64 length, u64 iova,
						 int access,
						 struct ib_udata *udata)
{
	return ronic_reg_user_mr(pd, start, length, iova, access, NULL, udata);
}
#endif

#ifdef RONIC_HAVE_RESIZE_USER_CQ
#define ronic_resize_cq_op ronic_resize_cq

/* No consumer in such a kernel resizes a CQ, but the selftests' module does. */
static inline int ib_resize_cq(struct ib_cq *cq, int cqe)
{
	return cq->device->ops.resize_user_cq(cq, cqe, NULL);
}
#else
#define resize_user_cq resize_cq

static inline int ronic_resize_cq_op(struct ib_cq *ibcq, int cqe,
				     struct ib_udata *udata)
{
	return ronic_resize_cq(ibcq, cqe, udata);
}
#endif

#endif /* RONIC_COMPAT_H */
