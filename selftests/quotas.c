// SPDX-License-Identifier: GPL-2.0-only
/*
 * What holds an unprivileged user back: the limit on locked memory, and the rdma
 * cgroup.
 */
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "lib/expect.h"
#include "lib/objects.h"
#include "lib/stranger.h"
#include "lib/uverbs.h"

#define LOCKED		(256 << 10)
#define TOO_DEEP	32768
#define CGROUPS		"/sys/fs/cgroup"
#define CGROUP		CGROUPS "/ronic-quotas"
#define HANDLES		2
#define OBJECTS		16

/* Creates objects until one is refused, but never more than @most. */
static int take_all(const struct kind *kind, const struct stock *stock,
		    void **objects, int most)
{
	int count = 0;

	while ((objects[count] = kind->create(stock)))
		must(++count <= most);
	return count;
}

static void give_back(const struct kind *kind, void **objects, int count)
{
	while (count--)
		must_0(kind->destroy(objects[count]));
}

static struct stock stock_under_memlock(void)
{
	must_0(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){ LOCKED, LOCKED }));
	become_stranger();
	return stock_open();
}

TEST(memlock_counts_every_ring_and_region)
{
	const struct kind *kinds[] = { &kind_cq, &kind_qp, &kind_srq, &kind_mr };
	struct stock stock = stock_under_memlock();
	const size_t page = getpagesize(), before = pinned_bytes();
	void *objects[LOCKED / page + 1];

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		int count = take_all(kinds[i], &stock, objects, LOCKED / page);

		EXPECT_EQ(ENOMEM, errno);
		EXPECT_LE(pinned_bytes(), LOCKED);
		/* A QP has two rings, and either may lie across two pages. */
		EXPECT_GT(pinned_bytes(), LOCKED - 4 * page);
		give_back(kinds[i], objects, count);
		EXPECT_EQ(before, pinned_bytes());
	}
}

TEST(memlock_stops_growth)
{
	struct stock stock = stock_under_memlock();
	struct ibv_srq *srq = must(kind_srq.create(&stock));
	size_t before = pinned_bytes();

	EXPECT_EQ(ENOMEM, ibv_resize_cq(stock.cq, TOO_DEEP));
	EXPECT_EQ(ENOMEM, ibv_modify_srq(srq, &(struct ibv_srq_attr){ TOO_DEEP },
					 IBV_SRQ_MAX_WR));
	EXPECT_REFUSED(ENOMEM, !ibv_rereg_mr(stock.buf.mr, IBV_REREG_MR_CHANGE_TRANSLATION,
					     NULL, must(malloc(LOCKED)), LOCKED, 0));
	EXPECT_EQ(before, pinned_bytes());
}

FIXTURE(cgroup) {};

FIXTURE_SETUP(cgroup)
{
	must_0(write_file(CGROUPS "/cgroup.subtree_control", "+rdma"));
	must_0(mkdir(CGROUP, 0755));
	must_0(write_file(CGROUP "/rdma.max",
			  format("ronic0 hca_handle=%d hca_object=%d", HANDLES, OBJECTS)));
}

/* Linux 6.12 oopses at the NIC's removal if a cgroup went with its limits set. */
FIXTURE_TEARDOWN_PARENT(cgroup)
{
	must_0(write_file(CGROUP "/rdma.max", "ronic0 hca_handle=max hca_object=max"));
	wait_until(!rmdir(CGROUP));
}

static void join_cgroup(void)
{
	must_0(write_file(CGROUP "/cgroup.procs", "0"));
	become_stranger();
}

static bool is_charged(int handles, int objects)
{
	return strstr(read_file(CGROUP "/rdma.current"),
		      format("ronic0 hca_handle=%d hca_object=%d ", handles, objects));
}

TEST_F(cgroup, counts_every_kind_of_object)
{
	const struct kind *kinds[] = {
		&kind_pd, &kind_cq, &kind_qp, &kind_srq, &kind_mr, &kind_mw, &kind_ah,
	};
	const int stocked = 3;
	void *objects[OBJECTS + 1];
	struct stock stock;

	join_cgroup();
	stock = stock_open();
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		int count = take_all(kinds[i], &stock, objects, OBJECTS);

		EXPECT_EQ(EAGAIN, errno);
		EXPECT_EQ(OBJECTS - stocked, count);
		give_back(kinds[i], objects, count);
		EXPECT_TRUE(is_charged(1, stocked));
	}
	nic_close(stock.nic);
	EXPECT_TRUE(is_charged(0, 0));
}

/* Or a process could take every doorbell page by closing files that it has mapped. */
TEST_F(cgroup, counts_a_context_while_its_page_is_mapped)
{
	struct nic *nic;
	void *page;
	int fd;

	join_cgroup();
	nic = nic_open(0);
	fd = uverbs_open(nic);
	page = uverbs_map_doorbells(fd);
	close(fd);
	EXPECT_REFUSED(EAGAIN, ibv_open_device(nic->ctx->device));

	must_0(munmap(page, getpagesize()));
	EXPECT_NE(NULL, ibv_open_device(nic->ctx->device));
}

TEST_F(cgroup, leaves_the_rest_to_other_users)
{
	pid_t hog = fork();
	struct rig r;
	int status;

	ASSERT_LE(0, hog);
	if (!hog) {
		void *objects[OBJECTS + 1];
		struct stock stock;

		join_cgroup();
		stock = stock_open();
		take_all(&kind_qp, &stock, objects, OBJECTS);
		for (int i = 1; uverbs_open(stock.nic) >= 0; i++)
			must(i < HANDLES);
		raise(SIGSTOP);
		_exit(0);
	}

	ASSERT_EQ(hog, waitpid(hog, &status, WUNTRACED));
	ASSERT_TRUE(WIFSTOPPED(status));
	EXPECT_TRUE(is_charged(HANDLES, OBJECTS));
	r = rig_create(0);
	rig_settle(r);

	kill(hog, SIGKILL);
	waitpid(hog, NULL, 0);
	EXPECT_TRUE(is_charged(0, 0));
}

TEST_HARNESS_MAIN
