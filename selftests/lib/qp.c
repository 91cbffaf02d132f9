// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Creating and connecting queue pairs.
 */
#include <stdlib.h>

#include "lib.h"

#define DEFAULT_DEPTH	64
/* Close to the end of the sequence, so that most tests cross the wrap. */
#define FIRST_PSN	0xfffff0
#define RD_ATOMIC	16
#define ACK_TIMEOUT	18	/* about a second */
#define RETRY_FOR_EVER	7

struct ibv_cq *cq_create(const struct nic *nic, int depth)
{
	return must(ibv_create_cq(nic->ctx, depth, NULL, NULL, 0));
}

struct end *end_create_attr(const struct nic *nic, struct end_attr attr)
{
	struct end *end = must(calloc(1, sizeof(*end)));
	struct ibv_qp_init_attr init = {
		.qp_type = attr.type ?: IBV_QPT_RC,
		.srq = attr.srq,
		.sq_sig_all = attr.signal_all,
		.cap = {
			.max_send_wr = attr.cap.max_send_wr ?: DEFAULT_DEPTH,
			.max_recv_wr = attr.cap.max_recv_wr ?: DEFAULT_DEPTH,
			.max_send_sge = attr.cap.max_send_sge ?: 1,
			.max_recv_sge = attr.cap.max_recv_sge ?: 1,
			.max_inline_data = attr.cap.max_inline_data,
		},
	};

	/* A work queue may be granted up to twice what was asked for. */
	init.send_cq = attr.send_cq ?: cq_create(nic, 2 * init.cap.max_send_wr);
	init.recv_cq = attr.recv_cq ?: cq_create(nic, 2 * init.cap.max_recv_wr);

	end->nic = nic;
	end->qp = must(ibv_create_qp(nic->pd, &init));
	end->send_cq = init.send_cq;
	end->recv_cq = init.recv_cq;
	end->cap = init.cap;
	end->attr = attr;
	return end;
}

void end_destroy(struct end *end)
{
	must_0(ibv_destroy_qp(end->qp));
	if (end->ah)
		must_0(ibv_destroy_ah(end->ah));
	if (!end->attr.send_cq)
		must_0(ibv_destroy_cq(end->send_cq));
	if (!end->attr.recv_cq)
		must_0(ibv_destroy_cq(end->recv_cq));
	free(end);
}

struct address end_address(const struct end *end)
{
	return (struct address){ nic_gid(end->nic), end->qp->qp_num };
}

struct ibv_ah_attr path_to(const struct nic *nic, union ibv_gid gid)
{
	return (struct ibv_ah_attr){
		.is_global = 1,
		.port_num = PORT,
		.grh.dgid = gid,
		.grh.sgid_index = nic->gid_index,
		.grh.hop_limit = 64,
	};
}

void end_to_init(struct end *end)
{
	int mask = IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_INIT,
		.port_num = PORT,
		.qkey = QKEY,
		.qp_access_flags = ACCESS_ALL,
	};

	mask |= end->qp->qp_type == IBV_QPT_UD ? IBV_QP_QKEY :
						 IBV_QP_ACCESS_FLAGS;
	must_0(ibv_modify_qp(end->qp, &attr, mask));
}

/* Linux gives a peer only a second to tell its MAC address. */
#define resolving(call) ({					\
	int __error;						\
								\
	for (int __i = 0; __i < PATIENCE_S; __i++) {		\
		__error = (call);				\
		if (__error != ETIMEDOUT)			\
			break;					\
	}							\
	__error;						\
})

static int create_ah(struct end *end, struct ibv_ah_attr *path)
{
	end->ah = ibv_create_ah(end->nic->pd, path);
	return end->ah ? 0 : errno;
}

void end_to_rtr(struct end *end, struct address peer)
{
	int mask = IBV_QP_STATE;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTR,
		.ah_attr = path_to(end->nic, peer.gid),
		.path_mtu = end->attr.mtu ?: IBV_MTU_4096,
		.dest_qp_num = peer.qpn,
		.rq_psn = FIRST_PSN,
		.max_dest_rd_atomic = RD_ATOMIC,
		.min_rnr_timer = 12,
	};

	if (end->qp->qp_type == IBV_QPT_UD)
		must_0(resolving(create_ah(end, &attr.ah_attr)));
	else
		mask |= IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN |
			IBV_QP_RQ_PSN;
	if (end->qp->qp_type == IBV_QPT_RC)
		mask |= IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER;
	must_0(resolving(ibv_modify_qp(end->qp, &attr, mask)));
	end->peer_qpn = peer.qpn;
}

void end_to_rts(struct end *end)
{
	int mask = IBV_QP_STATE | IBV_QP_SQ_PSN;
	struct ibv_qp_attr attr = {
		.qp_state = IBV_QPS_RTS,
		.sq_psn = FIRST_PSN,
		.timeout = end->attr.ack_timeout ?: ACK_TIMEOUT,
		.retry_cnt = 7,
		.rnr_retry = end->attr.no_rnr_retry ? 0 : RETRY_FOR_EVER,
		.max_rd_atomic = RD_ATOMIC,
	};

	if (end->qp->qp_type == IBV_QPT_RC)
		mask |= IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY |
			IBV_QP_MAX_QP_RD_ATOMIC;
	must_0(ibv_modify_qp(end->qp, &attr, mask));
}

void end_connect(struct end *end, struct address peer)
{
	end_to_init(end);
	end_to_rtr(end, peer);
	end_to_rts(end);
}

void end_set_state(struct end *end, enum ibv_qp_state state)
{
	struct ibv_qp_attr attr = { .qp_state = state };

	must_0(ibv_modify_qp(end->qp, &attr, IBV_QP_STATE));
}

enum ibv_qp_state end_state(const struct end *end)
{
	struct ibv_qp_init_attr init;
	struct ibv_qp_attr attr;

	must_0(ibv_query_qp(end->qp, &attr, IBV_QP_STATE, &init));
	return attr.qp_state;
}

struct pair pair_connect(struct end *a, struct end *b)
{
	end_connect(a, end_address(b));
	end_connect(b, end_address(a));
	return (struct pair){ a, b };
}

struct pair pair_create_attr(const struct nic *a, const struct nic *b,
			     struct end_attr attr)
{
	struct end *first = end_create_attr(a, attr);

	return pair_connect(first, end_create_attr(b, attr));
}

void pair_destroy(struct pair pair)
{
	end_destroy(pair.a);
	end_destroy(pair.b);
}
