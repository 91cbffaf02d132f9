/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Rounds of messages that each fill the receiver's buffer, which is registered
 * with IBV_ACCESS_RELAXED_ORDERING.
 */
#ifndef EXAMPLES_MAILBOX_H
#define EXAMPLES_MAILBOX_H

#include "pair.h"

#define MESSAGE_SIZE	BUFFER_SIZE
#define ROUNDS		1000

/* Takes the command line: an optional device name. */
struct pair mailbox_open(int argc, char **argv);
/* Start a WRITE, with or without immediate, of a message of @stamp bytes. */
void mailbox_send(struct pair *box, enum ibv_wr_opcode opcode, uint8_t stamp);
/* Whether the receiver sees the whole of the last message. */
bool mailbox_is_whole(const struct pair *box);
/* Wait until nothing is in flight, so that rounds do not overlap. */
void mailbox_settle(struct pair *box);
/* Print the count and return the exit status: 1 if anything was stale. */
int mailbox_report(int stale);

#endif /* EXAMPLES_MAILBOX_H */
