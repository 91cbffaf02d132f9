// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: take the last byte of a message as the sign that all of it is there.
 *
 * With relaxed ordering, the pieces of a WRITE reach memory in any order. Most
 * of the time the last byte still comes last, which is why this bug survives.
 * last_byte_fixed.c has the fix.
 *
 *	ronic-vm --profile hostile -- last_byte_bug
 */
#include "lib/mailbox.h"

int main(int argc, char **argv)
{
	struct pair box = mailbox_open(argc, argv);
	uint8_t *last = &box.receiver.buffer[MESSAGE_SIZE - 1];
	int stale = 0;

	for (int round = 1; round <= ROUNDS; round++) {
		uint8_t stamp = round;

		mailbox_send(&box, IBV_WR_RDMA_WRITE, stamp);

		/* WRONG. No barrier on the CPU can order the NIC's writes. */
		while (__atomic_load_n(last, __ATOMIC_ACQUIRE) != stamp)
			continue;

		stale += !mailbox_is_whole(&box);
		mailbox_settle(&box);
	}
	return mailbox_report(stale);
}
