// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for overflow_bug.c: make a CQ as deep as all its queues together.
 *
 * Then it cannot overflow, however late the program polls.
 *
 *	ronic-vm --check -- overflow_fixed
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct ibv_cq *cq;
	struct pair pair;

	cq = rc_create_cq(pd, 2 * QUEUE_DEPTH);
	pair = pair_create(pd, (struct pair_attr){ .sender_cq = cq, .receiver_cq = cq });

	for (int i = 0; i < QUEUE_DEPTH; i++) {
		pair_expect(&pair);
		pair_write(&pair, .length = 8, .immediate = true, .signaled = true);
	}
	usleep(200000);		/* other work */

	for (int i = 0; i < 2 * QUEUE_DEPTH; i++)
		rc_wait(cq);
	puts("all the messages arrived");
	return 0;
}
