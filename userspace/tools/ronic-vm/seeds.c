// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* --seeds: which seed is being tried, and how to try that one again. */
#include <stdio.h>

#include "vm.h"

static unsigned int tried;	/* before the current one */

guint64 current_seed(void)
{
	return nic_settings()->fabric.seed + tried;
}

/* Returns false after the last. */
bool next_seed(void)
{
	if (tried + 1 >= options.seeds)
		return false;
	tried++;
	return true;
}

void announce_seed(void)
{
	say("seed %" G_GUINT64_FORMAT " (%u of %u)", current_seed(), tried + 1,
	    options.seeds);
}

static bool is_option(const char *word, const char *name)
{
	return strcspn(word, "=") == strlen(name) && g_str_has_prefix(word, name);
}

/* What was typed, with the current seed in place of the sweep. */
static char *repeat_command(void)
{
	GPtrArray *argv = new_command();
	char **word = options.typed;

	g_ptr_array_add(argv, *word++);
	add_option(argv, "--seed", "%" G_GUINT64_FORMAT, current_seed());
	while (*word) {
		bool keep = !is_option(*word, "--seed") && !is_option(*word, "--seeds");

		for (int n = 1 + option_takes_value(*word); n; n--, word++)
			if (keep)
				g_ptr_array_add(argv, *word);
	}
	add_arg(argv, "--");
	for (word = options.command; *word; word++)
		g_ptr_array_add(argv, *word);
	return shell_command((char **)argv->pdata);
}

void conclude_seeds(int status)
{
	if (!status) {
		say("no seed failed");
		return;
	}

	say("seed %" G_GUINT64_FORMAT " failed with status %d; to repeat it:",
	    current_seed(), status);
	fprintf(stderr, "  %s </dev/null\n", repeat_command());
}
