// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The command lines of the programs that we run. */
#include "vm.h"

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
