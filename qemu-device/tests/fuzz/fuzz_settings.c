// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Fault specs and the other settings, as text. What is refused must change
 * nothing and get a printable message; what is taken must be in range, and
 * print as text that means the same.
 */
#include "nic/settings.h"
#include "tests/fuzz/input.h"

static const char *const kinds[] = {
	"loss", "duplicate", "reorder", "corrupt", "error", "qp-fatal", "cq-fatal",
	"bounce", "device-fatal", "rnr", "command", "delay", "link", "status",
	"bounce-time", "probe", "version",
};

static const char *const words[] = {
	"on", "off", "true", "no", "default", "none", "up", "down", "inorder",
	"typical", "hostile", "pcie", "axi", "pow2", "pow2-minus-1", "exact",
	"relaxed-cqe", "bridge-invents-ro", "root-port-reorders", "older", "newer",
};

static const char *const numbers[] = {
	"0", "1", "100", ".5", "0.0001", "99.99995", "1e", "1e-", "1e18", "1e999",
	"0x", "0x1p", "-", ".", "nan", "inf", "4194304", "18446744073709551615",
};

static const char *const units[] = {
	"", "%", "s", "ms", "us", "ns", "K", "KiB", "M", "MiB", "G", "GiB", " %",
};

static const char *const marks[] = {
	"+", ",", "=", "@", " ", "\t", "\r\n", "\033[2J", "\xff", "%s%n", "\\",
};

static void append_value(GString *text)
{
	if (sometimes()) {
		g_string_append(text, PICK_FROM(words));
		return;
	}
	if (pick(2))
		g_string_append(text, PICK_FROM(numbers));
	if (!sometimes())
		g_string_append_printf(text, "%" G_GUINT64_FORMAT,
				       any(sometimes() ? pick(9) : 1));
	if (sometimes())
		g_string_append_printf(text, ".%04u", pick(20000));
	g_string_append(text, pick(2) ? PICK_FROM(units) : units[pick(4)]);
}

static void append_item(GString *text, bool fault)
{
	if (rarely())
		g_string_append(text, PICK_FROM(marks));
	if (fault) {
		g_string_append(text, PICK_FROM(kinds));
		g_string_append(text, sometimes() ? "@" : "=");
	}
	append_value(text);
	if (rarely())
		g_string_append(text, PICK_FROM(marks));
}

static char *make_text(bool fault)
{
	GString *text = g_string_new(NULL);

	if (rarely()) {
		for (u32 n = pick(64); n; n--)
			g_string_append_c(text, any(1));
		return g_string_free(text, false);
	}
	append_item(text, fault);
	while (sometimes()) {
		g_string_append_c(text, pick(2) ? ',' : '+');
		append_item(text, fault);
	}
	if (rarely())
		for (u32 n = ONE_OF(2, 5, 12); n; n--)
			g_string_append(text, text->str);
	if (sometimes())
		g_string_ascii_up(text);
	scribble(text->str, text->len);
	return g_string_free(text, false);
}

static const struct ronic_setting *some_row(void)
{
	u32 rows = 0;

	if (!pick(2))
		return ronic_setting_find("fault");
	while (ronic_setting_table[rows].name)
		rows++;
	return &ronic_setting_table[pick(rows)];
}

/* What the device relies on without looking. */
static void check_ranges(const struct ronic_settings *settings)
{
	const struct ronic_faults *faults = &settings->faults;

	g_assert_cmpuint(settings->profile, <, RONIC_NUM_PROFILES);
	g_assert_cmpuint(settings->max_cqe - 1, <, RONIC_MAX_CQE);
	g_assert_cmpuint(settings->fabric.hold_relaxed, <=, RONIC_ALWAYS);
	g_assert_cmpuint(settings->fabric.hold_time, <=, 1000 * RONIC_MS);
	g_assert_cmpuint(faults->delay, <=, 1000 * RONIC_MS);
	g_assert_cmpuint(faults->status, <=, UINT8_MAX);
	for (int i = 0; i < RONIC_NUM_FAULTS; i++) {
		g_assert_cmpuint(faults->when[i].rate, <=, RONIC_ALWAYS);
		g_assert_cmpuint(faults->active >> i & 1, ==,
				 faults->when[i].rate || faults->when[i].nth);
	}
}

static void check_round_trip(const struct ronic_setting *row,
			     const struct ronic_settings *settings)
{
	g_autofree char *text = ronic_setting_format(row, settings);
	struct ronic_settings again = *settings;
	GError *err = NULL;

	ronic_setting_parse(row, &again, text, &err);
	g_assert_no_error(err);
	again.explicitly_set = settings->explicitly_set;
	g_assert_cmpmem(&again, sizeof(again), settings, sizeof(*settings));
}

static void check_refusal(const struct ronic_setting *row, const GError *err)
{
	g_assert_true(g_str_has_prefix(err->message, row->name));
	for (const char *c = err->message; *c; c++)
		g_assert_true(g_ascii_isprint(*c));
}

void fuzz_one(void)
{
	struct ronic_settings settings, before;

	ronic_settings_init(&settings);
	while (next_step()) {
		const struct ronic_setting *row = some_row();
		g_autofree char *text = make_text(!strcmp(row->name, "fault"));
		GError *err = NULL;

		before = settings;
		if (ronic_setting_parse(row, &settings, text, &err)) {
			g_assert_no_error(err);
			check_ranges(&settings);
			check_round_trip(row, &settings);
		} else {
			g_assert_cmpmem(&before, sizeof(before), &settings, sizeof(settings));
			check_refusal(row, err);
			g_error_free(err);
		}
	}
}
