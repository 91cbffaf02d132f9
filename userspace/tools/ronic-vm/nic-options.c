// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* An option for each row of the device's table of settings. */
#include "nic/settings.h"
#include "vm.h"

/* The values given, by the name of their setting. */
static GHashTable *values;

static void set(const struct ronic_setting *row, const char *text)
{
	const char *earlier = g_hash_table_lookup(values, row->name);
	static struct ronic_settings scratch;
	GError *err = NULL;
	char *value;

	if (earlier && (row->flags & RONIC_SETTING_LIST))
		value = g_strjoin("+", earlier, text, NULL);
	else
		value = g_strdup(text);

	ronic_settings_init(&scratch);
	if (!ronic_setting_parse(row, &scratch, value, &err))
		die("--%s", err->message);
	g_hash_table_insert(values, (char *)row->name, value);
}

static gboolean parse_setting(const char *option, const char *text,
			      gpointer data G_GNUC_UNUSED,
			      GError **err G_GNUC_UNUSED)
{
	const struct ronic_setting *row = ronic_setting_find(option + strlen("--"));

	if (row)
		set(row, text ?: "on");
	else
		set(ronic_setting_find(option + strlen("--no-")), "off");
	return true;
}

static void add_entry(GOptionGroup *group, const char *name, int flags,
		       const char *arg, const char *help)
{
	const GOptionEntry entries[] = {
		{ name, 0, flags, G_OPTION_ARG_CALLBACK, parse_setting, help, arg },
		{}
	};

	g_option_group_add_entries(group, entries);
}

/* A long list of choices would push every option's help to the right. */
static void add_value_option(GOptionGroup *group, const struct ronic_setting *row)
{
	const char *arg = row->arg, *help = row->help;

	if (strchr(arg, '|')) {
		help = g_strdup_printf("%s: %s", help, arg);
		arg = "WORD";
	}
	if (row->flags & RONIC_SETTING_LIST)
		help = g_strdup_printf("%s; repeatable", help);
	add_entry(group, row->name, G_OPTION_FLAG_FILENAME, arg, help);
}

GOptionGroup *nic_option_group(void)
{
	GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, NULL, NULL);
	const struct ronic_setting *row;

	for (row = ronic_setting_table; row->name; row++) {
		if (!(row->flags & RONIC_SETTING_BOOL)) {
			add_value_option(group, row);
			continue;
		}
		add_entry(group, row->name, G_OPTION_FLAG_NO_ARG, NULL, row->help);
		add_entry(group, g_strconcat("no-", row->name, NULL),
			   G_OPTION_FLAG_NO_ARG, NULL, "The opposite");
	}

	values = g_hash_table_new(g_str_hash, g_str_equal);
	set(ronic_setting_find("guest-control"), "on");
	return group;
}

void nic_option_names(GString *names)
{
	const struct ronic_setting *row;

	for (row = ronic_setting_table; row->name; row++)
		g_string_append_printf(names, " --%s%s",
				       row->flags & RONIC_SETTING_BOOL ? "[no-]" : "",
				       row->name);
}

/* Makes @text one value in a QEMU option. */
char *escape_commas(const char *text)
{
	GString *escaped = g_string_new(text);

	g_string_replace(escaped, ",", ",,", 0);
	return g_string_free(escaped, false);
}

void append_nic_properties(GString *device, unsigned int rank)
{
	const struct ronic_setting *row;

	for (row = ronic_setting_table; row->name; row++) {
		const char *value = g_hash_table_lookup(values, row->name);

		if (!value)
			continue;
		g_string_append_printf(device, ",%s=%s", row->name,
				       escape_commas(value));
		if ((row->flags & RONIC_SETTING_FILE) && *value && options.guests > 1)
			g_string_append_printf(device, ".%u", rank);
	}
}
