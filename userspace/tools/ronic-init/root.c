// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * From the initramfs to the guest's file system: the read-only disks, of which
 * the first is Debian and any other a layer of packages, under a tmpfs that
 * takes the writes. The host's directories come on top.
 */
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "init.h"

#define OPTIONS_9P	"trans=virtio,version=9p2000.L,msize=512000"
/*
 * Reads and writes go straight to the host, so that it and other guests see
 * them at once. Only mappings use the page cache.
 */
#define OPTIONS_SHARE	OPTIONS_9P ",access=client,cache=mmap,directio,noxattr"

static void mount_at(const char *dir, const char *type, const char *source,
		     unsigned long flags, const char *options)
{
	make_dirs(dir);
	if (mount(source, dir, type, flags, options))
		die("cannot mount %s at %s: %m", source, dir);
}

static void mount_virtual(const char *dir, const char *type,
			  const char *options)
{
	mount_at(dir, type, type, 0, options);
}

/* For those that a guest can do without, and a kernel may lack. */
static void mount_optional(const char *dir, const char *type,
			   const char *options)
{
	if (strstr(read_file("/proc/filesystems"), format("\t%s\n", type)))
		mount_virtual(dir, type, options);
}

static void mount_constant(const char *dir, const char *tag)
{
	mount_at(dir, "9p", tag, MS_RDONLY, OPTIONS_9P ",cache=loose");
}

void mount_early(void)
{
	mount_virtual("/dev", "devtmpfs", NULL);
}

/* Returns overlayfs's list of lower directories, the topmost first. */
static const char *mount_disks(void)
{
	const char *lower = NULL;
	glob_t disks;

	if (glob("/dev/vd?", 0, NULL, &disks))
		die("there is no root disk");

	for (size_t i = 0; i < disks.gl_pathc; i++) {
		const char *dir = format("/disk%zu", i);

		mount_at(dir, "erofs", disks.gl_pathv[i], MS_RDONLY, NULL);
		lower = lower ? format("%s:%s", dir, lower) : dir;
	}
	globfree(&disks);
	return lower;
}

static void copy_self(const char *path)
{
	int out = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0755);
	int in = open("/init", O_RDONLY | O_CLOEXEC);
	struct stat st;

	if (fstat(in, &st) || sendfile(out, in, NULL, st.st_size) != st.st_size)
		die("cannot write %s: %m", path);
	close(in);
	close(out);
}

static void mount_system(void)
{
	mount_virtual("/proc", "proc", NULL);
	mount_virtual("/sys", "sysfs", NULL);
	mount_optional("/sys/fs/cgroup", "cgroup2", NULL);
	mount_optional("/sys/kernel/config", "configfs", NULL);
	mount_virtual("/sys/kernel/debug", "debugfs", NULL);
	mount_optional("/sys/kernel/tracing", "tracefs", NULL);
	mount_virtual("/dev", "devtmpfs", NULL);
	mount_optional("/dev/hugepages", "hugetlbfs", "mode=1777");
	mount_virtual("/dev/pts", "devpts", "gid=5,mode=620,ptmxmode=666");
	mount_virtual("/dev/shm", "tmpfs", NULL);
	mount_virtual("/run", "tmpfs", "mode=755");
	mount_virtual("/tmp", "tmpfs", NULL);
}

void enter_root(void)
{
	mount_virtual("/writes", "tmpfs", NULL);
	make_dirs("/writes/upper");
	make_dirs("/writes/work");
	mount_virtual("/new", "overlay",
		      format("lowerdir=%s,upperdir=/writes/upper,workdir=/writes/work",
			     mount_disks()));
	copy_self("/new/usr/libexec/ronic-init");

	/*
	 * The kernel's threads share our root directory, so from here on it
	 * finds modprobe.
	 */
	if (chdir("/new") || mount(".", "/", NULL, MS_MOVE, NULL) ||
	    chroot(".") || chdir("/"))
		die("cannot enter the root file system: %m");
	mount_system();
}

/* Another kernel's modules, ours among them, hide those of the default one. */
void mount_products(bool other_kernel)
{
	mount_constant(PRODUCTS, TAG_PRODUCTS);
	if (!other_kernel)
		return;

	mount_constant("/usr/lib/modules", TAG_MODULES);
	mount_constant(PRODUCTS "-driver", TAG_DRIVER);
	mount_virtual(PRODUCTS, "overlay", "lowerdir=" PRODUCTS "-driver:" PRODUCTS);
}

/* The launcher sends a directory before those below it. */
void mount_shares(const struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_shares; i++)
		mount_at(plan->shares[i].path, "9p", format(TAG_SHARE, i),
			 plan->shares[i].read_only ? MS_RDONLY : 0, OPTIONS_SHARE);
}
