// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Trace files, through each command of ronic-trace. An undamaged one must be
 * read whole, all commands must agree on which are, and what they print must be
 * well formed and no longer than the file warrants.
 */
#include <jansson.h>

#include "tests/fuzz/input.h"
#include "tests/fuzz/trace_tool.h"

struct draft {
	GByteArray *bytes;
	GArray *pending;	/* of records that were issued */
	u64 tlps, time;
	bool damaged;
};

static void put(struct draft *draft, void *data, size_t size)
{
	if (sometimes())
		draft->damaged |= scribble(data, size);
	g_byte_array_append(draft->bytes, data, size);
}

/* A byte of the record, which is rarely just past its greatest value. */
static u8 up_to(struct draft *draft, u8 greatest)
{
	if (!sometimes() || !rarely())
		return pick(greatest + 1);
	draft->damaged = true;
	return greatest + 1;
}

static void issue_tlp(struct draft *draft, bool waits)
{
	struct ronic_trace_record r = {
		.event = waits ? RONIC_TRACE_ISSUED : RONIC_TRACE_DIRECT,
		.number = draft->tlps++,
		.time = draft->time,
	};

	r.type = waits ? RONIC_TRACE_WRITE : up_to(draft, RONIC_TRACE_COMPLETION);
	r.cargo = pick(2) ? up_to(draft, RONIC_TRACE_RECEIVE_WQE) : RONIC_TRACE_PAYLOAD;
	r.flags = up_to(draft, 2 * RONIC_TRACE_STALLED - 1);
	r.enabled = 3 - (sometimes() ? pick(4) : 0);
	r.sent = up_to(draft, 3);
	r.arrived = sometimes() ? up_to(draft, 3) : r.sent;
	r.axi_id = pick(3);
	r.requester = mostly(pick(3));
	r.limit = 128 << pick(6);
	r.length = mostly(pick(200));
	r.queue = mostly(1 + pick(3));
	r.operation = mostly(RONIC_TRACE_FIRST_REQUEST + pick(3));
	r.offset = mostly(pick(256));
	r.address = mostly(40 * pick(256));
	if (waits)
		g_array_append_val(draft->pending, r);
	put(draft, &r, sizeof(r));
}

static void end_tlp(struct draft *draft)
{
	u32 which = pick(draft->pending->len);
	struct ronic_trace_record r;

	r = g_array_index(draft->pending, struct ronic_trace_record, which);
	g_array_remove_index(draft->pending, which);
	r.event = sometimes() ? RONIC_TRACE_CANCELLED : RONIC_TRACE_LANDED;
	r.time = draft->time;
	put(draft, &r, sizeof(r));
}

static void write_trace(struct draft *draft)
{
	struct ronic_trace_header header = {
		RONIC_TRACE_MAGIC, RONIC_TRACE_VERSION, sizeof(struct ronic_trace_record),
	};
	struct ronic_trace_record end = { .event = RONIC_TRACE_END };
	u32 cut = rarely() ? any(2) : 0;
	bool excess = rarely();

	put(draft, &header, sizeof(header));
	while (next_step()) {
		u32 what = pick(3);
		u64 passed = mostly(pick(256));

		draft->time += MIN(passed, UINT64_MAX - draft->time);
		if (what == 2 && draft->pending->len)
			end_tlp(draft);
		else
			issue_tlp(draft, what);
	}
	end.number = draft->tlps;
	for (int i = 0; i <= excess; i++)
		put(draft, &end, sizeof(end));
	if (cut)
		g_byte_array_set_size(draft->bytes, cut % draft->bytes->len);
	draft->damaged |= cut || excess;
}

/* Within what the options allow. */
static void choose_window(void)
{
	u32 how = pick(4);

	choice = (struct choice){ -1, -1, -1, -1, -1, false };
	if (how == 1)
		choice.tlp = mostly(pick(32)) & INT64_MAX;
	if (how >= 2)
		choice.qp = 1 + pick(3);
	if (how == 3)
		choice.request = MAX((u32)mostly(1 + pick(3)), 1);
	if (sometimes())
		choice.before = ONE_OF(0, 1, 5, MAX_WINDOW);
	if (sometimes())
		choice.after = ONE_OF(0, 1, 5, MAX_WINDOW);
	choice.svg = sometimes();
}

static void check_export(const char *text)
{
	static const GMarkupParser parser;
	GMarkupParseContext *xml;
	json_t *json;

	if (choice.svg) {
		xml = g_markup_parse_context_new(&parser, 0, NULL, NULL);
		g_assert_true(g_markup_parse_context_parse(xml, text, -1, NULL));
		g_assert_true(g_markup_parse_context_end_parse(xml, NULL));
		g_markup_parse_context_free(xml);
	} else {
		json = json_loads(text, 0, NULL);
		g_assert_true(json_is_array(json));
		json_decref(json);
	}
}

/* Returns whether the command got to the end. */
static bool run(enum status (*command)(struct reader *, GError **),
		const GByteArray *bytes)
{
	g_autofree char *output = NULL;
	enum status status;

	status = run_trace_tool(command, fmemopen(bytes->data, bytes->len, "r"), &output);
	g_assert_cmpuint(strlen(output), <, 16384 + 32 * bytes->len);
	g_assert_true(g_str_is_ascii(output));
	if (command == export && *output)
		check_export(output);
	return status != STATUS_TROUBLE;
}

void fuzz_one(void)
{
	struct draft draft = {
		.bytes = g_byte_array_new(),
		.pending = g_array_new(false, false, sizeof(struct ronic_trace_record)),
	};
	u32 printer;
	bool whole;

	next_step();
	printer = pick(3);
	choose_window();
	write_trace(&draft);

	whole = run(check, draft.bytes);
	g_assert_true(whole || draft.damaged);
	/* A window that is not there is trouble too. */
	if (printer)
		g_assert_cmpint(run(printer == 1 ? show : export, draft.bytes), <=, whole);
	else
		g_assert_cmpint(run(dump, draft.bytes), ==, whole);
	g_array_unref(draft.pending);
	g_byte_array_unref(draft.bytes);
}
