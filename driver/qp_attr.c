// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Modifying and querying a queue pair's state and attributes.
 */
#include "verbs.h"

#define RONIC_MAX_TIMER_CODE	31
#define RONIC_MAX_RETRIES	7
#define RONIC_PSN_MASK		0xffffff
#define RONIC_QP_ACCESS		(IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_READ | \
				 IB_ACCESS_REMOTE_ATOMIC | IB_ACCESS_FLUSH_GLOBAL)

/* The attributes that the device keeps. */
static const struct {
	int verbs;
	u32 device;
} ronic_qp_masks[] = {
	{ IB_QP_STATE,			RONIC_QP_ATTR_STATE },
	{ IB_QP_ACCESS_FLAGS,		RONIC_QP_ATTR_ACCESS },
	{ IB_QP_QKEY,			RONIC_QP_ATTR_QKEY },
	{ IB_QP_AV,			RONIC_QP_ATTR_AV },
	{ IB_QP_PATH_MTU,		RONIC_QP_ATTR_MTU },
	{ IB_QP_TIMEOUT,		RONIC_QP_ATTR_TIMEOUT },
	{ IB_QP_RETRY_CNT,		RONIC_QP_ATTR_RETRY_COUNT },
	{ IB_QP_RNR_RETRY,		RONIC_QP_ATTR_RNR_RETRY },
	{ IB_QP_MIN_RNR_TIMER,		RONIC_QP_ATTR_MIN_RNR_TIMER },
	{ IB_QP_RQ_PSN,			RONIC_QP_ATTR_RQ_PSN },
	{ IB_QP_SQ_PSN,			RONIC_QP_ATTR_SQ_PSN },
	{ IB_QP_MAX_QP_RD_ATOMIC,	RONIC_QP_ATTR_MAX_RD_ATOMIC },
	{ IB_QP_MAX_DEST_RD_ATOMIC,	RONIC_QP_ATTR_MAX_DEST_RD_ATOMIC },
	{ IB_QP_DEST_QPN,		RONIC_QP_ATTR_DEST_QPN },
};

/* Returns the name of an attribute that is out of range, or NULL. */
static const char *ronic_bad_qp_attr(const struct ib_qp_attr *attr, int mask)
{
	if (mask & IB_QP_STATE && (u32)attr->qp_state > IB_QPS_ERR)
		return "qp_state";
	if (mask & IB_QP_PORT && attr->port_num != RONIC_PORT)
		return "port_num";
	if (mask & IB_QP_PKEY_INDEX && attr->pkey_index)
		return "pkey_index";
	if (mask & IB_QP_PATH_MTU &&
	    (attr->path_mtu < IB_MTU_256 || attr->path_mtu > IB_MTU_4096))
		return "path_mtu";
	if (mask & IB_QP_TIMEOUT && attr->timeout > RONIC_MAX_TIMER_CODE)
		return "timeout";
	if (mask & IB_QP_MIN_RNR_TIMER &&
	    attr->min_rnr_timer > RONIC_MAX_TIMER_CODE)
		return "min_rnr_timer";
	if (mask & IB_QP_RETRY_CNT && attr->retry_cnt > RONIC_MAX_RETRIES)
		return "retry_cnt";
	if (mask & IB_QP_RNR_RETRY && attr->rnr_retry > RONIC_MAX_RETRIES)
		return "rnr_retry";
	if (mask & IB_QP_MAX_QP_RD_ATOMIC &&
	    attr->max_rd_atomic > RONIC_MAX_RD_ATOMIC)
		return "max_rd_atomic";
	if (mask & IB_QP_MAX_DEST_RD_ATOMIC &&
	    attr->max_dest_rd_atomic > RONIC_MAX_RD_ATOMIC)
		return "max_dest_rd_atomic";
	if (mask & IB_QP_DEST_QPN && attr->dest_qp_num > RONIC_QPN_MASK)
		return "dest_qp_num";
	if (mask & IB_QP_PATH_MIG_STATE &&
	    attr->path_mig_state != IB_MIG_MIGRATED)
		return "path_mig_state";
	return NULL;
}

/* Fields that the mask leaves out go along too, and the device ignores them. */
static int ronic_qp_attr_from_verbs(struct ronic_qp_attr *to,
				    const struct ib_qp_attr *attr, int mask)
{
	u32 device_mask = 0;
	int i;

	for (i = 0; i < ARRAY_SIZE(ronic_qp_masks); i++)
		if (mask & ronic_qp_masks[i].verbs)
			device_mask |= ronic_qp_masks[i].device;
	if (mask & IB_QP_EN_SQD_ASYNC_NOTIFY && attr->en_sqd_async_notify)
		device_mask |= RONIC_QP_ATTR_NOTIFY_DRAINED;

	*to = (struct ronic_qp_attr){
		.mask = cpu_to_le32(device_mask),
		.access = cpu_to_le32(ronic_access(attr->qp_access_flags &
						   RONIC_QP_ACCESS)),
		.qkey = cpu_to_le32(attr->qkey),
		.rq_psn = cpu_to_le32(attr->rq_psn & RONIC_PSN_MASK),
		.sq_psn = cpu_to_le32(attr->sq_psn & RONIC_PSN_MASK),
		.dest_qpn = cpu_to_le32(attr->dest_qp_num),
		.state = attr->qp_state,
		.mtu = attr->path_mtu,
		.timeout = attr->timeout,
		.retry_count = attr->retry_cnt,
		.rnr_retry = attr->rnr_retry,
		.min_rnr_timer = attr->min_rnr_timer,
		.max_rd_atomic = attr->max_rd_atomic,
		.max_dest_rd_atomic = attr->max_dest_rd_atomic,
	};
	return mask & IB_QP_AV ? ronic_av_from_attr(&to->av, &attr->ah_attr) : 0;
}

/* Errors move a QP to another state without the driver, so it has to ask. */
static int ronic_qp_fetch(struct ronic_qp *qp, struct ronic_qp_attr *attr)
{
	struct ronic_dev *dev = to_ronic_dev(qp->ibqp.device);
	int err;

	lockdep_assert_held(&qp->mutex);

	err = ronic_cmd_query_qp(dev, qp->ibqp.qp_num, attr);
	if (err && ronic_is_dead(dev)) {
		*attr = (struct ronic_qp_attr){ .state = RONIC_QPS_ERR };
		return 0;
	}
	return !err && attr->state > RONIC_QPS_ERR ? -EPROTO : err;
}

static int ronic_check_transition(struct ronic_qp *qp,
				  const struct ib_qp_attr *attr, int mask)
{
	struct ronic_qp_attr current_attr;
	enum ib_qp_state from, to;
	int err;

	err = ronic_qp_fetch(qp, &current_attr);
	if (err)
		return err;

	from = current_attr.state;
	to = mask & IB_QP_STATE ? attr->qp_state : from;
	if ((mask & IB_QP_CUR_STATE && attr->cur_qp_state != from) ||
	    !ib_modify_qp_is_ok(from, to, qp->ibqp.qp_type, mask)) {
		ibdev_dbg(qp->ibqp.device,
			  "QP %#x cannot go from state %d to %d with mask %#x\n",
			  qp->ibqp.qp_num, from, to, mask);
		return -EINVAL;
	}
	return 0;
}

static int ronic_modify_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr,
			   int mask, struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibqp->device);
	const char *bad = ronic_bad_qp_attr(attr, mask);
	struct ronic_qp *qp = to_ronic_qp(ibqp);
	struct ronic_qp_attr change;
	bool stops;
	int err;

	if (mask & ~IB_QP_ATTR_STANDARD_BITS || mask & IB_QP_ALT_PATH)
		return -EOPNOTSUPP;
	if (bad) {
		ibdev_dbg(ibqp->device, "QP %#x: bad %s\n", ibqp->qp_num, bad);
		return -EINVAL;
	}

	guard(mutex)(&qp->mutex);

	err = ronic_user_no_request(udata) ?:
	      ronic_check_transition(qp, attr, mask) ?:
	      ronic_qp_attr_from_verbs(&change, attr, mask);
	if (err)
		return err;

	/* Consumers must be able to drain and tear down a dead device's QPs. */
	stops = mask & IB_QP_STATE && (attr->qp_state == IB_QPS_ERR ||
				       attr->qp_state == IB_QPS_RESET);
	err = ronic_cmd_modify_qp(dev, ibqp->qp_num, &change);
	if (err && !(stops && ronic_is_dead(dev)))
		return err;

	if (mask & IB_QP_ACCESS_FLAGS)
		qp->access = attr->qp_access_flags;
	if (mask & IB_QP_STATE) {
		WRITE_ONCE(qp->state, attr->qp_state);
		if (attr->qp_state == IB_QPS_RESET) {
			qp->access = 0;
			ronic_qp_drop_work(qp);
		}
	}
	return 0;
}

static void ronic_qp_attr_to_verbs(const struct ronic_qp_attr *from,
				   struct ib_qp_attr *attr)
{
	*attr = (struct ib_qp_attr){
		.qp_state = from->state,
		.cur_qp_state = from->state,
		.sq_draining = from->draining,
		.path_mtu = from->mtu,
		.path_mig_state = IB_MIG_MIGRATED,
		.qkey = le32_to_cpu(from->qkey),
		.rq_psn = le32_to_cpu(from->rq_psn),
		.sq_psn = le32_to_cpu(from->sq_psn),
		.dest_qp_num = le32_to_cpu(from->dest_qpn),
		.max_rd_atomic = from->max_rd_atomic,
		.max_dest_rd_atomic = from->max_dest_rd_atomic,
		.min_rnr_timer = from->min_rnr_timer,
		.port_num = RONIC_PORT,
		.timeout = from->timeout,
		.retry_cnt = from->retry_count,
		.rnr_retry = from->rnr_retry,
	};
	ronic_av_to_attr(&from->av, &attr->ah_attr);
}

static int ronic_query_qp(struct ib_qp *ibqp, struct ib_qp_attr *attr, int mask,
			  struct ib_qp_init_attr *init)
{
	struct ronic_qp *qp = to_ronic_qp(ibqp);
	struct ronic_qp_attr current_attr;
	int err;

	guard(mutex)(&qp->mutex);

	err = ronic_qp_fetch(qp, &current_attr);
	if (err)
		return err;

	ronic_qp_attr_to_verbs(&current_attr, attr);
	attr->qp_access_flags = qp->access;
	ronic_qp_get_cap(qp, &attr->cap);

	*init = (struct ib_qp_init_attr){
		.event_handler = ibqp->registered_event_handler,
		.qp_context = ibqp->qp_context,
		.send_cq = ibqp->send_cq,
		.recv_cq = ibqp->recv_cq,
		.srq = ibqp->srq,
		.cap = attr->cap,
		.sq_sig_type = qp->signal_all ? IB_SIGNAL_ALL_WR :
						IB_SIGNAL_REQ_WR,
		.qp_type = ibqp->qp_type,
		.port_num = RONIC_PORT,
	};
	return 0;
}

const struct ib_device_ops ronic_qp_attr_ops = {
	.modify_qp = ronic_modify_qp,
	.query_qp = ronic_query_qp,
};
