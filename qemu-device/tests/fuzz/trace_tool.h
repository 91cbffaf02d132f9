/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * ronic-trace, called within the fuzzer's process.
 */
#ifndef RONIC_FUZZ_TRACE_TOOL_H
#define RONIC_FUZZ_TRACE_TOOL_H

#include "ronic-trace/ronic-trace.h"

/* Closes the file. The caller frees *output, which is what was printed. */
enum status run_trace_tool(enum status (*command)(struct reader *, GError **),
			   FILE *file, char **output);

#endif /* RONIC_FUZZ_TRACE_TOOL_H */
