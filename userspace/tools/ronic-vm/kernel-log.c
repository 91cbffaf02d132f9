// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* What a guest's kernel printed on its console, kept for when a run fails. */
#include <stdio.h>

#include "vm.h"

#define TAIL_LINES	80
#define REPORT_LINES	60

/* The first line of a kernel's report, after the time stamp. */
#define TROUBLE "^\\[[ 0-9.]+\\](\\[ *[CT][0-9]+\\])? " \
	"(WARNING: |BUG: |kernel BUG at|Oops|Kernel panic|DMAR: .* fault addr)"

struct kernel_log {
	char *trouble;		/* the first report's first line */
	GQueue report;		/* the start of it, if the tail has lost that */
	GQueue tail;
	bool skipped;		/* lines between the two */
};

static void drop_oldest(struct kernel_log *log)
{
	char *line = g_queue_pop_head(&log->tail);
	bool in_report = line == log->trouble || log->report.length;

	if (in_report && log->report.length < REPORT_LINES) {
		g_queue_push_tail(&log->report, line);
	} else {
		log->skipped = in_report;
		g_free(line);
	}
}

/* Reads the console until QEMU closes it. */
struct kernel_log *kernel_log_collect(int fd)
{
	g_autoptr(GRegex) trouble = g_regex_new(TROUBLE, G_REGEX_RAW, 0, NULL);
	struct kernel_log *log = g_new0(struct kernel_log, 1);
	FILE *console = fdopen(fd, "r");
	char buffer[1024];

	while (fgets(buffer, sizeof(buffer), console)) {
		char *line = g_strdup(g_strchomp(buffer));

		if (!log->trouble && g_regex_match(trouble, line, 0, NULL))
			log->trouble = line;
		g_queue_push_tail(&log->tail, line);
		if (log->tail.length > TAIL_LINES)
			drop_oldest(log);
	}
	fclose(console);
	return log;
}

/* The headline of the first warning, bug, oops, panic or DMA fault, or NULL. */
const char *kernel_log_trouble(const struct kernel_log *log)
{
	return log->trouble ? strstr(log->trouble, "] ") + 2 : NULL;
}

static void print_lines(const GQueue *lines)
{
	const GList *line;

	for (line = lines->head; line; line = line->next)
		fprintf(stderr, "  %s\n", (const char *)line->data);
}

void kernel_log_print(const struct kernel_log *log)
{
	if (!log->tail.length)
		return;

	say("the end of its kernel log:");
	print_lines(&log->report);
	if (log->skipped)
		fputs("  ...\n", stderr);
	print_lines(&log->tail);
}
