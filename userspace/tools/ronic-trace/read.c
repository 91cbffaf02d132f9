// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Reads a trace as a stream, keeping only the TLPs that are on their way, and
 * refuses whatever is not well formed.
 */
#include <endian.h>
#include <errno.h>
#include <string.h>

#include "ronic-trace.h"

/* Far more than the ports of a fabric can queue. */
#define MAX_PENDING	(1 << 20)

struct reader {
	FILE *file;
	const struct visitor *visitor;
	void *arg;
	uint64_t position;	/* of the record in hand */
	uint64_t tlps;
	GTree *pending;		/* by number */
};

G_GNUC_PRINTF(2, 3)
static bool refuse(GError **err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*err = g_error_new_valist(G_FILE_ERROR, G_FILE_ERROR_FAILED, format, args);
	va_end(args);
	return false;
}

static bool malformed(struct reader *reader, const char *what, GError **err)
{
	return refuse(err, "the trace is damaged at byte %" PRIu64 ": %s",
		      reader->position, what);
}

static bool read_header(FILE *file, GError **err)
{
	struct ronic_trace_header header;
	size_t len = fread(&header, 1, sizeof(header), file);

	if (ferror(file))
		return refuse(err, "%s", g_strerror(errno));
	if (!len)
		return refuse(err, "the file is empty");
	if (memcmp(header.magic, RONIC_TRACE_MAGIC, MIN(len, sizeof(header.magic))))
		return refuse(err, "not a ronic trace");
	if (len < sizeof(header))
		return refuse(err, "the trace is cut off within its header");
	if (le32toh(header.version) > RONIC_TRACE_VERSION)
		return refuse(err,
			      "the trace has version %u, not %u; use a newer ronic-trace",
			      le32toh(header.version), RONIC_TRACE_VERSION);
	if (le32toh(header.version) != RONIC_TRACE_VERSION ||
	    le32toh(header.record_size) != sizeof(struct ronic_trace_record))
		return refuse(err, "the trace's header is damaged");
	return true;
}

static int compare_numbers(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

struct reader *reader_new(FILE *file, GError **err)
{
	struct reader *reader;

	if (!read_header(file, err)) {
		fclose(file);
		return NULL;
	}
	reader = g_new0(struct reader, 1);
	reader->file = file;
	reader->position = sizeof(struct ronic_trace_header);
	reader->pending = g_tree_new(compare_numbers);
	return reader;
}

static bool read_record(struct reader *reader, struct ronic_trace_record *r,
			GError **err)
{
	if (fread(r, sizeof(*r), 1, reader->file) != 1) {
		if (ferror(reader->file))
			return refuse(err, "%s", g_strerror(errno));
		return refuse(err, "the trace is cut off after %" PRIu64
			      " TLPs: QEMU is still running, was killed, or could not write it",
			      reader->tlps);
	}
	r->requester = le16toh(r->requester);
	r->length = le16toh(r->length);
	r->limit = le16toh(r->limit);
	r->queue = le32toh(r->queue);
	r->operation = le32toh(r->operation);
	r->offset = le32toh(r->offset);
	r->number = le64toh(r->number);
	r->address = le64toh(r->address);
	r->time = le64toh(r->time);
	return true;
}

static bool well_formed(const struct ronic_trace_record *r)
{
	uint8_t attributes = r->enabled | r->sent | r->arrived;

	return r->type <= RONIC_TRACE_COMPLETION &&
	       (r->type == RONIC_TRACE_WRITE || r->event == RONIC_TRACE_DIRECT) &&
	       r->cargo <= RONIC_TRACE_RECEIVE_WQE &&
	       r->flags < 2 * RONIC_TRACE_STALLED &&
	       !(attributes & ~(RONIC_TRACE_RO | RONIC_TRACE_IDO)) &&
	       r->limit >= 128 && r->limit <= 4096 && !(r->limit & (r->limit - 1)) &&
	       !r->reserved1 && !r->reserved2;
}

static void retire(struct reader *reader, struct tlp *tlp, enum fate fate,
		   uint64_t time)
{
	tlp->fate = fate;
	tlp->ended = time;
	reader->visitor->retire(tlp, reader->arg);
}

static bool begin_tlp(struct reader *reader, const struct ronic_trace_record *r,
		      GError **err)
{
	struct tlp direct = { .r = *r }, *tlp = &direct;

	if (!well_formed(r))
		return malformed(reader, "a field has an impossible value", err);
	if (r->number != reader->tlps)
		return malformed(reader, "a TLP is missing or repeated", err);
	if (r->event == RONIC_TRACE_ISSUED) {
		if (g_tree_nnodes(reader->pending) == MAX_PENDING)
			return malformed(reader, "too many TLPs are on their way", err);
		tlp = g_memdup2(tlp, sizeof(*tlp));
		g_tree_insert(reader->pending, &tlp->r.number, tlp);
	}
	reader->tlps++;
	if (reader->visitor->issue)
		reader->visitor->issue(tlp, reader->arg);
	if (r->event == RONIC_TRACE_DIRECT)
		retire(reader, tlp, FATE_LANDED, r->time);
	return true;
}

static void retire_pending(struct reader *reader, struct tlp *tlp,
			   enum fate fate, uint64_t time)
{
	g_tree_remove(reader->pending, &tlp->r.number);
	retire(reader, tlp, fate, time);
	g_free(tlp);
}

static bool end_tlp(struct reader *reader, const struct ronic_trace_record *r,
		    GError **err)
{
	struct tlp *tlp = g_tree_lookup(reader->pending, &r->number);
	struct ronic_trace_record as_issued = *r;

	if (!tlp)
		return malformed(reader, "a TLP lands that is not on its way", err);
	as_issued.event = tlp->r.event;
	as_issued.time = tlp->r.time;
	if (memcmp(&as_issued, &tlp->r, sizeof(as_issued)) || r->time < tlp->r.time)
		return malformed(reader, "a TLP's two records disagree", err);
	retire_pending(reader, tlp, r->event == RONIC_TRACE_LANDED ?
		       FATE_LANDED : FATE_CANCELLED, r->time);
	return true;
}

static bool end_trace(struct reader *reader, const struct ronic_trace_record *r,
		      GError **err)
{
	if (r->number != reader->tlps)
		return malformed(reader, "the count of TLPs is wrong", err);
	reader->position += sizeof(*r);
	if (getc(reader->file) != EOF)
		return malformed(reader, "something follows its end", err);
	return true;
}

static bool read_records(struct reader *reader, GError **err)
{
	struct ronic_trace_record r;

	for (; read_record(reader, &r, err); reader->position += sizeof(r)) {
		switch (r.event) {
		case RONIC_TRACE_DIRECT:
		case RONIC_TRACE_ISSUED:
			if (!begin_tlp(reader, &r, err))
				return false;
			break;
		case RONIC_TRACE_LANDED:
		case RONIC_TRACE_CANCELLED:
			if (!end_tlp(reader, &r, err))
				return false;
			break;
		case RONIC_TRACE_END:
			return end_trace(reader, &r, err);
		default:
			return malformed(reader, "the event is unknown", err);
		}
	}
	return false;
}

bool reader_run(struct reader *reader, const struct visitor *visitor, void *arg,
		GError **err)
{
	GTreeNode *left;
	bool whole;

	reader->visitor = visitor;
	reader->arg = arg;
	whole = read_records(reader, err);
	while ((left = g_tree_node_first(reader->pending)))
		retire_pending(reader, g_tree_node_value(left),
			       whole ? FATE_LOST : FATE_UNKNOWN, 0);
	g_tree_unref(reader->pending);
	fclose(reader->file);
	g_free(reader);
	return whole;
}
