// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: use more of a CQ than was asked for.
 *
 * The program works on every device that rounds 10 up to 16, and overflows its
 * CQ on one that does not. rounding_fixed.c has the fix.
 *
 *	ronic-vm --check -- rounding_bug
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct ibv_cq *cq;
	struct pair pair;

	/* WRONG. The send queue is deeper. */
	cq = rc_create_cq(pd, 10);
	pair = pair_create(pd, (struct pair_attr){ .sender_cq = cq });

	for (int i = 0; i < QUEUE_DEPTH; i++)
		pair_write(&pair, .length = 8, .signaled = true);
	usleep(200000);		/* other work */

	for (int i = 0; i < QUEUE_DEPTH; i++)
		rc_wait(cq);
	puts("all the writes completed");
	return 0;
}
