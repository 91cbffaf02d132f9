// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "tests/fuzz/trace_tool.h"

enum status run_trace_tool(enum status (*command)(struct reader *, GError **),
			   FILE *file, char **output)
{
	enum status status = STATUS_TROUBLE;
	FILE *real_stdout = stdout;
	struct reader *reader;
	GError *err = NULL;
	size_t size;

	stdout = open_memstream(output, &size);
	reader = reader_new(file, &err);
	if (reader)
		status = command(reader, &err);
	fclose(stdout);
	stdout = real_stdout;

	g_assert_cmpint(!!err, ==, status == STATUS_TROUBLE);
	g_clear_error(&err);
	return status;
}
