/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The RDMA device and its objects. ronic.h gives the order of the locks.
 */
#ifndef RONIC_VERBS_H
#define RONIC_VERBS_H

#include <linux/idr.h>
#include <rdma/ib_verbs.h>
#include <rdma/uverbs_ioctl.h>

#include "abi/ronic-abi.h"
#include "cmd.h"
#include "compat.h"
#include "ring/cq.h"
#include "ring/sq.h"

#define RONIC_PORT		1

/**
 * struct ronic_ib - the RDMA device
 * @ibdev: The core's part.
 * @dev: Its function.
 * @contexts: The doorbell pages in use.
 * @user_ahs: How many address handles processes have.
 * @mutex: For @user_qps.
 * @user_qps: All QPs of processes.
 * @listener: For the death of the device.
 * @fatal_reported: That has been passed on. Under the event queue's lock.
 * @netdev_notifier: For the state of the port.
 * @reported_state: The port state of the last event. Under rtnl.
 */
struct ronic_ib {
	struct ib_device ibdev;
	struct ronic_dev *dev;
	struct ida contexts;
	atomic_t user_ahs;
	struct mutex mutex;		/* for user_qps */
	struct list_head user_qps;
	struct ronic_listener listener;
	bool fatal_reported;
	struct notifier_block netdev_notifier;
	enum ib_port_state reported_state;
};

struct ronic_ucontext {
	struct ib_ucontext ibucontext;
	struct ronic_doorbell_page *page;
};

struct ronic_pd {
	struct ib_pd ibpd;
	u32 pdn;
};

struct ronic_ah {
	struct ib_ah ibah;
	struct ronic_av av;
	bool user;
};

struct ronic_mr {
	struct ib_mr ibmr;
	/* A process's region */
	struct ib_umem *umem;
	int access;
	/* A fast registration region */
	__le64 *pages;
	dma_addr_t pages_dma;
	u32 max_pages;
	u32 num_pages;
};

struct ronic_mw {
	struct ib_mw ibmw;
};

/**
 * struct ronic_cq - a completion queue
 * @ibcq: The core's part.
 * @cqn: Its number in the device.
 * @vector: Of its completion events.
 * @listener: For those.
 * @error_listener: For its error, which comes on the asynchronous vector.
 * @mutex: Serialises resizes, which change @mem.
 * @mem: The ring's memory.
 * @lock: For @abandoned and @ring. @mem changes under it as well.
 * @abandoned: The process has been told that no more entries will come.
 * @ring: The consumer's side. This and the rest are only for the kernel's CQs.
 * @qps: The attached QPs by number. One that is found stays while @lock is held.
 * @was_armed: The consumer uses completion events.
 */
struct ronic_cq {
	struct ib_cq ibcq;
	u32 cqn;
	unsigned int vector;
	struct ronic_listener listener;
	struct ronic_listener error_listener;
	struct mutex mutex;		/* for mem */
	struct ronic_ring_mem mem;
	spinlock_t lock;		/* for abandoned and ring */
	bool abandoned;
	struct ronic_cq_ring ring;
	struct xarray qps;
	bool was_armed;
};

/* Of a process's queue, rq has only the limits. */
struct ronic_srq {
	struct ib_srq ibsrq;
	u32 srqn;
	struct ronic_listener listener;
	struct mutex mutex;		/* for mem, and the limits in rq */
	struct ronic_ring_mem mem;
	spinlock_t lock;		/* for posting to and retiring from rq */
	struct ronic_shared_rq rq;
};

/**
 * struct ronic_qp - a queue pair
 * @ibqp: The core's part.
 * @listener: For its asynchronous events.
 * @death_reported: It has had its last event. Under the event queue's lock.
 * @user_node: In ronic_ib.user_qps, if it is a process's.
 * @signal_all: Every send gives a completion.
 * @mutex: Serialises modifications and queries.
 * @state: The last that software asked for; the device may have left it since.
 * @access: As software gave them, with flags that mean nothing to the device.
 * @sq_lock: For posting to @sq.
 * @sq: Of a process's QP, only the limits.
 * @sq_mem: Its memory.
 * @rq_lock: For posting to @rq.
 * @rq: As @sq, and zero with an SRQ.
 * @rq_mem: Its memory.
 */
struct ronic_qp {
	struct ib_qp ibqp;
	struct ronic_listener listener;
	bool death_reported;
	struct list_head user_node;
	bool signal_all;
	struct mutex mutex;		/* for state and access */
	enum ib_qp_state state;
	int access;
	spinlock_t sq_lock;		/* for the head of sq */
	struct ronic_wq sq;
	struct ronic_ring_mem sq_mem;
	spinlock_t rq_lock;		/* for the head of rq */
	struct ronic_wq rq;
	struct ronic_ring_mem rq_mem;
};

#define to_ronic_ib(ptr)	container_of(ptr, struct ronic_ib, ibdev)
#define to_ronic_ucontext(ptr)	container_of(ptr, struct ronic_ucontext, ibucontext)
#define to_ronic_pd(ptr)	container_of(ptr, struct ronic_pd, ibpd)
#define to_ronic_ah(ptr)	container_of(ptr, struct ronic_ah, ibah)
#define to_ronic_mr(ptr)	container_of(ptr, struct ronic_mr, ibmr)
#define to_ronic_cq(ptr)	container_of(ptr, struct ronic_cq, ibcq)
#define to_ronic_srq(ptr)	container_of(ptr, struct ronic_srq, ibsrq)
#define to_ronic_qp(ptr)	container_of(ptr, struct ronic_qp, ibqp)

static inline struct ronic_dev *to_ronic_dev(struct ib_device *ibdev)
{
	return to_ronic_ib(ibdev)->dev;
}

static inline struct ronic_srq *ronic_qp_srq(const struct ronic_qp *qp)
{
	return qp->ibqp.srq ? to_ronic_srq(qp->ibqp.srq) : NULL;
}

static inline bool ronic_qp_is_user(const struct ronic_qp *qp)
{
	return qp->sq_mem.umem;
}

/* Each object's file keeps its own verbs. */
extern const struct ib_device_ops ronic_ah_ops;
extern const struct ib_device_ops ronic_context_ops;
extern const struct ib_device_ops ronic_cq_ops;
extern const struct ib_device_ops ronic_mcast_ops;
extern const struct ib_device_ops ronic_mr_ops;
extern const struct ib_device_ops ronic_mw_ops;
extern const struct ib_device_ops ronic_pd_ops;
extern const struct ib_device_ops ronic_poll_ops;
extern const struct ib_device_ops ronic_port_ops;
extern const struct ib_device_ops ronic_post_ops;
extern const struct ib_device_ops ronic_qp_attr_ops;
extern const struct ib_device_ops ronic_qp_ops;
extern const struct ib_device_ops ronic_restrack_ops;
extern const struct ib_device_ops ronic_srq_ops;
extern const struct ib_device_ops ronic_stats_ops;

/* ah.c */
int ronic_max_user_ahs(void);
int ronic_av_from_attr(struct ronic_av *av, const struct rdma_ah_attr *attr);
void ronic_av_to_attr(const struct ronic_av *av, struct rdma_ah_attr *attr);

/* context.c */
u32 ronic_context_id(struct ib_udata *udata);

/* ioctl.c */
extern const struct uapi_definition ronic_uapi_defs[];

/* mr.c */
u32 ronic_access(int access);

/* port.c */
int ronic_port_events_start(struct ronic_ib *ib);
void ronic_port_events_stop(struct ronic_ib *ib);

/* qp.c */
void ronic_qp_get_cap(const struct ronic_qp *qp, struct ib_qp_cap *cap);
void ronic_flush_user_qps(struct ronic_ib *ib);

/* qp_cq.c */
int ronic_qp_join_cqs(struct ronic_qp *qp);
void ronic_qp_leave_cqs(struct ronic_qp *qp);
void ronic_qp_drop_work(struct ronic_qp *qp);

/* user.c */
int ronic_user_request(struct ib_udata *udata, void *cmd, size_t size,
		       size_t response_size);
int ronic_ring_mem_pin(struct ib_device *ibdev, struct ronic_ring_mem *mem,
		       const struct ronic_ring *plan,
		       const struct ronic_ib_ring *user);

/* For a verb that has no data of the driver's, from a process or not. */
static inline int ronic_user_no_request(struct ib_udata *udata)
{
	return udata ? ronic_user_request(udata, NULL, 0, 0) : 0;
}

#endif /* RONIC_VERBS_H */
