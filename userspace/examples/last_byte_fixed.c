// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fix for last_byte_bug.c: send an immediate, and wait for its completion.
 *
 * The NIC writes a completion without relaxed ordering, so it cannot pass the
 * data. The buffer stays relaxed, and keeps the speed that this brings.
 *
 *	ronic-vm --profile hostile -- last_byte_fixed
 */
#include "lib/mailbox.h"

int main(int argc, char **argv)
{
	struct pair box = mailbox_open(argc, argv);
	int stale = 0;

	for (int round = 1; round <= ROUNDS; round++) {
		pair_expect(&box);
		mailbox_send(&box, IBV_WR_RDMA_WRITE_WITH_IMM, round);

		rc_wait(box.receiver.cq);

		stale += !mailbox_is_whole(&box);
		mailbox_settle(&box);
	}
	return mailbox_report(stale);
}
