// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * ronic-trace: read what a ronic device has recorded of its TLPs.
 */
#include <errno.h>
#include <locale.h>
#include <string.h>

#include "ronic-trace.h"
#include "version.h"

static const struct command {
	const char *name;
	enum status (*run)(struct reader *reader, GError **err);
	bool takes_window;
} commands[] = {
	{ "check", check, false },
	{ "dump", dump, false },
	{ "show", show, true },
	{ "export", export, true },
};

static const char summary[] =
	"Read a trace made with ronic-vm --trace. A FILE of - is standard input.\n"
	"\n"
	"  check FILE   verify every TLP against the ordering rules, and count them\n"
	"  dump FILE    print a line for each TLP, in the order of landing\n"
	"  show FILE    print the TLPs around a request, with what passed what\n"
	"  export FILE  write Trace Event JSON for Perfetto, or with --svg a picture\n"
	"\n"
	"Without --qp or --tlp, show and --svg take the first payload that was held.\n"
	"\n"
	"The exit status is 0 if all is well, 1 if a rule was broken, and 2 if the\n"
	"file cannot be read or is not a whole trace.";

static enum status misuse(const char *message)
{
	fprintf(stderr, "ronic-trace: %s; see ronic-trace --help\n", message);
	return STATUS_TROUBLE;
}

static struct reader *reader_open(const char *path, GError **err)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;

	if (file)
		return reader_new(file, err);
	g_set_error_literal(err, G_FILE_ERROR, G_FILE_ERROR_FAILED, g_strerror(errno));
	return NULL;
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

static const char *check_options(const struct command *command)
{
	if (choice.svg && command->run != export)
		return "--svg goes with export";
	if (window_is_chosen() && !command->takes_window)
		return "only show and export take a window";
	if (choice.request >= 0 && choice.qp < 0)
		return "--request needs --qp";
	if (choice.tlp >= 0 && choice.qp >= 0)
		return "give --qp or --tlp, not both";
	return NULL;
}

static enum status dispatch(char **args)
{
	const struct command *command;

	if (!args || g_strv_length(args) != 2)
		return misuse("give a command and one file");
	for (command = commands; command < commands + G_N_ELEMENTS(commands); command++)
		if (!g_ascii_strcasecmp(args[0], command->name))
			return check_options(command) ? misuse(check_options(command)) :
							run(command, args[1]);
	return misuse("the commands are check, dump, show and export");
}

static gboolean parse_number(const char *option, const char *text, void *unused,
			     GError **err)
{
	static const struct {
		const char *option;
		gint64 *value, min, max;
	} numbers[] = {
		{ "--qp", &choice.qp, 1, 0xffffff },
		{ "--request", &choice.request, 1, UINT32_MAX },
		{ "--tlp", &choice.tlp, 0, INT64_MAX },
		{ "--before", &choice.before, 0, MAX_WINDOW },
		{ "--after", &choice.after, 0, MAX_WINDOW },
	}, *number;
	bool hex = !g_ascii_strncasecmp(text, "0x", 2);

	for (number = numbers; strcmp(number->option, option); number++)
		;
	if (g_ascii_string_to_signed(text + 2 * hex, hex ? 16 : 10, number->min,
				     number->max, number->value, err))
		return true;
	g_prefix_error(err, "%s: ", option);
	return false;
}

#define NUMBER(name, help)	{ name, 0, 0, G_OPTION_ARG_CALLBACK, parse_number, help, "N" }

int main(int argc, char **argv)
{
	GOptionContext *context = g_option_context_new("COMMAND FILE");
	GError *err = NULL;
	char **args = NULL;
	const GOptionEntry options[] = {
		NUMBER("qp", "Around a request of this QP"),
		NUMBER("request", "Which of its send requests, from 1 (default: 1)"),
		NUMBER("tlp", "Around this TLP"),
		NUMBER("before", "How many TLPs before it (default: 4)"),
		NUMBER("after", "How many after it (default: 24)"),
		{ "svg", 0, 0, G_OPTION_ARG_NONE, &choice.svg, "Export a picture", NULL },
		VERSION_OPTION,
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
