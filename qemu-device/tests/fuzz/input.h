/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A fuzzer's input is a series of steps of one size, so that a change to one
 * leaves the meaning of the others alone. A step's bytes make choices. Zeros,
 * which also follow its end, choose what is right and usual; random bytes
 * choose what is nearly right. So no fuzzer needs seeds.
 */
#ifndef RONIC_FUZZ_INPUT_H
#define RONIC_FUZZ_INPUT_H

#include <stdlib.h>

#include "base.h"

#define MAX_STEPS	128

/* g_error() would end with a signal that libFuzzer saves no input for. */
#define found_bug(...)	(g_printerr("ERROR: " __VA_ARGS__), abort())

/* libFuzzer's interface. Its header is for C++. */
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max, unsigned int seed);
size_t LLVMFuzzerCustomCrossOver(const u8 *a, size_t a_size, const u8 *b, size_t b_size,
				 u8 *out, size_t max, unsigned int seed);

/* Each fuzzer has its own: it goes through one input. */
void fuzz_one(void);

/* Moves on to the next step. False if there is none. */
bool next_step(void);
/* Skips what is left of this one. */
void end_step(void);

/* Below @count. */
u32 pick(u32 count);
/* A number of this many bytes. */
u64 any(size_t size);
bool sometimes(void);
bool rarely(void);
/* Rarely a neighbour of @plausible, or an extreme. */
u64 mostly(u64 plausible);
/* Now and then changes a few bytes. Returns whether it did. */
bool scribble(void *data, size_t size);

/* Until the matching call with false, choices are the usual ones and take no bytes. */
void choose_usually(bool on);

#define WITH_USUAL_CHOICES(statement) \
	do { choose_usually(true); statement; choose_usually(false); } while (0)

#define PICK_FROM(array)	((array)[pick(sizeof(array) / sizeof((array)[0]))])
#define ONE_OF(...)		PICK_FROM(((const u64[]){ __VA_ARGS__ }))

#endif /* RONIC_FUZZ_INPUT_H */
