// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Settings, as people type them.
 */
#include "nic/settings.h"

static struct ronic_settings settings;

static void set(const char *name, const char *text)
{
	GError *err = NULL;

	ronic_setting_parse(ronic_setting_find(name), &settings, text, &err);
	g_assert_no_error(err);
}

static void expect(const char *name, const char *want)
{
	char *text = ronic_setting_format(ronic_setting_find(name), &settings);

	g_assert_cmpstr(text, ==, want);
	g_free(text);
}

static void test_spellings(void)
{
	static const char *const cases[][3] = {
		{ "PROFILE", " Hostile\r\n", "hostile" },
		{ "seed", "0x10", "16" },
		{ "seed", "010", "10" },
		{ "seed", "18446744073709551615", "18446744073709551615" },
		{ "reorder", "FALSE", "off" },
		{ "hold-time", "1.5 MS", "1500us" },
		{ "hold-time", "0", "0" },
		{ "hold-relaxed", ".25%", "0.25%" },
		{ "stall-every", "16MiB", "16M" },
		{ "stall-every", "1000", "1000" },
		{ "break", "root-port-reorders, Relaxed-CQE", "relaxed-cqe+root-port-reorders" },
		{ "break", "", "none" },
		{ "fault", "Delay = 1ms + loss=5 %", "loss=5%+delay=1ms" },
		{ "fault", "link=down", "link=down" },
		{ "fault", "status=12,QP-fatal @ 3", "qp-fatal@3+status=12" },
		{ "trace", " a,b ", " a,b " },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		ronic_settings_init(&settings);
		set(cases[i][0], cases[i][1]);
		expect(cases[i][0], cases[i][2]);
	}
}

static void test_refusals(void)
{
	static const char *const cases[][3] = {
		{ "profile", "nasty", "inorder or typical or hostile" },
		{ "seed", "-1", "from 0 to" },
		{ "seed", "18446744073709551616", "from 0 to" },
		{ "hold-time", "5", "TIME from 0 to 1s" },
		{ "hold-time", "2s", "TIME from 0 to 1s" },
		{ "hold-time", "1e999s", "TIME from 0 to 1s" },
		{ "hold-relaxed", "0.5", "PERCENT from 0 to 100%" },
		{ "max-cqe", "0", "from 1 to 4194304" },
		{ "break", "relaxed-cqe+", "relaxed-cqe or" },
		{ "fault", "loss", "at character 1: item: 'loss'" },
		{ "fault", "rnr@1, lost=1%", "at character 8" },
		{ "fault", "error@0", "at character 7: error: '0'" },
		{ "fault", "delay=1ms+loss=101%", "at character 16: loss: '101%'" },
	};
	struct ronic_settings before;

	ronic_settings_init(&before);
	settings = before;
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		GError *err = NULL;

		g_assert_false(ronic_setting_parse(ronic_setting_find(cases[i][0]),
						   &settings, cases[i][1], &err));
		g_assert_true(g_str_has_prefix(err->message, cases[i][0]));
		g_assert_nonnull(strstr(err->message, cases[i][2]));
		g_assert_cmpmem(&settings, sizeof(settings), &before, sizeof(before));
		g_error_free(err);
	}
}

static void test_explicit_setting_wins(void)
{
	ronic_settings_init(&settings);
	set("cq-policy", "pow2");
	set("profile", "hostile");
	expect("cq-policy", "pow2");
	expect("interleave", "on");
	set("cq-policy", "default");
	expect("cq-policy", "exact");
	set("profile", "default");
	expect("cq-policy", "pow2");
}

static void test_defaults_are_valid(void)
{
	for (const struct ronic_setting *row = ronic_setting_table; row->name; row++) {
		for (int i = 0; i < RONIC_NUM_PROFILES && row->defaults[i]; i++) {
			ronic_settings_init(&settings);
			set(row->name, row->defaults[i]);
			expect(row->name, row->defaults[i]);
		}
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/settings/spellings", test_spellings);
	g_test_add_func("/settings/refusals", test_refusals);
	g_test_add_func("/settings/explicit-setting-wins", test_explicit_setting_wins);
	g_test_add_func("/settings/defaults-are-valid", test_defaults_are_valid);
	return g_test_run();
}
