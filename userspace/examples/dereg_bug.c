// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: deregister a send buffer as soon as its request is posted.
 *
 * Deregistering is slow, so the NIC has usually finished by then. When it has
 * not, the request fails and takes the QP with it. dereg_fixed.c has the fix.
 *
 *	ronic-vm --check -- dereg_bug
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

		/* WRONG. The NIC may not have looked at the key yet. */
		ibv_dereg_mr(message);
		rc_wait(pair.sender.cq);
	}
	puts("all the messages were sent");
	return 0;
}
