// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for flag_bug.c: keep the flag in a region without relaxed ordering.
 *
 * A strict write waits for all the writes before it, relaxed ones included. The
 * message's buffer stays relaxed.
 *
 *	ronic-vm --profile hostile -- flag_fixed
 */
#include "lib/mailbox.h"

int main(int argc, char **argv)
{
	struct pair box = mailbox_open(argc, argv);
	struct ibv_pd *pd = box.receiver.mr->pd;
	struct ibv_mr *flag;
	int stale = 0;

	flag = rc_create_buffer(pd, 1, 0);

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
