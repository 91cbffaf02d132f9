/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The x86 translator's helper for software interrupts, and the function that
 * the linker puts in front of it.
 */
#ifndef HW_RONIC_TCG_INT3_H
#define HW_RONIC_TCG_INT3_H

G_NORETURN void helper_raise_interrupt(CPUArchState *env, int vector, int size);
G_NORETURN void __wrap_helper_raise_interrupt(CPUArchState *env, int vector,
                                              int size);

#endif /* HW_RONIC_TCG_INT3_H */
