// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* The checker's findings, as text for people and as JSON. */
#include <jansson.h>

#include "check.h"

#define JSON_VERSION	1

#define WIDTH		79
#define INDENT		12

/* "  label:   text", folded between words. */
static void add_field(GString *out, const char *label, const char *text)
{
	g_auto(GStrv) words = NULL;
	size_t line = out->len;

	if (!text)
		return;

	g_string_append_printf(out, "  %-*s", INDENT - 3, label);
	words = g_strsplit(text, " ", -1);
	for (char **word = words; *word; word++) {
		if (word != words && out->len - line + 1 + strlen(*word) > WIDTH) {
			line = out->len + 1;
			g_string_append_printf(out, "\n%*s", INDENT - 1, "");
		}
		g_string_append_printf(out, " %s", *word);
	}
	g_string_append_c(out, '\n');
}

static char *counted(guint64 count, const char *noun)
{
	return g_strdup_printf("%" G_GUINT64_FORMAT " %s%s", count, noun,
			       count == 1 ? "" : "s");
}

static void add_finding(GString *out, const struct finding *finding)
{
	bool is_hazard = strcmp(finding->severity, "note");

	g_string_append_printf(out, "\n%s: %s in %s", is_hazard ? "HAZARD" : "NOTE",
			       finding->cause, finding->process);
	if (finding->pid)
		g_string_append_printf(out, " (pid %" G_GUINT64_FORMAT ")",
				       finding->pid);
	if (options.guests > 1)
		g_string_append_printf(out, " on guest%u", finding->rank);
	g_string_append_c(out, '\n');

	add_field(out, "where:",
		  g_strdup_printf("%s of %s", finding->object, finding->device));
	add_field(out, "request:", finding->request);
	add_field(out, "what:", finding->what);
	add_field(out, "effect:", finding->effect);
	if (finding->flushed)
		add_field(out, "flushed:", counted(finding->flushed, "other request"));
	if (finding->count > 1)
		add_field(out, "seen:", counted(finding->count, "time"));
	if (is_hazard)
		add_field(out, "fix:", finding->fix);
}

void print_findings(const struct findings *findings)
{
	GString *summary = g_string_new(NULL), *out = g_string_new(NULL);

	for (unsigned int i = 0; i < findings->all->len; i++) {
		const struct finding *finding = findings->all->pdata[i];

		if (!finding->suppressed)
			add_finding(out, finding);
	}
	if (out->len)
		fprintf(stderr, "%s\n", out->str);

	g_string_append(summary, counted(findings->hazards, "hazard"));
	if (findings->left_out)
		g_string_append_printf(summary, ", %s left out for want of room",
				       counted(findings->left_out, "further one"));
	if (findings->notes)
		g_string_append_printf(summary, ", %s", counted(findings->notes, "note"));
	if (findings->suppressed)
		g_string_append_printf(summary, ", %u suppressed", findings->suppressed);
	say("check: %s", summary->str);
}

static json_t *finding_to_json(const struct finding *finding)
{
	return json_pack("{ss ss sb si ss? ss sI ss? ss? ss? ss? ss? sI sI}",
			 "cause", finding->cause,
			 "severity", finding->severity,
			 "suppressed", finding->suppressed,
			 "guest", finding->rank,
			 "device", finding->device,
			 "process", finding->process,
			 "pid", (json_int_t)finding->pid,
			 "object", finding->object,
			 "request", finding->request,
			 "what", finding->what,
			 "effect", finding->effect,
			 "fix", finding->fix,
			 "count", (json_int_t)finding->count,
			 "flushed", (json_int_t)finding->flushed);
}

/* The seed is a string: many readers of JSON would round a 64-bit number. */
bool write_findings(const struct findings *findings, FILE *json)
{
	json_t *reports = json_array(), *root;

	for (unsigned int i = 0; i < findings->all->len; i++)
		json_array_append_new(reports, finding_to_json(findings->all->pdata[i]));

	root = json_pack("{si, so, si, si, si, sI, so}",
			 "version", JSON_VERSION,
			 "seed", json_sprintf("%" G_GUINT64_FORMAT, current_seed()),
			 "hazards", findings->hazards,
			 "notes", findings->notes,
			 "suppressed", findings->suppressed,
			 "left_out", (json_int_t)findings->left_out,
			 "reports", reports);
	return !json_dumpf(root, json, JSON_INDENT(2)) && fputc('\n', json) != EOF;
}
