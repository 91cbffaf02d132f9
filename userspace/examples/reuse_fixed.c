// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for reuse_bug.c: a buffer is the NIC's until its request completes.
 *
 * A buffer for each request in flight, or IBV_SEND_INLINE, would do as well.
 *
 *	ronic-vm --check -- reuse_fixed
 */
#include <stdio.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct pair pair = pair_create(open_device(argc, argv), (struct pair_attr){});
	int wrong = 0;

	for (int i = 0; i < QUEUE_DEPTH; i++) {
		pair.sender.buffer[0] = i;
		pair_write(&pair, .offset = i, .length = 1, .signaled = true);
		rc_wait(pair.sender.cq);
	}

	for (int i = 0; i < QUEUE_DEPTH; i++)
		wrong += pair.receiver.buffer[i] != i;
	printf("%d of %d messages were wrong\n", wrong, QUEUE_DEPTH);
	return wrong > 0;
}
