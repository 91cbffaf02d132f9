/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * libronic, the rdma-core provider: its objects.
 *
 * Inside a CQ's lock nests one of these: an SRQ's lock, the CQ's ring_lock or
 * the QP table's mutex. So a program may post and arm between ibv_start_poll()
 * and ibv_end_poll().
 *
 * Functions return positive errno values, as the verbs do. Those of the shared
 * ring code return negative ones.
 */
#ifndef RONIC_H
#define RONIC_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include <ccan/list.h>
#include <infiniband/driver.h>
#include <util/util.h>

#include "abi/ronic-abi.h"
#include "abi/ronic_cmds.h"
#include "lock.h"
#include "ring/cq.h"
#include "ring/sq.h"

#define RONIC_QP_LEAF_SHIFT	12
#define RONIC_QP_LEAF_SIZE	(1U << RONIC_QP_LEAF_SHIFT)
#define RONIC_QP_LEAVES		((RONIC_QPN_MASK >> RONIC_QP_LEAF_SHIFT) + 1)

struct ronic_qp_leaf {
	struct ronic_qp *qps[RONIC_QP_LEAF_SIZE];
	unsigned int used;
};

/*
 * QPs by number. Pollers read it without the mutex: a QP is in it for as long
 * as a CQ can hold its entries.
 */
struct ronic_qp_table {
	pthread_mutex_t mutex;
	pthread_cond_t removed;
	struct ronic_qp_leaf *leaves[RONIC_QP_LEAVES];
};

struct ronic_context {
	struct verbs_context vctx;
	void *doorbells;
	struct ronic_qp_table qp_table;
};

struct ronic_td {
	struct ibv_td ibtd;
	atomic_uint users;
};

/* A protection domain, or a parent domain on top of one. */
struct ronic_pd {
	struct ibv_pd ibpd;
	struct ibv_parent_domain_init_attr parent;	/* or all zero */
	atomic_uint users;	/* those that the kernel does not know of */
};

/* The resource_type that a parent domain's allocator is told. */
enum ronic_resource {
	RONIC_RESOURCE_QP = 1,
	RONIC_RESOURCE_SRQ,
	RONIC_RESOURCE_CQ,
};

/* The memory of a ring. */
struct ronic_buf {
	void *addr;
	struct ronic_pd *pd;
	enum ronic_resource type;
	bool custom;		/* from the parent domain's allocator */
};

struct ronic_cq {
	struct verbs_cq vcq;
	struct ronic_lock lock;
	struct ronic_cq_ring queue;
	struct ronic_cqe current;	/* what ibv_wc_read_*() look at */
	u32 cqn;
	struct ronic_buf buf;
	pthread_mutex_t resize_mutex;
	struct ronic_lock ring_lock;	/* keeps the ring for whoever arms */
	struct list_head feeders;
};

/* A work queue, in the list of the CQ that it completes on. */
struct ronic_feeder {
	struct list_node node;
	struct ronic_wq *wq;		/* NULL while it is in no list */
	enum ronic_opcode opcode;	/* RONIC_OP_SEND or RONIC_OP_RECV */
	u32 qpn;
};

struct ronic_srq {
	struct verbs_srq vsrq;
	struct ronic_lock lock;
	struct ronic_shared_rq queue;
	struct ronic_buf buf;
};

/* The requests since ibv_wr_start(). */
struct ronic_batch {
	struct ronic_sqe *sqe;	/* the latest; NULL after an error */
	u32 start;		/* the position of the first */
	int err;
};

struct ronic_qp {
	struct verbs_qp vqp;
	void *doorbells;
	u32 opcodes;		/* RONIC_*_OPS */

	struct ronic_lock sq_lock;
	struct ronic_wq sq;
	struct ronic_batch batch;

	struct ronic_lock rq_lock;
	struct ronic_wq rq;	/* all zero with an SRQ */

	struct ronic_buf sq_buf;
	struct ronic_buf rq_buf;
	struct ronic_feeder sq_feeder;
	struct ronic_feeder rq_feeder;
};

struct ronic_ah {
	struct ibv_ah ibah;
	struct ronic_av av;
};

static inline struct ronic_context *to_rctx(struct ibv_context *context)
{
	return container_of(context, struct ronic_context, vctx.context);
}

static inline struct ronic_td *to_rtd(struct ibv_td *td)
{
	return container_of(td, struct ronic_td, ibtd);
}

static inline struct ronic_pd *to_rpd(struct ibv_pd *pd)
{
	return container_of(pd, struct ronic_pd, ibpd);
}

static inline struct ronic_cq *to_rcq(struct ibv_cq *cq)
{
	return container_of(cq, struct ronic_cq, vcq.cq);
}

static inline struct ronic_srq *to_rsrq(struct ibv_srq *srq)
{
	return container_of(srq, struct ronic_srq, vsrq.srq);
}

static inline struct ronic_qp *to_rqp(struct ibv_qp *qp)
{
	return container_of(qp, struct ronic_qp, vqp.qp);
}

static inline struct ronic_ah *to_rah(struct ibv_ah *ah)
{
	return container_of(ah, struct ronic_ah, ibah);
}

/* How a verb that returns an object fails. @object may be NULL. */
static inline void *ronic_free_and_fail(void *object, int err)
{
	free(object);
	errno = err;
	return NULL;
}

/* Whether several threads may use the objects of @pd, which may be NULL. */
static inline bool ronic_pd_is_threaded(struct ibv_pd *pd)
{
	return !pd || !to_rpd(pd)->parent.td;
}

static inline struct ronic_qp *ronic_qp_table_find(struct ronic_qp_table *table,
						   u32 qpn)
{
	struct ronic_qp_leaf *leaf;

	leaf = table->leaves[(qpn & RONIC_QPN_MASK) >> RONIC_QP_LEAF_SHIFT];
	return leaf ? leaf->qps[qpn % RONIC_QP_LEAF_SIZE] : NULL;
}

/* buf.c */
int ronic_buf_alloc(struct ronic_buf *buf, struct ibv_pd *pd,
		    enum ronic_resource type, const struct ronic_ring *ring);
void ronic_buf_free(struct ronic_buf *buf);
struct ronic_ib_ring ronic_describe_ring(const struct ronic_ring *ring);

/* context.c */
struct verbs_context *ronic_alloc_context(struct ibv_device *device, int cmd_fd,
					  void *private_data);
struct verbs_context *ronic_import_context(struct ibv_device *device, int cmd_fd);

/* device.c */
int ronic_check_abi(struct ibv_device *device);

/* flush.c */
void ronic_flush_join(struct ronic_qp *qp);
void ronic_flush_leave(struct ronic_qp *qp);
bool ronic_flush_next(struct ronic_cq *cq, u64 *wr_id);

/* poll.c */
void ronic_cq_set_ex_ops(struct ronic_cq *cq);
void ronic_cq_remove_qp(struct ronic_cq *cq, struct ronic_qp *qp);

/* qp_table.c */
void ronic_qp_table_init(struct ronic_qp_table *table);
void ronic_qp_table_destroy(struct ronic_qp_table *table);
int ronic_qp_table_add(struct ronic_qp_table *table, struct ronic_qp *qp);
void ronic_qp_table_remove(struct ronic_qp_table *table, struct ronic_qp *qp);

/* wr.c */
bool ronic_wr_ops_supported(const struct ronic_qp *qp, u64 send_ops_flags);
void ronic_qp_set_ex_ops(struct ronic_qp *qp);

/* Each file's share of the verbs. */
extern const struct verbs_context_ops ronic_ah_ops;
extern const struct verbs_context_ops ronic_cq_ops;
extern const struct verbs_context_ops ronic_mr_ops;
extern const struct verbs_context_ops ronic_pd_ops;
extern const struct verbs_context_ops ronic_poll_ops;
extern const struct verbs_context_ops ronic_post_ops;
extern const struct verbs_context_ops ronic_qp_ops;
extern const struct verbs_context_ops ronic_srq_ops;

#endif /* RONIC_H */
