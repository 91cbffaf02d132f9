// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Finds the chosen TLP in a trace, and keeps those around it.
 */
#include "ronic-trace.h"

#define DEFAULT_BEFORE	4
#define DEFAULT_AFTER	24

struct choice choice = { -1, -1, -1, -1, -1, false };

struct search {
	bool reads;
	bool found;
	gint64 after;		/* how many more to keep, once it is found */
	GQueue window;		/* of sightings, each a reference */
	GQueue writes;		/* likewise: those on their way, oldest first */
	uint64_t landed;
};

bool window_is_chosen(void)
{
	return choice.qp >= 0 || choice.request >= 0 || choice.tlp >= 0 ||
	       choice.before >= 0 || choice.after >= 0;
}

static bool is_chosen(const struct ronic_trace_record *r)
{
	uint32_t request = RONIC_TRACE_FIRST_REQUEST + MAX(choice.request, 1) - 1;

	if (choice.tlp >= 0)
		return r->number == (uint64_t)choice.tlp;
	if (choice.qp >= 0)
		return r->cargo == RONIC_TRACE_WQE && r->queue == choice.qp &&
		       r->operation == request;
	return r->cargo <= RONIC_TRACE_READ_RESPONSE &&
	       (r->flags & (RONIC_TRACE_HELD | RONIC_TRACE_STALLED));
}

static void keep(struct search *search, struct sighting *sighting)
{
	guint before = choice.before < 0 ? DEFAULT_BEFORE : choice.before;

	if (search->found && !search->after)
		return;
	search->after -= search->found;
	search->found |= sighting->chosen;
	g_queue_push_tail(&search->window, g_rc_box_acquire(sighting));
	if (!search->found && search->window.length > before)
		g_rc_box_release(g_queue_pop_head(&search->window));
}

static void issue(struct tlp *tlp, void *arg)
{
	struct sighting *sighting = g_rc_box_new0(struct sighting);
	struct search *search = arg;

	sighting->chosen = !search->found && is_chosen(&tlp->r);
	if (sighting->chosen || search->reads || !(tlp->r.flags & RONIC_TRACE_EARLY))
		keep(search, sighting);
	sighting->tlp = *tlp;
	g_queue_push_tail(&search->writes, sighting);
	tlp->data = search->writes.tail;
}

static void note_passes(const struct search *search, const GList *own)
{
	struct sighting *sighting = own->data;

	for (const GList *link = search->writes.head;
	     link != own && sighting->num_passed++ < MAX_PASSED; link = link->next) {
		const struct sighting *earlier = link->data;

		sighting->passed[sighting->num_passed - 1] = earlier->tlp.r.number;
	}
}

static void retire(struct tlp *tlp, void *arg)
{
	struct search *search = arg;
	GList *link = tlp->data;
	struct sighting *sighting = link->data;

	sighting->tlp = *tlp;
	sighting->rank = search->landed++;
	if (tlp->fate == FATE_LANDED && !(tlp->r.flags & RONIC_TRACE_EARLY))
		note_passes(search, link);
	g_queue_delete_link(&search->writes, link);
	g_rc_box_release(sighting);
}

static int compare_ranks(const void *a, const void *b)
{
	const struct sighting *x = *(void *const *)a, *y = *(void *const *)b;

	return (x->rank > y->rank) - (x->rank < y->rank);
}

/* Count the order of landing from 0, within the window. */
static void rank(GPtrArray *window)
{
	GPtrArray *landed = g_ptr_array_new();

	g_ptr_array_extend(landed, window, NULL, NULL);
	g_ptr_array_sort(landed, compare_ranks);
	for (guint i = 0; i < landed->len; i++)
		((struct sighting *)landed->pdata[i])->rank = i;
	g_ptr_array_unref(landed);
}

static const char *not_found(void)
{
	if (choice.tlp >= 0)
		return "the trace has no TLP of that number";
	if (choice.qp >= 0)
		return "the trace has no such request of that QP";
	return "no payload was held; choose a window with --qp or --tlp";
}

GPtrArray *read_window(struct reader *reader, bool reads, GError **err)
{
	static const struct visitor visitor = { issue, retire };
	GPtrArray *window = g_ptr_array_new_with_free_func(g_rc_box_release);
	struct search search = {
		.reads = reads,
		.after = choice.after < 0 ? DEFAULT_AFTER : choice.after,
	};

	if (reader_run(reader, &visitor, &search, err) && !search.found)
		g_set_error_literal(err, G_FILE_ERROR, G_FILE_ERROR_FAILED, not_found());
	while (search.found && search.window.length)
		g_ptr_array_add(window, g_queue_pop_head(&search.window));
	g_queue_clear_full(&search.window, g_rc_box_release);
	rank(window);
	return window;
}
