/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What ibv_post_send() and ibv_wr_*() share, beyond the ring code.
 */
#ifndef RONIC_POST_H
#define RONIC_POST_H

#include "ronic.h"

/* The device's opcode for one of ibv_post_send(); one that no QP has if none. */
static inline enum ronic_opcode ronic_opcode_of(enum ibv_wr_opcode opcode)
{
	static const u8 opcodes[] = {
		[IBV_WR_RDMA_WRITE]		= RONIC_OP_WRITE,
		[IBV_WR_RDMA_WRITE_WITH_IMM]	= RONIC_OP_WRITE_IMM,
		[IBV_WR_SEND]			= RONIC_OP_SEND,
		[IBV_WR_SEND_WITH_IMM]		= RONIC_OP_SEND_IMM,
		[IBV_WR_RDMA_READ]		= RONIC_OP_READ,
		[IBV_WR_ATOMIC_CMP_AND_SWP]	= RONIC_OP_CMP_SWAP,
		[IBV_WR_ATOMIC_FETCH_AND_ADD]	= RONIC_OP_FETCH_ADD,
		[IBV_WR_LOCAL_INV]		= RONIC_OP_LOCAL_INV,
		[IBV_WR_BIND_MW]		= RONIC_OP_BIND_MW,
		[IBV_WR_SEND_WITH_INV]		= RONIC_OP_SEND_INV,
	};

	return (u32)opcode < sizeof(opcodes) ? opcodes[opcode] : RONIC_NUM_OPS;
}

/* Sends are taken from RTS on, and in ERR, whoever moved the QP there. */
static inline bool ronic_may_send(struct ronic_qp *qp)
{
	return likely(qp->vqp.qp.state >= IBV_QPS_RTS) ||
	       ronic_ring_is_flushing(&qp->sq.ring);
}

/* Reserve and start the next entry, with the send queue locked. */
static inline int ronic_start_sqe(struct ronic_qp *qp, enum ronic_opcode opcode,
				  u32 send_flags, struct ronic_sqe **sqe)
{
	if (unlikely(!ronic_op_in(opcode, qp->opcodes)))
		return EINVAL;

	*sqe = ronic_sq_reserve(&qp->sq);
	if (unlikely(!*sqe))
		return ENOMEM;

	ronic_sqe_init(*sqe, opcode, send_flags);
	return 0;
}

static inline int ronic_set_ah(struct ronic_sqe *sqe, struct ibv_ah *ah, u32 qpn,
			       u32 qkey)
{
	if (unlikely(!ah))
		return EINVAL;

	ronic_sqe_set_ud(sqe, &to_rah(ah)->av, qpn, qkey);
	return 0;
}

int ronic_set_bind(struct ronic_sqe *sqe, enum ibv_mw_type type,
		   const struct ibv_mw *mw, u32 rkey,
		   const struct ibv_mw_bind_info *info);

#endif /* RONIC_POST_H */
