// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "tests/fuzz/guest.h"

#define ALL_ATTRIBUTES	(2 * RONIC_QP_ATTR_DEST_QPN - 1)

/* The remote NIC is a mirror: what is sent to it comes back as from it. */
struct ronic_av av_to(enum rig_gid gid, bool remote)
{
	static const struct rig mirror = { .mac = { 2, 0, 0, 0, 0, 2 } };

	return rig_av(remote ? &mirror : guest.rig, gid);
}

void group_gid(u8 gid[16])
{
	static const u8 groups[][16] = {
		{ [10] = 0xff, 0xff, 239, 0, 0, 1 },
		{ 0xff, 0x0e, [15] = 1 },
	};

	memcpy(gid, PICK_FROM(groups), sizeof(*groups));
}

static struct ronic_qp_attr some_path(const struct object *qp)
{
	struct rig_qp peer = { guest.rig, .id = qp->peer->id };
	struct ronic_qp_attr attr = rig_path(&peer, qp->gid);

	attr.av = av_to(qp->gid, qp->remote);
	attr.timeout = 6;
	if (sometimes()) {
		attr.timeout = ONE_OF(1, 0, 14, 31);
		attr.retry_count = pick(8);
		attr.rnr_retry = pick(8);
		attr.min_rnr_timer = pick(32);
		attr.max_rd_atomic = pick(RONIC_MAX_RD_ATOMIC + 1);
		attr.max_dest_rd_atomic = pick(RONIC_MAX_RD_ATOMIC + 1);
	}
	return attr;
}

static void modify(struct object *qp, struct ronic_qp_attr attr, bool carelessly)
{
	struct ronic_request request = { RONIC_CMD_MODIFY_QP, qp->id, .qp_attr = attr };

	if (!submit_carelessly(&request, carelessly ? sizeof(attr) : 0, NULL) ||
	    !device_qp(qp) || device_qp(qp)->state != RONIC_QPS_RESET)
		return;
	qp->sq.position = RONIC_FIRST_POSITION;
	qp->ring.position = RONIC_FIRST_POSITION;
	*qp->ring.header = (struct ronic_ring_header){ .index = RONIC_FIRST_POSITION };
}

static void ready(struct object *qp, enum ronic_mtu mtu)
{
	struct ronic_qp_attr attr = some_path(qp);
	u8 last = rarely() ? RONIC_QPS_RTR : RONIC_QPS_RTS;

	attr.mtu = mtu;
	for (attr.state = RONIC_QPS_RESET; attr.state <= last; attr.state++) {
		bool first = attr.state == RONIC_QPS_INIT;

		attr.mask = first ? ALL_ATTRIBUTES : RONIC_QP_ATTR_STATE;
		if (attr.state || !device_qp(qp) || device_qp(qp)->state)
			modify(qp, attr, first);
	}
}

void pair_qps(struct object *a, struct object *b, bool remote)
{
	enum rig_gid gid = ONE_OF(RIG_GID_IPV4, RIG_GID_IPV6, RIG_GID_VLAN);
	enum ronic_mtu mtu = ONE_OF(RONIC_MTU_1024, RONIC_MTU_256, RONIC_MTU_4096);

	a->peer = b;
	b->peer = a;
	a->gid = gid;
	b->gid = gid;
	a->remote = remote;
	b->remote = remote;
	ready(a, mtu);
	if (a != b)
		ready(b, mtu);
}

struct object *some_qp(void)
{
	u32 how = pick(8);

	if (!guest.last_qp || how > 5)
		guest.last_qp = some(QP, ANY_CONTEXT);
	else if (how == 5)
		guest.last_qp = guest.last_qp->peer;
	return guest.last_qp;
}

void connect_qps(void)
{
	struct object *qp = some_qp();
	struct object *peer = sometimes() ? some(QP, ANY_CONTEXT) : qp->peer;

	pair_qps(qp, peer, pick(2));
}

void modify_qp(void)
{
	struct object *qp = some_qp();
	struct ronic_qp_attr attr = some_path(qp);

	attr.state = ONE_OF(RONIC_QPS_SQD, RONIC_QPS_RTS, RONIC_QPS_ERR, RONIC_QPS_RESET,
			    RONIC_QPS_SQD, RONIC_QPS_RTS, RONIC_QPS_INIT, RONIC_QPS_RTR);
	attr.mask = RONIC_QP_ATTR_STATE | pick(2) * RONIC_QP_ATTR_NOTIFY_DRAINED;
	while (sometimes())
		attr.mask ^= 1U << pick(16);
	modify(qp, attr, true);
}

static bool has_failed(const struct object *qp)
{
	return device_qp(qp) && device_qp(qp)->state >= RONIC_QPS_SQE;
}

struct object *working_qp(void)
{
	struct object *qp = some_qp();

	if (!sometimes() && (has_failed(qp) || has_failed(qp->peer)))
		WITH_USUAL_CHOICES(pair_qps(qp, qp->peer, qp->remote));
	return qp;
}
