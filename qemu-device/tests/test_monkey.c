// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Nearly right commands, ring entries, doorbells and packets, at random. The
 * sanitizers are the judge of memory; here we assert that a bystander, whose
 * keys and queues are in another context, is unharmed.
 */
#include <glib/gstdio.h>

#include "nic/device.h"
#include "tests/rig.h"
#include "transport/frame.h"

#define SEEDS		40
#define STEPS		4000
#define QPS		6
#define AREA		(64U << 10)
#define BYSTANDER	0xb5

static struct monkey {
	GRand *rand;
	struct rig *rig;
	struct rig_cq cq;
	struct rig_qp qps[QPS];
	struct rig_mr mr;
	u32 keys[4];
	u32 bystander_key;
	u8 *bystander;
} m;

static u32 pick(u32 count)
{
	return g_rand_int_range(m.rand, 0, count);
}

/* Usually the plausible value; sometimes its neighbour, or anything. */
static u64 mostly(u64 plausible)
{
	switch (pick(60)) {
	case 0:
		return plausible + 1;
	case 1:
		return -(u64)pick(3);
	case 2:
		return 1ULL << pick(64);
	default:
		return plausible;
	}
}

static void scribble(void *data, size_t size)
{
	while (!pick(8))
		((u8 *)data)[pick(size)] = pick(2) ? pick(256) : pick(4);
}

static u32 some_key(void)
{
	return pick(4) ? m.mr.key : pick(8) ? m.keys[pick(4)] : m.bystander_key;
}

static u32 some_length(void)
{
	return mostly(pick(2) ? 8 * pick(3) : pick(AREA / 8));
}

static u64 some_address(void)
{
	return mostly(m.mr.addr + 8 * pick(AREA / 10));
}

static void reconnect(struct rig_qp *qp)
{
	struct ronic_qp_attr attr = rig_path(&m.qps[(qp - m.qps) ^ 1], RIG_GID_IPV4);

	rig_try(m.rig, MODIFY_QP, qp->id, .qp_attr.mask = RONIC_QP_ATTR_STATE);
	qp->sq.position = RONIC_FIRST_POSITION;
	qp->rq.position = RONIC_FIRST_POSITION;
	*qp->rq.header = (struct ronic_ring_header){ .index = RONIC_FIRST_POSITION };
	attr.mask = 2 * RONIC_QP_ATTR_DEST_QPN - 1;
	attr.timeout = 4;
	scribble(&attr, sizeof(attr));
	for (attr.state = RONIC_QPS_INIT; attr.state <= RONIC_QPS_RTS; attr.state++) {
		rig_try(m.rig, MODIFY_QP, qp->id, .qp_attr = attr);
		attr.mask = RONIC_QP_ATTR_STATE;
	}
}

static void post(struct rig_qp *qp)
{
	struct ronic_sge sge = { some_address(), some_length(), some_key() };
	struct ronic_sqe sqe = {
		.opcode = pick(3) ? pick(RONIC_OP_LOCAL_INV) : pick(RONIC_NUM_OPS),
		.flags = pick(4) ? pick(8) : pick(16),
		.inline_length = mostly(pick(17)),
		.invalidate_key = some_key(),
		.rdma = { some_address(), some_key(), 8, .flush_type = 1 },
	};

	if (sqe.opcode == RONIC_OP_BIND_MW)
		sqe.bind = (struct ronic_sqe_bind){
			some_address(), some_length(), m.keys[pick(4)],
			m.keys[pick(4)], some_key(), pick(64),
		};
	if (qp >= m.qps + 4)
		sqe.ud = (struct ronic_sqe_ud){
			rig_av(m.rig, pick(RIG_GIDS)), m.qps[4 + pick(2)].id, RIG_QKEY,
		};
	scribble(&sqe, sizeof(sqe));
	rig_post(qp, sqe, sge);
}

static void command(void)
{
	struct ronic_request request = { pick(RONIC_NUM_CMDS + 1), .id = mostly(2 + pick(8)) };
	struct ronic_response response;

	/* The kernel is trusted not to give away the bystander. */
	request.mr = (struct ronic_mr_attr){ .pd = m.rig->pd, .type = pick(6) };
	if (request.opcode == RONIC_CMD_MODIFY_MR)
		return;
	if (request.opcode == RONIC_CMD_DESTROY_MR)
		request.id = m.keys[pick(4)];
	else if (request.opcode == RONIC_CMD_DESTROY_QP && pick(20))
		return;
	else if (request.opcode != RONIC_CMD_CREATE_MR)
		for (int i = 0; i < 16; i++)
			request.raw[pick(96)] = mostly(pick(8));
	if (request.opcode == RONIC_CMD_SET_GID || request.opcode == RONIC_CMD_CLEAR_GID)
		request.id += RIG_GIDS;

	if (!rig_command(m.rig, request, &response) &&
	    request.opcode == RONIC_CMD_CREATE_MR)
		m.keys[pick(4)] = response.id;
}

/* A frame with a good ICRC, near the PSNs that the QP expects. */
static void packet(struct rig_qp *qp)
{
	struct ronic_gid_attr own = rig_gid(m.rig, RIG_GID_IPV4);
	struct ronic_route route = { .vlan_id = RONIC_NO_VLAN };
	static const u8 bytes[4096];
	struct ronic_request query = { RONIC_CMD_QUERY_QP, .id = qp->id };
	struct ronic_response state;
	struct ronic_packet pkt = {
		.route = &route,
		.service = qp < m.qps + 2 ? RONIC_SERVICE_RC : 0x20 * pick(4),
		.message = 1 + pick(RONIC_MSG_ACK),
		.flags = pick(2) ? RONIC_PKT_ONLY : pick(64),
		.count = 1,
		.dest_qpn = qp->id,
		.pkey = RONIC_DEFAULT_PKEY,
		.addr = some_address(),
		.key = some_key(),
		.dma_length = some_length(),
		.imm = some_key(),
		.syndrome = pick(2) ? 0 : pick(128),
		.qkey = RIG_QKEY,
		.payload = { bytes, .length = pick(2) ? 0 : pick(2) ? 1024 : pick(4097) },
	};
	u8 frame[RONIC_MAX_FRAME];

	if (rig_command(m.rig, query, &state))
		return;
	pkt.psn = ronic_message_is_response(pkt.message) ? state.qp_attr.sq_psn - pick(9) :
							   state.qp_attr.rq_psn - pick(4) / 2;
	memcpy(route.sgid, own.gid, sizeof(route.sgid));
	memcpy(route.dgid, own.gid, sizeof(route.dgid));
	memcpy(route.dmac, own.mac, sizeof(route.dmac));
	ronic_nic_receive(m.rig->nic, frame, ronic_frame_build(m.rig->nic, &pkt, frame));
	m.rig->refusing = false;
}

static void step(void)
{
	struct rig_qp *qp = &m.qps[pick(QPS)];
	struct ronic_cqe cqe;
	struct ronic_eqe eqe;
	u32 roll = pick(100);

	if (roll < 35) {
		post(qp);
	} else if (roll < 50) {
		rig_post_recv(qp, (struct ronic_sge){ m.mr.addr, mostly(AREA), some_key() });
	} else if (roll < 65) {
		packet(qp);
	} else if (roll < 73) {
		command();
	} else if (roll < 85) {
		reconnect(qp);
		reconnect(&m.qps[(qp - m.qps) ^ 1]);
	} else if (roll < 87) {
		rig_doorbell(m.rig, RIG_CONTEXT, 8 * pick(5), pick(9), mostly(pick(3)));
	} else if (roll < 88) {
		scribble(qp->rq.header, 256);
	} else {
		rig_run(m.rig, pick(300) * RONIC_US);
		rig_event(m.rig, pick(2), &eqe);
	}
	while (rig_poll(&m.cq, &cqe))
		;
}

static void start(const char *settings)
{
	static const u8 types[] = { RONIC_QP_RC, RONIC_QP_UC, RONIC_QP_UD };
	struct rig_mr bystander;
	u32 pd;

	m.rig = rig_new(1, settings);
	pd = m.rig->pd;
	m.rig->pd = rig_do(m.rig, CREATE_PD, .pd.context = RIG_CONTEXT + 1).id;
	bystander = rig_mr(m.rig, AREA, RIG_ACCESS | RONIC_ACCESS_MW_BIND);
	m.bystander = memset(bystander.data, BYSTANDER, AREA);
	m.bystander_key = bystander.key;
	m.rig->pd = pd;

	m.mr = rig_mr(m.rig, AREA, RIG_ACCESS | RONIC_ACCESS_MW_BIND | RONIC_ACCESS_RELAXED);
	m.cq = rig_cq(m.rig, 1024);
	for (int i = 0; i < QPS; i++)
		m.qps[i] = rig_qp(&m.cq, &m.cq, types[i / 2], 4);
}

static void test_monkey(void)
{
	static const char *const settings[] = {
		"profile=typical", "profile=hostile", "fault=loss=10%+reorder=10%+rnr=10%",
		"profile=hostile fabric=axi fault=error=1%+qp-fatal=1%+bounce@900+bounce-time=1ms",
	};
	u64 packets = 0, completions = 0;
	char *path, *all;

	g_close(g_file_open_tmp(NULL, &path, NULL), NULL);
	for (u32 seed = 0; seed < (g_test_slow() ? 50 * SEEDS : SEEDS); seed++) {
		m = (struct monkey){ .rand = g_rand_new_with_seed(seed) };
		all = g_strdup_printf("%s report=%s", settings[seed % 4],
				      seed % 10 ? "" : path);
		start(all);
		for (int i = 0; i < STEPS; i++)
			step();
		rig_run(m.rig, RONIC_MS);

		for (u32 i = 0; i < AREA; i++)
			g_assert_cmpuint(m.bystander[i], ==, BYSTANDER);
		g_assert_null(memmem(m.mr.data, AREA, m.bystander, 8));
		packets += rig_counter(m.rig, RONIC_CNT_RX_PACKETS);
		completions += rig_counter(m.rig, RONIC_CNT_COMPLETIONS);

		ronic_nic_reset(m.rig->nic);
		g_assert_cmpuint(m.rig->nic->wqes, ==, 0);
		g_assert_cmpuint(m.rig->nic->pages[0] + m.rig->nic->pages[1], ==, 0);
		rig_free(m.rig);
		g_rand_free(m.rand);
		g_free(all);
	}
	g_assert_cmpuint(MIN(packets, completions), >, SEEDS * STEPS / 10);
	g_unlink(path);
	g_free(path);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/monkey", test_monkey);
	return g_test_run();
}
