// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* What a distribution's boot scripts and ronic's packages would have done. */
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "init.h"

#define PROVIDER_DIR "/usr/lib/x86_64-linux-gnu/libibverbs"

static void link_to(const char *target, const char *path)
{
	if (symlink(target, path))
		die("cannot make %s: %m", path);
}

static void link_all(const char *pattern, const char *dir)
{
	glob_t files;

	if (glob(pattern, 0, NULL, &files))
		return;

	for (size_t i = 0; i < files.gl_pathc; i++)
		link_to(files.gl_pathv[i],
			format("%s/%s", dir, basename(files.gl_pathv[i])));
	globfree(&files);
}

static void link_descriptors(void)
{
	link_to("/proc/self/fd", "/dev/fd");
	link_to("fd/0", "/dev/stdin");
	link_to("fd/1", "/dev/stdout");
	link_to("fd/2", "/dev/stderr");
}

static void install_products(void)
{
	static const char * const helpers[] = {
		"/usr/libexec/ronic-core",
		LOCAL_BIN "/ronic-net-up",
		LOCAL_BIN "/ronic-rsh",
		LOCAL_BIN "/ssh",
	};

	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++)
		link_to("/usr/libexec/ronic-init", helpers[i]);

	link_all(PRODUCTS "/bin/*", LOCAL_BIN);
	link_all(PRODUCTS "/lib/libronic-*.so", PROVIDER_DIR);
	write_file("/etc/libibverbs.d/ronic.driver", "driver ronic\n");

	/* depmod would take longer than the boot. */
	write_file("/etc/modprobe.d/ronic.conf",
		   "install ronic insmod %s $CMDLINE_OPTS\n",
		   PRODUCTS "/ronic.ko");
}

static void name_hosts(const struct guest_config *config)
{
	const char *name = format("guest%u", config->rank);

	if (sethostname(name, strlen(name)))
		die("cannot set the host name: %m");
	write_file("/etc/hostname", "%s\n", name);
	write_file("/etc/resolv.conf", "# A guest has no name server.\n");

	write_file("/etc/hosts", "127.0.0.1\tlocalhost\n::1\tip6-localhost\n");
	for (unsigned int rank = 0; rank < config->size; rank++)
		append_file("/etc/hosts", GUEST_SUBNET "%u\tguest%u\n",
			    HOST_NUMBER(rank, config->nics, 0), rank);
}

static void add_user(const struct guest_config *config)
{
	append_file("/etc/passwd", "user:x:%u:%u::/home/user:/bin/bash\n",
		    config->uid, config->gid);
	append_file("/etc/group", "user:x:%u:\n", config->gid);
	make_dirs("/home/user");
	if (chown("/home/user", config->uid, config->gid))
		die("cannot give /home/user away: %m");
	write_file("/proc/sys/net/ipv4/ping_group_range", "%u %u",
		   config->gid, config->gid);
}

static void set_limit(int resource, rlim_t soft, rlim_t hard)
{
	if (setrlimit(resource, &(struct rlimit){ soft, hard }))
		die("cannot set resource limit %d: %m", resource);
}

/*
 * The kernel writes no core file that would belong to another user, as one in
 * a shared directory may, so a helper does. The limit on helpers has the
 * kernel wait for it: the file is whole when the parent hears of the crash.
 */
static void enable_cores(const char *dir)
{
	link_to(dir, "/run/cores");
	write_file("/proc/sys/kernel/core_pattern",
		   "|/usr/libexec/ronic-core %%c /run/cores/core.%%e.%%p");
	write_file("/proc/sys/kernel/core_pipe_limit", "64");
	set_limit(RLIMIT_CORE, RLIM_INFINITY, RLIM_INFINITY);
}

/* The kernel may have been told to boot on one. */
void start_cpus(void)
{
	glob_t cpus;

	if (glob("/sys/devices/system/cpu/cpu[1-9]*/online", 0, NULL, &cpus))
		return;
	for (size_t i = 0; i < cpus.gl_pathc; i++)
		write_file(cpus.gl_pathv[i], "1");
	globfree(&cpus);
}

void set_up_system(const struct plan *plan)
{
	link_descriptors();
	install_products();
	name_hosts(&plan->config);
	if (plan->config.uid)
		add_user(&plan->config);
	enable_cores(plan->cwd);
	set_limit(RLIMIT_MEMLOCK, RLIM_INFINITY, RLIM_INFINITY);
	set_limit(RLIMIT_NOFILE, 1024, 512 * 1024);
}
