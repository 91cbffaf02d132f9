/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
#ifndef RONIC_BENCH_H
#define RONIC_BENCH_H

#include <err.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "examples/lib/rc.h"

/* main.c */
long number(const char *text);
double now_ns(void);
/* Sorts the samples. */
double median(double *samples, int count);

/* The commands. Each gets its arguments, and prints its figures on one line. */
void bench_memcpy(char **args);
void bench_cq(char **args);
void bench_post(char **args);
void bench_connect(char **args);
void bench_register(char **args);
void bench_hold(char **args);
void bench_ping(char **args);
void bench_pong(char **args);

#endif /* RONIC_BENCH_H */
