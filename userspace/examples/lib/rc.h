/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The usual steps to a working RC queue pair. A step that fails says why and
 * ends the program with EXIT_TROUBLE, which also frees all that it made.
 */
#ifndef EXAMPLES_RC_H
#define EXAMPLES_RC_H

#include <infiniband/verbs.h>
#include <stdbool.h>

/* An exit status of 1 is for a program's own finding. */
#define EXIT_TROUBLE	2

/* The device called @name, or the first for NULL. */
struct ibv_pd *rc_open(const char *name);
struct ibv_cq *rc_create_cq(struct ibv_pd *pd, int depth);
/* One with a completion channel of its own. */
struct ibv_cq *rc_create_event_cq(struct ibv_pd *pd, int depth);
/* A new, zeroed buffer that the local and the remote side may write. */
struct ibv_mr *rc_create_buffer(struct ibv_pd *pd, size_t size, int access);
struct ibv_qp *rc_create_qp(struct ibv_pd *pd, struct ibv_cq *cq, int sends,
			    int receives);
/* Make @qp ready to send to @peer, which is on the same device. */
void rc_connect(struct ibv_qp *qp, const struct ibv_qp *peer);

void rc_post(struct ibv_qp *qp, struct ibv_send_wr *wr);
/* Take one completion, which must be a success. Returns false if there is none. */
bool rc_poll(struct ibv_cq *cq);
/* Wait for one, for some seconds at most. */
void rc_wait(struct ibv_cq *cq);
/* ibv_req_notify_cq(), for any completion. */
void rc_arm(struct ibv_cq *cq);
/* ibv_get_cq_event(), and its acknowledgment. */
void rc_sleep(struct ibv_cq *cq);

#endif /* EXAMPLES_RC_H */
