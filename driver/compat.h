/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Differences between kernel versions.
 */
#ifndef RONIC_COMPAT_H
#define RONIC_COMPAT_H

#include <rdma/ib_umem.h>

/* The DMA block iterators moved out of ib_umem.h, in stable kernels too. */
#ifndef rdma_umem_for_each_dma_block
#include <rdma/iter.h>
#endif

#endif /* RONIC_COMPAT_H */
