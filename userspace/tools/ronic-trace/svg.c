// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A window of TLPs as a picture: the order of issue against that of landing.
 * It holds no text from the trace, only numbers and our own words.
 */
#include "ronic-trace.h"

#define WIDTH		880
#define LEFT		290
#define RIGHT		490
#define TOP		72
#define ROW		22

/* Told apart by their dashes too, for those who cannot by colour. */
static const char style[] =
	"text{font:13px sans-serif;fill:#222}.head{font-weight:bold}\n"
	".left{text-anchor:end}.story{fill:#666}\n"
	"path{fill:none;stroke:#999;stroke-width:1.5}circle{fill:#999}\n"
	".relaxed path{stroke:#d55e00;stroke-dasharray:5 3}.relaxed circle{fill:#d55e00}\n"
	".strict path{stroke:#0072b2}.strict circle{fill:#0072b2}\n"
	".waited path{stroke-width:3}\n";

static void draw_label(const struct tlp *tlp)
{
	const struct ronic_trace_record *r = &tlp->r;

	printf("%s", cargo_name(tlp));
	if (r->cargo <= RONIC_TRACE_FRAME)
		printf(", bytes %u-%u", r->offset, r->offset + r->length - 1);
}

static void draw_sighting(const struct sighting *sighting, unsigned int row)
{
	const struct tlp *tlp = &sighting->tlp;
	bool waited = tlp->r.event == RONIC_TRACE_ISSUED;
	int from = TOP + row * ROW, to = TOP + sighting->rank * ROW;
	int middle = (LEFT + RIGHT) / 2;

	printf("<g class='%s%s'>\n", ordering_name(tlp), waited ? " waited" : "");
	printf("<text class='left' x='%d' y='%d'>", LEFT - 12, from + 4);
	draw_label(tlp);
	printf("<tspan class='story' dx='6'>#%" PRIu64 "</tspan></text>\n", tlp->r.number);
	printf("<circle cx='%d' cy='%d' r='4'/>\n", LEFT, from);

	if (tlp->fate == FATE_LANDED) {
		printf("<path d='M%d %d C%d %d %d %d %d %d'/>\n", LEFT, from, middle,
		       from, middle, to, RIGHT, to);
		printf("<circle cx='%d' cy='%d' r='4'/>\n", RIGHT, to);
		printf("<text x='%d' y='%d'>", RIGHT + 12, to + 4);
		draw_label(tlp);
		if (waited)
			printf("<tspan class='story'>: %s for %.0f us</tspan>", note(tlp),
			       (tlp->ended - tlp->r.time) / 1e3);
		puts("</text>");
	}
	puts("</g>");
}

static void draw_key(const char *kind, int x)
{
	printf("<g class='%s'><path d='M%d 16 h36'/>", kind, x);
	printf("<text x='%d' y='20'>%s</text></g>\n", x + 42, kind);
}

void draw_window(const GPtrArray *window)
{
	int height = TOP + window->len * ROW;

	printf("<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'>\n",
	       WIDTH, height);
	puts("<title>TLPs: the order of issue against the order of landing</title>");
	printf("<style>%s</style>\n", style);
	puts("<rect width='100%' height='100%' fill='white'/>");
	draw_key("relaxed", LEFT);
	draw_key("strict", (LEFT + RIGHT) / 2 + 14);
	printf("<text class='head left' x='%d' y='48'>issued by the NIC</text>\n",
	       LEFT - 12);
	printf("<text class='head' x='%d' y='48'>landed in memory</text>\n", RIGHT + 12);
	for (guint i = 0; i < window->len; i++)
		draw_sighting(window->pdata[i], i);
	puts("</svg>");
}
