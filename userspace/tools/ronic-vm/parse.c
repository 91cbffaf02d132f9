// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* Reads our command line. options.c and nic-options.c say what it may hold. */
#include <stdio.h>

#include "vm.h"

#define STANDING_OPTIONS "RONIC_VM_OPTIONS"

static const char summary[] =
	"Boot a guest that has a ronic RDMA NIC, and run COMMAND or a shell in it.\n"
	"The current directory is shared at the same path.";

static const char description[] =
	"Options in the variable " STANDING_OPTIONS " come before those given here.\n\n"
	"The exit status is COMMAND's, or 124 after a time-out, 125 if ronic-vm or the\n"
	"guest's kernel fails, 126 if COMMAND cannot be run, 127 if it is not found.\n"
	"With --check it is 1 if COMMAND succeeded but the device saw a hazard.";

/* Those of all the options, for whoever mistypes one. */
static GString *names;
static GHashTable *names_with_value;

void define_entries(GOptionGroup *group, const GOptionEntry *entry)
{
	g_option_group_add_entries(group, entry);
	for (; entry->long_name; entry++) {
		char *word = g_strconcat("--", entry->long_name, NULL);

		g_string_append_printf(names, " %s", word);
		if (entry->arg_description)
			g_hash_table_add(names_with_value, word);
	}
}

/* Without @arg it takes no value. A value reaches @parse byte for byte. */
void define_option(GOptionGroup *group, const char *name, const char *arg,
		   const char *help, GOptionArgFunc parse)
{
	int flag = arg ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
	const GOptionEntry entries[] = {
		{ name, 0, flag, G_OPTION_ARG_CALLBACK, parse, help, arg },
		{}
	};

	define_entries(group, entries);
}

/* Whether the word after @word belongs to it. */
bool option_takes_value(const char *word)
{
	return g_hash_table_contains(names_with_value, word);
}

static void define_options(GOptionContext *context)
{
	GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);

	names = g_string_new("--help");
	names_with_value = g_hash_table_new(g_str_hash, g_str_equal);
	define_own_options(group);
	define_nic_options(group);
	g_option_context_set_main_group(context, group);
}

static void G_GNUC_NORETURN refuse_option(const GError *err)
{
	if (err->code == G_OPTION_ERROR_UNKNOWN_OPTION)
		die("%s; the options are %s", err->message, names->str);
	die("%s", err->message);
}

/* A static program has no locale for GLib to convert its help to. */
static void print_as_is(const char *text)
{
	fputs(text, stdout);
}

/* Our name and options are what comes before the separator or the command. */
static void keep_typed(char **argv)
{
	char **word = argv + 1;

	while (*word && g_str_has_prefix(*word, "--") && strcmp(*word, "--"))
		word += 1 + option_takes_value(*word);
	options.typed = g_strdupv(argv);
	options.typed[word - argv] = NULL;
}

/* Standing options come first, so that those on the command line win. */
static void parse_environment(GOptionContext *context)
{
	const char *text = g_getenv(STANDING_OPTIONS);
	GError *err = NULL;
	char **words;

	if (!text)
		return;
	if (!g_shell_parse_argv(g_strconcat("ronic-vm ", text, NULL), NULL, &words, &err) ||
	    !g_option_context_parse_strv(context, &words, &err))
		die(STANDING_OPTIONS ": %s", err->message);
	if (words[1])
		die(STANDING_OPTIONS ": '%s' is not an option", words[1]);
}

void parse_options(char **argv)
{
	GOptionContext *context = g_option_context_new("[-- COMMAND [ARG...]]");
	char **rest = g_strdupv(argv);
	GError *err = NULL;

	g_set_prgname("ronic-vm");
	g_set_print_handler(print_as_is);
	g_option_context_set_summary(context, summary);
	g_option_context_set_description(context, description);
	g_option_context_set_strict_posix(context, true);
	define_options(context);
	parse_environment(context);
	if (!g_option_context_parse_strv(context, &rest, &err))
		refuse_option(err);
	keep_typed(argv);

	/* GLib leaves the separator in if something like an option follows it. */
	rest += g_strcmp0(rest[1], "--") ? 1 : 2;
	options.shell = !*rest;
	options.command = options.shell ? g_strsplit("/bin/bash", " ", 1) : rest;
	settle_options();
}
