// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A typed wrapper for each command.
 */
#include "cmd.h"
#include "page_list.h"
#include "ring/cq.h"

static void ronic_request_init(struct ronic_request *req,
			       enum ronic_cmd_opcode op, u32 id)
{
	/* An initializer need not clear the whole union. */
	memset(req, 0, sizeof(*req));
	req->opcode = cpu_to_le32(op);
	req->id = cpu_to_le32(id);
}

/* For a command that has nothing but an ID. */
static int ronic_exec_id(struct ronic_dev *dev, enum ronic_cmd_opcode op,
			 u32 id, struct ronic_response *resp)
{
	struct ronic_request req;

	ronic_request_init(&req, op, id);
	return ronic_cmdq_exec(dev, &req, resp);
}

/* For a command that hands over a ring. @desc points into @req. */
static int ronic_exec_ring(struct ronic_dev *dev, struct ronic_request *req,
			   struct ronic_ring_desc *desc,
			   const struct ronic_ring_mem *ring,
			   struct ronic_response *resp)
{
	struct ronic_page_list list;
	int err;

	err = ronic_list_ring(dev, &list, ring, desc);
	if (err)
		return err;

	err = ronic_cmdq_exec(dev, req, resp);
	ronic_list_free(dev, &list);
	return err;
}

/*
 * The caller goes on to free memory that the device knows of, so the object
 * has to stop: if not by the command, then with the whole device.
 */
static void ronic_must_release(struct ronic_dev *dev, int err)
{
	if (err)
		ronic_fail(dev, "it refused to release an object");
}

static void ronic_exec_release(struct ronic_dev *dev, enum ronic_cmd_opcode op,
			       u32 id)
{
	ronic_must_release(dev, ronic_exec_id(dev, op, id, NULL));
}

static int ronic_take_id(int err, const struct ronic_response *resp, u32 *id)
{
	if (!err)
		*id = le32_to_cpu(resp->id);
	return err;
}

int ronic_cmd_query_device(struct ronic_dev *dev,
			   struct ronic_device_info *info)
{
	struct ronic_response resp;
	int err;

	err = ronic_exec_id(dev, RONIC_CMD_QUERY_DEVICE, 0, &resp);
	if (!err)
		*info = resp.device;
	return err;
}

int ronic_cmd_query_counters(struct ronic_dev *dev,
			     u64 counters[RONIC_NUM_COUNTERS])
{
	struct ronic_response resp;
	int i, err;

	err = ronic_exec_id(dev, RONIC_CMD_QUERY_COUNTERS, 0, &resp);
	if (err)
		return err;

	for (i = 0; i < RONIC_NUM_COUNTERS; i++)
		counters[i] = le64_to_cpu(resp.counters[i]);
	return 0;
}

int ronic_cmd_set_port(struct ronic_dev *dev,
		       const struct ronic_port_attr *attr)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_SET_PORT, 0);
	req.port = *attr;
	return ronic_cmdq_exec(dev, &req, NULL);
}

int ronic_cmd_set_gid(struct ronic_dev *dev, u32 index,
		      const struct ronic_gid_attr *attr)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_SET_GID, index);
	req.gid = *attr;
	return ronic_cmdq_exec(dev, &req, NULL);
}

void ronic_cmd_clear_gid(struct ronic_dev *dev, u32 index)
{
	ronic_exec_release(dev, RONIC_CMD_CLEAR_GID, index);
}

int ronic_cmd_create_eq(struct ronic_dev *dev, u32 vector,
			const struct ronic_ring_mem *ring)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_CREATE_EQ, vector);
	return ronic_exec_ring(dev, &req, &req.eq, ring, NULL);
}

/* Names the calling process, or the kernel, for the device's reports. */
int ronic_cmd_set_owner(struct ronic_dev *dev, u32 context)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_SET_OWNER, context);
	strscpy(req.owner.device, dev->name);
	if (context == RONIC_KERNEL_CONTEXT) {
		strscpy(req.owner.process, "kernel");
	} else {
		get_task_comm(req.owner.process, current->group_leader);
		req.owner.pid = cpu_to_le32(task_tgid_nr(current));
	}
	return ronic_cmdq_exec(dev, &req, NULL);
}

int ronic_cmd_create_pd(struct ronic_dev *dev, u32 context, u32 *pdn)
{
	struct ronic_response resp;
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_CREATE_PD, 0);
	req.pd.context = cpu_to_le32(context);
	return ronic_take_id(ronic_cmdq_exec(dev, &req, &resp), &resp, pdn);
}

void ronic_cmd_destroy_pd(struct ronic_dev *dev, u32 pdn)
{
	ronic_exec_release(dev, RONIC_CMD_DESTROY_PD, pdn);
}

/* @umem is NULL for all types but RONIC_MR_PAGES. */
int ronic_cmd_create_mr(struct ronic_dev *dev, const struct ronic_mr_attr *attr,
			struct ib_umem *umem, u32 *key)
{
	struct ronic_page_list list = {};
	struct ronic_response resp;
	struct ronic_request req;
	int err;

	ronic_request_init(&req, RONIC_CMD_CREATE_MR, 0);
	req.mr = *attr;
	if (umem) {
		err = ronic_list_umem(dev, &list, umem, &req.mr.buffer);
		if (err)
			return err;
	}

	err = ronic_cmdq_exec(dev, &req, &resp);
	ronic_list_free(dev, &list);
	return ronic_take_id(err, &resp, key);
}

int ronic_cmd_modify_mr(struct ronic_dev *dev, u32 key, u32 pdn, u32 access)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_MODIFY_MR, key);
	req.mr.pd = cpu_to_le32(pdn);
	req.mr.access = cpu_to_le32(access);
	return ronic_cmdq_exec(dev, &req, NULL);
}

/* Fails only with -EBUSY, for a region that has windows bound to it. */
int ronic_cmd_destroy_mr(struct ronic_dev *dev, u32 key)
{
	int err = ronic_exec_id(dev, RONIC_CMD_DESTROY_MR, key, NULL);

	if (err == -EBUSY)
		return err;

	ronic_must_release(dev, err);
	return 0;
}

/* The device refuses a request above its current max_cqe with -EINVAL. */
int ronic_cmd_negotiate_cq(struct ronic_dev *dev, u32 requested, u32 *depth,
			   struct ronic_ring *plan)
{
	struct ronic_response resp;
	struct ronic_request req;
	u32 log_slots;
	int err;

	if (requested < 1 || requested > INT_MAX)
		return -EINVAL;

	ronic_request_init(&req, RONIC_CMD_NEGOTIATE_CQ, 0);
	req.cq.requested = cpu_to_le32(requested);
	err = ronic_cmdq_exec(dev, &req, &resp);
	if (err)
		return err;

	*depth = le32_to_cpu(resp.cq_grant.depth);
	log_slots = le32_to_cpu(resp.cq_grant.log_slots);
	err = ronic_cq_plan(plan, requested, *depth, log_slots);
	if (err)
		dev_err_ratelimited(&dev->pdev->dev,
				    "asked for %u CQ entries, granted %u in 2^%u slots\n",
				    requested, *depth, log_slots);
	return err;
}

int ronic_cmd_create_cq(struct ronic_dev *dev, const struct ronic_cq_attr *attr,
			const struct ronic_ring_mem *ring, u32 *cqn)
{
	struct ronic_response resp;
	struct ronic_request req;
	int err;

	ronic_request_init(&req, RONIC_CMD_CREATE_CQ, 0);
	req.cq = *attr;
	err = ronic_exec_ring(dev, &req, &req.cq.ring, ring, &resp);
	return ronic_take_id(err, &resp, cqn);
}

int ronic_cmd_resize_cq(struct ronic_dev *dev, u32 cqn, u32 requested,
			u32 depth, const struct ronic_ring_mem *ring,
			u32 *producer)
{
	struct ronic_response resp;
	struct ronic_request req;
	int err;

	ronic_request_init(&req, RONIC_CMD_RESIZE_CQ, cqn);
	req.cq.requested = cpu_to_le32(requested);
	req.cq.depth = cpu_to_le32(depth);
	err = ronic_exec_ring(dev, &req, &req.cq.ring, ring, &resp);
	if (!err)
		*producer = le32_to_cpu(resp.cq.producer);
	return err;
}

int ronic_cmd_moderate_cq(struct ronic_dev *dev, u32 cqn, u16 count, u16 period)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_MODERATE_CQ, cqn);
	req.moderation.count = cpu_to_le16(count);
	req.moderation.period = cpu_to_le16(period);
	return ronic_cmdq_exec(dev, &req, NULL);
}

int ronic_cmd_query_cq(struct ronic_dev *dev, u32 cqn,
		       struct ronic_cq_info *info)
{
	struct ronic_response resp;
	int err;

	err = ronic_exec_id(dev, RONIC_CMD_QUERY_CQ, cqn, &resp);
	if (!err)
		*info = resp.cq;
	return err;
}

void ronic_cmd_destroy_cq(struct ronic_dev *dev, u32 cqn)
{
	ronic_exec_release(dev, RONIC_CMD_DESTROY_CQ, cqn);
}

int ronic_cmd_create_srq(struct ronic_dev *dev, u32 pdn,
			 const struct ronic_ring_mem *ring, u32 *srqn)
{
	struct ronic_response resp;
	struct ronic_request req;
	int err;

	ronic_request_init(&req, RONIC_CMD_CREATE_SRQ, 0);
	req.srq.pd = cpu_to_le32(pdn);
	err = ronic_exec_ring(dev, &req, &req.srq.ring, ring, &resp);
	return ronic_take_id(err, &resp, srqn);
}

int ronic_cmd_resize_srq(struct ronic_dev *dev, u32 srqn,
			 const struct ronic_ring_mem *ring)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_RESIZE_SRQ, srqn);
	return ronic_exec_ring(dev, &req, &req.srq.ring, ring, NULL);
}

int ronic_cmd_arm_srq(struct ronic_dev *dev, u32 srqn, u32 limit)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_ARM_SRQ, srqn);
	req.srq.limit = cpu_to_le32(limit);
	return ronic_cmdq_exec(dev, &req, NULL);
}

int ronic_cmd_query_srq(struct ronic_dev *dev, u32 srqn, u32 *limit)
{
	struct ronic_response resp;
	int err;

	err = ronic_exec_id(dev, RONIC_CMD_QUERY_SRQ, srqn, &resp);
	if (!err)
		*limit = le32_to_cpu(resp.srq_limit);
	return err;
}

void ronic_cmd_destroy_srq(struct ronic_dev *dev, u32 srqn)
{
	ronic_exec_release(dev, RONIC_CMD_DESTROY_SRQ, srqn);
}

/* @rq is not used with RONIC_QP_HAS_SRQ. */
int ronic_cmd_create_qp(struct ronic_dev *dev,
			const struct ronic_qp_init_attr *attr,
			const struct ronic_ring_mem *sq,
			const struct ronic_ring_mem *rq, u32 *qpn)
{
	struct ronic_page_list rq_list = {};
	struct ronic_response resp;
	struct ronic_request req;
	int err;

	ronic_request_init(&req, RONIC_CMD_CREATE_QP, 0);
	req.qp = *attr;
	if (!(attr->flags & RONIC_QP_HAS_SRQ)) {
		err = ronic_list_ring(dev, &rq_list, rq, &req.qp.rq);
		if (err)
			return err;
	}

	err = ronic_exec_ring(dev, &req, &req.qp.sq, sq, &resp);
	ronic_list_free(dev, &rq_list);
	return ronic_take_id(err, &resp, qpn);
}

int ronic_cmd_modify_qp(struct ronic_dev *dev, u32 qpn,
			const struct ronic_qp_attr *attr)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_MODIFY_QP, qpn);
	req.qp_attr = *attr;
	return ronic_cmdq_exec(dev, &req, NULL);
}

int ronic_cmd_set_qp_state(struct ronic_dev *dev, u32 qpn,
			   enum ronic_qp_state state)
{
	const struct ronic_qp_attr attr = {
		.mask = cpu_to_le32(RONIC_QP_ATTR_STATE),
		.state = state,
	};

	return ronic_cmd_modify_qp(dev, qpn, &attr);
}

int ronic_cmd_query_qp(struct ronic_dev *dev, u32 qpn,
		       struct ronic_qp_attr *attr)
{
	struct ronic_response resp;
	int err;

	err = ronic_exec_id(dev, RONIC_CMD_QUERY_QP, qpn, &resp);
	if (!err)
		*attr = resp.qp_attr;
	return err;
}

void ronic_cmd_reset_qp(struct ronic_dev *dev, u32 qpn)
{
	ronic_must_release(dev, ronic_cmd_set_qp_state(dev, qpn, RONIC_QPS_RESET));
}

void ronic_cmd_destroy_qp(struct ronic_dev *dev, u32 qpn)
{
	ronic_exec_release(dev, RONIC_CMD_DESTROY_QP, qpn);
}

static int ronic_exec_mcast(struct ronic_dev *dev, enum ronic_cmd_opcode op,
			    u32 qpn, const u8 gid[16])
{
	struct ronic_request req;

	ronic_request_init(&req, op, qpn);
	memcpy(req.gid.gid, gid, sizeof(req.gid.gid));
	return ronic_cmdq_exec(dev, &req, NULL);
}

int ronic_cmd_attach_mcast(struct ronic_dev *dev, u32 qpn, const u8 gid[16])
{
	return ronic_exec_mcast(dev, RONIC_CMD_ATTACH_MCAST, qpn, gid);
}

int ronic_cmd_detach_mcast(struct ronic_dev *dev, u32 qpn, const u8 gid[16])
{
	return ronic_exec_mcast(dev, RONIC_CMD_DETACH_MCAST, qpn, gid);
}

int ronic_cmd_get_setting(struct ronic_dev *dev, u32 index,
			  struct ronic_setting_text *text)
{
	struct ronic_response resp;
	int err;

	err = ronic_exec_id(dev, RONIC_CMD_GET_SETTING, index, &resp);
	if (err)
		return err;

	strscpy(text->name, resp.setting.name);
	strscpy(text->value, resp.setting.value);
	return 0;
}

int ronic_cmd_set_setting(struct ronic_dev *dev,
			  const struct ronic_setting_text *text)
{
	struct ronic_request req;

	ronic_request_init(&req, RONIC_CMD_SET_SETTING, 0);
	req.setting = *text;
	return ronic_cmdq_exec(dev, &req, NULL);
}
