/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Not part of the device: a guard against a race in multi-threaded TCG.
 *
 * TCG drops the translations of a byte before it carries out a store to it.  A
 * vCPU that translates in between keeps the old instruction for good.  Linux
 * patches its code by way of an int3, and oopses if it meets that int3 after
 * the patch is done.  Any static key, tracepoint or module can cause this.
 *
 * The int3 is the only instruction that can stay behind, since the last store
 * of a patch is the one that replaces it.  So check each one against memory.
 */
#include "qemu/osdep.h"
#include "exec/tb-flush.h"
#include "hw/core/cpu.h"
#include "compat.h"
#include "tcg_int3.h"

#define INT3_VECTOR 3
#define INT3_OPCODE 0xcc

static bool int3_is_gone(CPUState *cpu)
{
    uint8_t opcode;

    return !cpu_memory_rw_debug(cpu, cpu->cc->get_pc(cpu), &opcode, 1, false) &&
           opcode != INT3_OPCODE;
}

void __wrap_helper_raise_interrupt(CPUArchState *env, int vector, int size)
{
    CPUState *cpu = current_cpu;

    if (vector == INT3_VECTOR && size == 1 && int3_is_gone(cpu)) {
        /* The CPU's state is that before the instruction: start it again. */
        queue_tb_flush(cpu);
        cpu_loop_exit(cpu);
    }
    helper_raise_interrupt(env, vector, size);
}
