// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: arm a CQ and go to sleep, without polling in between.
 *
 * Only an entry that arrives after the arm raises an event. If the message was
 * quicker, the program sleeps for ever. wakeup_fixed.c has the fix.
 *
 *	ronic-vm --check --timeout 5 -- wakeup_bug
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

	/* WRONG. The entry is there already. */
	do {
		rc_arm(cq);
		rc_sleep(cq);
	} while (!rc_poll(cq));

	puts("the message arrived");
	return 0;
}
