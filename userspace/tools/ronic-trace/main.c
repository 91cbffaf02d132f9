// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * ronic-trace: read what a ronic device has recorded of its TLPs.
 */
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "ronic-trace.h"

static const struct command {
	const char *name;
	enum status (*run)(struct reader *reader, GError **err);
} commands[] = {
	{ "check", check },
	{ "dump", dump },
};

static const char summary[] =
	"Read a trace made with ronic-vm --trace. A FILE of - is standard input.\n"
	"\n"
	"  check FILE   verify every TLP against the ordering rules, and count them\n"
	"  dump FILE    print a line for each TLP, in the order of landing\n"
	"\n"
	"The exit status is 0 if all is well, 1 if a rule was broken, and 2 if the\n"
	"file cannot be read or is not a whole trace.";

static enum status misuse(const char *message)
{
	fprintf(stderr, "ronic-trace: %s; see ronic-trace --help\n", message);
	return STATUS_TROUBLE;
}

static enum status run(const struct command *command, const char *path)
{
	GError *err = NULL;
	struct reader *reader = reader_open(path, &err);
	enum status status = STATUS_TROUBLE;

	if (reader)
		status = command->run(reader, &err);
	if (fflush(stdout) || ferror(stdout)) {
		fprintf(stderr, "ronic-trace: cannot write the output: %s\n",
			g_strerror(errno));
		status = STATUS_TROUBLE;
	}
	if (err)
		fprintf(stderr, "ronic-trace: %s: %s\n", path, err->message);
	g_clear_error(&err);
	return status;
}

static enum status dispatch(char **args)
{
	if (!args || g_strv_length(args) != 2)
		return misuse("give a command and one file");
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (!g_ascii_strcasecmp(args[0], commands[i].name))
			return run(&commands[i], args[1]);
	return misuse("the commands are check and dump");
}

int main(int argc, char **argv)
{
	GOptionContext *context = g_option_context_new("COMMAND FILE");
	GError *err = NULL;
	char **args = NULL;
	const GOptionEntry options[] = {
		{
			.long_name = G_OPTION_REMAINING,
			.arg = G_OPTION_ARG_FILENAME_ARRAY,
			.arg_data = &args,
		},
		{}
	};
	enum status status;

	setlocale(LC_CTYPE, "");
	g_option_context_set_summary(context, summary);
	g_option_context_add_main_entries(context, options, NULL);
	if (g_option_context_parse(context, &argc, &argv, &err))
		status = dispatch(args);
	else
		status = misuse(err->message);
	g_option_context_free(context);
	g_clear_error(&err);
	g_strfreev(args);
	return status;
}
