// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for wakeup_bug.c: arm, poll, and sleep only if the CQ is empty.
 *
 * The poll finds what came before the arm, and the event tells of the rest.
 *
 *	ronic-vm --check --timeout 5 -- wakeup_fixed
 */
#include <stdio.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct ibv_cq *cq = rc_create_event_cq(pd, QUEUE_DEPTH);
	struct pair pair = pair_create(pd, (struct pair_attr){ .receiver_cq = cq });

	/* The sender is done before the receiver gets round to its CQ. */
	pair_expect(&pair);
	pair_write(&pair, .length = 8, .immediate = true, .signaled = true);
	rc_wait(pair.sender.cq);

	for (rc_arm(cq); !rc_poll(cq); rc_arm(cq))
		rc_sleep(cq);

	puts("the message arrived");
	return 0;
}
