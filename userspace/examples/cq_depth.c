// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The depth of a CQ is negotiated: ask for one, and read what was granted.
 *
 * A program that asks for too few entries can live off the rounding for years,
 * until it meets a device that rounds less.
 *
 *	ronic-vm -- cq_depth 100
 *	ronic-vm --cq-policy exact -- cq_depth 100
 */
#include <err.h>
#include <glib.h>
#include <stdio.h>

#include "lib/rc.h"

int main(int argc, char **argv)
{
	GError *error = NULL;
	struct ibv_cq *cq;
	gint64 depth;

	if (argc < 2 || argc > 3 || argv[1][0] == '-')
		errx(EXIT_TROUBLE, "usage: %s DEPTH [DEVICE]", argv[0]);
	if (!g_ascii_string_to_signed(argv[1], 10, 1, G_MAXINT, &depth, &error))
		errx(EXIT_TROUBLE, "%s", error->message);

	cq = rc_create_cq(rc_open(argv[2]), depth);
	printf("asked for %d entries, granted %d\n", (int)depth, cq->cqe);
	return 0;
}
