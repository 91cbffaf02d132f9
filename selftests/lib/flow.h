/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A flow is one end of an RC connection on which both ends run a seeded mix of
 * SENDs, WRITEs, READs and atomics. It fails the test unless each completes
 * exactly once, in order, and with the right bytes.
 */
#ifndef RONIC_SELFTESTS_FLOW_H
#define RONIC_SELFTESTS_FLOW_H

#include "lib.h"

struct flow;

/* What a flow needs to know of its peer. */
struct flow_card {
	struct address address;
	struct buf target;
	uint64_t seed;
};

/* It will post @operations, and so must its peer. */
struct flow *flow_create(const struct nic *nic, enum ibv_mtu mtu, int operations);
struct flow_card flow_card(const struct flow *flow);
/* A @timeout of 0 leaves the QP's alone. */
void flow_connect(struct flow *flow, struct flow_card peer, uint8_t timeout);
/* The same, with a flow in the guest at the far end of the socket @peer. */
void flow_connect_to(struct flow *flow, int peer, uint8_t timeout);

/* Until all of their own work is complete, and all of their peers' messages. */
void flows_run(struct flow **flows, int count);
/* Once the peers have finished too: checks that nothing more has happened. */
void flows_finish(struct flow **flows, int count);

#endif /* RONIC_SELFTESTS_FLOW_H */
