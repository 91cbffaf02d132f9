// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The reliable transport, on good and bad networks.
 */
#include "tests/rig.h"

#define LOG_DEPTH	5
#define DEPTH		(1U << LOG_DEPTH)
/* More than one burst, and more than one READ request. */
#define SLOT		(300U << 10)

#define BAD_NETWORK	"fault=loss=5%+duplicate=1%+reorder=1%"

struct end {
	struct rig *rig;
	struct rig_cq send_cq, recv_cq;
	struct rig_qp qp;
	struct rig_mr mr;	/* a slot for each request in flight, and a word */
};

struct scenario {
	const char *name;
	const char *settings;
	bool wire;
	enum rig_gid gid;
	enum ronic_mtu mtu;
	u32 operations;
};

struct operation {
	u8 opcode;
	u32 length;
	u64 adds_before;
};

static struct end a, b;

static void open_end(struct end *end, struct rig *rig)
{
	end->rig = rig;
	end->send_cq = rig_cq(rig, DEPTH);
	end->recv_cq = rig_cq(rig, DEPTH);
	end->qp = rig_qp(&end->send_cq, &end->recv_cq, RONIC_QP_RC, LOG_DEPTH);
	end->mr = rig_mr(rig, DEPTH * SLOT + sizeof(u64),
			 RIG_ACCESS | RONIC_ACCESS_RELAXED);
}

static void open_ends(const char *settings, bool wire)
{
	open_end(&a, rig_new(1, settings));
	open_end(&b, wire ? rig_new(2, settings) : a.rig);
	if (wire)
		rig_wire(a.rig, b.rig);
}

static void close_ends(void)
{
	if (b.rig != a.rig)
		rig_free(b.rig);
	rig_free(a.rig);
}

static void ready(struct end *end, struct end *peer, const struct scenario *how)
{
	struct ronic_qp_attr attr = rig_path(&peer->qp, how->gid);

	attr.mtu = how->mtu;
	rig_ready(&end->qp, attr);
}

static u8 *slot_of(struct end *end, u32 number)
{
	return end->mr.data + number % DEPTH * SLOT;
}

static bool is_received(u8 opcode)
{
	return opcode == RONIC_OP_SEND || opcode == RONIC_OP_SEND_IMM ||
	       opcode == RONIC_OP_WRITE_IMM;
}

static struct operation start(GRand *rand, u32 number, u64 *adds)
{
	static const u8 opcodes[] = {
		RONIC_OP_SEND, RONIC_OP_SEND_IMM, RONIC_OP_WRITE, RONIC_OP_WRITE_IMM,
		RONIC_OP_READ, RONIC_OP_READ, RONIC_OP_FETCH_ADD, RONIC_OP_FLUSH,
	};
	u32 offset = number % DEPTH * SLOT;
	u32 longest = g_rand_int(rand) % 200 ? 3000 : SLOT;
	struct operation op = {
		.opcode = opcodes[g_rand_int(rand) % G_N_ELEMENTS(opcodes)],
		.length = g_rand_int(rand) % 8 ? g_rand_int(rand) % longest : 0,
		.adds_before = *adds,
	};
	struct ronic_sqe sqe = {
		.opcode = op.opcode,
		.imm = number,
		.rdma = { b.mr.addr + offset, b.mr.key, .flush_type = RONIC_FLUSH_GLOBAL },
	};
	u8 *from = slot_of(op.opcode == RONIC_OP_READ ? &b : &a, number);

	for (u32 i = 0; i < op.length; i += 61)
		from[i] = g_rand_int(rand);
	if (op.opcode == RONIC_OP_FETCH_ADD) {
		sqe.rdma.addr = b.mr.addr + DEPTH * SLOT;
		sqe.rdma.operand = 1;
		op.length = sizeof(u64);
		++*adds;
	}
	/* Sometimes the receive is late, which takes an RNR NAK. */
	if (is_received(op.opcode) && number % 16)
		rig_post_recv(&b.qp, rig_sge(b.mr, offset, SLOT));
	rig_post(&a.qp, sqe, rig_sge(a.mr, offset, op.length));
	if (is_received(op.opcode) && !(number % 16)) {
		rig_run(a.rig, 300 * RONIC_US);
		rig_post_recv(&b.qp, rig_sge(b.mr, offset, SLOT));
	}
	return op;
}

static void finish(struct operation op, u32 number)
{
	struct ronic_cqe cqe = rig_wait(&a.send_cq);

	g_assert_cmpuint(cqe.status, ==, RONIC_WC_SUCCESS);
	g_assert_cmpuint(cqe.wqe, ==, RONIC_FIRST_POSITION + number);
	g_assert_cmpuint(cqe.opcode, ==, op.opcode);

	if (is_received(op.opcode)) {
		cqe = rig_wait(&b.recv_cq);
		g_assert_cmpuint(cqe.status, ==, RONIC_WC_SUCCESS);
		g_assert_cmpuint(cqe.byte_len, ==, op.length);
		g_assert_cmpuint(cqe.imm, ==, op.opcode == RONIC_OP_SEND ? 0 : number);
	} else if (op.opcode == RONIC_OP_WRITE) {
		/* The completion does not vouch for the other NIC's writes. */
		ronic_nic_reg_read(b.rig->nic, RONIC_REG_STATUS, 4);
	}

	if (op.opcode == RONIC_OP_FETCH_ADD)
		g_assert_cmpmem(slot_of(&a, number), 8, &op.adds_before, 8);
	else if (op.opcode != RONIC_OP_FLUSH)
		g_assert_cmpmem(slot_of(&a, number), op.length, slot_of(&b, number),
				op.length);
}

static void test_mixed(const void *data)
{
	const struct scenario *how = data;
	GRand *rand = g_rand_new_with_seed(how->mtu);
	struct operation ops[DEPTH];
	struct ronic_cqe cqe;
	u64 adds = 0;

	open_ends(how->settings, how->wire);
	ready(&a, &b, how);
	ready(&b, &a, how);
	for (u32 i = 0; i < how->operations + DEPTH; i++) {
		if (i >= DEPTH)
			finish(ops[i % DEPTH], i - DEPTH);
		if (i < how->operations)
			ops[i % DEPTH] = start(rand, i, &adds);
	}

	rig_run(a.rig, 1000 * RONIC_MS);
	g_assert_false(rig_poll(&a.send_cq, &cqe) || rig_poll(&b.recv_cq, &cqe));
	g_assert_cmpmem(b.mr.data + DEPTH * SLOT, 8, &adds, 8);
	g_assert_cmpuint(rig_counter(b.rig, RONIC_CNT_RX_NO_BUFFER), >, 0);
	g_assert_cmpint(rig_counter(a.rig, RONIC_CNT_ACK_TIMEOUTS) > 0, ==,
			!!strstr(how->settings, "fault"));
	g_assert_cmpuint(a.rig->guest_errors + b.rig->guest_errors, ==, 0);
	g_rand_free(rand);
	close_ends();
}

static void post_write(u32 length)
{
	struct ronic_sqe sqe = { RONIC_OP_WRITE, .rdma = { b.mr.addr, b.mr.key } };

	rig_post(&a.qp, sqe, rig_sge(a.mr, 0, length));
}

/* Nothing completes until just before this time; then the failure does. */
static void assert_fails_after(u64 time, enum ronic_wc_status status)
{
	struct ronic_cqe cqe;

	rig_run(a.rig, time - 1);
	g_assert_false(rig_poll(&a.send_cq, &cqe));
	rig_run(a.rig, 1);
	g_assert_true(rig_poll(&a.send_cq, &cqe));
	g_assert_cmpuint(cqe.status, ==, status);
	g_assert_cmpuint(rig_state(&a.qp), ==, RONIC_QPS_ERR);
}

static void test_retries_run_out(void)
{
	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	rig_do(b.rig, DESTROY_QP, .id = b.qp.id);
	post_write(1);
	assert_fails_after(8 * (4096ULL << 10), RONIC_WC_RETRY_EXC_ERR);
	g_assert_cmpuint(rig_counter(a.rig, RONIC_CNT_TX_PACKETS), ==, 8);
	close_ends();
}

static void test_rnr_retries_run_out(void)
{
	static const u32 microseconds[] = {
		655360, 10, 20, 30, 40, 60, 80, 120, 160, 240, 320, 480, 640,
		[30] = 327680, 491520,
	};

	for (u8 code = 0; code < G_N_ELEMENTS(microseconds); code++) {
		struct ronic_qp_attr attr;

		if (!microseconds[code])
			continue;
		open_ends("profile=inorder", false);
		attr = rig_path(&b.qp, RIG_GID_IPV4);
		attr.rnr_retry = 3;
		rig_ready(&a.qp, attr);
		attr.dest_qpn = a.qp.id;
		attr.min_rnr_timer = code;
		rig_ready(&b.qp, attr);

		rig_post(&a.qp, (struct ronic_sqe){}, rig_sge(a.mr, 0, 1));
		assert_fails_after(3 * RONIC_US * microseconds[code],
				   RONIC_WC_RNR_RETRY_EXC_ERR);
		close_ends();
	}
}

static void test_back_pressure(void)
{
	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	a.rig->wire_stopped = true;
	post_write(DEPTH * SLOT);
	g_assert_cmpuint(rig_wait(&a.send_cq).status, ==, RONIC_WC_RETRY_EXC_ERR);
	/* One burst past the limit, and no more however long the peer is away. */
	g_assert_cmpuint(a.rig->wire.length, <=, a.rig->wire_room + 64);
	close_ends();
}

/* How many frames of 1 KiB the sender has out when it stops. */
static u32 frames_in_window(void)
{
	u64 before = rig_counter(a.rig, RONIC_CNT_TX_PACKETS);

	a.rig->wire_stopped = true;
	post_write(DEPTH * SLOT);
	rig_run(a.rig, RONIC_MS);
	return rig_counter(a.rig, RONIC_CNT_TX_PACKETS) - before;
}

static void test_window(void)
{
	u64 before;

	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	a.rig->wire_room = UINT_MAX;
	g_assert_cmpuint(frames_in_window(), ==, 1024);

	before = rig_counter(a.rig, RONIC_CNT_TX_PACKETS);
	rig_run(a.rig, 4096ULL << 10);
	g_assert_cmpuint(rig_counter(a.rig, RONIC_CNT_TX_PACKETS) - before, ==, 256);

	a.rig->wire_stopped = false;
	g_assert_cmpuint(rig_wait(&a.send_cq).status, ==, RONIC_WC_SUCCESS);
	g_assert_cmpuint(frames_in_window(), ==, DEPTH * SLOT / 1024);
	close_ends();
}

static void test_acks_coalesce(void)
{
	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	for (int i = 0; i < 16; i++)
		post_write(1);
	for (int i = 0; i < 16; i++)
		g_assert_cmpuint(rig_wait(&a.send_cq).status, ==, RONIC_WC_SUCCESS);
	g_assert_cmpuint(rig_counter(b.rig, RONIC_CNT_TX_PACKETS), ==, 1);
	close_ends();
}

static void deliver(struct rig *to, GBytes *frame)
{
	g_assert_true(ronic_nic_receive(to->nic, g_bytes_get_data(frame, NULL),
					g_bytes_get_size(frame)));
	g_bytes_unref(frame);
}

/* The READ has completed, so its target was right to give up the region. */
static void test_late_duplicate_read(void)
{
	struct ronic_sqe sqe = { .opcode = RONIC_OP_READ };
	struct rig_mr target;
	GBytes *duplicate;

	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	target = rig_mr(b.rig, 8, RIG_ACCESS);
	sqe.rdma = (struct ronic_sqe_rdma){ .addr = target.addr, .key = target.key };
	rig_post(&a.qp, sqe, rig_sge(a.mr, 0, 8));
	duplicate = g_bytes_ref(g_queue_peek_head(&a.rig->wire));
	g_assert_cmpuint(rig_wait(&a.send_cq).status, ==, RONIC_WC_SUCCESS);
	rig_do(b.rig, DESTROY_MR, .id = target.key);

	deliver(b.rig, duplicate);
	post_write(1);
	g_assert_cmpuint(rig_wait(&a.send_cq).status, ==, RONIC_WC_SUCCESS);
	g_assert_cmpuint(b.rig->guest_errors, ==, 0);
	close_ends();
}

/* A program sees its last message and leaves before the engine's next run. */
static void test_last_message_is_acknowledged(void)
{
	static const u8 states[] = { RONIC_QPS_ERR, RONIC_QPS_RESET };
	struct ronic_cqe cqe;

	for (size_t i = 0; i <= G_N_ELEMENTS(states); i++) {
		open_ends("profile=inorder", true);
		rig_connect(&a.qp, &b.qp);
		rig_post_recv(&b.qp, rig_sge(b.mr, 0, 1));
		rig_post(&a.qp, (struct ronic_sqe){}, rig_sge(a.mr, 0, 1));
		deliver(b.rig, g_queue_pop_head(&a.rig->wire));
		g_assert_true(rig_poll(&b.recv_cq, &cqe));

		if (i < G_N_ELEMENTS(states))
			rig_do(b.rig, MODIFY_QP, b.qp.id, .qp_attr.state = states[i],
			       .qp_attr.mask = RONIC_QP_ATTR_STATE);
		else
			rig_do(b.rig, DESTROY_QP, .id = b.qp.id);
		g_assert_cmpuint(rig_wait(&a.send_cq).status, ==, RONIC_WC_SUCCESS);
		close_ends();
	}
}

/*
 * Other QPs keep a's wire full, which takes a burst each millisecond. Returns
 * the status of a request from b, which lasts for 8 time-outs of 4 ms.
 */
static u32 request_against_traffic(u8 opcode, u32 others)
{
	struct ronic_sqe sqe = { .opcode = opcode };
	struct ronic_cqe cqe;

	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	a.rig->wire_stopped = true;
	while (others--) {
		struct rig_qp qp = rig_qp(&a.recv_cq, &a.recv_cq, RONIC_QP_UC, 1);

		rig_ready(&qp, rig_path(&b.qp, RIG_GID_IPV4));
		rig_post(&qp, (struct ronic_sqe){}, rig_sge(a.mr, 0, DEPTH * SLOT));
	}

	sqe.rdma = (struct ronic_sqe_rdma){ .addr = a.mr.addr, .key = a.mr.key };
	rig_post(&b.qp, sqe, rig_sge(b.mr, 0, 8));
	while (!rig_poll(&b.send_cq, &cqe)) {
		rig_run(a.rig, RONIC_MS);
		while (a.rig->wire.length)
			deliver(b.rig, g_queue_pop_head(&a.rig->wire));
	}
	close_ends();
	return cqe.status;
}

static void test_acks_pass_waiting_data(void)
{
	g_assert_cmpuint(request_against_traffic(RONIC_OP_WRITE, 64), ==, RONIC_WC_SUCCESS);
}

static void test_retries_keep_their_place(void)
{
	g_assert_cmpuint(request_against_traffic(RONIC_OP_READ, 16), ==, RONIC_WC_SUCCESS);
}

static void test_acks_are_bounded(void)
{
	GBytes *frame;

	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	post_write(1);
	frame = g_queue_pop_head(&a.rig->wire);
	for (int i = 0; i < 2000; i++) {
		deliver(b.rig, g_bytes_ref(frame));
		ronic_nic_run(b.rig->nic);
	}
	g_assert_cmpuint(b.rig->wire.length, <=, b.rig->wire_room + 1024);
	g_bytes_unref(frame);
	close_ends();
}

/* Every truncation and every flipped bit is dropped, or else harmless. */
static void test_damaged_frames(void)
{
	u64 dropped;
	size_t len;
	u8 *frame;

	open_ends("profile=inorder", true);
	rig_connect(&a.qp, &b.qp);
	memset(a.mr.data, 0x5a, 33);
	post_write(33);
	frame = g_bytes_unref_to_data(g_queue_pop_head(&a.rig->wire), &len);

	for (size_t cut = 1; cut < len; cut++) {
		u8 *part = g_memdup2(frame, cut);

		ronic_nic_receive(b.rig->nic, part, cut);
		g_free(part);
	}
	g_assert_cmpuint(rig_counter(b.rig, RONIC_CNT_RX_MALFORMED), ==, len - 1 - 28);

	/* From the BTH on, only the byte of congestion bits is not covered. */
	for (size_t bit = 42 * 8; bit < len * 8; bit++) {
		frame[bit / 8] ^= 1 << bit % 8;
		if (bit / 8 != 46)
			ronic_nic_receive(b.rig->nic, frame, len);
		frame[bit / 8] ^= 1 << bit % 8;
	}
	dropped = rig_counter(b.rig, RONIC_CNT_RX_BAD_ICRC);
	g_assert_cmpuint(dropped, ==, (len - 43) * 8);

	frame[5] ^= 1;
	ronic_nic_receive(b.rig->nic, frame, len);
	g_assert_cmpuint(rig_counter(b.rig, RONIC_CNT_RX_MISADDRESSED), ==, 1);
	g_assert_cmpuint(rig_counter(b.rig, RONIC_CNT_RX_PACKETS), ==, 0);
	g_assert_cmpuint(b.mr.data[0], ==, 0);

	frame[5] ^= 1;
	frame[46] ^= 0x80;
	ronic_nic_receive(b.rig->nic, frame, len);
	g_assert_cmpmem(b.mr.data, 34, a.mr.data, 34);
	g_free(frame);
	close_ends();
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "loopback", "profile=typical", false, RIG_GID_IPV4, RONIC_MTU_4096, 3000 },
		{ "loopback-hostile", "profile=hostile", false, RIG_GID_IPV6, RONIC_MTU_256, 3000 },
		{ "loopback-lossy", BAD_NETWORK, false, RIG_GID_IPV4, RONIC_MTU_2048, 3000 },
		{ "wire", "profile=inorder", true, RIG_GID_VLAN, RONIC_MTU_512, 3000 },
		{ "wire-stalling", "stall-every=1M", true, RIG_GID_IPV4, RONIC_MTU_4096, 3000 },
		{ "wire-lossy", BAD_NETWORK, true, RIG_GID_IPV4, RONIC_MTU_4096, 10000 },
		{ "wire-corrupting", "profile=hostile fault=corrupt=2%+delay=50us", true,
		  RIG_GID_IPV6, RONIC_MTU_1024, 2000 },
	};

	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(scenarios); i++) {
		char *path = g_strconcat("/transport/mixed/", scenarios[i].name, NULL);

		g_test_add_data_func(path, &scenarios[i], test_mixed);
		g_free(path);
	}
	g_test_add_func("/transport/retries-run-out", test_retries_run_out);
	g_test_add_func("/transport/rnr-retries-run-out", test_rnr_retries_run_out);
	g_test_add_func("/transport/back-pressure", test_back_pressure);
	g_test_add_func("/transport/window", test_window);
	g_test_add_func("/transport/acks-coalesce", test_acks_coalesce);
	g_test_add_func("/transport/late-duplicate-read", test_late_duplicate_read);
	g_test_add_func("/transport/last-message-is-acknowledged",
			test_last_message_is_acknowledged);
	g_test_add_func("/transport/acks-pass-waiting-data", test_acks_pass_waiting_data);
	g_test_add_func("/transport/retries-keep-their-place", test_retries_keep_their_place);
	g_test_add_func("/transport/acks-are-bounded", test_acks_are_bounded);
	g_test_add_func("/transport/damaged-frames", test_damaged_frames);
	return g_test_run();
}
