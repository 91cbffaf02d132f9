// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The guests' kernel: its files, from scripts/guest-kernel, and its options. */
#include <stdlib.h>

#include "vm.h"

static const char * const kernel_options[] = {
	/* Only trouble is logged, and an oops ends QEMU. */
	"console=ttyS0", "loglevel=5", "printk.time=1", "oops=panic", "panic=-1",
	/* A vCPU that the host keeps waiting is not stuck. */
	"nowatchdog", "no_timer_check", "tsc=reliable",
	/* A guest has one user and a short life, and pays dearly for these. */
	"mitigations=off", "init_on_alloc=0", "randomize_kstack_offset=0",
	"no5lvl", "audit=0", "lsm=capability", "cryptomgr.notests",
	NULL
};

static char *directory;

/* make has prepared the default kernel, so that its boots wait for nothing. */
void kernel_prepare(void)
{
	GPtrArray *argv;

	if (!options.kernel) {
		directory = product("kernels/" DEFAULT_KERNEL);
		return;
	}

	argv = new_command();
	add_arg(argv, "%s", product("scripts/guest-kernel"));
	add_arg(argv, "%s", options.kernel);
	if (options.iommu)
		add_arg(argv, "CONFIG_INTEL_IOMMU=y");
	if (options.rxe_guests) {
		add_arg(argv, "CONFIG_RDMA_RXE=m");
		add_arg(argv, "CONFIG_VIRTIO_NET=m");
	}
	directory = script_output(argv);
	if (!directory)
		die("--kernel: cannot boot '%s'", options.kernel);
}

char *kernel_file(const char *name)
{
	return g_build_filename(directory, name, NULL);
}

static unsigned int kernel_hz(void)
{
	char *path = kernel_file("hz"), *text;

	if (!g_file_get_contents(path, &text, NULL, NULL) || atoi(text) <= 0)
		die("cannot read %s; run make", path);
	return atoi(text);
}

char *kernel_command_line(bool emulated)
{
	GString *line = g_string_new_take(g_strjoinv(" ", (char **)kernel_options));

	/*
	 * Linux patches much of its code early in the boot. Under TCG that is
	 * cheaper with no other CPU running it, so init starts those afterwards.
	 */
	if (emulated)
		g_string_append_printf(line,
				       " tsc_early_khz=%u lpj=%u maxcpus=1 noreplace-smp",
				       tsc_khz(), tsc_khz() / kernel_hz() * 1000);
	/* Strict, so that DMA after an unmap faults at once. */
	if (options.iommu)
		g_string_append(line, " intel_iommu=on iommu.strict=1");

	return g_string_free(line, false);
}
