/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Two ends with memory, and the less common things to do with an end.
 */
#ifndef RONIC_SELFTESTS_RIG_H
#define RONIC_SELFTESTS_RIG_H

#include "lib.h"

#define RIG_BYTES	16384

/* Each end has a context of its own, and so its own events. */
struct rig {
	struct end *a, *b;
	struct buf local;	/* a's: filled, with RIG_SEED */
	struct buf remote;	/* b's: zero */
};

#define RIG_SEED	1

/* With a on ronic0 and b on the NIC @peer. The QPs are in RESET. */
struct rig rig_prepare_attr(int peer, struct end_attr attr);
#define rig_prepare(peer, ...) \
	rig_prepare_attr(peer, (struct end_attr){ __VA_ARGS__ })
/* Connects afresh, from any state. */
struct rig rig_connect(struct rig rig);
#define rig_create(...)	rig_connect(rig_prepare(__VA_ARGS__))
/* Returns once all that a has posted is complete, and visible to b. */
void rig_settle(struct rig rig);
/* One request of a's, to its end. Reconnects if it fails. */
enum ibv_wc_status rig_access(struct rig rig, enum ibv_wr_opcode opcode,
			      struct buf remote);

struct ibv_qp_attr end_query(const struct end *end);
/* For example try_modify(end, IBV_QP_QKEY, .qkey = 1). */
#define try_modify(end, mask, ...) \
	ibv_modify_qp((end)->qp, &(struct ibv_qp_attr){ __VA_ARGS__ }, mask)
#define modify(...)	must_0(try_modify(__VA_ARGS__))

struct retries {
	uint8_t timeout;
	uint8_t retry_cnt;
	uint8_t rnr_retry;
};

/* Changes the settings of an idle RC QP, by way of SQD. */
void end_set_retries(struct end *end, struct retries retries);
uint64_t ack_timeout_ns(uint8_t timeout);

/* Replaces a QP in RESET by one that also has ibv_wr_*() for @send_ops. */
struct ibv_qp_ex *end_extend(struct end *end, uint64_t send_ops);
/* Starts a batch of signaled requests. */
struct ibv_qp_ex *batch_start(struct end *end);

/* Binds a window of either type to @range, and returns the way through it. */
struct buf post_bind(struct end *end, struct ibv_mw *mw, struct buf range,
		     unsigned int access);
/* A LOCAL_INV or a SEND_WITH_INV. */
void post_invalidate(struct end *end, struct work work, uint32_t rkey);

#define HUGE_PAGE	(2UL << 20)
#define REPEAT_BYTES	(7 * HUGE_PAGE)

/* Any amount of filled memory, which is the same few huge pages over and over. */
uint8_t *map_repeating(size_t len);

struct ibv_device_attr_ex device_attr(const struct nic *nic);
struct ibv_port_attr port_attr(const struct nic *nic);
/* Of an address in IPv6 notation; -1 if the port does not have it. */
int gid_index_of(const struct nic *nic, const char *address);
/* Long enough for the device to do what it should not. */
void give_it_time(void);

#endif /* RONIC_SELFTESTS_RIG_H */
