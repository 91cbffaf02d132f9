// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * ronic-bench: the measurements of "make bench" that perftest cannot take.
 */
#include <time.h>

#include "bench.h"

static const struct command {
	const char *name;
	void (*run)(char **args);
	int num_args;
	const char *args;
	const char *help;
} commands[] = {
	{ "memcpy", bench_memcpy, 1, "BYTES",
	  "MiB/s of memcpy" },
	{ "cq", bench_cq, 2, "DEVICE QPS",
	  "ns for a completion: 1 QP attached; QPS attached, 1 active; all active" },
	{ "post", bench_post, 3, "DEVICE qp-ex|cq-ex|sges BYTES",
	  "us for a WRITE and its completion, through that interface" },
	{ "connect", bench_connect, 2, "DEVICE QPS",
	  "us to create and connect each QP" },
	{ "register", bench_register, 2, "DEVICE BYTES",
	  "us to register and deregister a region" },
	{ "hold", bench_hold, 1, "DEVICE",
	  "Make what each input line names (qps N, mr BYTES), echo it and idle" },
	{ "ping", bench_ping, 2, "NETDEV ROUNDS",
	  "us for one way of an Ethernet frame that pong answers" },
	{ "pong", bench_pong, 1, "NETDEV",
	  "Answer the frames of one ping" },
	{}
};

long number(const char *text)
{
	GError *error = NULL;
	gint64 value;

	if (!g_ascii_string_to_signed(text, 10, 1, G_MAXINT, &value, &error))
		errx(EXIT_TROUBLE, "%s", error->message);
	return value;
}

double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

static int compare(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

double median(double *samples, int count)
{
	qsort(samples, count, sizeof(*samples), compare);
	return samples[count / 2];
}

int main(int argc, char **argv)
{
	int help = argc == 2 && !strcmp(argv[1], "--help");
	const struct command *c;

	for (c = commands; c->name; c++) {
		if (argc == c->num_args + 2 && !strcmp(argv[1], c->name)) {
			c->run(argv + 2);
			return EXIT_SUCCESS;
		}
	}

	for (c = commands; c->name; c++)
		fprintf(help ? stdout : stderr, "ronic-bench %s %s\n\t%s\n",
			c->name, c->args, c->help);
	return help ? EXIT_SUCCESS : EXIT_TROUBLE;
}
