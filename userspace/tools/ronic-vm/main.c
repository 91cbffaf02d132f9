// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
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

/* The line that a script prints, or NULL if it has failed and said why. */
char *script_output(GPtrArray *argv)
{
	GError *err = NULL;
	char *line;
	int status;

	if (!g_spawn_sync(NULL, (char **)argv->pdata, NULL, G_SPAWN_DEFAULT,
			  NULL, NULL, &line, NULL, &status, &err))
		die("%s", err->message);
	return status ? NULL : g_strchomp(line);
}

GPtrArray *new_command(void)
{
	return g_ptr_array_new_null_terminated(0, NULL, true);
}

void add_arg(GPtrArray *argv, const char *fmt, ...)
{
	va_list ap;

	va_start(ap, fmt);
	g_ptr_array_add(argv, g_strdup_vprintf(fmt, ap));
	va_end(ap);
}

/* Adds an option and its value. */
void add_option(GPtrArray *argv, const char *name, const char *fmt, ...)
{
	va_list ap;

	add_arg(argv, "%s", name);
	va_start(ap, fmt);
	g_ptr_array_add(argv, g_strdup_vprintf(fmt, ap));
	va_end(ap);
}

void make_socket_pair(int ends[2])
{
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		die("cannot make a socket: %s", g_strerror(errno));
}

/* One line that a shell splits into these words again. */
char *shell_command(char **argv)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS
				    "+,-./:=_";
	GString *line = g_string_new(NULL);

	for (char **arg = argv; *arg; arg++) {
		bool is_plain = **arg && !(*arg)[strspn(*arg, plain)];

		g_string_append_printf(line, "%s%s", arg == argv ? "" : " ",
				       is_plain ? *arg : g_shell_quote(*arg));
	}
	return g_string_free(line, false);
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
