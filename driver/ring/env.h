/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * All that differs between the kernel and the provider for the code in this
 * directory, which is written in the kernel's dialect.
 *
 * The device is a thread of the hypervisor, so the barriers that order two CPUs
 * are enough, even in a guest that has only one.
 */
#ifndef RONIC_RING_ENV_H
#define RONIC_RING_ENV_H

#ifdef __KERNEL__

#include <linux/io.h>
#include <linux/string.h>
#include <rdma/ib_verbs.h>

#define RONIC_VERBS(name)		IB_##name
#define RONIC_VERBS_WC_WITH_INV		IB_WC_WITH_INVALIDATE
#define RONIC_VERBS_WC_REG_MR		IB_WC_REG_MR
#define ronic_verbs_sge			ib_sge
#define ronic_verbs_recv_wr		ib_recv_wr

/* Later accesses stay after the load. */
#define ronic_load_acquire(p)		virt_load_acquire(p)
/* Earlier accesses stay before the store. */
#define ronic_store_release(p, v)	virt_store_release(p, v)
/* Even a later load stays after an earlier store. */
#define ronic_full_barrier()		virt_mb()

/* Follows all earlier stores to memory. */
static inline void ronic_write_mmio(void __iomem *addr, u64 value)
{
	writeq(value, addr);
}

#else

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <infiniband/verbs.h>
#include <linux/types.h>
#include <util/compiler.h>
#include <util/mmio.h>
#include <util/udma_barrier.h>

typedef __u8 u8;
typedef __u32 u32;
typedef __u64 u64;
typedef __s32 s32;

#define __iomem
#define cpu_to_le32(x)			htole32(x)
#define cpu_to_le64(x)			htole64(x)
#define le32_to_cpu(x)			le32toh(x)

#define RONIC_VERBS(name)		IBV_##name
#define RONIC_VERBS_WC_WITH_INV		IBV_WC_WITH_INV
#define RONIC_VERBS_WC_REG_MR		IBV_WC_DRIVER1	/* never seen */
#define ronic_verbs_sge			ibv_sge
#define ronic_verbs_recv_wr		ibv_recv_wr

#define ronic_load_acquire(p)		__atomic_load_n(p, __ATOMIC_ACQUIRE)
#define ronic_store_release(p, v)	__atomic_store_n(p, v, __ATOMIC_RELEASE)
#define ronic_full_barrier()		__atomic_thread_fence(__ATOMIC_SEQ_CST)

/*
 * Follows all earlier stores to memory.
 *
 * TCG lets only the last instruction of a block reach a device. For any other it
 * leaves the block and runs that instruction alone, every time, which costs as
 * much as a short message. A string instruction always ends its block.
 */
static inline void ronic_write_mmio(void *addr, u64 value)
{
	udma_to_device_barrier();
#ifdef __x86_64__
	u64 count = 1;

	asm volatile("rep stosq" : "+D"(addr), "+c"(count) : "a"(value) : "memory");
#else
	mmio_write64(addr, value);
#endif
}

#endif /* __KERNEL__ */

#endif /* RONIC_RING_ENV_H */
