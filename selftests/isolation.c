// SPDX-License-Identifier: GPL-2.0-only
/*
 * An unprivileged process misuses its rings, its doorbell page, and the keys and
 * queue numbers of a victim. Meanwhile the victim runs checked traffic, and keeps
 * a quiet connection that must be found as it was left.
 */
#include <sys/mman.h>

#include "abi/ronic_queues.h"
#include "abi/ronic_regs.h"
#include "lib/expect.h"
#include "lib/flow.h"
#include "lib/stranger.h"
#include "lib/uverbs.h"

#define BYTES		4096
#define SECRET		0xa5
#define OPERATIONS	200
#define ROUNDS		60
#define DEPTH		8
#define QUEUES		32
#define GSI_QPN		1
#define GSI_QKEY	0x80010000

/* What the stranger knows. Its own memory is at the same addresses. */
static struct victim {
	struct address quiet;
	uint32_t psn;		/* that the quiet end expects */
	struct buf region, window;
	uint32_t first_cqn, busy_qpn, busy_key;
	bool ready;
} *victim;

static struct nic *nic;		/* the stranger's */
static struct buf own;
static unsigned short seed[3];

static uint32_t pick(uint32_t choices)
{
	return nrand48(seed) % choices;
}

static uint32_t tempting_word(void)
{
	const uint32_t words[] = {
		victim->region.lkey, victim->window.rkey, victim->quiet.qpn,
		victim->busy_key, victim->busy_qpn, GSI_QPN, GSI_QKEY, own.lkey,
		RONIC_FIRST_POSITION + pick(2 * DEPTH), pick(RONIC_NUM_OPS),
		0, UINT32_MAX, jrand48(seed),
	};

	return words[pick(ARRAY_SIZE(words))];
}

static void scribble_on_rings(const struct rings *rings, int count)
{
	while (count--) {
		struct buf ring = rings->ring[pick(rings->count)];
		size_t at = pick(8) ? pick(ring.len) : 0;

		if (pick(3))
			((uint32_t *)ring.data)[at / 4] = tempting_word();
		else
			ring.data[at] ^= 1 << pick(8);
	}
}

static void scribble_on_page(uint8_t *page, uint32_t qpn)
{
	const uint8_t noise[16] = { tempting_word(), tempting_word() };
	size_t len = 1 << pick(5), at = pick(RONIC_PAGE_SIZE - len);
	uint8_t sink[16];

	doorbell_ring(page, 8 * pick(5), pick(4) ? tempting_word() : qpn,
		      tempting_word());
	memcpy(page + at, noise, len);
	memcpy(sink, page + at, len);
	asm volatile("" : : "r"(sink) : "memory");
}

/* Good requests wait in a drained queue, to be spoilt before the device sees them. */
static void scribble_round(uint8_t *page, enum ibv_qp_type type, bool shared)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_SEND, IBV_WR_SEND_WITH_IMM, IBV_WR_RDMA_WRITE,
		IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD,
	};
	int choices = type == IBV_QPT_RC ? 5 : type == IBV_QPT_UC ? 3 : 2;
	struct ibv_srq_init_attr srq = { .attr = { DEPTH, 1 } };
	struct rings rings = {};
	struct nic *shown = nic_showing_rings(nic, &rings);
	struct ibv_cq *cq = cq_showing_ring(shown, 2 * DEPTH);
	struct end *end = end_create(shown, .type = type, .cap = { DEPTH, DEPTH },
				     .send_cq = cq, .recv_cq = cq,
				     .srq = shared ? must(ibv_create_srq(shown->pd, &srq)) : NULL);

	end_connect(end, end_address(end));
	end_set_state(end, IBV_QPS_SQD);
	for (int i = 0; i < DEPTH; i++) {
		post_recv(end, i, own);
		post(end, opcodes[pick(choices)], .local = slice(own, 0, 8 << pick(8)),
		     .remote = own);
	}
	scribble_on_rings(&rings, 4 << pick(5));
	end_set_state(end, IBV_QPS_RTS);

	for (int i = 0; i < 20; i++) {
		scribble_on_page(page, end->qp->qp_num);
		scribble_on_rings(&rings, 4);
	}
}

/* The process ends with all of it in place: the provider would trust the rings. */
static void scribble(void)
{
	static const enum ibv_qp_type types[] = { IBV_QPT_RC, IBV_QPT_UC, IBV_QPT_UD };
	uint8_t *page = uverbs_map_doorbells(nic->ctx->cmd_fd);

	for (int i = 0; i < ROUNDS; i++)
		scribble_round(page, types[i % 3], i % 2);
}

static void must_fail(struct ibv_cq *cq, enum ibv_wc_status expected)
{
	enum ibv_wc_status status = wait_wc(cq).status;

	if (status != expected)
		fail("got '%s', not '%s'", ibv_wc_status_str(status),
		     ibv_wc_status_str(expected));
}

static void request_fails(struct work work, enum ibv_wc_status expected)
{
	struct pair pair = pair_create(nic, nic);

	post_recv(pair.b, 0, own);
	must_0(try_post(pair.a, work));
	must_fail(pair.a->send_cq, expected);
}

static void use_keys_for_data(void)
{
	static const enum ibv_wr_opcode opcodes[] = {
		IBV_WR_RDMA_WRITE, IBV_WR_RDMA_READ, IBV_WR_ATOMIC_FETCH_AND_ADD,
	};
	struct pair pair = pair_create(nic, nic);
	struct buf word = slice(own, 0, 8);

	for (size_t i = 0; i < ARRAY_SIZE(opcodes); i++) {
		request_fails((struct work){ opcodes[i], 0, slice(victim->region, 0, 8), own },
			      IBV_WC_LOC_PROT_ERR);
		request_fails((struct work){ opcodes[i], 0, word, victim->region },
			      IBV_WC_REM_ACCESS_ERR);
		request_fails((struct work){ opcodes[i], 0, word, victim->window },
			      IBV_WC_REM_ACCESS_ERR);
	}

	post_recv(pair.b, 0, victim->region);
	post(pair.a, IBV_WR_SEND, .local = word);
	must_fail(pair.b->recv_cq, IBV_WC_LOC_PROT_ERR);
}

static void change_keys(void)
{
	struct ibv_mw *mw = must(ibv_alloc_mw(nic->pd, IBV_MW_TYPE_2));
	struct ibv_mr mr = *own.mr;
	struct buf foreign = own;
	struct pair pair;

	pair = pair_create(nic, nic);
	post_invalidate(pair.a, (struct work){ IBV_WR_LOCAL_INV }, victim->window.rkey);
	must_fail(pair.a->send_cq, IBV_WC_MW_BIND_ERR);

	pair = pair_create(nic, nic);
	post_recv(pair.b, 0, own);
	post_invalidate(pair.a, (struct work){ IBV_WR_SEND_WITH_INV }, victim->window.rkey);
	must_fail(pair.a->send_cq, IBV_WC_REM_ACCESS_ERR);

	pair = pair_create(nic, nic);
	mr.lkey = victim->region.lkey;
	foreign.mr = &mr;
	post_bind(pair.a, mw, foreign, IBV_ACCESS_REMOTE_READ);
	must_fail(pair.a->send_cq, IBV_WC_MW_BIND_ERR);

	pair = pair_create(nic, nic);
	mw->rkey = victim->window.rkey;
	post_bind(pair.a, mw, own, IBV_ACCESS_REMOTE_READ);
	must_fail(pair.a->send_cq, IBV_WC_MW_BIND_ERR);
}

/* The first key of all is the kernel's for its MADs, and reaches all of memory. */
static void guess_the_kernels_key(void)
{
	struct end *end = end_create(nic, .type = IBV_QPT_UD);

	end_connect(end, end_address(end));
	for (uint32_t low = 0; low < 1 << RONIC_KEY_INDEX_SHIFT; low++) {
		post(end, IBV_WR_SEND,
		     .local = { (void *)0x100000, 8, 1 << RONIC_KEY_INDEX_SHIFT | low });
		must_fail(end->send_cq, IBV_WC_LOC_PROT_ERR);
		end_set_state(end, IBV_QPS_RTS);
	}
}

static void use_keys(void)
{
	use_keys_for_data();
	change_keys();
	guess_the_kernels_key();
}

static void ring_all(uint8_t *page, uint32_t queue)
{
	doorbell_ring(page, RONIC_DB_SEND, queue, RONIC_FIRST_POSITION + 1);
	doorbell_ring(page, RONIC_DB_SEND, queue, 12345);
	doorbell_ring(page, RONIC_DB_RECV, queue, 0);
	doorbell_ring(page, RONIC_DB_ARM_CQ, queue, RONIC_ARM_ANY);
	doorbell_ring(page, RONIC_DB_ARM_EQ, queue, RONIC_FIRST_POSITION);
}

/* The kernel's queues have the first numbers of all. */
static void ring_doorbells(void)
{
	uint8_t *page = uverbs_map_doorbells(nic->ctx->cmd_fd);

	for (uint32_t i = 0; i < QUEUES; i++) {
		ring_all(page, i);
		ring_all(page, victim->busy_qpn);
		ring_all(page, victim->first_cqn + i);
	}
	ring_all(page, victim->quiet.qpn);
}

/* Only the PSN keeps a connection's packets from those of a third QP. */
static void send_to_queue_numbers(void)
{
	struct end *datagrams = end_create(nic, .type = IBV_QPT_UD);
	const uint32_t targets[] = { GSI_QPN, victim->quiet.qpn, victim->busy_qpn };
	struct ibv_send_wr wr, *bad;
	struct ibv_sge sge;

	end_connect(datagrams, victim->quiet);
	must(try_modify(datagrams, IBV_QP_QKEY, .qkey = GSI_QKEY) == EPERM);
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		work_to_wr(datagrams, (struct work){ IBV_WR_SEND, 0, slice(own, 0, 256) },
			   &wr, &sge);
		wr.wr.ud.remote_qpn = targets[i];
		wr.wr.ud.remote_qkey = GSI_QKEY;
		must_0(ibv_post_send(datagrams->qp, &wr, &bad));
		wait_ok(datagrams->send_cq);
	}

	for (int side = -1; side <= 1; side += 2) {
		struct end *end = end_create(nic);

		end_to_init(end);
		end_to_rtr(end, victim->quiet);
		modify(end, IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT |
		       IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC,
		       .qp_state = IBV_QPS_RTS, .timeout = 8, .max_rd_atomic = 1,
		       .sq_psn = (victim->psn + side * 1000) & 0xffffff);
		post(end, IBV_WR_RDMA_WRITE, .local = own, .remote = victim->region);
		must_fail(end->send_cq, IBV_WC_RETRY_EXC_ERR);
	}
}

FIXTURE(stranger) {};

FIXTURE_VARIANT(stranger) {
	void (*act)(void);
	/* Shows that the device saw it, and said no. */
	const char *counter;
	int at_least;
};

FIXTURE_VARIANT_ADD(stranger, scribbles) { scribble, "guest_errors", 20 * ROUNDS };
FIXTURE_VARIANT_ADD(stranger, uses_keys) { use_keys, "guest_errors", 256 };
FIXTURE_VARIANT_ADD(stranger, rings_doorbells) {
	ring_doorbells, "guest_errors", 5 * (3 * QUEUES + 1)
};

FIXTURE_VARIANT_ADD(stranger, sends_to_queue_numbers) {
	send_to_queue_numbers, "rx_misaddressed", 3
};

FIXTURE_SETUP(stranger)
{
	victim = mmap(NULL, sizeof(*victim), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	ASSERT_NE(MAP_FAILED, victim);
	seed[1] = atoll(setting_get(&(struct nic){ "ronic0" }, "seed"));
}

FIXTURE_TEARDOWN(stranger)
{
}

static pid_t start_stranger(void (*act)(void), void *memory)
{
	uint64_t secret;
	pid_t child = fork();

	must(child >= 0);
	if (child)
		return child;

	become_stranger();
	nic = nic_open(0);
	own = buf_register(nic, memory, BYTES, ACCESS_ALL | IBV_ACCESS_MW_BIND);
	wait_until(__atomic_load_n(&victim->ready, __ATOMIC_ACQUIRE));
	act();

	memset(&secret, SECRET, sizeof(secret));
	must(!memmem(own.data, own.len, &secret, sizeof(secret)));
	_exit(0);
}

static void run_traffic(const struct nic *nic)
{
	struct flow *flows[] = {
		flow_create(nic, IBV_MTU_1024, OPERATIONS),
		flow_create(nic, IBV_MTU_1024, OPERATIONS),
	};

	flow_connect(flows[0], flow_card(flows[1]), 0);
	flow_connect(flows[1], flow_card(flows[0]), 0);
	victim->busy_qpn = flow_card(flows[0]).address.qpn;
	victim->busy_key = flow_card(flows[0]).target.rkey;
	__atomic_store_n(&victim->ready, true, __ATOMIC_RELEASE);
	flows_run(flows, 2);
	flows_finish(flows, 2);
}

/* The verbs do not tell a CQ's number, but the next CQs get those after this. */
static uint32_t spend_cq_number(const struct nic *nic)
{
	struct cq_response response;

	must_0(uverbs_create_cq(nic->ctx->cmd_fd, cq_request(), &response));
	return response.driver.cqn;
}

static bool is_secret(struct buf buf)
{
	return *buf.data == SECRET && !memcmp(buf.data, buf.data + 1, buf.len - 1);
}

TEST_F_TIMEOUT(stranger, and_harms_only_itself, 120)
{
	static uint8_t memory[BYTES] __attribute__((__aligned__(BYTES)));
	pid_t stranger = start_stranger(variant->act, memory);
	struct nic *home = nic_open(0);
	struct ibv_comp_channel *channel = must(ibv_create_comp_channel(home->ctx));
	uint32_t first_cqn = spend_cq_number(home);
	struct ibv_cq *cq = must(ibv_create_cq(home->ctx, DEPTH, NULL, channel, 0));
	struct pair quiet = pair_connect(end_create(home), end_create(home, .recv_cq = cq));
	struct buf copy = buf_alloc(home, BYTES, ACCESS_ALL);
	uint64_t before = counter(home, variant->counter);
	int status;

	memset(memory, SECRET, BYTES);
	victim->region = buf_register(home, memory, BYTES, ACCESS_ALL | IBV_ACCESS_MW_BIND);
	victim->window = post_bind(quiet.b, must(ibv_alloc_mw(home->pd, IBV_MW_TYPE_2)),
				   victim->region, ACCESS_ALL & ~IBV_ACCESS_LOCAL_WRITE);
	wait_ok(quiet.b->send_cq);
	post_recv(quiet.b, 7, victim->region);
	victim->quiet = end_address(quiet.b);
	victim->first_cqn = first_cqn;
	victim->psn = end_query(quiet.b).rq_psn;

	do {
		run_traffic(home);
	} while (!waitpid(stranger, &status, WNOHANG));
	EXPECT_EQ(0, status);
	EXPECT_LE(before + variant->at_least, counter(home, variant->counter));

	EXPECT_TRUE(is_secret(victim->region));
	EXPECT_TRUE(cq_is_empty(cq) && cq_is_empty(quiet.b->send_cq));
	post(quiet.a, IBV_WR_RDMA_READ, .local = copy, .remote = victim->window);
	wait_ok(quiet.a->send_cq);
	EXPECT_TRUE(is_secret(copy));
	post(quiet.a, IBV_WR_SEND);
	EXPECT_WC(IBV_WC_SUCCESS, 7, cq);

	EXPECT_NO_EVENT(home);
	sync_cq_events(home, 0);
	EXPECT_FALSE(readable(channel->fd))
		TH_LOG("somebody has armed the CQ");
}

TEST_HARNESS_MAIN
