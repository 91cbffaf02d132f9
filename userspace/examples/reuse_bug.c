// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: refill a send buffer as soon as ibv_post_send() has returned.
 *
 * The NIC reads the buffer later. A quick one usually wins the race, and a busy
 * one sends the next message's bytes. reuse_fixed.c has the fix.
 *
 *	ronic-vm --check -- reuse_bug
 */
#include <stdio.h>

#include "lib/pair.h"

int main(int argc, char **argv)
{
	struct pair pair = pair_create(open_device(argc, argv), (struct pair_attr){});
	int wrong = 0;

	for (int i = 0; i < QUEUE_DEPTH; i++) {
		/* WRONG. The last request may not have read its byte yet. */
		pair.sender.buffer[0] = i;
		pair_write(&pair, .offset = i, .length = 1, .signaled = true);
	}
	for (int i = 0; i < QUEUE_DEPTH; i++)
		rc_wait(pair.sender.cq);

	for (int i = 0; i < QUEUE_DEPTH; i++)
		wrong += pair.receiver.buffer[i] != i;
	printf("%d of %d messages were wrong\n", wrong, QUEUE_DEPTH);
	return wrong > 0;
}
