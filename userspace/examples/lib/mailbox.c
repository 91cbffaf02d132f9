// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <stdio.h>
#include <string.h>

#include "mailbox.h"

struct pair mailbox_open(int argc, char **argv)
{
	return pair_create(open_device(argc, argv),
			   (struct pair_attr){ .relaxed = true });
}

void mailbox_send(struct pair *box, enum ibv_wr_opcode opcode, uint8_t stamp)
{
	memset(box->sender.buffer, stamp, MESSAGE_SIZE);
	pair_write(box, .length = MESSAGE_SIZE,
		   .immediate = opcode == IBV_WR_RDMA_WRITE_WITH_IMM);
}

bool mailbox_is_whole(const struct pair *box)
{
	return !memcmp(box->receiver.buffer, box->sender.buffer, MESSAGE_SIZE);
}

/* On one NIC, a completion follows all the data that came before it. */
void mailbox_settle(struct pair *box)
{
	pair_write(box, .length = 0, .signaled = true);
	rc_wait(box->sender.cq);
}

int mailbox_report(int stale)
{
	printf("%d of %d messages were read with stale bytes\n", stale, ROUNDS);
	return stale > 0;
}
