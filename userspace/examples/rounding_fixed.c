// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for rounding_bug.c: ask for every entry that can be outstanding.
 *
 *	ronic-vm --check -- rounding_fixed
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct ibv_cq *cq;
	struct pair pair;

	cq = rc_create_cq(pd, QUEUE_DEPTH);
	pair = pair_create(pd, (struct pair_attr){ .sender_cq = cq });

	for (int i = 0; i < QUEUE_DEPTH; i++)
		pair_write(&pair, .length = 8, .signaled = true);
	usleep(200000);		/* other work */

	for (int i = 0; i < QUEUE_DEPTH; i++)
		rc_wait(cq);
	puts("all the writes completed");
	return 0;
}
