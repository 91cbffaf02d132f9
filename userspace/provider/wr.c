// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Posting by ibv_wr_*(). Entries are built in place, and the device hears of
 * them in ibv_wr_complete(). After the first error the calls do nothing, and the
 * whole batch is taken back.
 */
#include "post.h"

static struct ronic_qp *ex_to_rqp(struct ibv_qp_ex *qp)
{
	return container_of(qp, struct ronic_qp, vqp.qp_ex);
}

static inline void ronic_batch_check(struct ronic_qp *qp, int err)
{
	if (unlikely(err)) {
		qp->batch.err = err;
		qp->batch.sqe = NULL;
	}
}

static void ronic_wr_start(struct ibv_qp_ex *ibqp)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);
	int err = ronic_may_send(qp) ? 0 : EINVAL;

	ronic_lock(&qp->sq_lock);
	qp->batch = (struct ronic_batch){ .start = qp->sq.head, .err = err };
}

static void ronic_wr_abort(struct ibv_qp_ex *ibqp)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);

	qp->sq.head = qp->batch.start;
	ronic_unlock(&qp->sq_lock);
}

static int ronic_wr_complete(struct ibv_qp_ex *ibqp)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);
	int err = qp->batch.err;

	if (unlikely(err || !qp->batch.sqe)) {
		ronic_wr_abort(ibqp);
		return err;
	}
	ronic_sq_ring(&qp->sq, qp->doorbells, ibqp->qp_base.qp_num);
	ronic_unlock(&qp->sq_lock);
	return 0;
}

/* Add an entry to the batch. NULL if the batch has failed. */
static inline struct ronic_sqe *ronic_wr_add(struct ibv_qp_ex *ibqp,
					     enum ronic_opcode opcode)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);
	int err;

	if (unlikely(qp->batch.err))
		return NULL;

	err = ronic_start_sqe(qp, opcode, ibqp->wr_flags, &qp->batch.sqe);
	if (likely(!err))
		ronic_sq_push(&qp->sq, ibqp->wr_id);
	ronic_batch_check(qp, err);
	return qp->batch.sqe;
}

static inline struct ronic_sqe *ronic_wr_add_remote(struct ibv_qp_ex *qp,
						    enum ronic_opcode opcode,
						    u32 rkey, u64 addr)
{
	struct ronic_sqe *sqe = ronic_wr_add(qp, opcode);

	if (sqe)
		ronic_sqe_set_remote(sqe, addr, rkey);
	return sqe;
}

static void ronic_wr_send(struct ibv_qp_ex *qp)
{
	ronic_wr_add(qp, RONIC_OP_SEND);
}

static void ronic_wr_send_imm(struct ibv_qp_ex *qp, __be32 imm)
{
	struct ronic_sqe *sqe = ronic_wr_add(qp, RONIC_OP_SEND_IMM);

	if (sqe)
		ronic_sqe_set_imm(sqe, imm);
}

static void ronic_wr_send_inv(struct ibv_qp_ex *qp, u32 rkey)
{
	struct ronic_sqe *sqe = ronic_wr_add(qp, RONIC_OP_SEND_INV);

	if (sqe)
		ronic_sqe_set_invalidate(sqe, rkey);
}

static void ronic_wr_rdma_read(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr)
{
	ronic_wr_add_remote(qp, RONIC_OP_READ, rkey, addr);
}

static void ronic_wr_rdma_write(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr)
{
	ronic_wr_add_remote(qp, RONIC_OP_WRITE, rkey, addr);
}

static void ronic_wr_rdma_write_imm(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr,
				    __be32 imm)
{
	struct ronic_sqe *sqe = ronic_wr_add_remote(qp, RONIC_OP_WRITE_IMM, rkey, addr);

	if (sqe)
		ronic_sqe_set_imm(sqe, imm);
}

static void ronic_wr_atomic_cmp_swp(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr,
				    uint64_t compare, uint64_t swap)
{
	struct ronic_sqe *sqe = ronic_wr_add_remote(qp, RONIC_OP_CMP_SWAP, rkey, addr);

	if (sqe)
		ronic_sqe_set_atomic(sqe, swap, compare);
}

static void ronic_wr_atomic_fetch_add(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr,
				      uint64_t add)
{
	struct ronic_sqe *sqe = ronic_wr_add_remote(qp, RONIC_OP_FETCH_ADD, rkey, addr);

	if (sqe)
		ronic_sqe_set_atomic(sqe, add, 0);
}

static void ronic_wr_atomic_write(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr,
				  const void *data)
{
	struct ronic_sqe *sqe = ronic_wr_add_remote(qp, RONIC_OP_ATOMIC_WRITE, rkey, addr);
	__le64 bytes;

	memcpy(&bytes, data, sizeof(bytes));
	if (sqe)
		ronic_sqe_set_atomic(sqe, le64toh(bytes), 0);
}

static void ronic_wr_flush(struct ibv_qp_ex *qp, u32 rkey, uint64_t addr,
			   size_t length, u8 type, u8 level)
{
	struct ronic_sqe *sqe = ronic_wr_add_remote(qp, RONIC_OP_FLUSH, rkey, addr);

	if (!sqe)
		return;

	ronic_sqe_set_flush(sqe, length, type, level);
	if (length > UINT32_MAX && level == IBV_FLUSH_RANGE)
		ronic_batch_check(ex_to_rqp(qp), EINVAL);
}

static void ronic_wr_local_inv(struct ibv_qp_ex *qp, u32 rkey)
{
	struct ronic_sqe *sqe = ronic_wr_add(qp, RONIC_OP_LOCAL_INV);

	if (sqe)
		ronic_sqe_set_invalidate(sqe, rkey);
}

static void ronic_wr_bind_mw(struct ibv_qp_ex *qp, struct ibv_mw *mw, u32 rkey,
			     const struct ibv_mw_bind_info *info)
{
	struct ronic_sqe *sqe = ronic_wr_add(qp, RONIC_OP_BIND_MW);

	if (sqe)
		ronic_batch_check(ex_to_rqp(qp),
				  ronic_set_bind(sqe, IBV_MW_TYPE_2, mw, rkey, info));
}

/* The entry that a setter applies to. A setter before any builder is an error. */
static inline struct ronic_sqe *ronic_wr_latest(struct ronic_qp *qp)
{
	if (unlikely(!qp->batch.sqe && !qp->batch.err))
		qp->batch.err = EINVAL;
	return qp->batch.sqe;
}

static void ronic_wr_set_ud_addr(struct ibv_qp_ex *ibqp, struct ibv_ah *ah, u32 qpn,
				 u32 qkey)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);
	struct ronic_sqe *sqe = ronic_wr_latest(qp);

	if (sqe)
		ronic_batch_check(qp, ibqp->qp_base.qp_type == IBV_QPT_UD ?
				      ronic_set_ah(sqe, ah, qpn, qkey) : EINVAL);
}

static inline void ronic_wr_set_sge_list(struct ibv_qp_ex *ibqp, size_t count,
					 const struct ibv_sge *list)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);
	struct ronic_sqe *sqe = ronic_wr_latest(qp);

	if (sqe)
		ronic_batch_check(qp, -ronic_sqe_set_sges(&qp->sq, sqe, list, count));
}

static void ronic_wr_set_sge(struct ibv_qp_ex *qp, u32 lkey, uint64_t addr, u32 length)
{
	struct ibv_sge sge = { .addr = addr, .length = length, .lkey = lkey };

	ronic_wr_set_sge_list(qp, 1, &sge);
}

static void ronic_wr_set_inline_data(struct ibv_qp_ex *ibqp, void *addr, size_t length)
{
	struct ronic_qp *qp = ex_to_rqp(ibqp);
	struct ronic_sqe *sqe = ronic_wr_latest(qp);

	if (sqe)
		ronic_batch_check(qp, -ronic_sqe_add_inline(&qp->sq, sqe, addr, length));
}

static void ronic_wr_set_inline_data_list(struct ibv_qp_ex *qp, size_t count,
					  const struct ibv_data_buf *list)
{
	for (; count; count--, list++)
		ronic_wr_set_inline_data(qp, list->addr, list->length);
}

/* Whether a QP can do all of IBV_QP_EX_WITH_* in @send_ops_flags. */
bool ronic_wr_ops_supported(const struct ronic_qp *qp, u64 send_ops_flags)
{
	static const u64 flags[RONIC_NUM_OPS] = {
		[RONIC_OP_SEND]		= IBV_QP_EX_WITH_SEND,
		[RONIC_OP_SEND_IMM]	= IBV_QP_EX_WITH_SEND_WITH_IMM,
		[RONIC_OP_SEND_INV]	= IBV_QP_EX_WITH_SEND_WITH_INV,
		[RONIC_OP_WRITE]	= IBV_QP_EX_WITH_RDMA_WRITE,
		[RONIC_OP_WRITE_IMM]	= IBV_QP_EX_WITH_RDMA_WRITE_WITH_IMM,
		[RONIC_OP_READ]		= IBV_QP_EX_WITH_RDMA_READ,
		[RONIC_OP_CMP_SWAP]	= IBV_QP_EX_WITH_ATOMIC_CMP_AND_SWP,
		[RONIC_OP_FETCH_ADD]	= IBV_QP_EX_WITH_ATOMIC_FETCH_AND_ADD,
		[RONIC_OP_ATOMIC_WRITE]	= IBV_QP_EX_WITH_ATOMIC_WRITE,
		[RONIC_OP_FLUSH]	= IBV_QP_EX_WITH_FLUSH,
		[RONIC_OP_LOCAL_INV]	= IBV_QP_EX_WITH_LOCAL_INV,
		[RONIC_OP_BIND_MW]	= IBV_QP_EX_WITH_BIND_MW,
	};

	for (u32 opcode = 0; opcode < RONIC_NUM_OPS; opcode++)
		if (ronic_op_in(opcode, qp->opcodes))
			send_ops_flags &= ~flags[opcode];
	return !send_ops_flags;
}

void ronic_qp_set_ex_ops(struct ronic_qp *qp)
{
	struct ibv_qp_ex *ex = &qp->vqp.qp_ex;

	qp->vqp.comp_mask |= VERBS_QP_EX;
	ex->wr_start = ronic_wr_start;
	ex->wr_complete = ronic_wr_complete;
	ex->wr_abort = ronic_wr_abort;

	ex->wr_atomic_cmp_swp = ronic_wr_atomic_cmp_swp;
	ex->wr_atomic_fetch_add = ronic_wr_atomic_fetch_add;
	ex->wr_atomic_write = ronic_wr_atomic_write;
	ex->wr_bind_mw = ronic_wr_bind_mw;
	ex->wr_flush = ronic_wr_flush;
	ex->wr_local_inv = ronic_wr_local_inv;
	ex->wr_rdma_read = ronic_wr_rdma_read;
	ex->wr_rdma_write = ronic_wr_rdma_write;
	ex->wr_rdma_write_imm = ronic_wr_rdma_write_imm;
	ex->wr_send = ronic_wr_send;
	ex->wr_send_imm = ronic_wr_send_imm;
	ex->wr_send_inv = ronic_wr_send_inv;

	ex->wr_set_inline_data = ronic_wr_set_inline_data;
	ex->wr_set_inline_data_list = ronic_wr_set_inline_data_list;
	ex->wr_set_sge = ronic_wr_set_sge;
	ex->wr_set_sge_list = ronic_wr_set_sge_list;
	ex->wr_set_ud_addr = ronic_wr_set_ud_addr;
}
