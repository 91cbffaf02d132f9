// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A window of TLPs as text, with what passed what.
 */
#include "ronic-trace.h"

static void print_story(const struct sighting *sighting)
{
	const struct tlp *tlp = &sighting->tlp;
	const char *separator = "  ";

	if (tlp->r.event == RONIC_TRACE_ISSUED) {
		printf("  %s", note(tlp));
		if (tlp->fate == FATE_LANDED)
			printf(" for %.1f us", (tlp->ended - tlp->r.time) / 1e3);
		separator = "; ";
	}
	if (sighting->num_passed)
		printf("%spassed", separator);
	for (unsigned int i = 0; i < MIN(sighting->num_passed, MAX_PASSED); i++)
		printf(" %" PRIu64, sighting->passed[i]);
	puts(sighting->num_passed > MAX_PASSED ? " and more" : "");
}

static void print_sighting(const struct sighting *sighting)
{
	const struct tlp *tlp = &sighting->tlp;
	char landed[24] = "-";

	if (tlp->fate == FATE_LANDED)
		snprintf(landed, sizeof(landed), "%" PRIu64, sighting->rank + 1);
	printf("%c%8" PRIu64 " %6s  %s %-7s %-13s %5u %7u %4u",
	       sighting->chosen ? '>' : ' ', tlp->r.number, landed,
	       requester_name(tlp), ordering_name(tlp), cargo_name(tlp),
	       tlp->r.queue, tlp->r.offset, tlp->r.length);
	print_story(sighting);
}

enum status show(struct reader *reader, GError **err)
{
	GPtrArray *window = read_window(reader, true, err);

	if (window->len)
		printf("%9s %6s  %-7s %-7s %-13s %5s %7s %4s\n", "TLP", "LANDED",
		       "FROM", "KIND", "CARGO", "QUEUE", "OFFSET", "LEN");
	for (guint i = 0; i < window->len; i++)
		print_sighting(window->pdata[i]);
	g_ptr_array_unref(window);
	return *err ? STATUS_TROUBLE : STATUS_CLEAN;
}
