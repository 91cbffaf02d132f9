// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* Loads modules without modprobe, which is slow and not in the initramfs. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "init.h"

void load_module(const char *path, const char *parameters)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	/* ENODEV is from code for a feature that this CPU lacks. */
	if (fd < 0 ||
	    (syscall(SYS_finit_module, fd, parameters, 0) && errno != ENODEV))
		die("cannot load %s: %m", path);
	close(fd);
}

void load_boot_modules(void)
{
	glob_t modules;

	/* A kernel may have them all built in. */
	if (glob("/modules/*.ko", 0, NULL, &modules))
		return;

	for (size_t i = 0; i < modules.gl_pathc; i++) {
		load_module(modules.gl_pathv[i], "");
		unlink(modules.gl_pathv[i]);
	}
	globfree(&modules);
}
