// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * TLPs as Trace Event JSON, written an event at a time.
 */
#include <jansson.h>

#include "ronic-trace.h"

/* A NIC is a process, with these threads. */
enum track { TRACK_RELAXED = 1, TRACK_STRICT, TRACK_READS };

struct output {
	const char *separator;
	bool named[UINT16_MAX + 1];	/* by requester ID */
};

static void emit(struct output *out, json_t *event)
{
	fputs(out->separator, stdout);
	json_dumpf(event, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
	json_decref(event);
	out->separator = ",\n";
}

/* Viewers take process 0 for the idle task. */
static int process_of(const struct tlp *tlp)
{
	return tlp->r.requester + 1;
}

static json_t *naming(const char *what, int pid, int tid, const char *text)
{
	return json_pack("{ss,ss,si,si,s{ss}}", "ph", "M", "name", what, "pid", pid,
			 "tid", tid, "args", "name", text);
}

static void name_process(struct output *out, const struct tlp *tlp)
{
	int pid = process_of(tlp);

	out->named[tlp->r.requester] = true;
	emit(out, naming("process_name", pid, 0, requester_name(tlp)));
	emit(out, naming("thread_name", pid, TRACK_RELAXED, "relaxed writes"));
	emit(out, naming("thread_name", pid, TRACK_STRICT, "strict writes"));
	emit(out, naming("thread_name", pid, TRACK_READS, "reads and atomics"));
}

static json_t *event_of(const struct tlp *tlp, const char *phase, uint64_t time)
{
	const struct ronic_trace_record *r = &tlp->r;
	enum track track = r->type != RONIC_TRACE_WRITE ? TRACK_READS :
			   r->arrived & RONIC_TRACE_RO ? TRACK_RELAXED : TRACK_STRICT;
	json_t *event = json_pack("{ss,ss,ss,sf,si,si}", "ph", phase,
				  "name", cargo_name(tlp), "cat", ordering_name(tlp),
				  "ts", time / 1e3, "pid", process_of(tlp), "tid", track);

	if (*phase != 'i')
		json_object_set_new(event, "id", json_integer(r->number));
	if (*phase != 'e')
		json_object_set_new(event, "args",
				    json_pack("{sI,so,si,sI,sI,sI,ss}",
					      "tlp", (json_int_t)r->number,
					      "address", json_sprintf("%#" PRIx64, r->address),
					      "length", r->length,
					      "queue", (json_int_t)r->queue,
					      "operation", (json_int_t)r->operation,
					      "offset", (json_int_t)r->offset,
					      "note", note(tlp)));
	return event;
}

/* Waits overlap without nesting, which only asynchronous slices can. */
static void export_tlp(struct tlp *tlp, void *arg)
{
	struct output *out = arg;

	if (!out->named[tlp->r.requester])
		name_process(out, tlp);
	if (tlp->r.event == RONIC_TRACE_DIRECT) {
		emit(out, event_of(tlp, "i", tlp->r.time));
		return;
	}
	emit(out, event_of(tlp, "b", tlp->r.time));
	if (tlp->fate == FATE_LANDED || tlp->fate == FATE_CANCELLED)
		emit(out, event_of(tlp, "e", tlp->ended));
}

enum status export(struct reader *reader, GError **err)
{
	static const struct visitor visitor = { .retire = export_tlp };
	struct output out = { .separator = "" };
	GPtrArray *window = NULL;

	if (choice.svg || window_is_chosen())
		window = read_window(reader, !choice.svg, err);

	if (choice.svg && window->len) {
		draw_window(window);
	} else if (!window || window->len) {
		puts("[");
		if (!window)
			reader_run(reader, &visitor, &out, err);
		for (guint i = 0; window && i < window->len; i++)
			export_tlp(&((struct sighting *)window->pdata[i])->tlp, &out);
		puts("\n]");
	}
	g_clear_pointer(&window, g_ptr_array_unref);
	return *err ? STATUS_TROUBLE : STATUS_CLEAN;
}
