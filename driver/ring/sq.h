/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Posting to a send queue. For each request: ronic_sq_reserve(), then
 * ronic_sqe_init() and the setters that its opcode needs, then ronic_sq_push().
 * After the last, ronic_sq_ring(). The caller serialises all of that.
 */
#ifndef RONIC_RING_SQ_H
#define RONIC_RING_SQ_H

#include <linux/const.h>

#include "wq.h"

/* What each transport can do, as sets of opcodes. */
#define RONIC_OPS(op)	_BITUL(RONIC_OP_##op)
#define RONIC_UD_OPS	(RONIC_OPS(SEND) | RONIC_OPS(SEND_IMM))
#define RONIC_UC_OPS	(RONIC_UD_OPS | RONIC_OPS(WRITE) | \
			 RONIC_OPS(WRITE_IMM) | RONIC_OPS(LOCAL_INV) | \
			 RONIC_OPS(BIND_MW) | RONIC_OPS(REG_MR))
#define RONIC_RC_OPS	(RONIC_OPS(RECV) - 1)

/* Those that carry data from the requester, which may therefore be inline. */
#define RONIC_INLINE_OPS (RONIC_UD_OPS | RONIC_OPS(SEND_INV) | \
			  RONIC_OPS(WRITE) | RONIC_OPS(WRITE_IMM))

static inline bool ronic_op_in(u32 opcode, u32 set)
{
	return set >> opcode & 1;
}

/*
 * Shape a send queue. SGEs and inline data share their room, so either limit
 * may come out higher than asked. Planning again with the results changes
 * nothing. Returns -EINVAL past the device's limits.
 */
static inline int ronic_sq_plan(struct ronic_wq *sq, u32 depth, u32 max_sge,
				u32 max_inline)
{
	const u32 unit = sizeof(struct ronic_sge);
	int err;

	if (max_inline > RONIC_MAX_INLINE)
		return -EINVAL;
	if (max_sge < (max_inline + unit - 1) / unit)
		max_sge = (max_inline + unit - 1) / unit;

	err = ronic_wq_plan(sq, depth, max_sge, sizeof(struct ronic_sqe));
	if (err)
		return err;

	sq->max_inline = sq->max_sge * unit;
	return 0;
}

static_assert(sizeof(struct ronic_sge[RONIC_MAX_SGE]) == RONIC_MAX_INLINE,
	      "the longest list and the most inline data take the same room");

/* The entry to build next, or NULL if the queue is full. */
static inline struct ronic_sqe *ronic_sq_reserve(struct ronic_wq *sq)
{
	if (unlikely(ronic_wq_full(sq)))
		return NULL;
	return ronic_ring_slot(&sq->ring, sq->head);
}

/* Add the reserved entry. The device sees nothing of it before the doorbell. */
static inline void ronic_sq_push(struct ronic_wq *sq, u64 wr_id)
{
	struct ronic_sqe *sqe = ronic_ring_slot(&sq->ring, sq->head);

	sqe->wr_id = cpu_to_le64(wr_id);
	sq->wr_ids[sq->head++ & sq->ring.mask] = wr_id;
}

static inline void ronic_sq_ring(struct ronic_wq *sq, void __iomem *doorbells,
				 u32 qpn)
{
	/* For ronic_wq_flush(). */
	ronic_ring_publish(&sq->ring, sq->head);
	ronic_doorbell(doorbells, RONIC_DB_SEND, qpn, sq->head);
}

/* Start an entry that has no data yet. @send_flags are those of the verbs. */
static inline void ronic_sqe_init(struct ronic_sqe *sqe,
				  enum ronic_opcode opcode, u32 send_flags)
{
	memset(sqe, 0, sizeof(*sqe));
	sqe->opcode = opcode;
	sqe->flags = send_flags & (RONIC_SQE_FENCE | RONIC_SQE_SIGNALED |
				   RONIC_SQE_SOLICITED);
}

static inline void ronic_sqe_set_imm(struct ronic_sqe *sqe, __be32 imm)
{
	sqe->imm = imm;
}

/* For SEND_INV and LOCAL_INV. */
static inline void ronic_sqe_set_invalidate(struct ronic_sqe *sqe, u32 key)
{
	sqe->invalidate_key = cpu_to_le32(key);
}

/* The target of a WRITE, a READ, an atomic or a flush. */
static inline void ronic_sqe_set_remote(struct ronic_sqe *sqe, u64 addr, u32 key)
{
	sqe->rdma.addr = cpu_to_le64(addr);
	sqe->rdma.key = cpu_to_le32(key);
}

/* @operand is swapped in, added or written. Only CMP_SWAP uses @compare. */
static inline void ronic_sqe_set_atomic(struct ronic_sqe *sqe, u64 operand,
					u64 compare)
{
	sqe->rdma.operand = cpu_to_le64(operand);
	sqe->rdma.compare = cpu_to_le64(compare);
}

static inline void ronic_sqe_set_flush(struct ronic_sqe *sqe, u32 length,
				       u8 type, u8 level)
{
	sqe->rdma.flush_length = cpu_to_le32(length);
	sqe->rdma.flush_type = type;
	sqe->rdma.flush_level = level;
}

static inline void ronic_sqe_set_ud(struct ronic_sqe *sqe,
				    const struct ronic_av *av, u32 qpn, u32 qkey)
{
	sqe->ud.av = *av;
	sqe->ud.qpn = cpu_to_le32(qpn);
	sqe->ud.qkey = cpu_to_le32(qkey);
}

/* @access is of RONIC_ACCESS_*, here and below. */
static inline void ronic_sqe_set_bind(struct ronic_sqe *sqe, u32 mw_key,
				      u32 new_key, u32 mr_key, u64 addr,
				      u64 length, u32 access)
{
	sqe->bind.addr = cpu_to_le64(addr);
	sqe->bind.length = cpu_to_le64(length);
	sqe->bind.mw_key = cpu_to_le32(mw_key);
	sqe->bind.new_key = cpu_to_le32(new_key);
	sqe->bind.mr_key = cpu_to_le32(mr_key);
	sqe->bind.access = cpu_to_le32(access);
}

static inline void ronic_sqe_set_reg(struct ronic_sqe *sqe, u32 key, u64 iova,
				     u64 length, u64 pages, u8 page_shift,
				     u32 access)
{
	sqe->reg.iova = cpu_to_le64(iova);
	sqe->reg.length = cpu_to_le64(length);
	sqe->reg.pages = cpu_to_le64(pages);
	sqe->reg.key = cpu_to_le32(key);
	sqe->reg.access = cpu_to_le32(access);
	sqe->reg.page_shift = page_shift;
}

static inline int ronic_sqe_set_sges(const struct ronic_wq *sq,
				     struct ronic_sqe *sqe,
				     const struct ronic_verbs_sge *list,
				     size_t count)
{
	if (unlikely(count > sq->max_sge))
		return -EINVAL;

	sqe->num_sge = count;
	ronic_copy_sges((struct ronic_sge *)(sqe + 1), list, count);
	return 0;
}

/* Append to an entry's inline data. */
static inline int ronic_sqe_add_inline(const struct ronic_wq *sq,
				       struct ronic_sqe *sqe, const void *data,
				       size_t length)
{
	u32 used = le32_to_cpu(sqe->inline_length);

	if (unlikely(length > sq->max_inline - used ||
		     !ronic_op_in(sqe->opcode, RONIC_INLINE_OPS)))
		return -EINVAL;

	sqe->flags |= RONIC_SQE_INLINE;
	sqe->inline_length = cpu_to_le32(used + length);
	memcpy((u8 *)(sqe + 1) + used, data, length);
	return 0;
}

/* A request's scatter list, by reference or inline as @send_flags say. */
static inline int ronic_sqe_set_data(const struct ronic_wq *sq,
				     struct ronic_sqe *sqe,
				     const struct ronic_verbs_sge *list,
				     int count, u32 send_flags)
{
	int err = count < 0 ? -EINVAL : 0;

	if (!(send_flags & RONIC_VERBS(SEND_INLINE)))
		return ronic_sqe_set_sges(sq, sqe, list, count);

	for (; !err && count; count--, list++)
		err = ronic_sqe_add_inline(sq, sqe,
					   (void *)(uintptr_t)list->addr,
					   list->length);
	return err;
}

#endif /* RONIC_RING_SQ_H */
