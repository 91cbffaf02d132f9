/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Types and helpers for the whole device core.
 */
#ifndef RONIC_BASE_H
#define RONIC_BASE_H

#include <endian.h>
#include <glib.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;

#define RONIC_US	1000ULL		/* times are in nanoseconds */
#define RONIC_MS	1000000ULL
#define RONIC_NEVER	UINT64_MAX

/*
 * The device's only source of chance: a pure function of a seed and a place in
 * a stream, so that no choice depends on timing. Nest calls for more inputs.
 * This is the output function of SplitMix64.
 */
static inline u64 ronic_choose(u64 seed, u64 place)
{
	u64 x = seed + (place + 1) * 0x9e3779b97f4a7c15ULL;

	x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
	return x ^ (x >> 31);
}

/* Rates are in parts per million. */
#define RONIC_ALWAYS	1000000

static inline bool ronic_happens(u64 choice, u32 rate)
{
	return (choice >> 32) * RONIC_ALWAYS >> 32 < rate;
}

#endif /* RONIC_BASE_H */
