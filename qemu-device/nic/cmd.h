/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Commands. Each handler is in the file of the object that it works on.
 */
#ifndef RONIC_CMD_H
#define RONIC_CMD_H

#include "abi/ronic_cmds.h"
#include "base.h"

struct ronic_nic;

/* The request is the device's own copy; the response starts zeroed. */
struct ronic_call {
	struct ronic_nic *nic;
	unsigned int id;
	struct ronic_request in;
	struct ronic_response out;
};

typedef enum ronic_cmd_status ronic_cmd_handler(struct ronic_call *call);

ronic_cmd_handler ronic_cmd_set_port, ronic_cmd_set_gid, ronic_cmd_clear_gid,
	ronic_cmd_create_eq,
	ronic_cmd_create_pd, ronic_cmd_destroy_pd,
	ronic_cmd_create_mr, ronic_cmd_modify_mr, ronic_cmd_destroy_mr,
	ronic_cmd_negotiate_cq, ronic_cmd_create_cq, ronic_cmd_resize_cq,
	ronic_cmd_moderate_cq, ronic_cmd_query_cq, ronic_cmd_destroy_cq,
	ronic_cmd_create_srq, ronic_cmd_resize_srq, ronic_cmd_arm_srq,
	ronic_cmd_query_srq, ronic_cmd_destroy_srq,
	ronic_cmd_create_qp, ronic_cmd_modify_qp, ronic_cmd_query_qp,
	ronic_cmd_destroy_qp,
	ronic_cmd_attach_mcast, ronic_cmd_detach_mcast,
	ronic_cmd_set_owner;

/* Execute what the driver has submitted. False if the queue is unusable. */
bool ronic_commands_run(struct ronic_nic *nic);

#endif /* RONIC_CMD_H */
