// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The table of settings, and their text forms. Programs link this file alone.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "nic/settings.h"

struct unit {
	const char *suffix;
	u64 scale;
};

/**
 * struct ronic_setting_type - how to read and print one kind of value
 * @parse: Fills in the field, or says what is valid.
 * @format: The reverse.
 * @names: For choices and sets: the words, in the order of their values.
 * @units: For quantities: the suffixes, largest first.
 */
struct ronic_setting_type {
	bool (*parse)(const struct ronic_setting *row, const char *text,
		      void *field, GError **err);
	char *(*format)(const struct ronic_setting *row, const void *field);
	const char *const *names;
	const struct unit *units;
};

static bool refuse(const struct ronic_setting *row, const char *text,
		   const char *valid, GError **err)
{
	g_autofree char *shown = g_strescape(text, NULL);

	g_set_error(err, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
		    "%s: '%s' is not valid; use %s", row->name, shown, valid);
	return false;
}

static bool parse_choice(const struct ronic_setting *row, const char *text,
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
	return refuse(row, text, valid, err);
}

static char *format_choice(const struct ronic_setting *row, const void *field)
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
	return refuse(row, text, "on or off", err);
}

static char *format_quantity(const struct ronic_setting *row, const void *field)
{
	const struct unit *unit = row->type->units;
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

static bool read_quantity(const struct unit *unit, const char *text, u64 *value)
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
	return refuse(row, text, valid, err);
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

/* Returns the items of a list; none for "none". */
static char **split_list(const char *text)
{
	return g_strsplit_set(g_ascii_strcasecmp(text, "none") ? text : "", "+,", -1);
}

static char *finish_list(GString *list)
{
	if (list->len)
		g_string_truncate(list, list->len - 1);
	else
		g_string_append(list, "none");
	return g_string_free(list, false);
}

static bool parse_set(const struct ronic_setting *row, const char *text,
		      void *field, GError **err)
{
	g_auto(GStrv) items = split_list(text);
	u64 bit;

	*(u64 *)field = 0;
	for (char **item = items; *item; item++) {
		if (!parse_choice(row, g_strstrip(*item), &bit, err))
			return false;
		*(u64 *)field |= 1ULL << bit;
	}
	return true;
}

static char *format_set(const struct ronic_setting *row, const void *field)
{
	GString *list = g_string_new(NULL);

	for (int i = 0; row->type->names[i]; i++)
		if (*(const u64 *)field >> i & 1)
			g_string_append_printf(list, "%s+", row->type->names[i]);
	return finish_list(list);
}

static bool parse_path(const struct ronic_setting *row, const char *text,
		       void *field, GError **err)
{
	if (g_strlcpy(field, text, row->max) >= row->max)
		return refuse(row, text, "a shorter path", err);
	return true;
}

static char *format_path(const struct ronic_setting *row G_GNUC_UNUSED,
			 const void *field)
{
	return g_strdup(field);
}

#define WORDS(...)	.names = (const char *const[]){ __VA_ARGS__, NULL }
#define UNITS(...)	.units = (const struct unit[]){ __VA_ARGS__, {} }

static const struct ronic_setting_type bool_type = {
	parse_bool, format_choice, WORDS("off", "on"),
}, profile_type = {
	parse_choice, format_choice, WORDS("inorder", "typical", "hostile"),
}, rules_type = {
	parse_choice, format_choice, WORDS("pcie", "axi"),
}, cq_policy_type = {
	parse_choice, format_choice, WORDS("pow2", "pow2-minus-1", "exact"),
}, link_type = {
	parse_choice, format_choice, WORDS("up", "down"),
}, version_type = {
	parse_choice, format_choice, WORDS("true", "older", "newer"),
}, break_type = {
	parse_set, format_set,
	WORDS("relaxed-cqe", "bridge-invents-ro", "root-port-reorders"),
}, number_type = {
	parse_number, format_quantity, UNITS({ "", 1 }),
}, rate_type = {
	parse_quantity, format_quantity, UNITS({ "%", RONIC_ALWAYS / 100 }),
}, time_type = {
	parse_quantity, format_quantity,
	UNITS({ "s", 1000 * RONIC_MS }, { "ms", RONIC_MS }, { "us", RONIC_US },
	      { "ns", 1 }),
}, size_type = {
	parse_quantity, format_quantity,
	UNITS({ "G", 1 << 30 }, { "GiB", 1 << 30 }, { "M", 1 << 20 },
	      { "MiB", 1 << 20 }, { "K", 1 << 10 }, { "KiB", 1 << 10 }, { "", 1 }),
}, path_type = {
	.parse = parse_path, .format = format_path,
};

#define RATE	.arg = "PERCENT", .type = &rate_type, .max = RONIC_ALWAYS
#define TIME	.arg = "TIME", .type = &time_type, .max = 1000 * RONIC_MS
#define FAULT(member)	.offset = offsetof(struct ronic_faults, member)

#define AT_RATE(fault)	.arg = "PERCENT", .type = &rate_type, .max = RONIC_ALWAYS, \
			FAULT(when[RONIC_FAULT_##fault].rate)
#define AT_NTH(fault)	.arg = "N", .type = &number_type, .min = 1, .max = UINT64_MAX, \
			FAULT(when[RONIC_FAULT_##fault].nth)

/* An item is one of these names, and a value. */
static const struct ronic_setting fault_table[] = {
	{ .name = "loss=", AT_RATE(LOSS) },
	{ .name = "loss@", AT_NTH(LOSS) },
	{ .name = "duplicate=", AT_RATE(DUPLICATE) },
	{ .name = "duplicate@", AT_NTH(DUPLICATE) },
	{ .name = "reorder=", AT_RATE(REORDER) },
	{ .name = "reorder@", AT_NTH(REORDER) },
	{ .name = "corrupt=", AT_RATE(CORRUPT) },
	{ .name = "corrupt@", AT_NTH(CORRUPT) },
	{ .name = "error=", AT_RATE(ERROR) },
	{ .name = "error@", AT_NTH(ERROR) },
	{ .name = "qp-fatal=", AT_RATE(QP_FATAL) },
	{ .name = "qp-fatal@", AT_NTH(QP_FATAL) },
	{ .name = "cq-fatal=", AT_RATE(CQ_FATAL) },
	{ .name = "cq-fatal@", AT_NTH(CQ_FATAL) },
	{ .name = "bounce=", AT_RATE(BOUNCE) },
	{ .name = "bounce@", AT_NTH(BOUNCE) },
	{ .name = "device-fatal=", AT_RATE(DEVICE_FATAL) },
	{ .name = "device-fatal@", AT_NTH(DEVICE_FATAL) },
	{ .name = "rnr=", AT_RATE(RNR) },
	{ .name = "rnr@", AT_NTH(RNR) },
	{ .name = "command=", AT_RATE(COMMAND) },
	{ .name = "command@", AT_NTH(COMMAND) },
	{ .name = "probe=", AT_RATE(PROBE) },
	{ .name = "probe@", AT_NTH(PROBE) },
	{ .name = "delay=", FAULT(delay), TIME },
	{ .name = "link=", FAULT(link_down), .type = &link_type },
	{ .name = "version=", FAULT(version), .type = &version_type },
	{ .name = "status=", FAULT(status), .type = &number_type, .arg = "N",
	  .min = 1, .max = 21 },
	{ .name = "bounce-time=", FAULT(bounce_time), .type = &time_type,
	  .arg = "TIME", .min = RONIC_MS, .max = 60000 * RONIC_MS },
	{}
};

static const struct ronic_setting *find(const struct ronic_setting *row,
					const char *name)
{
	while (row->name && g_ascii_strcasecmp(row->name, name))
		row++;
	return row->name ? row : NULL;
}

/* On failure, says how far into the item the mistake is. */
static bool parse_fault(const char *item, struct ronic_faults *faults,
			size_t *mistake, GError **err)
{
	size_t length = strcspn(item, "=@");
	g_autofree char *word = g_strstrip(g_strndup(item, length));
	g_autofree char *name = g_strdup_printf("%s%.1s", word, item + length);
	g_autofree char *value = g_strdup(item + length + !!item[length]);
	struct ronic_setting row = { .name = "item" };

	*mistake = strspn(item, " ");
	if (!find(fault_table, name))
		return refuse(&row, item + *mistake,
			      "KIND=PERCENT or KIND@N, where KIND is loss, duplicate, reorder, corrupt, error, qp-fatal, cq-fatal, bounce, device-fatal, rnr or command; or delay=TIME, link=down, status=N or bounce-time=TIME",
			      err);

	row = *find(fault_table, name);
	row.name = word;
	*mistake = length + 1 + strspn(value, " ");
	return row.type->parse(&row, g_strstrip(value), (void *)faults + row.offset, err);
}

static bool parse_faults(const struct ronic_setting *row, const char *text,
			 void *field, GError **err)
{
	g_auto(GStrv) items = split_list(text);
	struct ronic_faults *faults = field;
	size_t at = 0, mistake;

	memset(faults, 0, sizeof(*faults));
	for (char **item = items; *item; at += strlen(*item++) + 1) {
		if (!parse_fault(*item, faults, &mistake, err)) {
			g_prefix_error(err, "%s: at character %zu: ", row->name,
				       at + mistake + 1);
			return false;
		}
	}
	for (int i = 0; i < RONIC_NUM_FAULTS; i++)
		if (faults->when[i].rate || faults->when[i].nth)
			faults->active |= 1U << i;
	return true;
}

static char *format_faults(const struct ronic_setting *row, const void *field)
{
	GString *list = g_string_new(NULL);

	for (row = fault_table; row->name; row++) {
		const u64 *value = field + row->offset;
		g_autofree char *text = row->type->format(row, value);

		if (*value)
			g_string_append_printf(list, "%s%s+", row->name, text);
	}
	return finish_list(list);
}

static const struct ronic_setting_type faults_type = {
	.parse = parse_faults, .format = format_faults,
};

#define FIELD(member)	.offset = offsetof(struct ronic_settings, member)
#define BOOL(extra)	.arg = "on|off", .type = &bool_type, \
			.flags = RONIC_SETTING_BOOL | (extra)
#define PATH		.arg = "FILE", .type = &path_type, .max = 4096, \
			.flags = RONIC_SETTING_FILE | RONIC_SETTING_FIXED

/* One default serves all profiles; three are inorder, typical and hostile. */
const struct ronic_setting ronic_setting_table[] = {
	{
		.name = "profile", FIELD(profile), .type = &profile_type,
		.arg = "inorder|typical|hostile", .defaults = { "typical" },
		.help = "Defaults for the other settings",
	}, {
		.name = "seed", FIELD(fabric.seed), .type = &number_type,
		.arg = "N", .max = UINT64_MAX, .defaults = { "1" },
		.help = "Fixes the device's choices",
	}, {
		.name = "fabric", FIELD(fabric.rules), .type = &rules_type,
		.arg = "pcie|axi", .defaults = { "pcie" },
		.help = "Whose ordering rules apply",
	}, {
		.name = "relaxed-ordering", FIELD(relaxed_ordering),
		BOOL(RONIC_SETTING_FIXED), .defaults = { "on" },
		.help = "The platform sets Enable Relaxed Ordering",
	}, {
		.name = "reorder", FIELD(fabric.reorder), BOOL(0),
		.defaults = { "off", "on", "on" },
		.help = "The platform lets RO and IDO writes pass",
	}, {
		.name = "hold-relaxed", FIELD(fabric.hold_relaxed), RATE,
		.defaults = { "0", "0.5%", "50%" },
		.help = "How many relaxed operations have a TLP held",
	}, {
		.name = "hold-strict", FIELD(fabric.hold_strict), RATE,
		.defaults = { "0", "0", "50%" },
		.help = "How many strict operations have a TLP held",
	}, {
		.name = "hold-time", FIELD(fabric.hold_time), TIME,
		.defaults = { "0", "2ms", "100us" },
		.help = "The time within which a held TLP lands",
	}, {
		.name = "strict-waits", FIELD(fabric.strict_waits), BOOL(0),
		.defaults = { "off", "off", "on" },
		.help = "A strict write waits for held TLPs, not releases them",
	}, {
		.name = "stall-every", FIELD(fabric.stall_every),
		.type = &size_type, .arg = "SIZE", .max = 1ULL << 40,
		.defaults = { "0" },
		.help = "Memory stalls once for this much payload; 0 is never",
	}, {
		.name = "stall-time", FIELD(fabric.stall_time), TIME,
		.defaults = { "1ms" },
		.help = "How long a memory stall lasts",
	}, {
		.name = "fetch-delay", FIELD(fetch_delay), TIME,
		.defaults = { "0", "0", "50us" },
		.help = "The longest wait between a doorbell and its work",
	}, {
		.name = "interleave", FIELD(interleave), BOOL(0),
		.defaults = { "off", "off", "on" },
		.help = "QPs take turns after every request",
	}, {
		.name = "cq-policy", FIELD(cq_policy), .type = &cq_policy_type,
		.arg = "pow2|pow2-minus-1|exact",
		.defaults = { "pow2", "pow2", "exact" },
		.help = "How the depth of a CQ is rounded up",
	}, {
		.name = "max-cqe", FIELD(max_cqe), .type = &number_type,
		.arg = "N", .min = 1, .max = RONIC_MAX_CQE,
		.defaults = { "4194304" },
		.help = "The greatest depth of a CQ",
	}, {
		.name = "break", FIELD(fabric.broken), .type = &break_type,
		.arg = "relaxed-cqe|bridge-invents-ro|root-port-reorders",
		.flags = RONIC_SETTING_LIST, .defaults = { "none" },
		.help = "Deliberately faulty hardware",
	}, {
		.name = "fault", FIELD(faults), .type = &faults_type,
		.arg = "SPEC", .flags = RONIC_SETTING_LIST,
		.defaults = { "none" },
		.help = "A fault to inject, such as loss=5%, error@3 or link=down",
	}, {
		.name = "trace", FIELD(trace), PATH, .defaults = { "" },
		.help = "Record every TLP",
	}, {
		.name = "pcap", FIELD(pcap), PATH, .defaults = { "" },
		.help = "Record every frame, loopback included",
	}, {
		.name = "report", FIELD(report), PATH, .defaults = { "" },
		.help = "Check for hazards, and keep the reports here",
	}, {
		.name = "guest-control", FIELD(guest_control),
		BOOL(RONIC_SETTING_FIXED), .defaults = { "off" },
		.help = "The guest may read and change settings",
	},
	{}
};

static u64 row_bit(const struct ronic_setting *row)
{
	return 1ULL << (row - ronic_setting_table);
}

/* The profile is the first row, so the others see its new value. */
static void apply_defaults(struct ronic_settings *settings)
{
	for (const struct ronic_setting *row = ronic_setting_table; row->name;
	     row++) {
		const char *text = row->defaults[settings->profile];

		if (!(settings->explicitly_set & row_bit(row)))
			row->type->parse(row, text ?: row->defaults[0],
					 (void *)settings + row->offset, NULL);
	}
}

void ronic_settings_init(struct ronic_settings *settings)
{
	memset(settings, 0, sizeof(*settings));
	apply_defaults(settings);
}

const struct ronic_setting *ronic_setting_find(const char *name)
{
	return find(ronic_setting_table, name);
}

bool ronic_setting_parse(const struct ronic_setting *setting,
			 struct ronic_settings *settings, const char *text,
			 GError **err)
{
	bool file = setting->flags & RONIC_SETTING_FILE;
	g_autofree char *value = g_strdup(text);
	struct ronic_settings new = *settings;

	if (!file && !g_ascii_strcasecmp(g_strstrip(value), "default")) {
		new.explicitly_set &= ~row_bit(setting);
	} else {
		if (!setting->type->parse(setting, value,
					  (void *)&new + setting->offset, err))
			return false;
		new.explicitly_set |= row_bit(setting);
	}
	apply_defaults(&new);
	*settings = new;
	return true;
}

char *ronic_setting_format(const struct ronic_setting *setting,
			   const struct ronic_settings *settings)
{
	return setting->type->format(setting,
				     (const void *)settings + setting->offset);
}
