// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "tests/fuzz/guest.h"

#define USUAL_SIZE	20000
#define LARGE_SIZE	600000
#define ALL_ACCESS	(RIG_ACCESS | RONIC_ACCESS_MW_BIND)
#define WRITING_ACCESS	(RONIC_ACCESS_LOCAL_WRITE | RONIC_ACCESS_REMOTE_WRITE | \
			 RONIC_ACCESS_REMOTE_ATOMIC)

/* A queue may be used before the answer to its command is read. */
static void create(struct object *object, struct ronic_request *request, size_t size)
{
	struct ronic_response response;

	object->live = true;
	object->live = submit_carelessly(request, size, &response);
	if (object->live)
		object->id = response.id;
}

static struct range entries(const struct rig_ring *ring)
{
	return range_of(ring->header + 1, ring->desc.buffer.length - sizeof(*ring->header));
}

/* In a work queue's header, the words that are the device's. */
static struct range device_words(const struct rig_ring *ring)
{
	return range_of(&ring->header->flushing,
			sizeof(*ring->header) - RONIC_RING_WORD(flushing));
}

static struct rig_ring work_ring(u32 entry_size)
{
	u32 log_slots = ONE_OF(4, 4, 4, 0, 1, 2, 8);

	return rig_ring(guest.rig, log_slots,
			entry_size + sizeof(struct ronic_sge) * ONE_OF(3, 3, 1, 0, RONIC_MAX_SGE));
}

static struct object *create_pd(u32 context)
{
	struct ronic_request request = { RONIC_CMD_CREATE_PD, .pd.context = context };
	struct object *pd = new_object(PD, context);

	create(pd, &request, sizeof(request.pd));
	return pd;
}

/* The first page and the last stay, so that the region's bytes are one range. */
static void jumble_pages(const struct ronic_buffer_desc *desc, u32 count)
{
	struct ronic_page_chunk *chunk = (void *)guest.rig->ram + desc->chunks;
	u64 second = chunk->page[1];

	if (count > 3 && pick(2)) {
		chunk->page[1] = chunk->page[2];
		chunk->page[2] = second;
	}
	if (count > 2 && rarely())
		chunk->page[1] = ONE_OF(RIG_RAM, -(u64)RONIC_PAGE_SIZE);
}

static void give_memory(struct object *mr, struct ronic_mr_attr *attr, u32 size)
{
	bool fast = mr->type == RONIC_MR_FAST_REG;
	u32 offset = fast ? 0 : ONE_OF(0, 0, 8, 1, RONIC_PAGE_SIZE - 4);
	u32 length = fast ? FAST_REG_PAGES * RONIC_PAGE_SIZE : size;
	u8 *data = rig_alloc(guest.rig, offset + length + RONIC_PAGE_SIZE);

	attr->buffer = rig_describe(guest.rig, data, offset + length);
	attr->buffer.offset = offset;
	attr->buffer.length = length;
	attr->max_pages = FAST_REG_PAGES;
	jumble_pages(&attr->buffer, (offset + length) / RONIC_PAGE_SIZE);

	mr->readable[0] = range_of(data + offset, length);
	mr->page_list = attr->buffer.chunks + offsetof(struct ronic_page_chunk, page);
	if (fast)
		mr->readable[1] = (struct range){ mr->page_list,
						  mr->page_list + FAST_REG_PAGES * sizeof(u64) };
	if (fast || attr->access & WRITING_ACCESS)
		mr->writable[0] = mr->readable[0];
	attr->iova = sometimes() ? ONE_OF(0, 4, -(u64)length, -8) : mr->readable[0].start;
	mr->iova = attr->access & RONIC_ACCESS_ZERO_BASED ? 0 : attr->iova;
	mr->length = length;
}

static u32 some_access(u32 usual)
{
	return sometimes() ? usual ^ 1U << ONE_OF(0, 1, 2, 3, 4, 5, 6, 8, 20) :
	       rarely() ? RONIC_ACCESS_REMOTE_READ : usual;
}

static void create_mr(const struct object *pd, enum ronic_mr_type type, u32 access,
		      u32 size)
{
	struct ronic_request request = {
		RONIC_CMD_CREATE_MR, .mr = { .pd = pd->id, .access = access, .type = type },
	};
	struct object *mr = new_object(MR, pd->context);

	mr->pd = pd->id;
	mr->type = type;
	if (type == RONIC_MR_PAGES || type == RONIC_MR_FAST_REG)
		give_memory(mr, &request.mr, size);
	if (type == RONIC_MR_DMA) {
		/* All of RAM, the driver's own structures too. */
		guest.lied |= pd->context == RONIC_KERNEL_CONTEXT;
		mr->length = guest.rig->ram_used;
	}
	create(mr, &request, sizeof(request.mr));
}

static void modify_mr(struct object *mr)
{
	struct ronic_request request = { RONIC_CMD_MODIFY_MR, mr->id };
	struct object after = *mr;

	after.pd = some(PD, mr->context)->id;
	request.mr.pd = after.pd;
	request.mr.access = some_access(ALL_ACCESS);
	after.writable[0] = request.mr.access & WRITING_ACCESS ? mr->readable[0] :
								 (struct range){};
	/* For the time of the command, the old rights hold and so do the new. */
	guest.objects[guest.num_objects++] = after;
	if (submit_carelessly(&request, sizeof(request.mr), NULL))
		*mr = after;
	guest.num_objects--;
}

static struct ronic_cq_attr give_cq_ring(struct object *cq)
{
	u32 log_slots = ONE_OF(6, 6, 0, 1, 2, 3, 9), slots = 1U << log_slots;
	struct ronic_cq_attr attr = { .context = cq->context };

	cq->ring = rig_ring(guest.rig, log_slots, sizeof(struct ronic_cqe));
	cq->readable[0] = ring_range(&cq->ring);
	cq->writable[0] = entries(&cq->ring);
	attr.ring = cq->ring.desc;
	attr.depth = mostly(slots);
	attr.requested = sometimes() ? 1 + pick(slots) : attr.depth;
	attr.vector = mostly(RIG_VECTOR);
	attr.flags = RONIC_CQ_TIMESTAMPS ^ (sometimes() ? pick(5) : 0);
	return attr;
}

static void create_cq(u32 context)
{
	struct object *cq = new_object(CQ, context);
	struct ronic_request request = { RONIC_CMD_CREATE_CQ, .cq = give_cq_ring(cq) };

	create(cq, &request, sizeof(request.cq));
}

static void resize_cq(struct object *cq)
{
	struct ronic_request request = { RONIC_CMD_RESIZE_CQ, cq->id };
	struct ronic_response response;
	struct object after = *cq;

	request.cq = give_cq_ring(&after);
	after.ring.header->index = cq->ring.position;
	guest.objects[guest.num_objects++] = after;
	if (submit_carelessly(&request, sizeof(request.cq), &response)) {
		*cq = after;
		cq->ring.position = response.cq.producer;
		cq->ring.header->index = cq->ring.position;
	}
	guest.num_objects--;
}

static void create_srq(const struct object *pd)
{
	struct ronic_request request = { RONIC_CMD_CREATE_SRQ, .srq.pd = pd->id };
	struct object *srq = new_object(SRQ, pd->context);

	srq->pd = pd->id;
	srq->ring = work_ring(sizeof(struct ronic_rqe));
	srq->readable[0] = ring_range(&srq->ring);
	request.srq.ring = srq->ring.desc;
	request.srq.limit = mostly(pick(4));
	create(srq, &request, sizeof(request.srq));
}

static void resize_srq(struct object *srq)
{
	struct ronic_request request = { RONIC_CMD_RESIZE_SRQ, srq->id };
	struct object after = *srq;

	after.ring = rig_ring(guest.rig, pick(7), srq->ring.desc.entry_size);
	after.ring.position = srq->ring.position;
	after.ring.header->index = srq->ring.position;
	after.readable[0] = ring_range(&after.ring);
	request.srq.ring = after.ring.desc;
	guest.objects[guest.num_objects++] = after;
	if (submit_carelessly(&request, sizeof(request.srq), NULL))
		*srq = after;
	guest.num_objects--;
}

static struct object *create_qp(const struct object *pd, enum ronic_qp_type type, bool shared)
{
	struct ronic_request request = {
		RONIC_CMD_CREATE_QP, .qp = { .pd = pd->id, .type = type },
	};
	struct object *qp = new_object(QP, pd->context);

	qp->pd = pd->id;
	qp->type = type;
	qp->peer = qp;
	qp->sq = work_ring(sizeof(struct ronic_sqe));
	qp->ring = work_ring(sizeof(struct ronic_rqe));
	qp->readable[0] = ring_range(&qp->sq);
	qp->writable[0] = device_words(&qp->sq);
	if (shared) {
		qp->srq = some(SRQ, pd->context);
		request.qp.srq = qp->srq->id;
		request.qp.flags = RONIC_QP_HAS_SRQ;
	} else {
		qp->readable[1] = ring_range(&qp->ring);
		qp->writable[1] = device_words(&qp->ring);
	}
	request.qp.sq = qp->sq.desc;
	request.qp.rq = qp->ring.desc;
	request.qp.send_cq = some(CQ, pd->context)->id;
	request.qp.recv_cq = some(CQ, pd->context)->id;
	request.qp.flags |= sometimes() ? 0 : RONIC_QP_SIGNAL_ALL;
	create(qp, &request, sizeof(request.qp));
	return qp;
}

void create_object(void)
{
	struct object *pd = some(PD, ONE_OF(RIG_CONTEXT, RIG_CONTEXT, RONIC_KERNEL_CONTEXT));
	struct object *qp;
	u32 type, size;

	/* One entry stays free, for change_object(). */
	if (guest.num_objects >= MAX_OBJECTS - 1)
		return;
	switch (ONE_OF(MR, MR, QP, QP, CQ, SRQ, PD)) {
	case PD:
		create_pd(pick(BYSTANDER + 1));
		break;
	case MR:
		type = pick(2) ? pick(RONIC_MR_WINDOW_2 + 2) : RONIC_MR_PAGES;
		size = ONE_OF(USUAL_SIZE, RONIC_PAGE_SIZE, 8, 0, 70000, LARGE_SIZE);
		create_mr(pd, type, some_access(ALL_ACCESS | pick(2) * RONIC_ACCESS_RELAXED),
			  size);
		break;
	case CQ:
		create_cq(pd->context);
		break;
	case SRQ:
		create_srq(pd);
		break;
	default:
		type = pick(RONIC_QP_ETHERNET + 2);
		qp = create_qp(pd, type, sometimes());
		pair_qps(qp, qp, pick(2));
	}
}

void change_object(void)
{
	struct object *object = some(ONE_OF(CQ, SRQ, MR), ANY_CONTEXT);

	if (object->kind == CQ)
		resize_cq(object);
	else if (object->kind == SRQ)
		resize_srq(object);
	else
		modify_mr(object);
}

static void moderate(const struct object *cq)
{
	struct ronic_request request = { RONIC_CMD_MODERATE_CQ, cq->id, .moderation = { 3, 100 } };

	g_assert_true(submit(&request, NULL));
	rig_doorbell(guest.rig, cq->context, RONIC_DB_ARM_CQ, cq->id, RONIC_ARM_ANY);
}

/* The step's bytes are used up, so that every choice is the usual one. */
void populate(struct start start)
{
	struct object *user = create_pd(RIG_CONTEXT);
	struct object *kernel = create_pd(RONIC_KERNEL_CONTEXT);
	struct ronic_request attach = { RONIC_CMD_ATTACH_MCAST };
	u32 size = start.large ? LARGE_SIZE : USUAL_SIZE;
	struct object *qp;

	create_mr(user, RONIC_MR_PAGES, ALL_ACCESS, size);
	create_mr(user, RONIC_MR_PAGES, ALL_ACCESS | RONIC_ACCESS_RELAXED, size);
	create_mr(user, RONIC_MR_WINDOW_1, 0, 0);
	create_mr(user, RONIC_MR_WINDOW_2, 0, 0);
	create_mr(kernel, RONIC_MR_PAGES, ALL_ACCESS | RONIC_ACCESS_RELAXED, USUAL_SIZE);
	create_mr(kernel, RONIC_MR_FAST_REG, 0, 0);
	create_mr(create_pd(BYSTANDER), RONIC_MR_PAGES, ALL_ACCESS, USUAL_SIZE);
	create_cq(RIG_CONTEXT);
	create_cq(RONIC_KERNEL_CONTEXT);
	create_srq(user);
	if (start.moderated)
		moderate(some(CQ, RIG_CONTEXT));

	for (enum ronic_qp_type type = RONIC_QP_RC; type <= RONIC_QP_UD; type++) {
		qp = create_qp(user, type, false);
		pair_qps(qp, create_qp(user, type, type != RONIC_QP_UC), start.remote);
	}
	attach.id = qp->id;
	group_gid(attach.gid.gid);
	g_assert_true(submit(&attach, NULL));

	for (int i = 0; i < 3; i++) {
		qp = create_qp(kernel, i ? RONIC_QP_GSI + i - 1 : RONIC_QP_RC, false);
		pair_qps(qp, qp, start.remote);
	}
}
