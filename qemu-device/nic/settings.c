// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The table of settings. The files setting*.c need nothing else of the core, so
 * that programs can link them.
 */
#include "nic/setting_types.h"

#define FIELD(member)	.offset = offsetof(struct ronic_settings, member)
#define BOOL(extra)	.arg = "on|off", .type = &ronic_bool_type, \
			.flags = RONIC_SETTING_BOOL | (extra)
#define PATH		.arg = "FILE", .type = &ronic_path_type, .max = 4096, \
			.flags = RONIC_SETTING_FILE | RONIC_SETTING_FIXED

/* One default serves all profiles; three are inorder, typical and hostile. */
const struct ronic_setting ronic_setting_table[] = {
	{
		.name = "profile", FIELD(profile),
		.type = RONIC_ONE_OF("inorder", "typical", "hostile"),
		.arg = "inorder|typical|hostile", .defaults = { "typical" },
		.help = "Defaults for the other settings",
	}, {
		.name = "seed", FIELD(fabric.seed), .type = &ronic_number_type,
		.arg = "N", .max = UINT64_MAX, .defaults = { "1" },
		.help = "Fixes the device's choices",
	}, {
		.name = "fabric", FIELD(fabric.rules),
		.type = RONIC_ONE_OF("pcie", "axi"),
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
		.name = "hold-relaxed", FIELD(fabric.hold_relaxed), RONIC_RATE_ROW,
		.defaults = { "0", "0.5%", "50%" },
		.help = "How many relaxed operations have a TLP held",
	}, {
		.name = "hold-strict", FIELD(fabric.hold_strict), RONIC_RATE_ROW,
		.defaults = { "0", "0", "50%" },
		.help = "How many strict operations have a TLP held",
	}, {
		.name = "hold-time", FIELD(fabric.hold_time), RONIC_TIME_ROW,
		.defaults = { "0", "2ms", "100us" },
		.help = "The time within which a held TLP lands",
	}, {
		.name = "strict-waits", FIELD(fabric.strict_waits), BOOL(0),
		.defaults = { "off", "off", "on" },
		.help = "A strict write waits for held TLPs, not releases them",
	}, {
		.name = "stall-every", FIELD(fabric.stall_every),
		.type = &ronic_size_type, .arg = "SIZE", .max = 1ULL << 40,
		.defaults = { "0" },
		.help = "Memory stalls once for this much payload; 0 is never",
	}, {
		.name = "stall-time", FIELD(fabric.stall_time), RONIC_TIME_ROW,
		.defaults = { "1ms" },
		.help = "How long a memory stall lasts",
	}, {
		.name = "fetch-delay", FIELD(fetch_delay), RONIC_TIME_ROW,
		.defaults = { "0", "0", "50us" },
		.help = "The longest wait between a doorbell and its work",
	}, {
		.name = "interleave", FIELD(interleave), BOOL(0),
		.defaults = { "off", "off", "on" },
		.help = "QPs take turns after every request",
	}, {
		.name = "cq-policy", FIELD(cq_policy),
		.type = RONIC_ONE_OF("pow2", "pow2-minus-1", "exact"),
		.arg = "pow2|pow2-minus-1|exact",
		.defaults = { "pow2", "pow2", "exact" },
		.help = "How the depth of a CQ is rounded up",
	}, {
		.name = "max-cqe", FIELD(max_cqe), .type = &ronic_number_type,
		.arg = "N", .min = 1, .max = RONIC_MAX_CQE,
		.defaults = { "4194304" },
		.help = "The greatest depth of a CQ",
	}, {
		.name = "break", FIELD(fabric.broken),
		.type = RONIC_ANY_OF("relaxed-cqe", "bridge-invents-ro", "root-port-reorders"),
		.arg = "relaxed-cqe|bridge-invents-ro|root-port-reorders",
		.flags = RONIC_SETTING_LIST, .defaults = { "none" },
		.help = "Deliberately faulty hardware",
	}, {
		.name = "fault", FIELD(faults), .type = &ronic_faults_type,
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
	return ronic_row_find(ronic_setting_table, name);
}

bool ronic_setting_parse(const struct ronic_setting *setting,
			 struct ronic_settings *settings, const char *text,
			 GError **err)
{
	g_autofree char *value = g_strdup(text);
	bool file = setting->flags & RONIC_SETTING_FILE;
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
