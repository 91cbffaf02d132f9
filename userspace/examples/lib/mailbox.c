// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <err.h>
#include <stdio.h>
#include <string.h>

#include "mailbox.h"

/* A message, and the WRITE that settles it. */
#define DEPTH	2

void mailbox_open(struct mailbox *box, int argc, char **argv)
{
	struct ibv_pd *pd;

	if (argc > 2 || (argc == 2 && argv[1][0] == '-'))
		errx(EXIT_TROUBLE, "usage: %s [DEVICE]", argv[0]);
	pd = rc_open(argv[1]);

	box->sender.cq = rc_create_cq(pd, DEPTH);
	box->sender.qp = rc_create_qp(pd, box->sender.cq, DEPTH);
	box->sender.mr = rc_create_buffer(pd, MESSAGE_SIZE, 0);
	box->sender.buffer = box->sender.mr->addr;

	box->receiver.cq = rc_create_cq(pd, DEPTH);
	box->receiver.qp = rc_create_qp(pd, box->receiver.cq, DEPTH);
	box->receiver.mr = rc_create_buffer(pd, MESSAGE_SIZE,
					    IBV_ACCESS_RELAXED_ORDERING);
	box->receiver.buffer = box->receiver.mr->addr;

	rc_connect(box->sender.qp, box->receiver.qp);
	rc_connect(box->receiver.qp, box->sender.qp);
}

void mailbox_send(struct mailbox *box, enum ibv_wr_opcode opcode, uint8_t stamp)
{
	struct ibv_sge sge = {
		.addr = (uintptr_t)box->sender.buffer,
		.length = MESSAGE_SIZE,
		.lkey = box->sender.mr->lkey,
	};
	struct ibv_send_wr wr = {
		.opcode = opcode,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma.remote_addr = (uintptr_t)box->receiver.buffer,
		.wr.rdma.rkey = box->receiver.mr->rkey,
	};

	memset(box->sender.buffer, stamp, MESSAGE_SIZE);
	rc_post(box->sender.qp, &wr);
}

bool mailbox_is_whole(const struct mailbox *box)
{
	return !memcmp(box->receiver.buffer, box->sender.buffer, MESSAGE_SIZE);
}

/* On one NIC, a completion follows all the data that came before it. */
void mailbox_settle(struct mailbox *box)
{
	struct ibv_send_wr empty = {
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
	};

	rc_post(box->sender.qp, &empty);
	rc_wait(box->sender.cq);
}

int mailbox_report(int stale)
{
	printf("%d of %d messages were read with stale bytes\n", stale, ROUNDS);
	return stale > 0;
}
