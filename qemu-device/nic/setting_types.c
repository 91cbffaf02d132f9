// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <inttypes.h>

#include "nic/setting_types.h"

struct ronic_unit {
	const char *suffix;
	u64 scale;
};

bool ronic_value_refuse(const struct ronic_setting *row, const char *text,
			const char *valid, GError **err)
{
	g_autofree char *shown = g_strescape(text, NULL);

	g_set_error(err, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
		    "%s: '%s' is not valid; use %s", row->name, shown, valid);
	return false;
}

bool ronic_choice_parse(const struct ronic_setting *row, const char *text,
			void *field, GError **err)
{
	const char *const *names = row->type->names;
	g_autofree char *valid = NULL;

	for (u64 i = 0; names[i]; i++) {
		if (!g_ascii_strcasecmp(text, names[i])) {
			*(u64 *)field = i;
			return true;
		}
	}
	valid = g_strjoinv(" or ", (char **)names);
	return ronic_value_refuse(row, text, valid, err);
}

char *ronic_choice_format(const struct ronic_setting *row, const void *field)
{
	return g_strdup(row->type->names[*(const u64 *)field]);
}

/* QEMU's words for a boolean, which management tools send too. */
static bool parse_bool(const struct ronic_setting *row, const char *text,
		       void *field, GError **err)
{
	static const char *const words[] = {
		"off", "on", "no", "yes", "false", "true", "0", "1",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
		if (!g_ascii_strcasecmp(text, words[i])) {
			*(u64 *)field = i % 2;
			return true;
		}
	}
	return ronic_value_refuse(row, text, "on or off", err);
}

static char *format_quantity(const struct ronic_setting *row, const void *field)
{
	const struct ronic_unit *unit = row->type->units;
	u64 value = *(const u64 *)field;
	char number[G_ASCII_DTOSTR_BUF_SIZE];

	if (!value)
		return g_strdup("0");
	while (unit[1].suffix && value % unit->scale)
		unit++;
	if (value % unit->scale)
		g_ascii_formatd(number, sizeof(number), "%g",
				(double)value / unit->scale);
	else
		g_snprintf(number, sizeof(number), "%" PRIu64,
			   value / unit->scale);
	return g_strconcat(number, unit->suffix, NULL);
}

static bool read_quantity(const struct ronic_unit *unit, const char *text, u64 *value)
{
	double number;
	char *end;

	if (!g_ascii_isdigit(*text) && *text != '.')
		return false;
	number = g_ascii_strtod(text, &end);
	if (end == text)
		return false;
	end += strspn(end, " ");
	if (!number && !*end) {
		*value = 0;
		return true;
	}
	while (unit->suffix && g_ascii_strcasecmp(end, unit->suffix))
		unit++;
	number *= unit->scale;
	if (!unit->suffix || number > 1e18 || (number && number < 0.5))
		return false;
	*value = number + 0.5;
	return true;
}

static bool parse_in_range(const struct ronic_setting *row, const char *text,
			   bool readable, u64 value, GError **err)
{
	g_autofree char *min = NULL, *max = NULL, *valid = NULL;

	if (readable && value >= row->min && value <= row->max)
		return true;
	min = format_quantity(row, &row->min);
	max = format_quantity(row, &row->max);
	valid = g_strdup_printf("%s from %s to %s", row->arg, min, max);
	return ronic_value_refuse(row, text, valid, err);
}

static bool parse_quantity(const struct ronic_setting *row, const char *text,
			   void *field, GError **err)
{
	bool readable = read_quantity(row->type->units, text, field);

	return parse_in_range(row, text, readable, *(u64 *)field, err);
}

static bool parse_number(const struct ronic_setting *row, const char *text,
			 void *field, GError **err)
{
	bool hex = !g_ascii_strncasecmp(text, "0x", 2);
	bool readable = g_ascii_string_to_unsigned(hex ? text + 2 : text,
						   hex ? 16 : 10, 0, UINT64_MAX,
						   field, NULL);

	return parse_in_range(row, text, readable, *(u64 *)field, err);
}

char **ronic_list_split(const char *text)
{
	return g_strsplit_set(g_ascii_strcasecmp(text, "none") ? text : "", "+,", -1);
}

char *ronic_list_finish(GString *list)
{
	if (list->len)
		g_string_truncate(list, list->len - 1);
	else
		g_string_append(list, "none");
	return g_string_free(list, false);
}

bool ronic_set_parse(const struct ronic_setting *row, const char *text,
		     void *field, GError **err)
{
	g_auto(GStrv) items = ronic_list_split(text);
	u64 bit;

	*(u64 *)field = 0;
	for (char **item = items; *item; item++) {
		if (!ronic_choice_parse(row, g_strstrip(*item), &bit, err))
			return false;
		*(u64 *)field |= 1ULL << bit;
	}
	return true;
}

char *ronic_set_format(const struct ronic_setting *row, const void *field)
{
	GString *list = g_string_new(NULL);

	for (int i = 0; row->type->names[i]; i++)
		if (*(const u64 *)field >> i & 1)
			g_string_append_printf(list, "%s+", row->type->names[i]);
	return ronic_list_finish(list);
}

static bool parse_path(const struct ronic_setting *row, const char *text,
		       void *field, GError **err)
{
	if (g_strlcpy(field, text, row->max) >= row->max)
		return ronic_value_refuse(row, text, "a shorter path", err);
	return true;
}

static char *format_path(const struct ronic_setting *row G_GNUC_UNUSED,
			 const void *field)
{
	return g_strdup(field);
}

#define UNITS(...)	.units = (const struct ronic_unit[]){ __VA_ARGS__, {} }

const struct ronic_setting_type ronic_bool_type = {
	parse_bool, ronic_choice_format,
	.names = (const char *const[]){ "off", "on", NULL },
}, ronic_number_type = {
	parse_number, format_quantity, UNITS({ "", 1 }),
}, ronic_rate_type = {
	parse_quantity, format_quantity, UNITS({ "%", RONIC_ALWAYS / 100 }),
}, ronic_time_type = {
	parse_quantity, format_quantity,
	UNITS({ "s", 1000 * RONIC_MS }, { "ms", RONIC_MS }, { "us", RONIC_US },
	      { "ns", 1 }),
}, ronic_size_type = {
	parse_quantity, format_quantity,
	UNITS({ "G", 1 << 30 }, { "GiB", 1 << 30 }, { "M", 1 << 20 },
	      { "MiB", 1 << 20 }, { "K", 1 << 10 }, { "KiB", 1 << 10 }, { "", 1 }),
}, ronic_path_type = {
	.parse = parse_path, .format = format_path,
};

const struct ronic_setting *ronic_row_find(const struct ronic_setting *row,
					   const char *name)
{
	while (row->name && g_ascii_strcasecmp(row->name, name))
		row++;
	return row->name ? row : NULL;
}
