// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* What depends on the machine that we run on, and on who we are there. */
#include <cpuid.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <x86intrin.h>

#include "vm.h"

#define CPUID_1_ECX_VMX		(1U << 5)
#define CPUID_80000001_ECX_SVM	(1U << 2)

#define TSC_SAMPLE_US		20000
#define STAND_IN_ID		1000

static bool cpu_has(unsigned int leaf, unsigned int ecx_bit)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(leaf, &eax, &ebx, &ecx, &edx) && (ecx & ecx_bit);
}

/* Some sandboxes have a /dev/kvm that opens but runs no ordinary guest. */
bool kvm_works(void)
{
	int kvm, vm;

	if (!cpu_has(1, CPUID_1_ECX_VMX) &&
	    !cpu_has(0x80000001, CPUID_80000001_ECX_SVM))
		return false;

	kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	vm = ioctl(kvm, KVM_CREATE_VM, 0);
	close(vm);
	close(kvm);
	return vm >= 0;
}

/* Reads both clocks within microseconds, however busy the host is. */
static gint64 sample_clocks(guint64 *tsc)
{
	gint64 us;

	do {
		us = g_get_monotonic_time();
		*tsc = __rdtsc();
	} while (g_get_monotonic_time() - us > 4);
	return us;
}

/*
 * An emulated CPU shows the host's time-stamp counter. The guest's own way of
 * timing it fails on a busy host, and then every reading of the clock is a
 * system call.
 */
unsigned int tsc_khz(void)
{
	static unsigned int khz;

	if (!khz) {
		guint64 first, last;
		gint64 start = sample_clocks(&first), end;

		g_usleep(TSC_SAMPLE_US);
		end = sample_clocks(&last);
		khz = (last - first) * 1000 / (end - start);
	}
	return khz;
}

/* Whoever --user is should be able to write to the shared directory. */
static bool find_owner(uint32_t *uid, uint32_t *gid)
{
	struct stat cwd;

	*uid = geteuid();
	*gid = getegid();
	if (!*uid && !stat(options.cwd, &cwd)) {
		*uid = cwd.st_uid;
		*gid = cwd.st_gid;
	}
	return *uid;
}

void choose_user(uint32_t *uid, uint32_t *gid)
{
	if (!find_owner(uid, gid)) {
		*uid = STAND_IN_ID;
		*gid = STAND_IN_ID;
	}
}

static void write_proc(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	write_all(fd, text, strlen(text));
	close(fd);
}

/*
 * When root shares a directory of its own with --user, QEMU goes into a user
 * namespace where root's files belong to the stand-in. If there are no user
 * namespaces, their modes apply as they are. Runs between fork() and exec().
 */
void disguise_root(void)
{
	uint32_t uid, gid;

	if (find_owner(&uid, &gid) || unshare(CLONE_NEWUSER))
		return;

	write_proc("/proc/self/setgroups", "deny");
	write_proc("/proc/self/uid_map", G_STRINGIFY(STAND_IN_ID) " 0 1");
	write_proc("/proc/self/gid_map", G_STRINGIFY(STAND_IN_ID) " 0 1");
}
