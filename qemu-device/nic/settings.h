/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The device's settings. The one table here gives QEMU its properties, ronic-vm
 * its options and ronic-ctl its names.
 */
#ifndef RONIC_SETTINGS_H
#define RONIC_SETTINGS_H

#include "fabric/fabric.h"

enum ronic_profile {
	RONIC_PROFILE_INORDER,
	RONIC_PROFILE_TYPICAL,
	RONIC_PROFILE_HOSTILE,
	RONIC_NUM_PROFILES
};

enum ronic_cq_policy {
	RONIC_CQ_POW2,
	RONIC_CQ_POW2_MINUS_1,
	RONIC_CQ_EXACT,
};

#define RONIC_MAX_CQE		0x400000

enum ronic_fault {
	/* These strike a frame that the NIC sends, */
	RONIC_FAULT_LOSS,
	RONIC_FAULT_DUPLICATE,
	RONIC_FAULT_REORDER,
	RONIC_FAULT_CORRUPT,
	/* these a send request, */
	RONIC_FAULT_ERROR,
	RONIC_FAULT_QP_FATAL,
	RONIC_FAULT_CQ_FATAL,
	RONIC_FAULT_BOUNCE,
	RONIC_FAULT_DEVICE_FATAL,
	/* this a message that needs a receive, */
	RONIC_FAULT_RNR,
	/* and these a command: after a process has opened the device, and before. */
	RONIC_FAULT_COMMAND,
	RONIC_FAULT_PROBE,
	RONIC_NUM_FAULTS
};

#define RONIC_FRAME_FAULTS	((1U << RONIC_FAULT_ERROR) - 1)

struct ronic_trigger {
	u64 rate;		/* per million chances */
	u64 nth;		/* from 1; 0 for none */
};

enum ronic_version_fault { RONIC_VERSION_TRUE, RONIC_VERSION_OLDER, RONIC_VERSION_NEWER };

struct ronic_faults {
	u64 active;		/* a bit for each trigger that is set */
	struct ronic_trigger when[RONIC_NUM_FAULTS];
	u64 delay;
	u64 link_down;
	u64 version;		/* enum ronic_version_fault */
	u64 status;		/* of an injected error; 0 for the default */
	u64 bounce_time;	/* likewise */
};

/* Holds no pointers: copy it by assignment. */
struct ronic_settings {
	u64 explicitly_set;	/* a bit for each row of the table */
	u64 profile;
	struct ronic_fabric_settings fabric;
	u64 relaxed_ordering;	/* the value of the enable bit after a reset */
	u64 fetch_delay;
	u64 interleave;
	u64 cq_policy;
	u64 max_cqe;
	u64 guest_control;
	struct ronic_faults faults;
	char trace[4096];
	char pcap[4096];
	char report[4096];
};

enum ronic_setting_flags {
	RONIC_SETTING_BOOL	= 0x1,	/* "on" or "off" */
	RONIC_SETTING_LIST	= 0x2,	/* items joined by "+", or "none" */
	RONIC_SETTING_FILE	= 0x4,	/* a path on the host */
	RONIC_SETTING_FIXED	= 0x8,	/* cannot change at run time */
};

struct ronic_setting_type;

struct ronic_setting {
	const char *name;
	const char *arg;	/* the form of a value, for help texts */
	const char *help;
	unsigned int flags;

	/* Private. */
	const struct ronic_setting_type *type;
	size_t offset;
	u64 min, max;
	const char *defaults[RONIC_NUM_PROFILES];
};

/* Ends with a row whose name is NULL. */
extern const struct ronic_setting ronic_setting_table[];

void ronic_settings_init(struct ronic_settings *settings);
/* NULL if there is none. Ignores letter case. */
const struct ronic_setting *ronic_setting_find(const char *name);
/*
 * "default" gives a setting back to the profile. An error names the setting and
 * the valid values, and changes nothing.
 */
bool ronic_setting_parse(const struct ronic_setting *setting,
			 struct ronic_settings *settings, const char *text,
			 GError **err);
/* Returns text that parses to the same value. Free it with g_free(). */
char *ronic_setting_format(const struct ronic_setting *setting,
			   const struct ronic_settings *settings);

#endif /* RONIC_SETTINGS_H */
