// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A guest that creates objects without end. Processes and the kernel are each
 * refused at the stated limit, and each object stays within its share of the
 * memory bound.
 */
#include "nic/device.h"
#include "nic/mcast.h"
#include "nic/qp.h"
#include "tests/rig.h"
#include "transport/frame.h"

size_t __sanitizer_get_current_allocated_bytes(void);
#define allocated()	__sanitizer_get_current_allocated_bytes()

/* What the manual states, for processes together and again for the kernel. */
#define QUEUES		65536
#define KEYS		262144
#define PAGES		(1U << 25)
#define GROUPS		1024
#define GROUP_QPS	64
/* And for the whole NIC. */
#define QP_REQUESTS	128
#define REQUESTS	65536
#define DELAYED_FRAMES	8192
#define FABRIC_BYTES	(32U << 20)

/* The most that each thing costs, with what glibc's malloc() adds to a block. */
#define BLOCK(size)	((u64)((size) + 8 + 15) / 16 * 16)
#define NUMBER		(sizeof(void *) + sizeof(u32))
#define TIMER		BLOCK(6 * sizeof(void *))
#define LIST		BLOCK(16)	/* apart from its pages */
#define CHECKSUMS	(BLOCK(2048) + BLOCK(64))

#define PD_BYTES	(NUMBER + BLOCK(sizeof(struct ronic_pd)))
#define KEY_BYTES	(NUMBER + BLOCK(sizeof(struct ronic_mr)) + LIST)
#define CQ_BYTES	(NUMBER + BLOCK(sizeof(struct ronic_cq)) + LIST + 2 * TIMER)
#define SRQ_BYTES	(NUMBER + BLOCK(sizeof(struct ronic_srq)) + LIST)
#define REQUEST_BYTES	BLOCK(offsetof(struct ronic_wqe, sqe) + RONIC_MAX_SQE_SIZE)
#define QP_BYTES	(NUMBER + BLOCK(sizeof(struct ronic_qp)) + 2 * LIST + 3 * TIMER + \
			 BLOCK(offsetof(struct ronic_recv, rqe) + RONIC_MAX_RQE_SIZE) + \
			 BLOCK(RONIC_MAX_RD_ATOMIC * sizeof(struct ronic_response_slot)) + \
			 REQUEST_BYTES)
#define GROUP_BYTES	(BLOCK(sizeof(struct ronic_mcast_group)) + 64)
#define FRAME_BYTES	(BLOCK(16 + RONIC_MAX_FRAME) + BLOCK(sizeof(GList)))
/* The NIC itself, the checker's state, and buffers for files and the wire. */
#define FIXED_BYTES	(16U << 20)

/* What a context needs in order to create anything. */
struct owner {
	struct rig *rig;
	u32 context, pd, cq;
	struct rig_ring sq, rq;
	struct ronic_cq_attr cq_attr;
	struct ronic_buffer_desc page;
};

static struct owner owner_new(struct rig *rig, u32 context)
{
	struct owner owner = {
		rig, context,
		.sq = rig_ring(rig, 8, RONIC_MAX_SQE_SIZE),
		.rq = rig_ring(rig, 0, RONIC_MAX_RQE_SIZE),
		.page = rig_describe(rig, rig_alloc(rig, 1), 1),
	};
	struct rig_ring ring;

	owner.pd = context == RIG_CONTEXT ? rig->pd :
		   rig_do(rig, CREATE_PD, .pd.context = context).id;
	owner.cq_attr = rig_cq_attr(rig, 1, &ring);
	owner.cq_attr.context = context;
	owner.cq_attr.flags = RONIC_CQ_IGNORE_OVERRUN;
	owner.cq = rig_do(rig, CREATE_CQ, .cq = owner.cq_attr).id;
	return owner;
}

static struct ronic_request new_pd(const struct owner *o)
{
	return (struct ronic_request){ RONIC_CMD_CREATE_PD, .pd.context = o->context };
}

static struct ronic_request new_cq(const struct owner *o)
{
	return (struct ronic_request){ RONIC_CMD_CREATE_CQ, .cq = o->cq_attr };
}

static struct ronic_request new_srq(const struct owner *o)
{
	return (struct ronic_request){ RONIC_CMD_CREATE_SRQ, .srq = { o->rq.desc, o->pd } };
}

static struct ronic_request new_qp(const struct owner *o)
{
	return (struct ronic_request){
		RONIC_CMD_CREATE_QP, .qp = { o->sq.desc, o->rq.desc, o->pd, o->cq, o->cq },
	};
}

/* Regions for the kernel, and windows for processes. */
static struct ronic_request new_key(const struct owner *o)
{
	return (struct ronic_request){
		RONIC_CMD_CREATE_MR,
		.mr = { o->page, .pd = o->pd,
			.type = o->context ? RONIC_MR_WINDOW_1 : RONIC_MR_PAGES },
	};
}

static void assert_refused(struct rig *rig, struct ronic_request request)
{
	size_t before = allocated();

	g_assert_cmpuint(rig_command(rig, request, NULL), ==, RONIC_CMD_NO_RESOURCES);
	g_assert_cmpuint(allocated(), ==, before);
}

static const struct kind {
	const char *name;
	struct ronic_request (*create)(const struct owner *owner);
	enum ronic_cmd_opcode destroy;
	enum ronic_counter counter;
	u32 limit;
	u32 taken;		/* by owner_new() */
	u64 bytes;
} kinds[] = {
	{ "pd", new_pd, RONIC_CMD_DESTROY_PD, RONIC_CNT_ACTIVE_PDS, QUEUES, 1, PD_BYTES },
	{ "cq", new_cq, RONIC_CMD_DESTROY_CQ, RONIC_CNT_ACTIVE_CQS, QUEUES, 1, CQ_BYTES },
	{ "srq", new_srq, RONIC_CMD_DESTROY_SRQ, RONIC_CNT_ACTIVE_SRQS, QUEUES, 0, SRQ_BYTES },
	{ "qp", new_qp, RONIC_CMD_DESTROY_QP, RONIC_CNT_ACTIVE_QPS, QUEUES, 0, QP_BYTES },
	{ "key", new_key, RONIC_CMD_DESTROY_MR, RONIC_CNT_ACTIVE_KEYS, KEYS, 0, KEY_BYTES },
};

/* Returns the last one's number. */
static u32 fill(const struct owner *owner, const struct kind *kind)
{
	struct ronic_request request = kind->create(owner);
	u32 id = 0;

	for (u32 i = kind->taken; i < kind->limit; i++)
		id = rig_must(owner->rig, request).id;
	assert_refused(owner->rig, request);
	return id;
}

static u64 listed_bytes(struct rig *rig)
{
	return rig_counter(rig, RONIC_CNT_ACTIVE_PAGES) * sizeof(u64);
}

static void test_objects(const void *data)
{
	const struct kind *kind = data;
	struct rig *rig = rig_new(1, "profile=inorder");
	struct owner user = owner_new(rig, RIG_CONTEXT);
	struct owner kernel = owner_new(rig, RONIC_KERNEL_CONTEXT);
	size_t before = allocated();
	u32 last = fill(&user, kind);

	fill(&kernel, kind);
	g_assert_cmpuint(rig_counter(rig, kind->counter), ==, 2 * kind->limit);
	g_assert_cmpuint(allocated() - before, <=,
			 2 * kind->limit * kind->bytes + listed_bytes(rig));

	/* Neither gets the other's place. */
	rig_must(rig, (struct ronic_request){ kind->destroy, .id = last });
	assert_refused(rig, kind->create(&kernel));
	rig_must(rig, kind->create(&user));
	rig_free(rig);
}

/* A chunk that leads to itself lists any number of pages. */
static struct ronic_request new_region(const struct owner *owner, u64 pages)
{
	struct ronic_page_chunk *chunk = rig_alloc(owner->rig, sizeof(*chunk));
	struct ronic_request request = new_key(owner);

	chunk->next = (u8 *)chunk - owner->rig->ram;
	request.mr.type = RONIC_MR_PAGES;
	request.mr.buffer.chunks = chunk->next;
	request.mr.buffer.length = pages * RONIC_PAGE_SIZE;
	return request;
}

static void test_pages(void)
{
	struct rig *rig = rig_new(1, "profile=inorder");
	u64 event_queues = rig_counter(rig, RONIC_CNT_ACTIVE_PAGES);
	size_t before = allocated();

	for (u32 context = RIG_CONTEXT; context <= RIG_CONTEXT; context--) {
		struct owner owner = owner_new(rig, context);
		u64 taken = 1 + (context ? 0 : event_queues);

		rig_must(rig, new_region(&owner, PAGES / 2));
		assert_refused(rig, new_region(&owner, PAGES / 2 - taken + 1));
		rig_must(rig, new_region(&owner, PAGES / 2 - taken));
		assert_refused(rig, new_region(&owner, 1));
		assert_refused(rig, new_cq(&owner));
		assert_refused(rig, new_srq(&owner));
		assert_refused(rig, new_qp(&owner));
	}
	g_assert_cmpuint(listed_bytes(rig), ==, 2ULL * PAGES * sizeof(u64));
	g_assert_cmpuint(allocated() - before, <=, listed_bytes(rig) + FIXED_BYTES);
	rig_free(rig);
}

static struct ronic_request join(u32 qpn, u32 group)
{
	return (struct ronic_request){
		RONIC_CMD_ATTACH_MCAST, qpn, .gid.gid = { 0xff, 0x0e, [14] = group >> 8, group },
	};
}

static void test_multicast(void)
{
	struct rig *rig = rig_new(1, "profile=inorder");

	for (u32 context = RIG_CONTEXT; context <= RIG_CONTEXT; context--) {
		struct owner owner = owner_new(rig, context);
		struct ronic_request datagrams = new_qp(&owner);
		size_t before;
		u32 qpn;

		datagrams.qp.type = RONIC_QP_UD;
		qpn = rig_must(rig, datagrams).id;
		before = allocated();
		for (u32 group = 0; group < GROUPS; group++)
			rig_must(rig, join(qpn, group));
		assert_refused(rig, join(qpn, GROUPS));
		g_assert_cmpuint(allocated() - before, <=, GROUPS * GROUP_BYTES);

		for (u32 i = 1; i < GROUP_QPS; i++)
			rig_must(rig, join(rig_must(rig, datagrams).id, 0));
		assert_refused(rig, join(rig_must(rig, datagrams).id, 0));
	}
	g_assert_cmpuint(rig_counter(rig, RONIC_CNT_ACTIVE_MCAST_GROUPS), ==, 2 * GROUPS);
	rig_free(rig);
}

/* Each QP answers a READ of its own, and then has SENDs that nobody answers. */
static void test_requests(void)
{
	const u32 count = REQUESTS / QP_REQUESTS + 100;
	struct rig *rig = rig_new(1, "profile=inorder");
	struct owner owner = owner_new(rig, RIG_CONTEXT);
	struct ronic_sqe *first = rig_slot(&owner.sq, owner.sq.position);
	size_t before = allocated();

	first->opcode = RONIC_OP_READ;
	for (u32 i = 0; i < count; i++) {
		struct rig_qp qp = { rig, .id = rig_must(rig, new_qp(&owner)).id };

		rig_connect(&qp, &qp);
		rig_doorbell(rig, RIG_CONTEXT, RONIC_DB_SEND, qp.id, owner.sq.position + 1);
		rig_do(rig, MODIFY_QP, qp.id, .qp_attr.mask = RONIC_QP_ATTR_DEST_QPN);
		rig_doorbell(rig, RIG_CONTEXT, RONIC_DB_SEND, qp.id,
			     owner.sq.position + 2 * QP_REQUESTS);
		g_assert_cmpuint(rig->nic->wqes, <=, (i + 1) * QP_REQUESTS);
	}
	rig_run(rig, 0);
	g_assert_cmpuint(rig->nic->wqes, >, REQUESTS);
	g_assert_cmpuint(rig->nic->wqes, <=, REQUESTS + count);
	g_assert_cmpuint(allocated() - before, <=,
			 count * QP_BYTES + REQUESTS * REQUEST_BYTES + listed_bytes(rig));
	rig_free(rig);
}

/* Once all numbers have been round, an object starts as fresh as the first did. */
static void test_reused_numbers(void)
{
	struct rig *rig = rig_new(1, "profile=inorder");
	struct rig_cq cq = rig_cq(rig, 4);
	struct rig_qp qp = rig_qp(&cq, &cq, RONIC_QP_RC, 2);
	struct owner other = owner_new(rig, RIG_CONTEXT + 1);
	struct ronic_qp_attr fresh = rig_do(rig, QUERY_QP, .id = qp.id).qp_attr, now;
	u32 id, turns = 0;

	rig_connect(&qp, &qp);
	rig_post(&qp, (struct ronic_sqe){}, (struct ronic_sge){});
	id = qp.id;
	do {
		rig_do(rig, DESTROY_QP, .id = id);
		id = rig_must(rig, new_qp(&other)).id;
		turns++;
	} while (id != qp.id);
	g_assert_cmpuint(turns, >=, QUEUES);

	rig_doorbell(rig, RIG_CONTEXT, RONIC_DB_SEND, id, 12345);
	rig_run(rig, 1000 * RONIC_MS);
	now = rig_do(rig, QUERY_QP, .id = id).qp_attr;
	g_assert_cmpmem(&now, sizeof(now), &fresh, sizeof(fresh));
	g_assert_cmpuint(rig_do(rig, QUERY_CQ, .id = other.cq).cq.producer, ==,
			 RONIC_FIRST_POSITION);
	rig_free(rig);
}

static void test_bound(void)
{
	u64 each = PAGES * sizeof(u64) + GROUPS * GROUP_BYTES + QUEUES * CHECKSUMS, sum;

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_test_message("%s: %" G_GUINT64_FORMAT " bytes", kinds[i].name,
			       (guint64)kinds[i].bytes);
		each += kinds[i].limit * kinds[i].bytes;
	}
	sum = 2 * each + REQUESTS * REQUEST_BYTES + DELAYED_FRAMES * FRAME_BYTES +
	      FABRIC_BYTES + FIXED_BYTES;
	g_test_message("in all: %" G_GUINT64_FORMAT " bytes", (guint64)sum);
	g_assert_cmpuint(sum, <=, RONIC_MEMORY_BOUND);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		g_autofree char *path = g_strconcat("/limits/", kinds[i].name, NULL);

		g_test_add_data_func(path, &kinds[i], test_objects);
	}
	g_test_add_func("/limits/pages", test_pages);
	g_test_add_func("/limits/multicast", test_multicast);
	g_test_add_func("/limits/requests", test_requests);
	g_test_add_func("/limits/reused_numbers", test_reused_numbers);
	g_test_add_func("/limits/bound", test_bound);
	return g_test_run();
}
