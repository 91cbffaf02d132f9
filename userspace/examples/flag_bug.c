// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A bug: announce a message with a flag that is itself in relaxed memory.
 *
 * A relaxed write may pass every write before it, so the flag can arrive ahead
 * of the message. IBV_SEND_FENCE would not help: it waits only for READs and
 * atomics. flag_fixed.c has the fix.
 *
 *	ronic-vm --profile hostile -- flag_bug
 */
#include "lib/mailbox.h"

int main(int argc, char **argv)
{
	struct pair box = mailbox_open(argc, argv);
	struct ibv_pd *pd = box.receiver.mr->pd;
	struct ibv_mr *flag;
	int stale = 0;

	/* WRONG. What counts is the attribute of the later write. */
	flag = rc_create_buffer(pd, 1, IBV_ACCESS_RELAXED_ORDERING);

	for (int round = 1; round <= ROUNDS; round++) {
		uint8_t stamp = round;

		mailbox_send(&box, IBV_WR_RDMA_WRITE, stamp);
		pair_write(&box, .to = flag, .length = 1);

		while (__atomic_load_n((uint8_t *)flag->addr, __ATOMIC_ACQUIRE) != stamp)
			continue;

		stale += !mailbox_is_whole(&box);
		mailbox_settle(&box);
	}
	return mailbox_report(stale);
}
