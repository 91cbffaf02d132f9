/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * ronic-trace shares the file format with the fabric and nothing else, so that
 * a mistake in one is not repeated in the other.
 */
#ifndef RONIC_TRACE_TOOL_H
#define RONIC_TRACE_TOOL_H

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>

#include "fabric/trace_format.h"

enum status {
	STATUS_CLEAN,
	STATUS_VIOLATION,
	STATUS_TROUBLE,
};

enum fate {
	FATE_UNKNOWN,		/* not yet, or the trace is cut off */
	FATE_LANDED,
	FATE_CANCELLED,
	FATE_LOST,		/* still on its way at the end of the trace */
};

struct tlp {
	struct ronic_trace_record r;	/* of its issue, in host byte order */
	enum fate fate;
	uint64_t ended;			/* when it met that fate */
	void *data;			/* the visitor's own */
};

/* Each TLP is issued, and is then retired exactly once. */
struct visitor {
	void (*issue)(struct tlp *tlp, void *arg);
	void (*retire)(struct tlp *tlp, void *arg);
};

/* read.c */
struct reader;

struct reader *reader_open(const char *path, GError **err);
/* Visits what is readable, even if it then fails. Frees the reader. */
bool reader_run(struct reader *reader, const struct visitor *visitor, void *arg,
		GError **err);

/* print.c */
void print_heading(void);
void print_tlp(const struct tlp *tlp);

/* The commands. Each sets @err if, and only if, it returns STATUS_TROUBLE. */
enum status check(struct reader *reader, GError **err);
enum status dump(struct reader *reader, GError **err);

#endif /* RONIC_TRACE_TOOL_H */
