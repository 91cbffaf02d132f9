/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A sender and a receiver, connected, each with a buffer. One thread plays
 * both, on one device.
 */
#ifndef EXAMPLES_PAIR_H
#define EXAMPLES_PAIR_H

#include <stdbool.h>

#include "rc.h"

#define QUEUE_DEPTH	16
#define BUFFER_SIZE	1024

struct end {
	struct ibv_cq *cq;
	struct ibv_qp *qp;
	struct ibv_mr *mr;
	uint8_t *buffer;
};

struct pair {
	struct end sender;
	struct end receiver;
	uint64_t posted;	/* the next wr_id */
};

struct pair_attr {
	struct ibv_cq *sender_cq;	/* NULL for one of QUEUE_DEPTH entries */
	struct ibv_cq *receiver_cq;
	bool relaxed;			/* the receiver's buffer is */
};

/* Takes the command line: an optional device name. */
struct ibv_pd *open_device(int argc, char **argv);
struct pair pair_create(struct ibv_pd *pd, struct pair_attr attr);

struct write {
	struct ibv_mr *from;	/* its first bytes; NULL for the sender's buffer */
	struct ibv_mr *to;	/* NULL for the receiver's buffer */
	size_t offset;		/* in @to */
	uint32_t length;
	bool immediate;		/* uses up a receive, and completes it */
	bool signaled;		/* completes at the sender */
};

/* For example pair_write(&pair, .length = 8, .signaled = true). */
#define pair_write(pair, ...)	pair_post(pair, (struct write){ __VA_ARGS__ })
void pair_post(struct pair *pair, struct write write);
/* Post a receive for an immediate, which needs no buffer. */
void pair_expect(struct pair *pair);

#endif /* EXAMPLES_PAIR_H */
