// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the kernel and the device hand to an unprivileged process holds nothing
 * of theirs or of an earlier process, and gives no way to memory that is not its own.
 */
#include <fcntl.h>
#include <sys/mman.h>

#include "abi/ronic_queues.h"
#include "abi/ronic_regs.h"
#include "lib/expect.h"
#include "lib/stranger.h"
#include "lib/uverbs.h"

#define PAGE		RONIC_PAGE_SIZE
#define POISON		0xee

#define is_zero(object)	buf_is_zero((struct buf){ (void *)&(object), sizeof(object) })

FIXTURE(exposure) {
	struct nic *nic;
	int fd;
};

/* Another's traffic leaves something to find. */
FIXTURE_SETUP(exposure)
{
	struct rig r = rig_create(0);

	post_recv(r.b, 1, r.remote);
	post(r.a, IBV_WR_SEND_WITH_IMM, .local = r.local, .imm = UINT32_MAX);
	wait_ok(r.b->recv_cq);
	pair_destroy((struct pair){ r.a, r.b });

	become_stranger();
	self->nic = nic_open(0);
	self->fd = self->nic->ctx->cmd_fd;
}

FIXTURE_TEARDOWN(exposure)
{
}

static bool maps(int fd, size_t len, int flags, off_t offset)
{
	return mmap(NULL, len, PROT_READ | PROT_WRITE, flags, fd, offset) != MAP_FAILED;
}

TEST_F(exposure, only_one_page_can_be_mapped)
{
	void *page = uverbs_map_doorbells(self->fd);

	for (off_t offset = PAGE; offset < 16 * PAGE; offset += PAGE)
		EXPECT_REFUSED(EINVAL, maps(self->fd, PAGE, MAP_SHARED, offset));
	for (int bit = 16; bit < 63; bit++)
		EXPECT_REFUSED(EINVAL, maps(self->fd, PAGE, MAP_SHARED, 1L << bit));
	EXPECT_REFUSED(EINVAL, maps(self->fd, 2 * PAGE, MAP_SHARED, 0));
	EXPECT_REFUSED(EINVAL, maps(self->fd, PAGE, MAP_PRIVATE, 0));
	EXPECT_EQ(MAP_FAILED, mremap(page, PAGE, 2 * PAGE, MREMAP_MAYMOVE));
	EXPECT_REFUSED(EFAULT, ibv_reg_mr(self->nic->pd, page, PAGE, 0));
}

TEST_F(exposure, doorbell_page_shows_only_the_clock)
{
	const uint64_t *page = uverbs_map_doorbells(self->fd);

	for (int at = 0; at < PAGE; at += sizeof(*page))
		ASSERT_EQ(at == RONIC_DB_CLOCK,
			  !!__atomic_load_n(page + at / sizeof(*page), __ATOMIC_RELAXED));
}

TEST_F(exposure, mapping_of_a_closed_context_reaches_no_new_one)
{
	int fd = uverbs_open(self->nic);
	void *page = uverbs_map_doorbells(fd);
	struct rig r;

	close(fd);
	r = rig_create(0);
	doorbell_ring(page, RONIC_DB_SEND, r.a->qp->qp_num, 12345);
	EXPECT_EQ(IBV_QPS_RTS, end_state(r.a));

	/* Its own page does. */
	page = uverbs_map_doorbells(r.a->nic->ctx->cmd_fd);
	doorbell_ring(page, RONIC_DB_SEND, r.a->qp->qp_num, 12345);
	EXPECT_EQ(IBV_QPS_ERR, end_state(r.a));
}

TEST_F(exposure, read_only_file_stays_so)
{
	const int writing[] = { IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_MW_BIND, ACCESS_ALL };
	void *file = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, open("/etc/passwd", O_RDONLY), 0);
	struct ibv_mr *mr = buf_register(self->nic, file, PAGE, IBV_ACCESS_REMOTE_READ).mr;
	struct cq_request request = cq_request();

	for (size_t i = 0; i < ARRAY_SIZE(writing); i++) {
		EXPECT_REFUSED(EFAULT, ibv_reg_mr(self->nic->pd, file, PAGE, writing[i]));
		EXPECT_REFUSED(EFAULT, !ibv_rereg_mr(mr, IBV_REREG_MR_CHANGE_ACCESS, NULL,
						     NULL, 0, writing[i]));
	}
	request.driver.ring.addr = (uintptr_t)file;
	EXPECT_EQ(EFAULT, uverbs_create_cq(self->fd, request, &(struct cq_response){}));
}

#define EXPECT_BAD_CQ(error, field, value) do {				\
	struct cq_request __request = cq_request();			\
	struct cq_response __response;					\
									\
	__request.field = (value);					\
	EXPECT_EQ(error, uverbs_create_cq(self->fd, __request, &__response)); \
} while (0)

TEST_F(exposure, requests_are_checked)
{
	EXPECT_BAD_CQ(0, beyond, 0);
	EXPECT_BAD_CQ(EOPNOTSUPP, beyond, 1);
	EXPECT_BAD_CQ(EOPNOTSUPP, driver.reserved, 1);
	EXPECT_BAD_CQ(EINVAL, driver.depth, 2);
	EXPECT_BAD_CQ(EINVAL, driver.ring.log_slots, 32);
	EXPECT_BAD_CQ(EINVAL, driver.ring.entry_size, 16);
	EXPECT_BAD_CQ(EINVAL, driver.ring.addr, cq_request().driver.ring.addr + 8);
	EXPECT_BAD_CQ(EFAULT, driver.ring.addr, 0);
	EXPECT_BAD_CQ(EFAULT, driver.ring.addr, 0xffffffff81000000);
	EXPECT_EQ(EFAULT, uverbs_create_cq(self->fd, cq_request(), (void *)PAGE));
}

/* The driver's own data path is for queues that have rings in the kernel. */
TEST_F(exposure, kernel_does_not_post_or_poll_for_a_process)
{
	static const uint32_t commands[] = {
		IB_USER_VERBS_CMD_POLL_CQ, IB_USER_VERBS_CMD_PEEK_CQ,
		IB_USER_VERBS_CMD_REQ_NOTIFY_CQ, IB_USER_VERBS_CMD_POST_SEND,
		IB_USER_VERBS_CMD_POST_RECV, IB_USER_VERBS_CMD_POST_SRQ_RECV,
	};
	uint64_t response[8], request[8] = { (uintptr_t)response };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		EXPECT_EQ(EOPNOTSUPP, uverbs_write(self->fd, commands[i], request,
						   sizeof(request), sizeof(response)));
}

TEST_F(exposure, responses_have_no_stale_bytes)
{
	struct end *end = end_create(self->nic);
	struct ibv_qp_attr attr = end_query(end);
	struct cq_response response;

	memset(&response, POISON, sizeof(response));
	ASSERT_EQ(0, uverbs_create_cq(self->fd, cq_request(), &response));
	EXPECT_EQ(0, response.driver.reserved);
	EXPECT_EQ(0x0101010101010101UL * POISON, response.beyond);

	EXPECT_EQ(0, attr.qkey | attr.rq_psn | attr.sq_psn | attr.dest_qp_num);
	EXPECT_EQ(0, attr.qp_access_flags | attr.timeout | attr.retry_cnt);
	EXPECT_TRUE(is_zero(attr.ah_attr.grh.dgid));
}

/* A datagram's completions have the most fields, and its GRH has a gap. */
TEST_F(exposure, completions_and_headers_have_no_stale_bytes)
{
	struct rings rings = {};
	struct ibv_cq *cq = cq_showing_ring(nic_showing_rings(self->nic, &rings), 2);
	struct end *end = end_create(self->nic, .type = IBV_QPT_UD, .send_cq = cq,
				     .recv_cq = cq);
	const struct ronic_cqe *cqe = (void *)rings.ring->data + sizeof(struct ronic_ring_header);
	struct buf buf = buf_alloc(self->nic, PAGE, ACCESS_ALL);

	memset(buf.data, POISON, PAGE);
	end_connect(end, end_address(end));
	post_recv(end, 0, buf);
	post(end, IBV_WR_SEND, .local = slice(buf, PAGE - 1, 1));
	wait_ok(cq);
	wait_ok(cq);

	for (int i = 0; i < 2; i++, cqe++) {
		EXPECT_EQ(end->qp->qp_num, cqe->qpn);
		EXPECT_EQ(0, cqe->timestamp | cqe->imm);
		EXPECT_TRUE(is_zero(cqe->reserved));
		EXPECT_EQ(cqe->opcode == RONIC_OP_SEND, is_zero(cqe->smac));
	}
	EXPECT_TRUE(buf_is_zero(slice(buf, 0, GRH_SIZE / 2)));
	/* On the wire, its one byte is padded to four. */
	for (int at = GRH_SIZE; at < GRH_SIZE + 4; at++)
		EXPECT_EQ(POISON, buf.data[at]);
}

TEST_HARNESS_MAIN
