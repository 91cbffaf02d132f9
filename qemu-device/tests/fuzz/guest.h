/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * What the three fuzzers of the device share: a careless guest with live objects
 * of every kind, its host, and a peer on the wire. Each step of the input is one
 * action, and the fuzzers differ in how they mix the actions.
 *
 *   machine.c      an input's run, the host, and time
 *   ledger.c       what the guest gave to the device, and the checks against that
 *   commands.c     registers and commands
 *   objects.c      the commands that create and change objects
 *   connections.c  QP states and addresses
 *   work.c         work requests, doorbells and polling
 *   peer.c         frames from the wire
 */
#ifndef RONIC_FUZZ_GUEST_H
#define RONIC_FUZZ_GUEST_H

#include "nic/device.h"
#include "nic/qp.h"
#include "tests/fuzz/input.h"
#include "tests/rig.h"

#define MAX_OBJECTS	64
#define BYSTANDER	(RIG_CONTEXT + 1)	/* a context that starts with no QP */
#define ANY_CONTEXT	UINT32_MAX
#define FAST_REG_PAGES	4

enum kind { PD, MR, CQ, SRQ, QP, DRIVER };

/* DMA addresses, from the first to before the second. */
struct range {
	u64 start, end;
};

struct object {
	enum kind kind;
	bool live;		/* a dead one stays, so that stale numbers get used */
	u32 id;			/* of an MR, the latest key */
	u32 context;
	u32 pd;
	u8 type;
	struct range readable[2], writable[3];

	/* An MR's. */
	u64 iova, length;
	u64 page_list;		/* for a fast registration */

	/* A queue's. */
	struct rig_ring ring;	/* the CQ, or the receive queue */
	struct rig_ring sq;
	struct object *srq;
	struct object *peer;
	enum rig_gid gid;
	bool remote;		/* it reaches its peer over the wire */
};

/* What the guest's first objects are like. */
struct start {
	bool remote;
	bool large;		/* a region that can congest the fabric */
	bool moderated;
};

extern struct guest {
	struct rig *rig;
	struct object objects[MAX_OBJECTS];
	u32 num_objects;
	struct object *last_qp, *last_key;
	bool lied;		/* in a command, so the ledger is no longer the truth */
	bool in_command;
	bool stuck;		/* a command got no answer: reset before the next step */
	bool polls_lazily;
	bool wire_stopped;
} guest;

struct action {
	unsigned int weight;
	void (*take)(void);
};

/* machine.c. The actions end with a weight of 0. */
void run_machine(const struct action *actions);
/* A name, and then its value. */
const char *const *some_setting(void);
void pass_time(void);
void change_setting(void);
void upset_host(void);

/* ledger.c */
void open_ledger(void);
/* After each call into the device: was its work bounded, and its memory? */
void audit(void);
/* The device has no object that was refused or destroyed. */
void take_stock(void);
void fail_dma(u32 after, u32 count);
void cut_mappings(u32 boundary);
/* A zeroed entry, which is not live yet; NULL if there is no room. */
struct object *new_object(enum kind kind, u32 context);
/* Never NULL. Rarely, one that is dead or another context's. */
struct object *some(enum kind kind, u32 context);
struct object *find_object(enum kind kind, u32 id);
struct range range_of(const void *data, u64 size);
struct range ring_range(const struct rig_ring *ring);

/* commands.c. Both return whether the command succeeded. */
bool submit(const struct ronic_request *request, struct ronic_response *response);
/* Scribbles on it first. If it gives memory to the device, that is a lie. */
bool submit_carelessly(struct ronic_request *request, size_t size,
		       struct ronic_response *response);
void access_register(void);
void raw_command(void);
void port_command(void);
void small_command(void);
void destroy_object(void);

/* objects.c */
void populate(struct start start);
void create_object(void);
void change_object(void);

/* connections.c */
void pair_qps(struct object *a, struct object *b, bool remote);
void modify_qp(void);
void connect_qps(void);
/* Usually the last one again, so that a series of steps works on it. */
struct object *some_qp(void);
/* The same, and usually puts it back to work if it has failed. */
struct object *working_qp(void);
struct ronic_av av_to(enum rig_gid gid, bool remote);
void group_gid(u8 gid[16]);

/* work.c */
void post_send(void);
void post_receive(void);
void give_receive(struct object *qp);
/* Memory of an MR in this context, with its key. */
struct ronic_sge some_memory(u32 context);
/* Usually one whose key can change, and the last whose key did. */
struct object *some_key(u32 context);
void ring_doorbell(void);
void arm_cq(void);
void scribble_on_memory(void);
void poll_queues(void);

/* peer.c */
/* Bring back the oldest frame that was sent. False if none could be. */
bool reflect_frame(void);
void tamper_with_wire(void);
void forge_packet(void);
void raw_frame(void);

/* The device's own state, for aiming. NULL if it has no such QP. */
static inline struct ronic_qp *device_qp(const struct object *qp)
{
	return ronic_table_get(&guest.rig->nic->qps, qp->id);
}

#endif /* RONIC_FUZZ_GUEST_H */
