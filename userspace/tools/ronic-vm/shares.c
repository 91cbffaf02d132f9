// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The host's directories that a guest sees, each at its own path. */
#include <errno.h>
#include <unistd.h>

#include "vm.h"

/* Whether a guest could not work with something mounted over @path. */
bool hides_system(const char *path)
{
	static const char * const needed[] = {
		"/", "/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run",
		"/sbin", "/sys", "/usr", "/usr/bin", "/usr/lib", "/usr/lib64",
		"/usr/lib/x86_64-linux-gnu", "/usr/libexec", "/usr/sbin", NULL
	};

	return g_strv_contains(needed, path) ||
	       g_str_has_prefix(path, "/proc/") || g_str_has_prefix(path, "/sys/");
}

/* Keeps parents before their children. A later mention overrides an earlier. */
void add_share(const char *path, bool read_only)
{
	struct share new = { g_strdup(path), read_only };
	unsigned int i;

	for (i = 0; i < options.shares->len; i++) {
		struct share *old = &g_array_index(options.shares, struct share, i);
		int order = strcmp(path, old->path);

		if (!order) {
			*old = new;
			return;
		}
		if (order < 0)
			break;
	}
	g_array_insert_val(options.shares, i, new);
}

/* Under both its names, if the shell came to it through a symbolic link. */
void share_cwd(void)
{
	char *logical = g_canonicalize_filename(".", NULL);

	options.shares = g_array_new(false, false, sizeof(struct share));
	options.cwd = getcwd(NULL, 0);
	if (!options.cwd)
		die("cannot find the current directory: %s", g_strerror(errno));

	add_share(options.cwd, false);
	if (!hides_system(logical))
		add_share(logical, false);
}
