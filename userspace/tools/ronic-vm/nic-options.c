// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* An option for each row of the device's table of settings. */
#include "vm.h"

/* What was given for each row. The table has no more rows than a u64 has bits. */
static const char *values[64];
static struct ronic_settings settings;

static void set(const struct ronic_setting *row, const char *text)
{
	const char *earlier = values[row - ronic_setting_table];
	GError *err = NULL;
	char *value;

	if (earlier && (row->flags & RONIC_SETTING_LIST))
		value = g_strjoin("+", earlier, text, NULL);
	else
		value = g_strdup(text);

	/* Alone first, so that a mistake's position is that in its own option. */
	if (!ronic_setting_parse(row, &settings, text, &err) ||
	    !ronic_setting_parse(row, &settings, value, &err))
		die("--%s", err->message);
	values[row - ronic_setting_table] = value;
}

void set_nic_option(const char *name, const char *text)
{
	set(ronic_setting_find(name), text);
}

/* What every NIC starts with. */
const struct ronic_settings *nic_settings(void)
{
	return &settings;
}

static gboolean parse_setting(const char *option, const char *text,
			      gpointer data, GError **err)
{
	const struct ronic_setting *row = ronic_setting_find(option + strlen("--"));

	if (row)
		set(row, text ?: "on");
	else
		set_nic_option(option + strlen("--no-"), "off");
	return true;
}

static void define_flags(GOptionGroup *group, const struct ronic_setting *row)
{
	define_option(group, row->name, NULL, row->help, parse_setting);
	define_option(group, g_strconcat("no-", row->name, NULL), NULL,
		      "The opposite", parse_setting);
}

static void define_value(GOptionGroup *group, const struct ronic_setting *row)
{
	const char *arg = row->arg, *help = row->help;

	/* A long list of choices would push every option's help to the right. */
	if (strchr(arg, '|')) {
		help = g_strdup_printf("%s: %s", help, arg);
		arg = "WORD";
	}
	if (row->flags & RONIC_SETTING_LIST)
		help = g_strdup_printf("%s; repeatable", help);
	define_option(group, row->name, arg, help, parse_setting);
}

void define_nic_options(GOptionGroup *group)
{
	const struct ronic_setting *row;

	for (row = ronic_setting_table; row->name; row++) {
		if (row->flags & RONIC_SETTING_BOOL)
			define_flags(group, row);
		else
			define_value(group, row);
	}
	ronic_settings_init(&settings);
	set_nic_option("guest-control", "on");
}

/* Makes @text one value in a QEMU option. */
char *escape_commas(const char *text)
{
	GString *escaped = g_string_new(text);

	g_string_replace(escaped, ",", ",,", 0);
	return g_string_free(escaped, false);
}

/* Each guest writes a file of its own. */
char *guest_file(const char *path, unsigned int rank)
{
	return options.guests > 1 ? g_strdup_printf("%s.%u", path, rank) : g_strdup(path);
}

void append_nic_properties(GString *device, unsigned int rank)
{
	const struct ronic_setting *row;

	for (row = ronic_setting_table; row->name; row++) {
		const char *value = values[row - ronic_setting_table];

		if (!value)
			continue;
		if ((row->flags & RONIC_SETTING_FILE) && *value)
			value = guest_file(value, rank);
		g_string_append_printf(device, ",%s=%s", row->name,
				       escape_commas(value));
	}
}
