// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* --with and --no-boot, which enter the Debian tree on the host. */
#include <errno.h>
#include <unistd.h>

#include "vm.h"

/* Returns the directory that scripts/guest-layer makes for the packages. */
char *make_layer(void)
{
	GPtrArray *argv = new_command();
	char *dir;

	add_arg(argv, "%s", product("scripts/guest-layer"));
	add_arg(argv, "%s", product("tree"));
	g_ptr_array_extend(argv, options.packages, NULL, NULL);

	dir = script_output(argv);
	if (!dir)
		die("--with: the packages could not be installed");
	return dir;
}

void run_without_boot(const char *layer)
{
	GPtrArray *argv = new_command();

	add_arg(argv, "%s", product("scripts/guest-enter"));
	if (layer)
		add_arg(argv, "%s/root", layer);
	else
		add_arg(argv, "%s", product("tree"));
	add_arg(argv, "%s", options.cwd);

	for (unsigned int i = 0; i < options.shares->len; i++) {
		struct share *share = &g_array_index(options.shares, struct share, i);

		add_option(argv, share->read_only ? "--ro-bind" : "--bind", "%s",
			   share->path);
	}
	add_arg(argv, "--");

	if (options.timeout) {
		add_option(argv, "timeout", "--kill-after=5");
		add_arg(argv, "%f", (double)options.timeout / G_USEC_PER_SEC);
	}

	/* env sets the variables; exec, unlike env, takes a "=" in a name. */
	add_option(argv, "env", "--");
	g_ptr_array_extend(argv, options.env, NULL, NULL);
	add_option(argv, "/bin/sh", "-c");
	add_option(argv, "exec \"$@\"", "ronic-vm");
	for (char **arg = options.command; *arg; arg++)
		g_ptr_array_add(argv, *arg);

	execv(argv->pdata[0], (char **)argv->pdata);
	die("cannot run %s: %s", (char *)argv->pdata[0], g_strerror(errno));
}
