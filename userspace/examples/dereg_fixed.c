// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for dereg_bug.c: keep a region until the work that uses it completes.
 *
 *	ronic-vm --check -- dereg_fixed
 */
#include <stdio.h>

#include "lib/pair.h"

#define MESSAGES	16

int main(int argc, char **argv)
{
	struct ibv_pd *pd = open_device(argc, argv);
	struct pair pair = pair_create(pd, (struct pair_attr){});

	for (int i = 0; i < MESSAGES; i++) {
		struct ibv_mr *message = rc_create_buffer(pd, 64, 0);

		pair_write(&pair, .from = message, .length = 64, .signaled = true);
		rc_wait(pair.sender.cq);
		ibv_dereg_mr(message);
	}
	puts("all the messages were sent");
	return 0;
}
