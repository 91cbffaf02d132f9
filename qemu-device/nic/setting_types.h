/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The kinds of value that a setting can have. For the files of the settings.
 */
#ifndef RONIC_SETTING_TYPES_H
#define RONIC_SETTING_TYPES_H

#include "nic/settings.h"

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
	const struct ronic_unit *units;
};

extern const struct ronic_setting_type ronic_bool_type, ronic_number_type,
	ronic_rate_type, ronic_time_type, ronic_size_type, ronic_path_type,
	ronic_faults_type;

/* One of some words, as its index; or any of them, as bits. */
#define RONIC_WORDS(kind, ...)	(&(const struct ronic_setting_type){ \
	.parse = ronic_##kind##_parse, \
	.format = ronic_##kind##_format, \
	.names = (const char *const[]){ __VA_ARGS__, NULL }, \
})
#define RONIC_ONE_OF(...)	RONIC_WORDS(choice, __VA_ARGS__)
#define RONIC_ANY_OF(...)	RONIC_WORDS(set, __VA_ARGS__)

/* Parts of a row. */
#define RONIC_RATE_ROW	.arg = "PERCENT", .type = &ronic_rate_type, .max = RONIC_ALWAYS
#define RONIC_TIME_ROW	.arg = "TIME", .type = &ronic_time_type, .max = 1000 * RONIC_MS

bool ronic_choice_parse(const struct ronic_setting *row, const char *text,
			void *field, GError **err);
char *ronic_choice_format(const struct ronic_setting *row, const void *field);
bool ronic_set_parse(const struct ronic_setting *row, const char *text,
		     void *field, GError **err);
char *ronic_set_format(const struct ronic_setting *row, const void *field);

/* Says what would be valid, and returns false. */
bool ronic_value_refuse(const struct ronic_setting *row, const char *text,
			const char *valid, GError **err);
/* Returns the items of a list; none for "none". */
char **ronic_list_split(const char *text);
/* Each item was appended with a "+" after it. Frees the GString. */
char *ronic_list_finish(GString *list);
/* From this row on. NULL if there is none. */
const struct ronic_setting *ronic_row_find(const struct ronic_setting *row,
					   const char *name);

#endif /* RONIC_SETTING_TYPES_H */
