// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The tests' driver. It is written from the layouts alone, and for a
 * little-endian host.
 */
#include "tests/rig.h"

#define SQE_SIZE	(sizeof(struct ronic_sqe) + sizeof(struct ronic_sge))
#define RQE_SIZE	(sizeof(struct ronic_rqe) + sizeof(struct ronic_sge))

static u64 address_of(const struct rig *rig, const void *data)
{
	return (const u8 *)data - rig->ram;
}

enum ronic_cmd_status rig_command(struct rig *rig, struct ronic_request request,
				  struct ronic_response *response)
{
	struct ronic_cmd *cmd = &rig->commands[rig->next_command % RONIC_CMD_SLOTS];

	cmd->request = request;
	cmd->response.status = UINT32_MAX;
	ronic_nic_reg_write(rig->nic, RONIC_REG_CMD_PRODUCER, ++rig->next_command, 4);
	g_assert_cmpuint(ronic_nic_reg_read(rig->nic, RONIC_REG_CMD_CONSUMER, 4), ==,
			 rig->next_command);
	if (response)
		*response = cmd->response;
	return cmd->response.status;
}

struct ronic_response rig_must(struct rig *rig, struct ronic_request request)
{
	struct ronic_response response;

	g_assert_cmpuint(rig_command(rig, request, &response), ==, RONIC_CMD_OK);
	return response;
}

u64 rig_counter(struct rig *rig, enum ronic_counter counter)
{
	return rig_do(rig, QUERY_COUNTERS, .id = 0).counters[counter];
}

void rig_doorbell(struct rig *rig, u32 context, u32 doorbell, u32 id, u32 arg)
{
	ronic_nic_doorbell_write(rig->nic, context * RONIC_PAGE_SIZE + doorbell,
				 (u64)arg << RONIC_DB_ARG_SHIFT | id, 8);
}

struct ronic_buffer_desc rig_describe(struct rig *rig, const void *data, u32 size)
{
	u32 pages = (size + RONIC_PAGE_SIZE - 1) / RONIC_PAGE_SIZE;
	u32 count = pages / RONIC_CHUNK_PAGES + 1;
	struct ronic_page_chunk *chunks = rig_alloc(rig, count * sizeof(*chunks));

	for (u32 i = 0; i < pages; i++) {
		struct ronic_page_chunk *chunk = &chunks[i / RONIC_CHUNK_PAGES];

		chunk->next = address_of(rig, chunk + 1);
		chunk->page[i % RONIC_CHUNK_PAGES] = address_of(rig, data) +
						     i * RONIC_PAGE_SIZE;
	}
	return (struct ronic_buffer_desc){
		.chunks = address_of(rig, chunks),
		.length = size,
		.page_shift = RONIC_PAGE_SHIFT,
	};
}

struct rig_ring rig_ring(struct rig *rig, u32 log_slots, u32 entry_size)
{
	u32 size = sizeof(struct ronic_ring_header) + (entry_size << log_slots);
	struct rig_ring ring = {
		.header = rig_alloc(rig, size),
		.position = RONIC_FIRST_POSITION,
		.desc.entry_size = entry_size,
		.desc.log_slots = log_slots,
		.desc.capacity = 1U << log_slots,
	};

	ring.header->index = ring.position;
	ring.desc.buffer = rig_describe(rig, ring.header, size);
	return ring;
}

void *rig_slot(const struct rig_ring *ring, u32 position)
{
	return (u8 *)(ring->header + 1) +
	       position % (1U << ring->desc.log_slots) * ring->desc.entry_size;
}

void *rig_peek(const struct rig_ring *ring, u32 position)
{
	void *entry = rig_slot(ring, position);
	const u32 *end = entry + ring->desc.entry_size;

	return end[-1] == (position | RONIC_STAMP_VALID) ? entry : NULL;
}

static bool consume(struct rig_ring *ring, void *copy)
{
	const void *entry = rig_peek(ring, ring->position);

	if (entry) {
		memcpy(copy, entry, ring->desc.entry_size);
		ring->header->index = ++ring->position;
	}
	return entry;
}

bool rig_event(struct rig *rig, u32 vector, struct ronic_eqe *eqe)
{
	if (!consume(&rig->eqs[vector], eqe))
		return false;
	rig_doorbell(rig, RONIC_KERNEL_CONTEXT, RONIC_DB_ARM_EQ, vector,
		     rig->eqs[vector].position);
	return true;
}

struct ronic_gid_attr rig_gid(const struct rig *rig, enum rig_gid which)
{
	struct ronic_gid_attr attr = {
		.gid = { [10] = 0xff, 0xff, 192, 0, 2, rig->mac[5] },
		.vlan_id = RONIC_NO_VLAN,
	};

	memcpy(attr.mac, rig->mac, sizeof(attr.mac));
	if (which == RIG_GID_IPV6)
		memcpy(attr.gid, "\xfe\x80", 2);
	if (which == RIG_GID_VLAN) {
		attr.gid[15] += 100;
		attr.vlan_id = 5;
	}
	return attr;
}

struct ronic_av rig_av(const struct rig *to, enum rig_gid which)
{
	struct ronic_gid_attr gid = rig_gid(to, which);
	struct ronic_av av = { .sgid_index = which, .hop_limit = 64 };

	memcpy(av.dgid, gid.gid, sizeof(av.dgid));
	memcpy(av.dmac, gid.mac, sizeof(av.dmac));
	return av;
}

/* The event queues are small, so that events often have to wait for room. */
void rig_start(struct rig *rig)
{
	struct ronic_port_attr port = { .mtu = RONIC_MTU_4096 };

	rig->commands = rig_alloc(rig, RONIC_CMD_SLOTS * sizeof(*rig->commands));
	rig->next_command = 0;
	ronic_nic_reg_write(rig->nic, RONIC_REG_CMD_BASE_LO,
			    address_of(rig, rig->commands), 4);

	for (u32 vector = 0; vector <= RIG_VECTOR; vector++) {
		rig->eqs[vector] = rig_ring(rig, 2, sizeof(struct ronic_eqe));
		rig_do(rig, CREATE_EQ, vector, .eq = rig->eqs[vector].desc);
	}
	memcpy(port.mac, rig->mac, sizeof(port.mac));
	rig_do(rig, SET_PORT, .port = port);
	for (u32 i = 0; i < RIG_GIDS; i++)
		rig_do(rig, SET_GID, i, .gid = rig_gid(rig, i));
	rig_do(rig, SET_OWNER, RIG_CONTEXT, .owner = { "rig", "test\033", 42 });
	rig->pd = rig_do(rig, CREATE_PD, .pd.context = RIG_CONTEXT).id;
}

struct rig_mr rig_mr(struct rig *rig, u32 size, u32 access)
{
	struct rig_mr mr = { .data = rig_alloc(rig, size) };
	struct ronic_mr_attr attr = {
		.buffer = rig_describe(rig, mr.data, size),
		.iova = address_of(rig, mr.data),
		.pd = rig->pd,
		.access = access,
	};

	mr.addr = attr.iova;
	mr.key = rig_do(rig, CREATE_MR, .mr = attr).id;
	return mr;
}

struct ronic_sge rig_sge(struct rig_mr mr, u32 offset, u32 length)
{
	return (struct ronic_sge){ mr.addr + offset, length, mr.key };
}

struct ronic_cq_attr rig_cq_attr(struct rig *rig, u32 requested,
				 struct rig_ring *ring)
{
	struct ronic_cq_grant grant;

	grant = rig_do(rig, NEGOTIATE_CQ, .cq.requested = requested).cq_grant;
	*ring = rig_ring(rig, grant.log_slots, sizeof(struct ronic_cqe));
	return (struct ronic_cq_attr){
		ring->desc, requested, grant.depth, RIG_CONTEXT, RIG_VECTOR, 0,
	};
}

struct rig_cq rig_cq(struct rig *rig, u32 requested)
{
	struct rig_cq cq = { .rig = rig };
	struct ronic_cq_attr attr = rig_cq_attr(rig, requested, &cq.ring);

	cq.depth = attr.depth;
	cq.id = rig_do(rig, CREATE_CQ, .cq = attr).id;
	return cq;
}

bool rig_poll(struct rig_cq *cq, struct ronic_cqe *cqe)
{
	return consume(&cq->ring, cqe);
}

struct ronic_cqe rig_wait(struct rig_cq *cq)
{
	struct ronic_cqe cqe;

	for (u64 time = RONIC_US; !rig_poll(cq, &cqe); time += time / 4) {
		g_assert_cmpuint(time, <, 100000 * RONIC_MS);
		rig_run(cq->rig, time);
	}
	return cqe;
}

struct rig_qp rig_qp(struct rig_cq *send_cq, struct rig_cq *recv_cq,
		     enum ronic_qp_type type, u32 log_slots)
{
	struct rig *rig = send_cq->rig;
	struct rig_qp qp = { .rig = rig };
	struct ronic_qp_init_attr attr = {
		.pd = rig->pd,
		.send_cq = send_cq->id,
		.recv_cq = recv_cq->id,
		.type = type,
		.flags = RONIC_QP_SIGNAL_ALL,
	};

	qp.sq = rig_ring(rig, log_slots, SQE_SIZE);
	qp.rq = rig_ring(rig, log_slots, RQE_SIZE);
	attr.sq = qp.sq.desc;
	attr.rq = qp.rq.desc;
	qp.id = rig_do(rig, CREATE_QP, .qp = attr).id;
	return qp;
}

/* The PSNs wrap soon. */
struct ronic_qp_attr rig_path(const struct rig_qp *peer, enum rig_gid gid)
{
	return (struct ronic_qp_attr){
		.av = rig_av(peer->rig, gid),
		.access = RIG_ACCESS,
		.qkey = RIG_QKEY,
		.rq_psn = 0xfffff0,
		.sq_psn = 0xfffff0,
		.dest_qpn = peer->id,
		.mtu = RONIC_MTU_1024,
		.timeout = 10,
		.retry_count = 7,
		.rnr_retry = 7,
		.min_rnr_timer = 1,
		.max_rd_atomic = RONIC_MAX_RD_ATOMIC,
		.max_dest_rd_atomic = RONIC_MAX_RD_ATOMIC,
	};
}

void rig_ready(struct rig_qp *qp, struct ronic_qp_attr attr)
{
	attr.mask = (2 * RONIC_QP_ATTR_DEST_QPN - 1) & ~RONIC_QP_ATTR_NOTIFY_DRAINED;
	for (attr.state = RONIC_QPS_INIT; attr.state <= RONIC_QPS_RTS; attr.state++) {
		rig_do(qp->rig, MODIFY_QP, qp->id, .qp_attr = attr);
		attr.mask = RONIC_QP_ATTR_STATE;
	}
}

void rig_connect(struct rig_qp *a, struct rig_qp *b)
{
	rig_ready(a, rig_path(b, RIG_GID_IPV4));
	if (a != b)
		rig_ready(b, rig_path(a, RIG_GID_IPV4));
}

enum ronic_qp_state rig_state(struct rig_qp *qp)
{
	return rig_do(qp->rig, QUERY_QP, .id = qp->id).qp_attr.state;
}

void rig_post(struct rig_qp *qp, struct ronic_sqe sqe, struct ronic_sge sge)
{
	struct ronic_sqe *slot = rig_slot(&qp->sq, qp->sq.position++);

	sqe.num_sge = sqe.num_sge ?: 1;
	*slot = sqe;
	memcpy(slot + 1, &sge, sizeof(sge));
	rig_doorbell(qp->rig, RIG_CONTEXT, RONIC_DB_SEND, qp->id, qp->sq.position);
}

void rig_post_recv(struct rig_qp *qp, struct ronic_sge sge)
{
	struct ronic_rqe *slot = rig_slot(&qp->rq, qp->rq.position);

	*slot = (struct ronic_rqe){ .tag = qp->rq.position, .num_sge = 1 };
	memcpy(slot + 1, &sge, sizeof(sge));
	qp->rq.header->index = ++qp->rq.position;
	if (qp->rq.header->flushing)
		rig_doorbell(qp->rig, RIG_CONTEXT, RONIC_DB_RECV, qp->id, 0);
}
