// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "vm.h"

static void G_GNUC_PRINTF(1, 0) vsay(const char *fmt, va_list ap)
{
	g_autofree char *text = g_strdup_vprintf(fmt, ap);

	fprintf(stderr, "ronic-vm: %s\n", text);
}

void say(const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	vsay(fmt, ap);
	va_end(ap);
}

/* Any QEMU that is running dies with us. */
void die(const char *fmt, ...)
{
	va_list ap;

	terminal_release();
	check_clean_up();
	va_start(ap, fmt);
	vsay(fmt, ap);
	va_end(ap);
	_exit(EXIT_LAUNCHER);
}

/* Otherwise a socket of ours could become a closed standard descriptor. */
static void fill_standard_fds(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

int main(int argc, char **argv)
{
	const char *layer = NULL;

	fill_standard_fds();
	parse_options(argv);

	if (options.packages->len)
		layer = make_layer();
	if (options.no_boot)
		run_without_boot(layer);
	kernel_prepare();
	if (!options.print_qemu)
		run_guests(layer);

	for (unsigned int rank = 0; rank < options.guests; rank++)
		puts(shell_command(qemu_command(rank, layer)));
	return 0;
}
