// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every limit that the device reports can be reached, and one more is refused.
 * The kernel's consumers go on working while processes have all that they can get.
 */
#include <sys/resource.h>

#include "lib/expect.h"
#include "lib/objects.h"
#include "lib/pci.h"
#include "lib/uverbs.h"

#define REFUSALS	100
#define CONTEXTS	4095
#define MAX_USER_AHS	"/sys/module/ronic/parameters/max_user_ahs"

/* What the objects of a test are made of. */
static struct nic *nic;
static struct ibv_device_attr limits;
static struct ibv_cq *cq;
static struct buf buf;

static struct stock start(void)
{
	struct stock stock = stock_open();

	nic = stock.nic;
	cq = stock.cq;
	buf = stock.buf;
	limits = device_attr(nic).orig_attr;
	return stock;
}

static void kernel_works(void)
{
	kmod_write("objects", "ronic0");
}

static struct ibv_qp *create_qp(enum ibv_qp_type type, struct ibv_qp_cap cap)
{
	return ibv_create_qp(nic->pd, &(struct ibv_qp_init_attr){
		.send_cq = cq, .recv_cq = cq, .cap = cap, .qp_type = type,
	});
}

static struct ibv_srq *create_srq(uint32_t max_wr, uint32_t max_sge)
{
	return ibv_create_srq(nic->pd, &(struct ibv_srq_init_attr){
		.attr = { max_wr, max_sge },
	});
}

/* Only a test with a fixture can have a longer time limit. */
FIXTURE(slow) {};

FIXTURE_SETUP(slow)
{
}

FIXTURE_TEARDOWN(slow)
{
}

FIXTURE(objects) {};

FIXTURE_VARIANT(objects) {
	const struct kind *kind;
	const struct kind *rival;	/* for the same places */
	const int *limit;
	int stated;
	int taken;			/* by the stock */
};

FIXTURE_VARIANT_ADD(objects, pd) { &kind_pd, &kind_pd, &limits.max_pd, 65536, 1 };
FIXTURE_VARIANT_ADD(objects, cq) { &kind_cq, &kind_cq, &limits.max_cq, 65536, 1 };
FIXTURE_VARIANT_ADD(objects, qp) { &kind_qp, &kind_qp, &limits.max_qp, 65536, 0 };
FIXTURE_VARIANT_ADD(objects, srq) { &kind_srq, &kind_srq, &limits.max_srq, 65536, 0 };
FIXTURE_VARIANT_ADD(objects, key) { &kind_mr, &kind_mw, &limits.max_mr, 262144, 1 };
FIXTURE_VARIANT_ADD(objects, ah) { &kind_ah, &kind_ah, &limits.max_ah, 65536, 0 };

/* A million address handles would take longer than all other objects together. */
FIXTURE_SETUP(objects)
{
	ASSERT_STREQ("1048576", read_file(MAX_USER_AHS));
	must_0(write_file(MAX_USER_AHS, "65536"));
}

FIXTURE_TEARDOWN_PARENT(objects)
{
	must_0(write_file(MAX_USER_AHS, "1048576"));
}

TEST_F_TIMEOUT(objects, up_to_the_limit, 700)
{
	const struct kind *kind = variant->kind, *rival = variant->rival;
	int room = variant->stated - variant->taken;
	void **objects = must(calloc(room, sizeof(*objects)));
	char *before = holdings("ronic0");
	struct stock stock = start();

	ASSERT_EQ(variant->stated, *variant->limit);
	ASSERT_EQ(limits.max_mr, limits.max_mw);
	for (int i = 0; i < room; i++) {
		objects[i] = kind->create(&stock);
		ASSERT_NE(NULL, objects[i])
			TH_LOG("object %d: %m", i);
	}

	/* A refusal takes nothing, and each object gives back its own place. */
	for (int i = 0; i < REFUSALS; i++) {
		EXPECT_REFUSED(ENOMEM, rival->create(&stock));
		ASSERT_EQ(0, kind->destroy(objects[i * 601]));
		objects[i * 601] = must(rival->create(&stock));
		EXPECT_REFUSED(ENOMEM, kind->create(&stock));
		ASSERT_EQ(0, rival->destroy(objects[i * 601]));
		must(kind->create(&stock));
	}
	kernel_works();

	nic_close(nic);
	EXPECT_STREQ(before, holdings("ronic0"));
}

TEST_F_TIMEOUT(slow, contexts, 300)
{
	const struct rlimit files = { 2 * CONTEXTS, 2 * CONTEXTS };
	int last = -1;

	start();
	must_0(setrlimit(RLIMIT_NOFILE, &files));
	for (int i = 1; i < CONTEXTS; i++) {
		last = uverbs_open(nic);
		ASSERT_LE(0, last)
			TH_LOG("context %d: %m", i);
	}
	EXPECT_REFUSED(ENOMEM, ibv_open_device(nic->ctx->device));
	kernel_works();

	close(last);
	EXPECT_NE(NULL, ibv_open_device(nic->ctx->device));
	EXPECT_REFUSED(ENOMEM, ibv_open_device(nic->ctx->device));
}

TEST_F_TIMEOUT(slow, multicast, 300)
{
	const struct ibv_qp_cap cap = { 1, 1 };
	union ibv_gid gid;
	struct ibv_qp *qp = NULL;

	start();
	ASSERT_EQ(limits.max_mcast_grp * limits.max_mcast_qp_attach,
		  limits.max_total_mcast_qp_attach);
	for (int i = 0; i < limits.max_mcast_qp_attach; i++) {
		qp = must(create_qp(IBV_QPT_UD, cap));
		for (int n = 0; n < limits.max_mcast_grp; n++) {
			gid = multicast_gid(n);
			ASSERT_EQ(0, ibv_attach_mcast(qp, &gid, 0));
		}
	}
	EXPECT_EQ(ENOMEM, ibv_attach_mcast(must(create_qp(IBV_QPT_UD, cap)), &gid, 0));
	gid = multicast_gid(limits.max_mcast_grp);
	EXPECT_EQ(ENOMEM, ibv_attach_mcast(qp, &gid, 0));
	kernel_works();
}

TEST(one_more_than_a_queue_takes)
{
	uint32_t wr, sge;

	start();
	wr = limits.max_qp_wr;
	sge = limits.max_sge;
	EXPECT_REFUSED(EINVAL, create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ wr + 1, 1, 1, 1 }));
	EXPECT_REFUSED(EINVAL, create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ 1, wr + 1, 1, 1 }));
	EXPECT_REFUSED(EINVAL, create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ 1, 1, sge + 1, 1 }));
	EXPECT_REFUSED(EINVAL, create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ 1, 1, 1, sge + 1 }));
	EXPECT_NE(NULL, create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ 1, 1, 1, 1, 512 }));
	EXPECT_REFUSED(EINVAL, create_qp(IBV_QPT_RC, (struct ibv_qp_cap){ 1, 1, 1, 1, 513 }));
	EXPECT_REFUSED(EINVAL, create_srq(limits.max_srq_wr + 1, 1));
	EXPECT_REFUSED(EINVAL, create_srq(1, limits.max_srq_sge + 1));
}

/* Both queues as deep and as wide as they come, and full. */
static void fill_and_drain(struct __test_metadata *_metadata, struct ibv_srq *srq)
{
	const int depth = limits.max_qp_wr, width = limits.max_sge;
	struct pair pair = pair_create(nic, nic, .srq = srq,
				       .cap = { depth, depth, width, width });
	struct ibv_sge from[width + 1], to[width + 1];
	struct ibv_recv_wr *bad_recv, recv = { .sg_list = to, .num_sge = width + 1 };
	struct ibv_send_wr *bad, send = {
		.sg_list = from, .num_sge = width + 1, .opcode = IBV_WR_SEND,
		.send_flags = IBV_SEND_SIGNALED,
	};

#define POST_RECV() (srq ? ibv_post_srq_recv(srq, &recv, &bad_recv) : \
			   ibv_post_recv(pair.b->qp, &recv, &bad_recv))

	memset(buf.data, 0, buf.len);
	buf_fill(slice(buf, 0, width), 1);
	for (int i = 0; i <= width; i++) {
		from[i] = buf_sge(slice(buf, i, 1));
		to[i] = buf_sge(slice(buf, 1000 + i, 1));
	}
	EXPECT_EQ(EINVAL, POST_RECV());
	EXPECT_EQ(EINVAL, ibv_post_send(pair.a->qp, &send, &bad));

	recv.num_sge = width;
	send.num_sge = width;
	for (; recv.wr_id <= depth; recv.wr_id++)
		ASSERT_EQ(recv.wr_id < depth ? 0 : ENOMEM, POST_RECV());
	for (; send.wr_id <= depth; send.wr_id++)
		ASSERT_EQ(send.wr_id < depth ? 0 : ENOMEM,
			  ibv_post_send(pair.a->qp, &send, &bad));
	for (int i = 0; i < depth; i++) {
		ASSERT_EQ(i, wait_ok(pair.a->send_cq).wr_id);
		ASSERT_EQ(i, wait_ok(pair.b->recv_cq).wr_id);
	}
	EXPECT_TRUE(buf_matches(slice(buf, 1000, width), 1));
	pair_destroy(pair);
}

TEST_F_TIMEOUT(slow, largest_queues, 300)
{
	start();
	ASSERT_GE(limits.max_qp_wr, 16384);
	ASSERT_GE(limits.max_sge, 32);
	ASSERT_EQ(limits.max_qp_wr, limits.max_srq_wr);
	ASSERT_EQ(limits.max_sge, limits.max_srq_sge);
	fill_and_drain(_metadata, NULL);
	fill_and_drain(_metadata, must(create_srq(limits.max_srq_wr, limits.max_srq_sge)));
}

TEST(reads_in_flight)
{
	struct rig r = rig_create(1);
	uint64_t sent = counter(r.a->nic, "tx_packets");

	start();
	end_set_state(r.a, IBV_QPS_SQD);
	EXPECT_EQ(EINVAL, try_modify(r.a, IBV_QP_MAX_QP_RD_ATOMIC,
				     .max_rd_atomic = limits.max_qp_init_rd_atom + 1));
	EXPECT_EQ(EINVAL, try_modify(r.a, IBV_QP_MAX_DEST_RD_ATOMIC,
				     .max_dest_rd_atomic = limits.max_qp_rd_atom + 1));
	modify(r.a, IBV_QP_MAX_QP_RD_ATOMIC | IBV_QP_TIMEOUT,
	       .max_rd_atomic = limits.max_qp_init_rd_atom, .timeout = 0);
	end_set_state(r.a, IBV_QPS_RTS);

	/* With no answers, the one after the limit is never sent. */
	end_set_state(r.b, IBV_QPS_RESET);
	for (int i = 0; i <= limits.max_qp_init_rd_atom; i++)
		post(r.a, IBV_WR_RDMA_READ, .local = r.local, .remote = r.remote);
	wait_until(counter(r.a->nic, "tx_packets") >= sent + limits.max_qp_init_rd_atom);
	give_it_time();
	EXPECT_EQ(sent + limits.max_qp_init_rd_atom, counter(r.a->nic, "tx_packets"));
}

TEST_F_TIMEOUT(slow, largest_region, 300)
{
	const size_t len = device_attr(start().nic).orig_attr.max_mr_size;
	struct pair pair = pair_create(nic, nic);
	uint8_t *memory = map_repeating(len + 1);
	struct buf region, tail;

	EXPECT_REFUSED(EINVAL, ibv_reg_mr(nic->pd, memory, len + 1, 0));
	region = buf_register(nic, memory, len, ACCESS_ALL);
	tail = slice(region, len - buf.len, buf.len);
	post(pair.a, IBV_WR_RDMA_READ, .local = buf, .remote = tail);
	wait_ok(pair.a->send_cq);
	EXPECT_EQ(0, memcmp(buf.data, tail.data, buf.len));
}

TEST_F_TIMEOUT(slow, page_lists, 300)
{
	uint64_t kernel = counter(&(struct nic){ "ronic0" }, "active_pages");
	struct ibv_mr *last;

	start();
	last = take_all_pages(nic, counter(nic, "active_pages") - kernel);
	EXPECT_EQ(LISTED_PAGES, counter(nic, "active_pages") - kernel);
	EXPECT_REFUSED(ENOMEM, ibv_reg_mr(nic->pd, buf.data, 1, 0));
	EXPECT_REFUSED(ENOMEM, ibv_create_cq(nic->ctx, 1, NULL, NULL, 0));
	kernel_works();

	ASSERT_EQ(0, ibv_dereg_mr(last));
	EXPECT_NE(NULL, ibv_reg_mr(nic->pd, buf.data, 1, 0));
}

TEST_HARNESS_MAIN
