/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What differs between versions of QEMU.
 */
#ifndef HW_RONIC_COMPAT_H
#define HW_RONIC_COMPAT_H

#define RONIC_QEMU_SINCE(major, minor) \
    (QEMU_VERSION_MAJOR * 100 + QEMU_VERSION_MINOR >= (major) * 100 + (minor))

#if RONIC_QEMU_SINCE(11, 0)
#include "hw/core/qdev-properties.h"
#include "hw/core/qdev-properties-system.h"
#include "system/memory_cached.h"
#else
#include "hw/qdev-properties.h"
#include "hw/qdev-properties-system.h"
#endif

#if RONIC_QEMU_SINCE(10, 1)
#include "system/address-spaces.h"
#else
#include "exec/address-spaces.h"
#endif

#if RONIC_QEMU_SINCE(11, 1)
#include "accel/tcg/cpu-loop.h"
#else
#include "exec/cpu-common.h"
#endif

#if RONIC_QEMU_SINCE(10, 1)
#include "accel/tcg/cpu-ldst-common.h"
#include "accel/tcg/cpu-mmu-index.h"
#else
#include "exec/memopidx.h"
/* Its header is only for code that is compiled for one target. */
uint8_t cpu_ldb_code_mmu(CPUArchState *env, vaddr addr, MemOpIdx oi,
                         uintptr_t ra);
#endif

#if !RONIC_QEMU_SINCE(10, 2)
#define queue_tb_flush tb_flush
#endif

/* The second argument of class_init. */
#if RONIC_QEMU_SINCE(10, 1)
typedef const void RonicClassData;
#else
typedef void RonicClassData;
#endif

/*
 * Room for what pcie-root-port adds to PCIESlot, in a struct that QEMU keeps
 * private.  QOM asserts that a subtype is no smaller than its parent.
 */
#define RONIC_ROOT_PORT_PRIVATE_SIZE 128

#endif /* HW_RONIC_COMPAT_H */
