/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Not part of the device: a guard against a race in multi-threaded TCG.
 *
 * TCG drops the translations of a byte before it carries out a store to it.  A
 * vCPU that translates in between keeps the old instruction for good.  Linux
 * patches its code by way of an int3, and oopses if it meets that int3 after
 * the patch is done.  Any static key, tracepoint or module can cause this.
 *
 * Of such a patch only the int3 can stay behind, since the last store is the
 * one that replaces it.  So check each int3 against memory.  The opposite case
 * remains: a breakpoint that is set in running code can be missed.
 */
#include "qemu/osdep.h"
#include "exec/tb-flush.h"
#include "hw/core/cpu.h"
#include "compat.h"
#include "tcg_int3.h"

#define INT3_VECTOR 3
#define INT3_OPCODE 0xcc

/* Fetch it as the translator would, through any nested page tables too. */
static uint8_t current_opcode(CPUState *cpu)
{
    MemOpIdx access = make_memop_idx(MO_UB, cpu_mmu_index(cpu, true));

    return cpu_ldb_code_mmu(cpu_env(cpu), cpu->cc->get_pc(cpu), access, 0);
}

void __wrap_helper_raise_interrupt(CPUArchState *env, int vector, int size)
{
    CPUState *cpu = current_cpu;

    if (vector == INT3_VECTOR && size == 1 &&
        current_opcode(cpu) != INT3_OPCODE) {
        /* The CPU's state is that before the instruction: start it again. */
        queue_tb_flush(cpu);
        cpu_loop_exit(cpu);
    }
    helper_raise_interrupt(env, vector, size);
}
