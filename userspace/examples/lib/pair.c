// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <err.h>

#include "pair.h"

struct ibv_pd *open_device(int argc, char **argv)
{
	if (argc > 2 || (argc == 2 && argv[1][0] == '-'))
		errx(EXIT_TROUBLE, "usage: %s [DEVICE]", argv[0]);
	return rc_open(argv[1]);
}

static struct end create_end(struct ibv_pd *pd, struct ibv_cq *cq, int sends,
			     int receives, int access)
{
	struct end end = {
		.cq = cq ?: rc_create_cq(pd, QUEUE_DEPTH),
		.mr = rc_create_buffer(pd, BUFFER_SIZE, access),
	};

	end.qp = rc_create_qp(pd, end.cq, sends, receives);
	end.buffer = end.mr->addr;
	return end;
}

struct pair pair_create(struct ibv_pd *pd, struct pair_attr attr)
{
	int access = attr.relaxed ? IBV_ACCESS_RELAXED_ORDERING : 0;
	struct pair pair;

	pair.sender = create_end(pd, attr.sender_cq, QUEUE_DEPTH, 0, 0);
	pair.receiver = create_end(pd, attr.receiver_cq, 0, QUEUE_DEPTH, access);
	rc_connect(pair.sender.qp, pair.receiver.qp);
	rc_connect(pair.receiver.qp, pair.sender.qp);
	return pair;
}

void pair_post(struct pair *pair, struct write write)
{
	struct ibv_mr *from = write.from ?: pair->sender.mr;
	struct ibv_mr *to = write.to ?: pair->receiver.mr;
	struct ibv_sge sge = {
		.addr = (uintptr_t)from->addr,
		.length = write.length,
		.lkey = from->lkey,
	};
	struct ibv_send_wr wr = {
		.wr_id = pair->posted++,
		.opcode = write.immediate ? IBV_WR_RDMA_WRITE_WITH_IMM :
					    IBV_WR_RDMA_WRITE,
		.send_flags = write.signaled ? IBV_SEND_SIGNALED : 0,
		.sg_list = &sge,
		.num_sge = write.length > 0,
		.wr.rdma.remote_addr = (uintptr_t)to->addr + write.offset,
		.wr.rdma.rkey = to->rkey,
	};

	rc_post(pair->sender.qp, &wr);
}

void pair_expect(struct pair *pair)
{
	struct ibv_recv_wr empty = {}, *bad;

	if (ibv_post_recv(pair->receiver.qp, &empty, &bad))
		errx(EXIT_TROUBLE, "ibv_post_recv failed");
}
