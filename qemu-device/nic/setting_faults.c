// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The text form of the "fault" setting: a list of items, each with a value.
 */
#include "nic/setting_types.h"

#define FIELD(member)	.offset = offsetof(struct ronic_faults, member)

#define AT_RATE(word, fault) \
	{ .name = word "=", FIELD(when[fault].rate), RONIC_RATE_ROW }
#define AT_NTH(word, fault) \
	{ .name = word "@", FIELD(when[fault].nth), .type = &ronic_number_type, \
	  .arg = "N", .min = 1, .max = UINT64_MAX }

/* An item is one of these names, and a value. */
static const struct ronic_setting fault_table[] = {
	AT_RATE("loss", RONIC_FAULT_LOSS),
	AT_NTH("loss", RONIC_FAULT_LOSS),
	AT_RATE("duplicate", RONIC_FAULT_DUPLICATE),
	AT_NTH("duplicate", RONIC_FAULT_DUPLICATE),
	AT_RATE("reorder", RONIC_FAULT_REORDER),
	AT_NTH("reorder", RONIC_FAULT_REORDER),
	AT_RATE("corrupt", RONIC_FAULT_CORRUPT),
	AT_NTH("corrupt", RONIC_FAULT_CORRUPT),
	AT_RATE("error", RONIC_FAULT_ERROR),
	AT_NTH("error", RONIC_FAULT_ERROR),
	AT_RATE("qp-fatal", RONIC_FAULT_QP_FATAL),
	AT_NTH("qp-fatal", RONIC_FAULT_QP_FATAL),
	AT_RATE("cq-fatal", RONIC_FAULT_CQ_FATAL),
	AT_NTH("cq-fatal", RONIC_FAULT_CQ_FATAL),
	AT_RATE("bounce", RONIC_FAULT_BOUNCE),
	AT_NTH("bounce", RONIC_FAULT_BOUNCE),
	AT_RATE("device-fatal", RONIC_FAULT_DEVICE_FATAL),
	AT_NTH("device-fatal", RONIC_FAULT_DEVICE_FATAL),
	AT_RATE("rnr", RONIC_FAULT_RNR),
	AT_NTH("rnr", RONIC_FAULT_RNR),
	AT_RATE("command", RONIC_FAULT_COMMAND),
	AT_NTH("command", RONIC_FAULT_COMMAND),
	AT_RATE("probe", RONIC_FAULT_PROBE),
	AT_NTH("probe", RONIC_FAULT_PROBE),
	{ .name = "delay=", FIELD(delay), RONIC_TIME_ROW },
	{ .name = "link=", FIELD(link_down), .type = RONIC_ONE_OF("up", "down") },
	{ .name = "version=", FIELD(version), .type = RONIC_ONE_OF("true", "older", "newer") },
	{ .name = "status=", FIELD(status), .type = &ronic_number_type, .arg = "N",
	  .min = 1, .max = 21 },
	{ .name = "bounce-time=", FIELD(bounce_time), .type = &ronic_time_type,
	  .arg = "TIME", .min = RONIC_MS, .max = 60000 * RONIC_MS },
	{}
};

/* On failure, says how far into the item the mistake is. */
static bool parse_fault(const char *item, struct ronic_faults *faults,
			size_t *mistake, GError **err)
{
	g_autofree char *word = NULL, *name = NULL, *value = NULL;
	struct ronic_setting row = { .name = "item" };
	size_t length = strcspn(item, "=@");
	const struct ronic_setting *known;

	word = g_strstrip(g_strndup(item, length));
	name = g_strdup_printf("%s%.1s", word, item + length);
	value = g_strdup(item + length + !!item[length]);
	*mistake = strspn(item, " ");
	known = ronic_row_find(fault_table, name);
	if (!known)
		return ronic_value_refuse(&row, item + *mistake,
					  "KIND=PERCENT or KIND@N, where KIND is loss, duplicate, reorder, corrupt, error, qp-fatal, cq-fatal, bounce, device-fatal, rnr, command or probe; or delay=TIME, link=down, version=older, version=newer, status=N or bounce-time=TIME",
					  err);

	row = *known;
	row.name = word;
	*mistake = length + 1 + strspn(value, " ");
	return row.type->parse(&row, g_strstrip(value), (void *)faults + row.offset, err);
}

static bool parse_faults(const struct ronic_setting *row, const char *text,
			 void *field, GError **err)
{
	g_auto(GStrv) items = ronic_list_split(text);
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
	return ronic_list_finish(list);
}

const struct ronic_setting_type ronic_faults_type = {
	.parse = parse_faults, .format = format_faults,
};
