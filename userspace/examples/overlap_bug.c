// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: update one place in relaxed memory twice, and expect the second to stay.
 *
 * Relaxed writes land in any order, even those of one QP, so the older value may
 * be the one that remains. overlap_fixed.c has the fix.
 *
 *	ronic-vm --check -- overlap_bug
 */
#include <stdio.h>
#include <string.h>

#include "lib/pair.h"

#define LENGTH	8

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct pair pair = pair_create(pd, (struct pair_attr){});
	struct ibv_mr *busy = rc_create_buffer(pd, LENGTH, 0);
	struct ibv_mr *done = rc_create_buffer(pd, LENGTH, 0);
	struct ibv_mr *status;

	/* WRONG. Nothing orders the two writes below. */
	status = rc_create_buffer(pd, LENGTH, IBV_ACCESS_RELAXED_ORDERING);

	strcpy(busy->addr, "busy");
	strcpy(done->addr, "done");
	pair_write(&pair, .from = busy, .to = status, .length = LENGTH);
	pair_write(&pair, .from = done, .to = status, .length = LENGTH, .signaled = true);
	rc_wait(pair.sender.cq);

	printf("the status is \"%s\"\n", (char *)status->addr);
	return strcmp(status->addr, "done") != 0;
}
