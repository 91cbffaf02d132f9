// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Small helpers that succeed or end the run. Setting a guest up is short and
 * happens once, so its strings are never freed.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "init.h"

#define POLL_INTERVAL_US 2000

/* The serial port to ronic-vm. */
int launcher = -1;

void die(const char *fmt, ...)
{
	char why[1024];
	va_list ap;

	va_start(ap, fmt);
	vsnprintf(why, sizeof(why), fmt, ap);
	va_end(ap);

	if (getpid() == 1 && msg_send(launcher, MSG_FAILED, why, strlen(why)))
		for (;;)
			pause();

	fprintf(stderr, "%s: %s\n", program_invocation_short_name, why);
	exit(EXIT_LAUNCHER);
}

void *resize(void *array, size_t count, size_t size)
{
	array = reallocarray(array, count, size);
	if (!array)
		die("out of memory");
	return array;
}

char *format(const char *fmt, ...)
{
	char *string;
	va_list ap;

	va_start(ap, fmt);
	if (vasprintf(&string, fmt, ap) < 0)
		die("out of memory");
	va_end(ap);
	return string;
}

void strings_add(struct strings *list, const char *string)
{
	list->v = resize(list->v, list->count + 2, sizeof(*list->v));
	list->v[list->count++] = format("%s", string);
	list->v[list->count] = NULL;
}

/* Like mkdir -p, for an absolute path. */
void make_dirs(const char *path)
{
	char *dir = format("%s/", path);

	for (char *end = dir; (end = strchr(end + 1, '/')); *end = '/') {
		*end = '\0';
		if (mkdir(dir, 0755) && errno != EEXIST)
			die("cannot make %s: %m", dir);
	}
	free(dir);
}

static void __printf(3, 0) print_to(const char *path, int flags,
				    const char *fmt, va_list ap)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0644);

	if (fd < 0 || vdprintf(fd, fmt, ap) < 0 || close(fd))
		die("cannot write %s: %m", path);
}

void write_file(const char *path, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	print_to(path, O_TRUNC, fmt, ap);
	va_end(ap);
}

void append_file(const char *path, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	print_to(path, O_APPEND, fmt, ap);
	va_end(ap);
}

/* The start of a file, valid until the next call; "" if it cannot be read. */
const char *read_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	static char text[4096];
	ssize_t n = 0;

	if (fd >= 0) {
		n = read(fd, text, sizeof(text) - 1);
		close(fd);
	}
	text[n > 0 ? n : 0] = '\0';
	return text;
}

/* Waits for something that the kernel finishes in the background. */
bool eventually(bool (*holds)(const char *arg), const char *arg, int seconds)
{
	for (long us = 0; us < seconds * 1000000L; us += POLL_INTERVAL_US) {
		if (holds(arg))
			return true;
		usleep(POLL_INTERVAL_US);
	}
	return false;
}

void run(const char *script)
{
	if (system(script))
		die("this failed: %s", script);
}
