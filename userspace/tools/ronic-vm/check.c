// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* --check: has each guest's NICs keep a report file, and reads those back. */
#include <errno.h>
#include <glib/gstdio.h>

#include "check.h"

static char *scratch_dir;
static FILE *json;

void check_prepare(void)
{
	GError *err = NULL;

	if (options.check_json) {
		json = fopen(options.check_json, "we");
		if (!json)
			die("--check-json: %s: %s", options.check_json,
			    g_strerror(errno));
	}
	if (*nic_settings()->report)
		return;

	scratch_dir = g_dir_make_tmp("ronic-vm-XXXXXX", &err);
	if (!scratch_dir)
		die("--check: %s", err->message);
	set_nic_option("report", g_build_filename(scratch_dir, "report", NULL));
}

void check_clean_up(void)
{
	if (!scratch_dir)
		return;

	for (unsigned int rank = 0; rank < options.guests; rank++)
		g_unlink(guest_file(nic_settings()->report, rank));
	g_rmdir(scratch_dir);
}

static struct finding *read_finding(GKeyFile *file, const char *group)
{
	struct finding *finding = g_new(struct finding, 1);

	*finding = (struct finding){
		.cause = g_key_file_get_string(file, group, "cause", NULL),
		.severity = g_key_file_get_string(file, group, "severity", NULL),
		.device = g_key_file_get_string(file, group, "device", NULL),
		.process = g_key_file_get_string(file, group, "process", NULL),
		.object = g_key_file_get_string(file, group, "object", NULL),
		.request = g_key_file_get_string(file, group, "request", NULL),
		.what = g_key_file_get_string(file, group, "what", NULL),
		.effect = g_key_file_get_string(file, group, "effect", NULL),
		.fix = g_key_file_get_string(file, group, "fix", NULL),
		.pid = g_key_file_get_uint64(file, group, "pid", NULL),
		.count = g_key_file_get_uint64(file, group, "count", NULL),
		.flushed = g_key_file_get_uint64(file, group, "flushed", NULL),
	};
	return finding;
}

static void free_finding(void *data)
{
	struct finding *finding = data;

	g_free(finding->cause);
	g_free(finding->severity);
	g_free(finding->device);
	g_free(finding->process);
	g_free(finding->object);
	g_free(finding->request);
	g_free(finding->what);
	g_free(finding->effect);
	g_free(finding->fix);
	g_free(finding);
}

static void read_guest(struct findings *findings, unsigned int rank)
{
	g_autofree char *path = guest_file(nic_settings()->report, rank);
	GKeyFile *file = g_key_file_new();
	GError *err = NULL;
	char **groups;

	if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &err))
		die("cannot read the reports in %s: %s", path, err->message);
	findings->left_out += g_key_file_get_uint64(file, "ronic", "left-out", NULL);

	groups = g_key_file_get_groups(file, NULL);
	for (char **group = groups; *group; group++) {
		struct finding *finding;

		if (!g_str_has_prefix(*group, "report "))
			continue;
		finding = read_finding(file, *group);
		if (!finding->cause || !finding->severity || !finding->process)
			die("%s is damaged at [%s]", path, *group);
		finding->rank = rank;
		finding->suppressed = is_suppressed(finding);
		g_ptr_array_add(findings->all, finding);

		if (finding->suppressed)
			findings->suppressed++;
		else if (!strcmp(finding->severity, "note"))
			findings->notes++;
		else
			findings->hazards++;
	}
	g_strfreev(groups);
	g_key_file_unref(file);
}

static struct findings read_findings(void)
{
	struct findings findings = {
		.all = g_ptr_array_new_with_free_func(free_finding),
	};

	for (unsigned int rank = 0; rank < options.guests; rank++)
		if (!(options.rxe_guests & (1U << rank)))
			read_guest(&findings, rank);
	return findings;
}

/* So far. The device replaces a file in one step, so it may still be running. */
bool check_has_failed(void)
{
	struct findings findings = read_findings();

	g_ptr_array_unref(findings.all);
	return findings.hazards || findings.left_out;
}

/* Call it once the guests are gone, when the counts are final. */
void check_report(void)
{
	struct findings findings = read_findings();

	print_findings(&findings);
	if (json && (!write_findings(&findings, json) || fclose(json)))
		die("--check-json: %s: %s", options.check_json, g_strerror(errno));
	g_ptr_array_unref(findings.all);
}
