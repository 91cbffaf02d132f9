// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: size a shared CQ for only one of the queues that feed it.
 *
 * It works while the program polls promptly. When it is busy elsewhere for a
 * moment, the CQ overflows, and its QPs die with it. overflow_fixed.c has the fix.
 *
 *	ronic-vm --check -- overflow_bug
 */
#include <stdio.h>
#include <unistd.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct ibv_cq *cq;
	struct pair pair;

	/* WRONG. Each message completes twice: as a send and as a receive. */
	cq = rc_create_cq(pd, QUEUE_DEPTH);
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
