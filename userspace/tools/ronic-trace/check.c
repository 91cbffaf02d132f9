// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Judges each TLP: its size and attributes when it is issued, and what it
 * passed when it lands.
 */
#include "ronic-trace.h"

#define PAGE		4096
#define EXAMPLES	3	/* shown for each rule */
#define CROWD		256	/* writes to one page; too many to search */

enum rule {
	RULE_SIZE,
	RULE_BOUNDARY,
	RULE_RO_CARGO,
	RULE_ENABLED,
	RULE_GAINED,
	RULE_TORN,
	RULE_WRITE,
	RULE_AXI_ID,
	RULE_REQUEST,
	RULE_EARLY,
	RULE_COMPLETION,
	RULE_LOST,
	NUM_RULES
};

static const char *const offences[NUM_RULES] = {
	[RULE_SIZE]		= "is larger than config space allows",
	[RULE_BOUNDARY]		= "crosses a 4 KiB boundary",
	[RULE_RO_CARGO]		= "has Relaxed Ordering but is not payload",
	[RULE_ENABLED]		= "has an attribute that is not enabled",
	[RULE_GAINED]		= "gained an attribute on the way",
	[RULE_TORN]		= "must land in rising order but did not",
	[RULE_WRITE]		= "must be strict but passed an earlier write",
	[RULE_AXI_ID]		= "passed an earlier write with the same AXI ID",
	[RULE_REQUEST]		= "is a read or an atomic but passed an earlier write",
	[RULE_EARLY]		= "is an early read but passed a write that it overlaps",
	[RULE_COMPLETION]	= "completes a register read but passed an earlier write",
	[RULE_LOST]		= "never landed",
};

/* A write that is on its way is in one set of each kind, in order of issue. */
enum set_kind {
	SET_ALL,
	SET_REQUESTER,
	SET_AXI_ID,
	SET_PAGE,
	NUM_SET_KINDS
};

struct set {
	uint64_t key;
	GQueue tlps;
	uint32_t *writers;	/* of each byte, once a page has had a crowd */
};

struct counts {
	uint64_t types[RONIC_TRACE_COMPLETION + 1];
	uint64_t relaxed, ido, axi, held, stalled, cancelled, passed;
	uint64_t longest_wait;
	unsigned int largest_write, largest_read;
};

struct checker {
	struct counts counts;
	uint64_t violations[NUM_RULES];
	GHashTable *sets[NUM_SET_KINDS];
};

static bool is_interrupt(const struct tlp *tlp)
{
	return tlp->r.cargo == RONIC_TRACE_MSIX;
}

static uint64_t key_of(const struct tlp *tlp, enum set_kind kind)
{
	const struct ronic_trace_record *r = &tlp->r;

	switch (kind) {
	case SET_REQUESTER:
		return r->requester;
	case SET_AXI_ID:
		return r->flags & RONIC_TRACE_AXI ? r->requester << 8 | r->axi_id : -1;
	case SET_PAGE:
		return is_interrupt(tlp) ? UINT64_MAX : r->address / PAGE;
	default:
		return 0;
	}
}

static struct set *set_of(struct checker *c, const struct tlp *tlp,
			  enum set_kind kind)
{
	uint64_t key = key_of(tlp, kind);

	return g_hash_table_lookup(c->sets[kind], &key);
}

static void free_set(void *data)
{
	struct set *set = data;

	g_free(set->writers);
	g_free(set);
}

/* Adds @change to the writers of each of @tlp's bytes. Returns if any has one. */
static bool count_writers(struct set *page, const struct tlp *tlp, int change)
{
	unsigned int at = tlp->r.address % PAGE;
	unsigned int end = MIN(at + MAX(tlp->r.length, 1), PAGE);
	uint32_t any = 0;

	for (; at < end; at++) {
		page->writers[at] += change;
		any |= page->writers[at];
	}
	return any;
}

static void join_sets(struct checker *c, struct tlp *tlp)
{
	GList *links = g_new0(GList, NUM_SET_KINDS);

	for (int kind = 0; kind < NUM_SET_KINDS; kind++) {
		struct set *set = set_of(c, tlp, kind);

		if (!set) {
			set = g_new0(struct set, 1);
			set->key = key_of(tlp, kind);
			g_hash_table_add(c->sets[kind], set);
		}
		links[kind].data = tlp;
		g_queue_push_tail_link(&set->tlps, &links[kind]);
		if (set->writers)
			count_writers(set, tlp, 1);
	}
	tlp->data = links;
}

static void leave_sets(struct checker *c, struct tlp *tlp)
{
	GList *links = tlp->data;

	for (int kind = 0; kind < NUM_SET_KINDS; kind++) {
		struct set *set = set_of(c, tlp, kind);

		g_queue_unlink(&set->tlps, &links[kind]);
		if (set->writers)
			count_writers(set, tlp, -1);
		if (!set->tlps.length)
			g_hash_table_remove(c->sets[kind], set);
	}
	g_free(links);
}

/* The oldest write in @tlp's set that was issued before it, if there is one. */
static const struct tlp *earlier(struct checker *c, const struct tlp *tlp,
				 enum set_kind kind)
{
	struct set *set = set_of(c, tlp, kind);
	const struct tlp *first = set ? g_queue_peek_head(&set->tlps) : NULL;

	return first && first->r.number < tlp->r.number ? first : NULL;
}

static const struct tlp *overlapped(struct checker *c, const struct tlp *tlp)
{
	struct set *set = set_of(c, tlp, SET_PAGE);

	if (!set)
		return NULL;

	if (!set->writers && set->tlps.length >= CROWD) {
		set->writers = g_new0(uint32_t, PAGE);
		for (GList *link = set->tlps.head; link; link = link->next)
			count_writers(set, link->data, 1);
	}
	if (set->writers && !count_writers(set, tlp, 0))
		return NULL;
	/* Which write it is matters only to an example. */
	if (set->writers && c->violations[RULE_EARLY] >= EXAMPLES)
		return g_queue_peek_head(&set->tlps);

	for (GList *link = set->tlps.head; link; link = link->next) {
		const struct tlp *write = link->data;

		if (write->r.address - tlp->r.address < tlp->r.length ||
		    tlp->r.address - write->r.address < write->r.length)
			return write;
	}
	return NULL;
}

static void report(struct checker *c, enum rule broken, const struct tlp *tlp,
		   const struct tlp *passed)
{
	if (++c->violations[broken] > EXAMPLES)
		return;
	printf("violation: TLP %" PRIu64 " %s", tlp->r.number, offences[broken]);
	if (passed)
		printf(", TLP %" PRIu64, passed->r.number);
	putchar('\n');
	print_heading();
	if (passed)
		print_tlp(passed);
	print_tlp(tlp);
	putchar('\n');
}

static void forbid_pass(struct checker *c, enum rule broken,
			const struct tlp *tlp, const struct tlp *passed)
{
	if (passed)
		report(c, broken, tlp, passed);
}

static bool is_payload_write(const struct tlp *tlp)
{
	return tlp->r.type == RONIC_TRACE_WRITE &&
	       (tlp->r.cargo == RONIC_TRACE_PAYLOAD ||
		tlp->r.cargo == RONIC_TRACE_READ_RESPONSE ||
		tlp->r.cargo == RONIC_TRACE_FRAME);
}

/* An attribute excuses a pass only if the NIC set it, and had the right to. */
static bool has_rightly(const struct tlp *tlp, uint8_t attribute)
{
	if (attribute == RONIC_TRACE_RO && !is_payload_write(tlp))
		return false;
	return tlp->r.sent & tlp->r.enabled & attribute;
}

static void check_order(struct checker *c, const struct tlp *tlp)
{
	const struct ronic_trace_record *r = &tlp->r;
	enum set_kind scope = has_rightly(tlp, RONIC_TRACE_IDO) ? SET_REQUESTER :
								  SET_ALL;

	if (r->type == RONIC_TRACE_COMPLETION)
		forbid_pass(c, RULE_COMPLETION, tlp, earlier(c, tlp, SET_ALL));
	else if (r->type == RONIC_TRACE_READ && r->flags & RONIC_TRACE_EARLY &&
		 r->cargo >= RONIC_TRACE_WQE)
		forbid_pass(c, RULE_EARLY, tlp, overlapped(c, tlp));
	else if (r->type != RONIC_TRACE_WRITE)
		forbid_pass(c, RULE_REQUEST, tlp, earlier(c, tlp, scope));
	else if (!has_rightly(tlp, RONIC_TRACE_RO))
		forbid_pass(c, RULE_WRITE, tlp, earlier(c, tlp, scope));
	else if (r->flags & RONIC_TRACE_AXI)
		forbid_pass(c, RULE_AXI_ID, tlp, earlier(c, tlp, SET_AXI_ID));
}

static void check_header(struct checker *c, const struct tlp *tlp)
{
	const struct ronic_trace_record *r = &tlp->r;
	uint64_t address = is_interrupt(tlp) ? 0 : r->address;

	/* A TLP carries whole doublewords. */
	if (address % 4 + r->length > r->limit)
		report(c, RULE_SIZE, tlp, NULL);
	if (address % PAGE + r->length > PAGE)
		report(c, RULE_BOUNDARY, tlp, NULL);
	if (r->sent & RONIC_TRACE_RO && !is_payload_write(tlp))
		report(c, RULE_RO_CARGO, tlp, NULL);
	if (r->sent & ~r->enabled)
		report(c, RULE_ENABLED, tlp, NULL);
	if (r->arrived & ~r->sent)
		report(c, RULE_GAINED, tlp, NULL);
	if (r->flags & RONIC_TRACE_TORN && !has_rightly(tlp, RONIC_TRACE_RO))
		report(c, RULE_TORN, tlp, NULL);
}

static void count(struct counts *n, const struct ronic_trace_record *r)
{
	n->types[r->type]++;
	n->axi += !!(r->flags & RONIC_TRACE_AXI);
	if (r->type == RONIC_TRACE_READ)
		n->largest_read = MAX(n->largest_read, r->length);
	if (r->type != RONIC_TRACE_WRITE)
		return;
	n->largest_write = MAX(n->largest_write, r->length);
	n->relaxed += !!(r->sent & RONIC_TRACE_RO);
	n->ido += !!(r->sent & RONIC_TRACE_IDO);
	n->held += !!(r->flags & RONIC_TRACE_HELD);
	n->stalled += !!(r->flags & RONIC_TRACE_STALLED);
}

static void issue(struct tlp *tlp, void *arg)
{
	struct checker *c = arg;

	count(&c->counts, &tlp->r);
	check_header(c, tlp);
	if (tlp->r.flags & RONIC_TRACE_TORN)
		check_order(c, tlp);
	if (tlp->r.event == RONIC_TRACE_ISSUED)
		join_sets(c, tlp);
}

static void retire(struct tlp *tlp, void *arg)
{
	struct checker *c = arg;
	struct counts *n = &c->counts;

	if (tlp->fate == FATE_LANDED) {
		/* A torn write was judged when its first bytes landed. */
		if (!(tlp->r.flags & RONIC_TRACE_TORN))
			check_order(c, tlp);
		if (tlp->r.type == RONIC_TRACE_WRITE && earlier(c, tlp, SET_ALL))
			n->passed++;
		n->longest_wait = MAX(n->longest_wait, tlp->ended - tlp->r.time);
	}
	n->cancelled += tlp->fate == FATE_CANCELLED;
	if (tlp->fate == FATE_LOST)
		report(c, RULE_LOST, tlp, NULL);
	if (tlp->data)
		leave_sets(c, tlp);
}

static void print_count(const char *name, uint64_t value)
{
	printf("%-20s %12" PRIu64 "\n", name, value);
}

static uint64_t print_summary(const struct checker *c)
{
	const struct counts *n = &c->counts;
	uint64_t tlps = 0, violations = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(n->types); i++)
		tlps += n->types[i];
	for (int rule = 0; rule < NUM_RULES; rule++)
		violations += c->violations[rule];

	print_count("TLPs", tlps);
	print_count("  on PCIe", tlps - n->axi);
	print_count("  on AXI", n->axi);
	print_count("writes", n->types[RONIC_TRACE_WRITE]);
	print_count("  strict", n->types[RONIC_TRACE_WRITE] - n->relaxed);
	print_count("  relaxed", n->relaxed);
	print_count("  with IDO", n->ido);
	print_count("  held", n->held);
	print_count("  stalled", n->stalled);
	print_count("  passed another", n->passed);
	print_count("  cancelled", n->cancelled);
	print_count("reads", n->types[RONIC_TRACE_READ]);
	print_count("atomics", n->types[RONIC_TRACE_ATOMIC]);
	print_count("register reads", n->types[RONIC_TRACE_COMPLETION]);
	print_count("largest write", n->largest_write);
	print_count("largest read", n->largest_read);
	print_count("longest wait in ns", n->longest_wait);
	print_count("violations", violations);
	for (int rule = 0; rule < NUM_RULES; rule++)
		if (c->violations[rule])
			printf("%33" PRIu64 " where a TLP %s\n",
			       c->violations[rule], offences[rule]);
	return violations;
}

enum status check(struct reader *reader, GError **err)
{
	static const struct visitor visitor = { issue, retire };
	struct checker c = {};
	uint64_t violations;
	bool whole;

	for (int kind = 0; kind < NUM_SET_KINDS; kind++)
		c.sets[kind] = g_hash_table_new_full(g_int64_hash, g_int64_equal,
						     free_set, NULL);
	whole = reader_run(reader, &visitor, &c, err);
	violations = print_summary(&c);
	for (int kind = 0; kind < NUM_SET_KINDS; kind++)
		g_hash_table_unref(c.sets[kind]);

	if (!whole)
		return STATUS_TROUBLE;
	return violations ? STATUS_VIOLATION : STATUS_CLEAN;
}
