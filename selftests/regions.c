// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory regions: their addresses, their pages, and changing them.
 */
#include <sys/mman.h>

#include "lib/expect.h"

#define PAGE		4096UL
#define NR_HUGEPAGES	"/proc/sys/vm/nr_hugepages"

/* What the device calls the memory of @mr, from @iova on. */
static struct buf named(struct ibv_mr *mr, uint64_t iova)
{
	return (struct buf){ (uint8_t *)iova, mr->length, mr->lkey, mr->rkey, mr };
}

static enum ibv_wc_status write_to(struct rig r, struct buf to)
{
	return rig_access(r, IBV_WR_RDMA_WRITE, to);
}

TEST(any_iova)
{
	const size_t offset = 100, len = 2 * PAGE;
	/* The kernel wants the same offset in the page as the memory has. */
	const uint64_t iovas[] = { offset, 0xdead00000000 + offset, -3 * PAGE + offset };
	struct rig r = rig_create(0);
	struct buf real = slice(r.remote, offset, len);

	for (size_t i = 0; i < ARRAY_SIZE(iovas); i++) {
		struct buf to = named(must(ibv_reg_mr_iova(r.b->nic->pd, real.data, len,
							   iovas[i], ACCESS_ALL)),
				      iovas[i]);

		ASSERT_EQ(IBV_WC_SUCCESS, write_to(r, to));
		EXPECT_TRUE(buf_matches(real, RIG_SEED));

		/* The local key goes by the same addresses. */
		memset(real.data, 0, len);
		post(r.b, IBV_WR_RDMA_READ, .local = to, .remote = r.local);
		wait_ok(r.b->send_cq);
		EXPECT_TRUE(buf_matches(real, RIG_SEED));

		memset(real.data, 0, len);
		EXPECT_EQ(IBV_WC_REM_ACCESS_ERR,
			  write_to(r, named(to.mr, (uintptr_t)real.data)));
		EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, write_to(r, named(to.mr, iovas[i] + 1)));
		EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, write_to(r, named(to.mr, -1)));
		EXPECT_TRUE(buf_is_zero(r.remote));
	}
	EXPECT_REFUSED(EINVAL, ibv_reg_mr_iova(r.b->nic->pd, real.data, len,
					       -PAGE + offset, ACCESS_ALL));
}

TEST(zero_based)
{
	struct rig r = rig_create(0);
	struct buf to = buf_register(r.b->nic, r.remote.data + 100, PAGE,
				     ACCESS_ALL | IBV_ACCESS_ZERO_BASED);

	ASSERT_EQ(IBV_WC_SUCCESS, write_to(r, named(to.mr, 0)));
	EXPECT_TRUE(buf_matches(to, RIG_SEED));
}

FIXTURE(huge) {
	char *pages;
};

FIXTURE_SETUP(huge)
{
	self->pages = read_file(NR_HUGEPAGES);
	ASSERT_EQ(0, write_file(NR_HUGEPAGES, "3"));
}

FIXTURE_TEARDOWN(huge)
{
	ASSERT_EQ(0, write_file(NR_HUGEPAGES, self->pages));
}

/* An iova that is out of step with the huge pages rules out their size. */
TEST_F(huge, pages)
{
	const size_t offset = HUGE_PAGE / 2 + 24, len = 2 * HUGE_PAGE;
	uint8_t *pages = mmap(NULL, 3 * HUGE_PAGE, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB, -1, 0);
	const uint64_t iovas[] = { (uintptr_t)pages + offset, 5 * PAGE + 24 };
	const size_t spots[] = { 0, HUGE_PAGE / 2 - PAGE, len - RIG_BYTES };
	struct rig r = rig_create(0);

	ASSERT_NE(MAP_FAILED, pages);
	for (size_t i = 0; i < ARRAY_SIZE(iovas); i++) {
		struct ibv_mr *mr = must(ibv_reg_mr_iova(r.b->nic->pd, pages + offset,
							 len, iovas[i], ACCESS_ALL));

		for (size_t j = 0; j < ARRAY_SIZE(spots); j++) {
			struct buf real = { pages + offset + spots[j], RIG_BYTES };

			ASSERT_EQ(IBV_WC_SUCCESS,
				  write_to(r, slice(named(mr, iovas[i]), spots[j],
						    RIG_BYTES)));
			EXPECT_TRUE(buf_matches(real, RIG_SEED));
			memset(real.data, 0, real.len);
		}
		ASSERT_EQ(0, ibv_dereg_mr(mr));
	}
	ASSERT_EQ(0, munmap(pages, 3 * HUGE_PAGE));
}

static struct buf current(struct ibv_mr *mr)
{
	return named(mr, (uintptr_t)mr->addr);
}

TEST(rereg_changes_what_is_asked_and_no_more)
{
	struct rig r = rig_create(0), other = r;
	struct buf first = buf_register(r.b->nic, r.remote.data, 100, ACCESS_ALL);
	struct buf second = slice(r.remote, PAGE + 1, 2 * PAGE);
	struct nic other_nic = *r.b->nic;
	struct ibv_mr *mr = first.mr;

	ASSERT_EQ(0, ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_TRANSLATION, NULL,
				  second.data, second.len, 0));
	EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, write_to(r, first));
	ASSERT_EQ(IBV_WC_SUCCESS, write_to(r, current(mr)));
	EXPECT_TRUE(buf_matches(second, RIG_SEED));

	other_nic.pd = must(ibv_alloc_pd(other_nic.ctx));
	other.a = end_create(r.a->nic);
	other.b = end_create(&other_nic);
	rig_connect(other);
	ASSERT_EQ(0, ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_PD, other_nic.pd, NULL, 0, 0));
	memset(second.data, 0, second.len);
	EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, write_to(r, current(mr)));
	EXPECT_EQ(IBV_WC_SUCCESS, write_to(other, current(mr)));
	EXPECT_TRUE(buf_matches(second, RIG_SEED));

	ASSERT_EQ(0, ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
				  IBV_ACCESS_REMOTE_READ));
	EXPECT_EQ(IBV_WC_REM_ACCESS_ERR, write_to(other, current(mr)));

	end_destroy(other.b);
	EXPECT_EQ(EBUSY, ibv_dealloc_pd(other_nic.pd));
	EXPECT_EQ(0, ibv_dereg_mr(mr));
	EXPECT_EQ(0, ibv_dealloc_pd(other_nic.pd));
}

/* Pages that were pinned for reading may be shared ones, such as the zero page. */
TEST(rereg_for_writing_pins_afresh)
{
	struct rig r = rig_create(0);
	struct buf buf = buf_alloc(r.b->nic, RIG_BYTES, 0);

	ASSERT_EQ(0, ibv_rereg_mr(buf.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
				  ACCESS_ALL));
	ASSERT_EQ(IBV_WC_SUCCESS, write_to(r, current(buf.mr)));
	EXPECT_TRUE(buf_matches(buf, RIG_SEED));

	buf = buf_alloc(r.b->nic, PAGE, 0);
	ASSERT_EQ(0, mprotect(buf.data, PAGE, PROT_READ));
	EXPECT_NE(0, ibv_rereg_mr(buf.mr, IBV_REREG_MR_CHANGE_ACCESS, NULL, NULL, 0,
				  ACCESS_ALL));
	EXPECT_EQ(0, ibv_dereg_mr(buf.mr));
}

TEST(refusals)
{
	uint8_t *page = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS,
			     -1, 0);
	struct ibv_pd *pd = nic_open(0)->pd;

	ASSERT_EQ(0, munmap(page + PAGE, PAGE));
	EXPECT_NE(NULL, ibv_reg_mr(pd, page, PAGE, IBV_ACCESS_REMOTE_READ));
	EXPECT_REFUSED(EFAULT, ibv_reg_mr(pd, page, PAGE + 1, 0));
	EXPECT_REFUSED(EFAULT, ibv_reg_mr(pd, page, PAGE, IBV_ACCESS_LOCAL_WRITE));
	EXPECT_REFUSED(EINVAL, ibv_reg_mr(pd, &pd, 1, IBV_ACCESS_REMOTE_WRITE));
	EXPECT_REFUSED(EINVAL, ibv_reg_mr(pd, &pd, 1, IBV_ACCESS_REMOTE_ATOMIC));
}

TEST_HARNESS_MAIN
