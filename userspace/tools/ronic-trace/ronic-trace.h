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

/* Takes over the file, even if it fails. */
struct reader *reader_new(FILE *file, GError **err);
/* Visits what is readable, even if it then fails. Frees the reader. */
bool reader_run(struct reader *reader, const struct visitor *visitor, void *arg,
		GError **err);

/* print.c */
const char *type_name(const struct tlp *tlp);
const char *cargo_name(const struct tlp *tlp);
const char *requester_name(const struct tlp *tlp);	/* until the next call */
const char *ordering_name(const struct tlp *tlp);
const char *note(const struct tlp *tlp);
void print_heading(void);
void print_tlp(const struct tlp *tlp);

/* window.c: the TLPs around a chosen one */
#define MAX_WINDOW	10000
#define MAX_PASSED	3

/* What the options chose; -1 where they are silent. */
extern struct choice {
	gint64 qp, request, tlp, before, after;
	gboolean svg;
} choice;

struct sighting {
	struct tlp tlp;
	bool chosen;
	uint64_t rank;		/* in the order of landing */
	uint64_t passed[MAX_PASSED];
	unsigned int num_passed;	/* one more if there were others */
};

bool window_is_chosen(void);
/* The sightings in the order of issue, even if the trace then fails to end. */
GPtrArray *read_window(struct reader *reader, bool reads, GError **err);

/* svg.c */
void draw_window(const GPtrArray *window);

/* The commands. Each sets @err if, and only if, it returns STATUS_TROUBLE. */
enum status check(struct reader *reader, GError **err);
enum status dump(struct reader *reader, GError **err);
enum status show(struct reader *reader, GError **err);
enum status export(struct reader *reader, GError **err);

#endif /* RONIC_TRACE_TOOL_H */
