// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "tests/fuzz/guest.h"

static void doorbell(u32 context, u32 which, u32 id, u32 arg)
{
	rig_doorbell(guest.rig, context, which, id, arg);
	audit();
}

/* Usually one that has memory, which a window lacks until it is bound. */
static struct object *some_region(u32 context)
{
	struct object *mr = some(MR, context);

	if (!mr->length && !sometimes())
		WITH_USUAL_CHOICES(mr = some(MR, context));
	return mr;
}

struct ronic_sge some_memory(u32 context)
{
	const struct object *mr = some_region(context);
	u64 length = ONE_OF(8, 8, 0, 1, 60, 1024, 1025, 2048, 3000, 4096, 9000, UINT32_MAX);
	u64 offset = 8 * (sometimes() ? pick(1024) : pick(4));
	struct ronic_sge sge;

	length = MIN(length, mr->length);
	sge.addr = mostly(mr->iova + MIN(offset, mr->length - length));
	sge.length = mostly(length);
	sge.key = mostly(mr->id);
	return sge;
}

/* Returns how many elements it was cut into. */
static u32 scatter(struct ronic_sge *list, u32 room, struct ronic_sge all)
{
	u32 count = MIN(room, sometimes() ? pick(RONIC_MAX_SGE + 1) : 1);

	for (u32 i = 0; i < count; i++) {
		list[i] = all;
		list[i].length = all.length / (count - i);
		all.addr += list[i].length;
		all.length -= list[i].length;
	}
	return count;
}

static void receive_into(struct object *qp, struct ronic_sge memory)
{
	struct rig_ring *ring = qp->srq ? &qp->srq->ring : &qp->ring;
	struct ronic_rqe *rqe = rig_slot(ring, ring->position);
	const struct ronic_qp *own = device_qp(qp);
	u32 size = ring->desc.entry_size;

	if (own && ring->position - (own->srq ? &own->srq->rq : &own->rq)->consumer >=
		   ring->desc.capacity)
		return;
	*rqe = (struct ronic_rqe){ .tag = ring->position };
	rqe->num_sge = scatter((void *)(rqe + 1), size / sizeof(memory) - 1, memory);
	scribble(rqe, size);
	ring->header->index = ++ring->position;
	if (ring->header->flushing)
		doorbell(qp->context, RONIC_DB_RECV, qp->id, 0);
}

void give_receive(struct object *qp)
{
	const struct object *mr = some_region(qp->context);

	receive_into(qp, (struct ronic_sge){ mr->iova, mr->length, mr->id });
}

void post_receive(void)
{
	struct object *qp = some_qp();
	struct ronic_sge memory = some_memory(qp->context);

	for (u32 n = ONE_OF(1, 1, 2, 16, 100); n; n--)
		receive_into(qp, memory);
}

/* The guest goes by the new key, whether or not the request will succeed. */
static void rekey(struct object *mr, u64 iova, u64 length, u32 access)
{
	if (mr->type == RONIC_MR_PAGES || mr->type == RONIC_MR_DMA)
		return;
	guest.last_key = mr;
	mr->id ^= pick(2);
	mr->iova = access & RONIC_ACCESS_ZERO_BASED ? 0 : iova;
	mr->length = length;
}

static u32 key_access(void)
{
	return RIG_ACCESS ^ ONE_OF(0, 0, RONIC_ACCESS_RELAXED, RONIC_ACCESS_ZERO_BASED,
				   RONIC_ACCESS_REMOTE_WRITE);
}

struct object *some_key(u32 context)
{
	struct object *mr = some(MR, context);

	if (guest.last_key && guest.last_key->context == context && !sometimes())
		return guest.last_key;
	return mr->type == RONIC_MR_PAGES ? some(MR, context) : mr;
}

static void describe_bind(const struct object *qp, struct ronic_sqe_bind *bind)
{
	struct object *window = some_key(qp->context);
	struct ronic_sge memory = some_memory(qp->context);

	bind->addr = memory.addr;
	bind->length = memory.length;
	bind->mr_key = memory.key;
	bind->access = key_access();
	bind->mw_key = window->id;
	rekey(window, bind->addr, bind->length, bind->access);
	bind->new_key = window->id;
}

static void describe_registration(const struct object *qp, struct ronic_sqe_reg *reg)
{
	struct object *mr = some_key(qp->context);

	reg->iova = ONE_OF(0x10000, 0x10008, 0x10fff, -(u64)RONIC_PAGE_SIZE);
	reg->length = mostly(RONIC_PAGE_SIZE * (1 + pick(FAST_REG_PAGES)));
	reg->pages = mr->page_list;
	reg->access = key_access();
	reg->page_shift = rarely() ? ONE_OF(0, 11, 31, 64, 255) : RONIC_PAGE_SHIFT;
	rekey(mr, reg->iova, reg->length, reg->access);
	reg->key = mr->id;
}

static void describe_datagram(const struct object *qp, struct ronic_sqe_ud *ud)
{
	ud->av = av_to(pick(RIG_GIDS), qp->remote);
	ud->qpn = qp->peer->id;
	ud->qkey = ONE_OF(RIG_QKEY, RONIC_GSI_QKEY);
	if (sometimes()) {
		group_gid(ud->av.dgid);
		ud->qpn = RONIC_MULTICAST_QPN;
	}
}

static u8 some_opcode(const struct object *qp)
{
	if (rarely())
		return pick(RONIC_NUM_OPS + 1);
	switch (qp->type) {
	case RONIC_QP_RC:
		return pick(2) ? pick(RONIC_OP_RECV) : pick(RONIC_OP_FETCH_ADD);
	case RONIC_QP_UC:
		return ONE_OF(RONIC_OP_SEND, RONIC_OP_SEND_IMM, RONIC_OP_WRITE,
			      RONIC_OP_WRITE_IMM, RONIC_OP_BIND_MW, RONIC_OP_LOCAL_INV);
	default:
		return pick(qp->type == RONIC_QP_ETHERNET ? 1 : 2);
	}
}

static void describe_request(const struct object *qp, struct ronic_sqe *sqe)
{
	u32 room = qp->sq.desc.entry_size - sizeof(*sqe);
	struct ronic_sge local, remote;

	sqe->opcode = some_opcode(qp);
	sqe->flags = pick(RONIC_SQE_INLINE);
	sqe->invalidate_key = some_key(qp->peer->context)->id;
	if (sqe->opcode == RONIC_OP_BIND_MW) {
		describe_bind(qp, &sqe->bind);
		return;
	}
	if (sqe->opcode == RONIC_OP_REG_MR) {
		describe_registration(qp, &sqe->reg);
		return;
	}

	local = some_memory(qp->context);
	sqe->num_sge = scatter((void *)(sqe + 1), room / sizeof(local), local);
	sqe->inline_length = mostly(MIN(local.length, room));
	if (sometimes() && sqe->opcode < RONIC_OP_READ) {
		sqe->flags |= RONIC_SQE_INLINE;
		memset(sqe + 1, ONE_OF(0, 1, 0xff), room);
	}
	if (qp->type > RONIC_QP_UC) {
		describe_datagram(qp, &sqe->ud);
		return;
	}
	remote = some_memory(qp->peer->context);
	sqe->rdma = (struct ronic_sqe_rdma){
		remote.addr, remote.key, remote.length, 1, .flush_type = RONIC_FLUSH_GLOBAL,
	};
	sqe->rdma.flush_level = pick(2);
}

/* The kernel may name any page in a fast registration. */
static void scribble_on_sq(const struct object *qp, void *data, size_t size)
{
	if (scribble(data, size) && qp->context == RONIC_KERNEL_CONTEXT)
		guest.lied = true;
}

static bool sq_is_full(const struct object *qp)
{
	return device_qp(qp) &&
	       qp->sq.position - device_qp(qp)->requester.fetched >= qp->sq.desc.capacity;
}

void post_send(void)
{
	struct object *qp = working_qp();
	u32 copies = sometimes() ? ONE_OF(2, 3, 5, 16, 20, 200) : 1;
	bool expected = !sometimes(), rings = !rarely();
	union {
		struct ronic_sqe sqe;
		u8 bytes[RONIC_MAX_SQE_SIZE];
	} entry = { .bytes = {} };

	describe_request(qp, &entry.sqe);
	scribble_on_sq(qp, &entry, sizeof(entry.sqe) + sizeof(struct ronic_sge));
	for (; copies && !sq_is_full(qp); copies--) {
		memcpy(rig_slot(&qp->sq, qp->sq.position++), &entry, qp->sq.desc.entry_size);
		if (expected && entry.sqe.opcode < RONIC_OP_READ &&
		    entry.sqe.opcode != RONIC_OP_WRITE)
			give_receive(qp->peer);
	}
	if (rings)
		doorbell(qp->context, RONIC_DB_SEND, qp->id, mostly(qp->sq.position));
}

void arm_cq(void)
{
	const struct object *cq = some(CQ, ANY_CONTEXT);

	doorbell(cq->context, RONIC_DB_ARM_CQ, cq->id,
		 mostly(ONE_OF(RONIC_ARM_ANY, RONIC_ARM_SOLICITED)));
}

void ring_doorbell(void)
{
	const struct object *queue = some(ONE_OF(QP, CQ, DRIVER), ANY_CONTEXT);
	u64 context = sometimes() ? pick(BYSTANDER + 1) : queue->context;
	u64 offset = mostly(context * RONIC_PAGE_SIZE + 8 * pick(6));
	u32 size = rarely() ? ONE_OF(1, 2, 4) : 8;
	u64 arg = ONE_OF(queue->sq.position, RONIC_FIRST_POSITION, 0);

	arg += pick(2) ? pick(20) : -pick(3);
	if (sometimes())
		ronic_nic_doorbell_read(guest.rig->nic, offset, size);
	else
		ronic_nic_doorbell_write(guest.rig->nic, offset,
					 mostly(arg << RONIC_DB_ARG_SHIFT | queue->id), size);
}

static void change_request(const struct object *qp)
{
	struct ronic_sqe *sqe = rig_slot(&qp->sq, qp->sq.position - 1 - sometimes());
	u32 size = qp->sq.desc.entry_size;

	if (sometimes())
		describe_request(qp, memset(sqe, 0, size));
	if (pick(2))
		sqe->flags ^= 1 << pick(4);
	if (sometimes())
		sqe->num_sge = pick(RONIC_MAX_SGE + 2);
	if (pick(2))
		memset(sqe + 1, ONE_OF(0, 0xff), size - sizeof(*sqe));
	scribble_on_sq(qp, sqe, size);
}

/* On what the device may be about to read, or to read again. */
void scribble_on_memory(void)
{
	struct object *object = pick(2) ? some_qp() : some(ONE_OF(MR, CQ, SRQ), ANY_CONTEXT);
	const struct range *data = &object->readable[0];

	if (object->kind == MR)
		memset(guest.rig->ram + data->start, any(1), MIN(data->end - data->start, 256));
	else if (object->kind == QP && !sometimes())
		change_request(object);
	else
		object->ring.header->index += pick(2) ? pick(8) - 4 : any(4);
}

/* A completion is of a QP in the CQ's own context. */
static void check_completion(const struct object *cq, const struct ronic_cqe *cqe)
{
	const struct object *qp = find_object(QP, cqe->qpn);

	if (guest.lied)
		return;
	g_assert_cmpuint(cqe->opcode, <, RONIC_NUM_OPS);
	g_assert_true(!qp || qp->context == cq->context || qp->id == RONIC_GSI_QPN);
}

void poll_queues(void)
{
	struct ronic_cqe cqe;
	struct ronic_eqe eqe;

	for (struct object *o = guest.objects; o < guest.objects + guest.num_objects; o++) {
		struct rig_cq cq = { guest.rig, o->ring };

		while (o->kind == CQ && rig_poll(&cq, &cqe))
			check_completion(o, &cqe);
		o->ring = cq.ring;
	}
	for (u32 vector = 0; vector <= RIG_VECTOR; vector++)
		for (int n = 0; n < MAX_OBJECTS && rig_event(guest.rig, vector, &eqe); n++)
			audit();
}
