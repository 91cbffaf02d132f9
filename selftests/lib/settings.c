// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Changing the devices' settings, and putting them back.
 */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "lib.h"

#define PATH_SIZE	128
#define MAX_CHANGES	128

/* The settings to put back. All of a program's processes share it. */
static struct journal {
	unsigned int count;
	struct change {
		char path[PATH_SIZE];
		char value[256];
	} changes[MAX_CHANGES];
} *journal;

static void __attribute__((__constructor__)) open_journal(void)
{
	journal = mmap(NULL, sizeof(*journal), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (journal == MAP_FAILED)
		abort();
}

/* A test that crashed or timed out must not affect the next program. */
static void __attribute__((__destructor__)) close_journal(void)
{
	settings_restore();
}

static char *path_of(char path[PATH_SIZE], const struct nic *nic, const char *name)
{
	snprintf(path, PATH_SIZE, "/sys/kernel/debug/ronic/%s/settings/%s", nic->name, name);
	return path;
}

char *setting_get(const struct nic *nic, const char *name)
{
	char path[PATH_SIZE];

	return read_file(path_of(path, nic, name));
}

static void remember(const char *path)
{
	struct change *change = journal->changes;
	char *value;

	for (; change < journal->changes + journal->count; change++)
		if (!strcmp(change->path, path))
			return;
	must(journal->count < MAX_CHANGES);

	/* One that merely follows the profile has to go on following it. */
	value = read_file(path);
	must_0(write_file(path, "default"));
	if (!strcmp(value, read_file(path)))
		value = "default";

	snprintf(change->path, sizeof(change->path), "%s", path);
	snprintf(change->value, sizeof(change->value), "%s", value);
	journal->count++;
}

void setting_set(const struct nic *nic, const char *name, const char *format,
		 ...)
{
	char path[PATH_SIZE];
	char value[sizeof(journal->changes->value)];
	va_list args;

	va_start(args, format);
	vsnprintf(value, sizeof(value), format, args);
	va_end(args);

	remember(path_of(path, nic, name));
	errno = write_file(path, value);
	if (errno)
		fail("setting %s to %s: %m", name, value);
}

void settings_restore(void)
{
	while (journal->count) {
		struct change *change = &journal->changes[--journal->count];

		must_0(write_file(change->path, change->value));
	}
}

int setting_write(const struct nic *nic, const char *name, const char *value)
{
	char path[PATH_SIZE];

	return write_file(path_of(path, nic, name), value);
}

void set_deadly_fault(const struct nic *nic, const char *fault)
{
	errno = setting_write(nic, "fault", fault);
	if (errno && errno != EIO)
		fail("setting fault to %s: %m", fault);
}
