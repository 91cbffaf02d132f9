// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* --suppress: files whose lines are "CAUSE [PROCESS]", both of them patterns. */
#include <errno.h>

#include "check.h"
#include "check/cause.h"

/* Linux keeps this much of a program's name. */
#define NAME_LENGTH	15
#define MAX_FILE_SIZE	(1024 * 1024)
#define BYTE_ORDER_MARK	"\xef\xbb\xbf"

struct rule {
	char *cause;
	char *process;
};

static GSList *rules;

static void check_cause(const char *pattern, const char *path, unsigned int line)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (int cause = 0; cause < RONIC_NUM_CAUSES; cause++) {
		if (g_pattern_match_simple(pattern, ronic_cause_name(cause)))
			return;
		g_string_append_printf(names, " %s", ronic_cause_name(cause));
	}
	die("--suppress: %s:%u: there is no cause '%s'; the causes are%s", path, line,
	    g_strescape(pattern, NULL), names->str);
}

static void add_rule(const char *text, const char *path, unsigned int line)
{
	char *cause = g_strstrip(g_ascii_strdown(text, strcspn(text, "#")));
	char *process = cause + strcspn(cause, " \t");
	struct rule rule = { cause, "*" };

	if (!*cause)
		return;
	if (*process) {
		*process++ = '\0';
		rule.process = g_strchug(process);
	}
	check_cause(cause, path, line);
	rules = g_slist_prepend(rules, g_memdup2(&rule, sizeof(rule)));
}

static char *read_text(const char *path)
{
	char *text = g_malloc0(MAX_FILE_SIZE + 2);
	FILE *file = fopen(path, "re");
	size_t size = file ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;

	if (!file || ferror(file))
		die("--suppress: %s: %s", path, g_strerror(errno));
	fclose(file);
	if (size > MAX_FILE_SIZE)
		die("--suppress: %s is larger than 1 MiB", path);
	if (!g_utf8_validate_len(text, size, NULL))
		die("--suppress: %s is not text in ASCII or UTF-8", path);
	return text;
}

void read_suppressions(const char *path)
{
	g_autofree char *text = read_text(path);
	size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ?
		       strlen(BYTE_ORDER_MARK) : 0;
	g_auto(GStrv) lines = g_regex_split_simple("\r\n?|\n", text + start,
						   G_REGEX_RAW, 0);

	for (unsigned int i = 0; lines[i]; i++)
		add_rule(lines[i], path, i + 1);
}

static bool names_process(const char *pattern, const char *process)
{
	return g_pattern_match_simple(pattern, process) ||
	       (strlen(process) == NAME_LENGTH && g_str_has_prefix(pattern, process));
}

bool is_suppressed(const struct finding *finding)
{
	g_autofree char *process = g_ascii_strdown(finding->process, -1);

	for (const GSList *link = rules; link; link = link->next) {
		const struct rule *rule = link->data;

		if (g_pattern_match_simple(rule->cause, finding->cause) &&
		    names_process(rule->process, process))
			return true;
	}
	return false;
}
