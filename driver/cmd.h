/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A typed wrapper for each command. All of them sleep, and those that can fail
 * return 0 or a negative errno. The descriptors of rings and buffers in an
 * attr are filled in here, from the memory that is passed beside it.
 */
#ifndef RONIC_CMD_H
#define RONIC_CMD_H

#include "ronic.h"

int ronic_cmd_query_device(struct ronic_dev *dev,
			   struct ronic_device_info *info);
int ronic_cmd_query_counters(struct ronic_dev *dev,
			     u64 counters[RONIC_NUM_COUNTERS]);
int ronic_cmd_set_port(struct ronic_dev *dev,
		       const struct ronic_port_attr *attr);
int ronic_cmd_set_gid(struct ronic_dev *dev, u32 index,
		      const struct ronic_gid_attr *attr);
void ronic_cmd_clear_gid(struct ronic_dev *dev, u32 index);
int ronic_cmd_create_eq(struct ronic_dev *dev, u32 vector,
			const struct ronic_ring_mem *ring);

int ronic_cmd_set_owner(struct ronic_dev *dev, u32 context);
int ronic_cmd_create_pd(struct ronic_dev *dev, u32 context, u32 *pdn);
void ronic_cmd_destroy_pd(struct ronic_dev *dev, u32 pdn);

int ronic_cmd_create_mr(struct ronic_dev *dev, const struct ronic_mr_attr *attr,
			struct ib_umem *umem, u32 *key);
int ronic_cmd_modify_mr(struct ronic_dev *dev, u32 key, u32 pdn, u32 access);
int ronic_cmd_destroy_mr(struct ronic_dev *dev, u32 key);

int ronic_cmd_negotiate_cq(struct ronic_dev *dev, u32 requested, u32 *depth,
			   struct ronic_ring *plan);
int ronic_cmd_create_cq(struct ronic_dev *dev, const struct ronic_cq_attr *attr,
			const struct ronic_ring_mem *ring, u32 *cqn);
int ronic_cmd_resize_cq(struct ronic_dev *dev, u32 cqn, u32 requested,
			u32 depth, const struct ronic_ring_mem *ring,
			u32 *producer);
int ronic_cmd_moderate_cq(struct ronic_dev *dev, u32 cqn, u16 count,
			  u16 period);
int ronic_cmd_query_cq(struct ronic_dev *dev, u32 cqn,
		       struct ronic_cq_info *info);
void ronic_cmd_destroy_cq(struct ronic_dev *dev, u32 cqn);

int ronic_cmd_create_srq(struct ronic_dev *dev, u32 pdn,
			 const struct ronic_ring_mem *ring, u32 *srqn);
int ronic_cmd_resize_srq(struct ronic_dev *dev, u32 srqn,
			 const struct ronic_ring_mem *ring);
int ronic_cmd_arm_srq(struct ronic_dev *dev, u32 srqn, u32 limit);
int ronic_cmd_query_srq(struct ronic_dev *dev, u32 srqn, u32 *limit);
void ronic_cmd_destroy_srq(struct ronic_dev *dev, u32 srqn);

int ronic_cmd_create_qp(struct ronic_dev *dev,
			const struct ronic_qp_init_attr *attr,
			const struct ronic_ring_mem *sq,
			const struct ronic_ring_mem *rq, u32 *qpn);
int ronic_cmd_modify_qp(struct ronic_dev *dev, u32 qpn,
			const struct ronic_qp_attr *attr);
int ronic_cmd_set_qp_state(struct ronic_dev *dev, u32 qpn,
			   enum ronic_qp_state state);
int ronic_cmd_query_qp(struct ronic_dev *dev, u32 qpn,
		       struct ronic_qp_attr *attr);
void ronic_cmd_reset_qp(struct ronic_dev *dev, u32 qpn);
void ronic_cmd_destroy_qp(struct ronic_dev *dev, u32 qpn);

int ronic_cmd_attach_mcast(struct ronic_dev *dev, u32 qpn, const u8 gid[16]);
int ronic_cmd_detach_mcast(struct ronic_dev *dev, u32 qpn, const u8 gid[16]);

int ronic_cmd_get_setting(struct ronic_dev *dev, u32 index,
			  struct ronic_setting_text *text);
int ronic_cmd_set_setting(struct ronic_dev *dev,
			  const struct ronic_setting_text *text);

#endif /* RONIC_CMD_H */
