// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The yardstick: one warm buffer copied to another, as perftest's are.
 */
#include "bench.h"

#define SAMPLES		15
#define SAMPLE_BYTES	(256L << 20)
#define ALIGNMENT	4096

void bench_memcpy(char **args)
{
	long size = number(args[0]), copies = MAX(SAMPLE_BYTES / size, 1);
	void *from = g_aligned_alloc(1, size, ALIGNMENT);
	void *to = g_aligned_alloc(1, size, ALIGNMENT);
	double samples[SAMPLES];

	memset(from, 1, size);
	for (int i = 0; i < SAMPLES; i++) {
		double start = now_ns();

		for (long n = 0; n < copies; n++) {
			memcpy(to, from, size);
			/* The compiler must take each copy as used. */
			asm volatile("" : : "r"(to) : "memory");
		}
		samples[i] = copies * size / (now_ns() - start);
	}
	printf("%.0f\n", median(samples, SAMPLES) * 1e9 / (1 << 20));
}
