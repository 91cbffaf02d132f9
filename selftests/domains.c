// SPDX-License-Identifier: GPL-2.0-only
/*
 * Protection, parent and thread domains, and sharing a QP between threads.
 */
#include <pthread.h>

#include "lib/expect.h"

static struct nic below(const struct nic *nic,
			struct ibv_parent_domain_init_attr attr)
{
	struct nic child = *nic;

	attr.pd = nic->pd;
	child.pd = must(ibv_alloc_parent_domain(nic->ctx, &attr));
	return child;
}

/* Between QPs of @child, with a region of each domain. */
static bool carries_data(const struct nic *nic, const struct nic *child)
{
	struct buf from = buf_alloc(nic, 100, ACCESS_ALL);
	struct buf to = buf_alloc(child, 100, ACCESS_ALL);
	struct pair pair = pair_create(child, child);
	bool arrived;

	buf_fill(from, 1);
	post_recv(pair.b, 0, to);
	post(pair.a, IBV_WR_SEND, .local = from);
	wait_ok(pair.b->recv_cq);
	arrived = buf_matches(to, 1);
	pair_destroy(pair);
	buf_free(from);
	buf_free(to);
	return arrived;
}

TEST(parent_domain_with_a_thread_domain)
{
	struct nic *nic = nic_open(0);
	struct ibv_td *td = must(ibv_alloc_td(nic->ctx, &(struct ibv_td_init_attr){}));
	struct nic child = below(nic, (struct ibv_parent_domain_init_attr){ .td = td });
	struct end *end = end_create(&child);

	EXPECT_TRUE(carries_data(nic, &child));

	EXPECT_EQ(EBUSY, ibv_dealloc_pd(child.pd));
	end_destroy(end);
	EXPECT_EQ(EBUSY, ibv_dealloc_td(td));
	EXPECT_EQ(EBUSY, ibv_dealloc_pd(nic->pd));
	EXPECT_EQ(0, ibv_dealloc_pd(child.pd));
	EXPECT_EQ(0, ibv_dealloc_td(td));
	EXPECT_EQ(0, ibv_dealloc_pd(nic->pd));
}

struct allocator {
	enum { SERVE, DEFER, REFUSE } mode;
	int calls, outstanding;
};

static void *allocate(struct ibv_pd *pd, void *context, size_t size,
		      size_t alignment, uint64_t type)
{
	struct allocator *allocator = context;
	void *memory;

	allocator->calls++;
	if (allocator->mode != SERVE)
		return allocator->mode == DEFER ? IBV_ALLOCATOR_USE_DEFAULT : NULL;
	memory = must(aligned_alloc(alignment, size));
	allocator->outstanding++;
	return memset(memory, 0, size);
}

static void release(struct ibv_pd *pd, void *context, void *memory, uint64_t type)
{
	((struct allocator *)context)->outstanding--;
	free(memory);
}

TEST(parent_domain_with_an_allocator)
{
	struct ibv_srq_init_attr init = { .attr = { 1, 1 } };
	struct nic *nic = nic_open(0);
	struct allocator allocator;
	struct nic child = below(nic, (struct ibv_parent_domain_init_attr){
		.comp_mask = IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT,
		.alloc = allocate,
		.free = release,
		.pd_context = &allocator,
	});

	for (int mode = SERVE; mode <= DEFER; mode++) {
		allocator = (struct allocator){ mode };
		EXPECT_TRUE(carries_data(nic, &child));
		EXPECT_GT(allocator.calls, 0);
		EXPECT_EQ(0, allocator.outstanding);
	}
	allocator.mode = REFUSE;
	EXPECT_REFUSED(ENOMEM, ibv_create_srq(child.pd, &init));
	EXPECT_EQ(0, ibv_dealloc_pd(child.pd));
}

#define THREADS		2
#define EACH		2000

static void *post_many(void *end)
{
	static int threads;
	int thread = __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);

	for (int i = 0; i < EACH; i++)
		post((struct end *)end, IBV_WR_RDMA_WRITE, .id = thread * EACH + i);
	return NULL;
}

TEST(threads_share_a_qp_without_a_thread_domain)
{
	struct rig r = rig_create(0, .cap.max_send_wr = THREADS * EACH);
	pthread_t thread[THREADS];
	int next[THREADS] = {};

	for (int i = 0; i < THREADS; i++)
		must_0(pthread_create(&thread[i], NULL, post_many, r.a));
	for (int i = 0; i < THREADS * EACH; i++) {
		uint64_t id = wait_ok(r.a->send_cq).wr_id;

		ASSERT_LT(id, THREADS * EACH);
		ASSERT_EQ(next[id / EACH]++, id % EACH);
	}
	for (int i = 0; i < THREADS; i++)
		must_0(pthread_join(thread[i], NULL));
}

TEST_HARNESS_MAIN
