// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for overlap_bug.c: what is updated in place goes in strict memory.
 *
 * Strict writes land in the order of their requests. Keep relaxed ordering for
 * buffers that are written once and then handed over.
 *
 *	ronic-vm --check -- overlap_fixed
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

	status = rc_create_buffer(pd, LENGTH, 0);

	strcpy(busy->addr, "busy");
	strcpy(done->addr, "done");
	pair_write(&pair, .from = busy, .to = status, .length = LENGTH);
	pair_write(&pair, .from = done, .to = status, .length = LENGTH, .signaled = true);
	rc_wait(pair.sender.cq);

	printf("the status is \"%s\"\n", (char *)status->addr);
	return strcmp(status->addr, "done") != 0;
}
