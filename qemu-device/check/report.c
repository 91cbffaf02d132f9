// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <stdio.h>

#include "check/check.h"
#include "check/report.h"
#include "nic/device.h"

#define FORMAT_VERSION	1
#define MAX_REPORTS	256U

static GData *open_files;

static void free_report(void *data)
{
	struct ronic_report *report = data;

	g_free(report->key);
	g_free(report->device);
	g_free(report->process);
	g_free(report->object);
	g_free(report->request);
	g_free(report->what);
	g_free(report->effect);
	g_free(report);
}

static void add_group(GKeyFile *file, const char *group,
		      const struct ronic_report *report)
{
	const char *const texts[][2] = {
		{ "cause", ronic_cause_name(report->cause) },
		{ "severity", ronic_cause_is_note(report->cause) ? "note" : "hazard" },
		{ "device", report->device },
		{ "process", report->process },
		{ "object", report->object },
		{ "request", report->request },
		{ "what", report->what },
		{ "effect", report->effect },
		{ "fix", ronic_cause_fix(report->cause) },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
		if (texts[i][1])
			g_key_file_set_string(file, group, texts[i][0], texts[i][1]);
	g_key_file_set_uint64(file, group, "pid", report->pid);
	g_key_file_set_uint64(file, group, "count", report->count);
	g_key_file_set_uint64(file, group, "flushed", report->flushed);
}

static bool save(const struct ronic_reports *all, GError **err)
{
	GKeyFile *file = g_key_file_new();
	char group[32];
	bool saved;

	g_key_file_set_uint64(file, "ronic", "version", FORMAT_VERSION);
	g_key_file_set_uint64(file, "ronic", "left-out", all->left_out);
	for (guint i = 0; i < all->reports->len; i++) {
		snprintf(group, sizeof(group), "report %u", i + 1);
		add_group(file, group, all->reports->pdata[i]);
	}
	saved = g_key_file_save_to_file(file, all->path, err);
	g_key_file_unref(file);
	return saved;
}

void ronic_reports_save(struct ronic_reports *all, struct ronic_nic *nic)
{
	GError *err = NULL;

	all->unsaved = false;
	if (save(all, &err))
		return;
	if (!all->failed)
		nic->host->warn(nic->host, err->message);
	all->failed = true;
	g_error_free(err);
}

static void free_reports(void *data)
{
	struct ronic_reports *all = data;

	g_ptr_array_unref(all->reports);
	g_ptr_array_unref(all->nics);
	g_free(all->path);
	g_free(all);
}

struct ronic_reports *ronic_reports_open(struct ronic_nic *nic, const char *path,
					 GError **err)
{
	struct ronic_reports *all = g_datalist_get_data(&open_files, path);

	/* Saving replaces the file, which must not happen to a device or a pipe. */
	if (g_file_test(path, G_FILE_TEST_EXISTS) &&
	    !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		g_set_error(err, G_FILE_ERROR, G_FILE_ERROR_INVAL,
			    "report: '%s' is not a regular file", path);
		return NULL;
	}
	if (!all) {
		all = g_new0(struct ronic_reports, 1);
		all->path = g_strdup(path);
		all->reports = g_ptr_array_new_with_free_func(free_report);
		all->nics = g_ptr_array_new();
		if (!save(all, err)) {
			g_prefix_error(err, "report: ");
			free_reports(all);
			return NULL;
		}
		g_datalist_set_data_full(&open_files, path, all, free_reports);
	}
	g_ptr_array_add(all->nics, nic);
	return all;
}

void ronic_reports_close(struct ronic_reports *all, struct ronic_nic *nic)
{
	ronic_reports_save(all, nic);
	g_ptr_array_remove(all->nics, nic);
	if (!all->nics->len)
		g_datalist_remove_data(&open_files, all->path);
}

struct ronic_report *ronic_report(struct ronic_nic *nic, u32 context,
				  const char *kind, const char *object,
				  const char *request)
{
	const struct ronic_blame *blame = &nic->blame;
	const struct ronic_owner *owner;
	struct ronic_report *report;
	struct ronic_reports *all;
	char key[128];

	if (!nic->check)
		return NULL;
	all = nic->check->reports;
	owner = &nic->check->owners[context];

	snprintf(key, sizeof(key), "%p %s %s", blame->format, kind, owner->process);
	for (guint i = 0; i < all->reports->len; i++) {
		report = all->reports->pdata[i];
		if (!strcmp(report->key, key)) {
			report->count++;
			return report;
		}
	}
	/* Notes must not crowd out the hazards. */
	if (all->reports->len >= MAX_REPORTS >> ronic_cause_is_note(blame->cause)) {
		all->left_out += !ronic_cause_is_note(blame->cause);
		return NULL;
	}

	report = g_new(struct ronic_report, 1);
	*report = (struct ronic_report){
		.cause = blame->cause,
		.key = g_strdup(key),
		.device = g_strdup(nic->check->device),
		.process = g_strdup(owner->process),
		.pid = owner->pid,
		.object = g_strdup(object),
		.request = g_strdup(request),
		.what = g_strdup(blame->text),
		.count = 1,
	};
	g_ptr_array_add(all->reports, report);
	all->unsaved = true;
	return report;
}

void ronic_report_withdraw(struct ronic_reports *all, struct ronic_report *report)
{
	if (--report->count)
		return;
	g_ptr_array_remove(all->reports, report);
	all->unsaved = true;
}
