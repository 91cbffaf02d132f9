// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Where the files that make a guest are. In a checkout they are all beside this
 * program. Once it is installed only QEMU is, and the rest is in the user's
 * cache, where scripts/workspace puts it on first use.
 */
#include <errno.h>
#include <unistd.h>

#include "vm.h"

#define WORKSPACE_SCRIPT "checkout/scripts/workspace"

static char *beside_us(const char *name)
{
	static char *dir;

	if (!dir) {
		g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);

		if (!self)
			die("cannot find this program: is /proc mounted?");
		dir = g_path_get_dirname(self);
	}
	return g_build_filename(dir, name, NULL);
}

/* NULL in a checkout. */
static const char *workspace(void)
{
	g_autofree char *script = beside_us(WORKSPACE_SCRIPT);
	static char *dir;

	if (!dir && !access(script, F_OK)) {
		GPtrArray *argv = new_command();

		add_arg(argv, "%s", script);
		dir = script_output(argv);
		if (!dir)
			die("the guest could not be prepared");
	}
	return dir;
}

/* The path of what a checkout has as build/@name. */
char *product(const char *name)
{
	char *path = beside_us(name);

	if (access(path, F_OK) && workspace()) {
		g_free(path);
		path = g_build_filename(workspace(), name, NULL);
	}
	if (access(path, R_OK)) {
		const char *cause = g_strerror(errno);

		die("%s: %s; %s", path, cause,
		    workspace() ? "install ronic again" : "run make");
	}
	return path;
}
