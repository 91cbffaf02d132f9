/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A NIC on a fake host, with just enough of a driver to use it. Time is
 * simulated, and the same for all rigs.
 */
#ifndef RONIC_RIG_H
#define RONIC_RIG_H

#include "abi/ronic_cmds.h"
#include "abi/ronic_regs.h"
#include "nic/nic.h"

#define RIG_RAM		(64U << 20)
#define RIG_CONTEXT	1	/* owns what the helpers create */
#define RIG_VECTOR	1	/* of their CQs */
#define RIG_QKEY	0x11111111
#define RIG_ACCESS	(RONIC_ACCESS_LOCAL_WRITE | RONIC_ACCESS_REMOTE_WRITE | \
			 RONIC_ACCESS_REMOTE_READ | RONIC_ACCESS_REMOTE_ATOMIC | \
			 RONIC_ACCESS_FLUSH_GLOBAL)

enum rig_gid { RIG_GID_IPV6, RIG_GID_IPV4, RIG_GID_VLAN, RIG_GIDS };

struct rig_ring {
	struct ronic_ring_desc desc;
	struct ronic_ring_header *header;
	u32 position;
};

struct rig {
	struct ronic_host host;
	struct ronic_fabric *fabric;
	struct ronic_nic *nic;
	u8 mac[6];
	u8 *ram;
	u32 ram_used;

	u64 timer;
	bool kicked;
	unsigned int interrupts;
	unsigned int guest_errors;

	struct rig *peer;	/* at the other end of the wire */
	GQueue wire;		/* of GBytes, on their way there */
	unsigned int wire_room;	/* transmit() pushes back at this many */
	bool wire_full;
	bool wire_stopped;
	bool refusing;

	struct ronic_cmd *commands;
	u32 next_command;
	struct rig_ring eqs[RIG_VECTOR + 1];
	u32 pd;
};

struct rig_cq {
	struct rig *rig;
	struct rig_ring ring;
	u32 id;
	u32 depth;
};

struct rig_qp {
	struct rig *rig;
	struct rig_ring sq, rq;
	u32 id;
};

/* Its addresses are those of the rig's RAM. */
struct rig_mr {
	u8 *data;
	u64 addr;
	u32 key;
};

extern u64 rig_now;

/* rig.c: the host */

/* The number makes its addresses. Settings are "name=value name=value". */
struct rig *rig_new(u8 number, const char *settings);
void rig_free(struct rig *rig);
void rig_set(struct rig *rig, const char *settings);
void rig_wire(struct rig *a, struct rig *b);
/* Zeroed and page-aligned. */
void *rig_alloc(struct rig *rig, u32 size);
/* Do one thing that is due now. False if there is none. */
bool rig_step(struct rig *rig);
/* Let the rig and its peer do all that is due within this time. */
void rig_run(struct rig *rig, u64 time);

/* rig_driver.c. Only rig_command() comes back from a failure. */

void rig_start(struct rig *rig);
enum ronic_cmd_status rig_command(struct rig *rig, struct ronic_request request,
				  struct ronic_response *response);
#define rig_try(rig, op, ...) \
	rig_command(rig, (struct ronic_request){ RONIC_CMD_##op, __VA_ARGS__ }, NULL)
struct ronic_response rig_must(struct rig *rig, struct ronic_request request);
#define rig_do(rig, op, ...) \
	rig_must(rig, (struct ronic_request){ RONIC_CMD_##op, __VA_ARGS__ })
u64 rig_counter(struct rig *rig, enum ronic_counter counter);
void rig_doorbell(struct rig *rig, u32 context, u32 doorbell, u32 id, u32 arg);

struct ronic_buffer_desc rig_describe(struct rig *rig, const void *data, u32 size);
struct rig_ring rig_ring(struct rig *rig, u32 log_slots, u32 entry_size);
void *rig_slot(const struct rig_ring *ring, u32 position);
/* The entry at that position, if the device has produced it. */
void *rig_peek(const struct rig_ring *ring, u32 position);
bool rig_event(struct rig *rig, u32 vector, struct ronic_eqe *eqe);

struct ronic_gid_attr rig_gid(const struct rig *rig, enum rig_gid which);
struct ronic_av rig_av(const struct rig *to, enum rig_gid which);
struct rig_mr rig_mr(struct rig *rig, u32 size, u32 access);
struct ronic_sge rig_sge(struct rig_mr mr, u32 offset, u32 length);
/* Negotiates, and makes a ring. */
struct ronic_cq_attr rig_cq_attr(struct rig *rig, u32 requested,
				 struct rig_ring *ring);
struct rig_cq rig_cq(struct rig *rig, u32 requested);
bool rig_poll(struct rig_cq *cq, struct ronic_cqe *cqe);
/* Runs the rig until there is an entry. */
struct ronic_cqe rig_wait(struct rig_cq *cq);

struct rig_qp rig_qp(struct rig_cq *send_cq, struct rig_cq *recv_cq,
		     enum ronic_qp_type type, u32 log_slots);
/* Attributes for a connection to a peer, which the caller may change. */
struct ronic_qp_attr rig_path(const struct rig_qp *peer, enum rig_gid gid);
void rig_ready(struct rig_qp *qp, struct ronic_qp_attr attr);
void rig_connect(struct rig_qp *a, struct rig_qp *b);
enum ronic_qp_state rig_state(struct rig_qp *qp);
void rig_post(struct rig_qp *qp, struct ronic_sqe sqe, struct ronic_sge sge);
void rig_post_recv(struct rig_qp *qp, struct ronic_sge sge);

#endif /* RONIC_RIG_H */
