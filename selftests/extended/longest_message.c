// SPDX-License-Identifier: GPL-2.0-only
/*
 * A message of 2 GiB arrives, and one that is a byte longer is refused. Needs
 * 3 GiB of memory.
 */
#include <sys/mman.h>

#include "lib/expect.h"

#define LONGEST		(1UL << 31)
/* Checking every byte would take minutes under emulation. */
#define STRIDE		4093

static uint8_t *map_sink(void)
{
	uint8_t *area = mmap(NULL, LONGEST + 1, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(area != MAP_FAILED);
	must_0(madvise(area, LONGEST + 1, MADV_HUGEPAGE));
	return area;
}

/* From the end, which lands last. Clears what it looks at. */
static bool arrived(const uint8_t *source, uint8_t *sink)
{
	for (ssize_t at = LONGEST - 1; at >= 0; at -= STRIDE) {
		if (sink[at] != source[at % REPEAT_BYTES])
			return false;
		sink[at] = 0;
	}
	return !sink[LONGEST];
}

static enum ibv_wc_status finished(struct ibv_cq *cq, uint32_t *byte_len)
{
	struct ibv_wc wc;

	while (!ibv_poll_cq(cq, 1, &wc))
		usleep(1000);
	*byte_len = wc.byte_len;
	return wc.status;
}

/* At the smallest MTU, it takes half of all PSNs. */
static const struct {
	enum ibv_wr_opcode opcode;
	int peer;
	enum ibv_mtu mtu;
} cases[] = {
	{ IBV_WR_SEND, 0, IBV_MTU_256 },
	{ IBV_WR_RDMA_READ, 0, IBV_MTU_256 },
	{ IBV_WR_RDMA_WRITE_WITH_IMM, 1, IBV_MTU_4096 },
};

FIXTURE(longest) {
	uint8_t *source, *sink;
};

FIXTURE_SETUP(longest)
{
	self->source = map_repeating(LONGEST + 1);
	self->sink = map_sink();
}

FIXTURE_TEARDOWN(longest)
{
}

TEST_F_TIMEOUT(longest, and_one_byte_more, 600)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct rig r = rig_create(cases[i].peer, .mtu = cases[i].mtu);
		bool read = cases[i].opcode == IBV_WR_RDMA_READ;
		struct buf local = buf_register(r.a->nic, read ? self->sink : self->source,
						LONGEST + 1, ACCESS_RELAXED);
		struct buf remote = buf_register(r.b->nic, read ? self->source : self->sink,
						 LONGEST + 1, ACCESS_RELAXED);
		uint32_t byte_len;

		ASSERT_EQ(LONGEST, port_attr(r.a->nic).max_msg_sz);
		post_recv(r.b, 0, remote);
		post(r.a, cases[i].opcode, .local = slice(local, 0, LONGEST),
		     .remote = remote);
		ASSERT_EQ(IBV_WC_SUCCESS, finished(r.a->send_cq, &byte_len));
		EXPECT_EQ(LONGEST, read ? byte_len : wait_ok(r.b->recv_cq).byte_len);
		EXPECT_TRUE(arrived(self->source, self->sink))
			TH_LOG("case %zu", i);

		post(r.a, cases[i].opcode, .local = local, .remote = remote);
		EXPECT_STATUS(IBV_WC_LOC_LEN_ERR, r.a->send_cq);
		EXPECT_EQ(IBV_QPS_RTS, end_state(r.b));
	}
}

TEST_HARNESS_MAIN
