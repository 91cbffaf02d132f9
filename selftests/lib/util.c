// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Failing, waiting, files and commands.
 */
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "lib.h"

#define PATIENCE_US	(PATIENCE_S * 1000000ULL)
#define SPINS		5000
#define MIN_SLEEP_US	50
#define MAX_SLEEP_US	5000

void fail_at(const char *file, int line, const char *format, ...)
{
	static bool failing;
	int error = errno;
	va_list args;

	fprintf(stderr, "# %s:%d: ", file, line);
	errno = error;
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);

	/* The fixture's teardown will not run. */
	if (!failing) {
		failing = true;
		settings_restore();
	}
	_exit(EXIT_FAILURE);
}

void check_0(const char *file, int line, const char *call, int ret)
{
	if (ret)
		fail_at(file, line, "%s: %s", call,
			strerror(ret == -1 ? errno : abs(ret)));
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static uint64_t waited_us(struct waiter *waiter)
{
	uint64_t now = now_ns();

	waiter->start = waiter->start ?: now;
	return (now - waiter->start) / 1000;
}

/* Waking up is dear under emulation, so the sleeps grow with the wait. */
bool keep_sleeping(struct waiter *waiter)
{
	uint64_t waited = waited_us(waiter);

	usleep(MIN(MAX(waited / 32, MIN_SLEEP_US), MAX_SLEEP_US));
	return waited < PATIENCE_US;
}

bool keep_waiting(struct waiter *waiter)
{
	/* The device may need the host core that this CPU is spinning on. */
	if (++waiter->spins >= SPINS)
		return keep_sleeping(waiter);
	/* A wait that is slow to go round must not spin for long either. */
	return waiter->spins % 64 || waited_us(waiter) < PATIENCE_US;
}

char *format(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	must(vasprintf(&text, format, args) >= 0);
	va_end(args);
	return text;
}

static char *read_all(FILE *file)
{
	char *text = NULL;
	size_t size = 0;
	ssize_t len = getdelim(&text, &size, '\0', file);

	must(!ferror(file));
	if (len <= 0)
		*text = '\0';
	else if (text[len - 1] == '\n')
		text[len - 1] = '\0';
	return text;
}

char *read_file(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text;

	if (!file)
		fail("%s: %m", path);
	text = read_all(file);
	fclose(file);
	return text;
}

char *run(const char *format, ...)
{
	char *command, *output;
	va_list args;
	FILE *pipe;

	va_start(args, format);
	must(vasprintf(&command, format, args) >= 0);
	va_end(args);

	pipe = must(popen(command, "re"));
	output = read_all(pipe);
	if (pclose(pipe))
		fail("'%s' failed: %s", command, output);
	free(command);
	return output;
}

int write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	int error;

	if (fd < 0)
		return errno;
	error = write(fd, text, strlen(text)) < 0 ? errno : 0;
	close(fd);
	return error;
}

void use_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must_0(sched_setaffinity(0, sizeof(set), &set));
}
