/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/* What the files behind --check share. */
#ifndef RONIC_VM_CHECK_H
#define RONIC_VM_CHECK_H

#include <stdio.h>

#include "vm.h"

/* One group of a report file. A text that it lacks is NULL. */
struct finding {
	unsigned int rank;
	char *cause;
	char *severity;
	char *device;
	char *process;
	char *object;
	char *request;
	char *what;
	char *effect;
	char *fix;
	guint64 pid;
	guint64 count;
	guint64 flushed;
	bool suppressed;
};

struct findings {
	GPtrArray *all;		/* struct finding */
	unsigned int hazards;	/* this and notes exclude the suppressed */
	unsigned int notes;
	unsigned int suppressed;
	guint64 left_out;	/* hazards that the device had no room for */
};

/* suppress.c */
bool is_suppressed(const struct finding *finding);

/* findings.c */
void print_findings(const struct findings *findings);
bool write_findings(const struct findings *findings, FILE *json);

#endif
