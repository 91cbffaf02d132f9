/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The report file, which NICs that name the same path share. It is a GLib key
 * file with a group for each report, and is rewritten at the end of each call into
 * the device that added one.
 */
#ifndef RONIC_REPORT_H
#define RONIC_REPORT_H

#include "check/cause.h"

struct ronic_report {
	enum ronic_cause cause;
	char *key;		/* what later ones must share to count as this */
	char *device;
	char *process;
	u32 pid;
	char *object;
	char *request;		/* may be NULL */
	char *what;
	char *effect;		/* on another QP; may be NULL */
	u64 count;
	u64 flushed;		/* requests that were flushed because of it */
};

struct ronic_reports {
	char *path;
	GPtrArray *reports;
	GPtrArray *nics;
	u64 left_out;		/* hazards that found no room */
	bool unsaved;
	bool failed;
};

struct ronic_reports *ronic_reports_open(struct ronic_nic *nic, const char *path,
					 GError **err);
void ronic_reports_close(struct ronic_reports *all, struct ronic_nic *nic);
void ronic_reports_save(struct ronic_reports *all, struct ronic_nic *nic);

/*
 * Report what was last blamed, against a context's process. Reports with one
 * reason, program and kind count as one. Returns NULL if checking is off, or
 * there are too many. Unless withdrawn, the report lives as long as the NIC.
 */
struct ronic_report *ronic_report(struct ronic_nic *nic, u32 context,
				  const char *kind, const char *object,
				  const char *request);
/* Take back one occurrence. With the last, the report is freed. */
void ronic_report_withdraw(struct ronic_reports *all, struct ronic_report *report);

#endif /* RONIC_REPORT_H */
