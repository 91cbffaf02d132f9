/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A sender that writes messages into a receiver's buffer, which is registered
 * with IBV_ACCESS_RELAXED_ORDERING. One thread plays both, on one device.
 */
#ifndef EXAMPLES_MAILBOX_H
#define EXAMPLES_MAILBOX_H

#include <stdbool.h>

#include "rc.h"

#define MESSAGE_SIZE	1024
#define ROUNDS		1000

struct mailbox {
	struct {
		struct ibv_cq *cq;
		struct ibv_qp *qp;
		struct ibv_mr *mr;
		uint8_t *buffer;
	} sender, receiver;
};

/* Takes the command line: an optional device name. */
void mailbox_open(struct mailbox *box, int argc, char **argv);
/* Start a WRITE, with or without immediate, of a message of @stamp bytes. */
void mailbox_send(struct mailbox *box, enum ibv_wr_opcode opcode, uint8_t stamp);
/* Whether the receiver sees the whole of the last message. */
bool mailbox_is_whole(const struct mailbox *box);
/* Wait until nothing is in flight, so that rounds do not overlap. */
void mailbox_settle(struct mailbox *box);
/* Print the count and return the exit status: 1 if anything was stale. */
int mailbox_report(int stale);

#endif /* EXAMPLES_MAILBOX_H */
