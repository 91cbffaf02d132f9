// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compare-and-swap, fetch-and-add and atomic write.
 */
#include <pthread.h>

#include "lib/expect.h"

#define PATTERN		0x0102030405060708ULL
#define WINDOW		32
#define ROUNDS		4000

#define load(pointer)	__atomic_load_n(pointer, __ATOMIC_SEQ_CST)

FIXTURE(atomics) {
	struct rig rig;
	struct buf target;
	uint64_t *word;

	/* For a CPU that works on the word meanwhile. */
	bool watching, stop;
	uint64_t count;
};

FIXTURE_VARIANT(atomics) {
	int peer;
};

FIXTURE_VARIANT_ADD(atomics, loopback) { 0 };
FIXTURE_VARIANT_ADD(atomics, two_nics) { 1 };

FIXTURE_SETUP(atomics)
{
	struct rig r = rig_prepare(variant->peer);

	end_extend(r.a, IBV_QP_EX_WITH_ATOMIC_WRITE);
	self->rig = rig_connect(r);
	self->target = buf_register(r.b->nic, r.remote.data + 8, 8, ACCESS_RELAXED);
	self->word = (uint64_t *)self->target.data;
}

FIXTURE_TEARDOWN(atomics)
{
}

static uint64_t fetched(FIXTURE_DATA(atomics) * self, enum ibv_wr_opcode opcode,
			uint64_t compare_add, uint64_t swap)
{
	/* The result needs no alignment. */
	struct buf result = slice(self->rig.local, 3, 8);
	struct ibv_wc wc;
	uint64_t value;

	post(self->rig.a, opcode, .local = result, .remote = self->target,
	     .compare_add = compare_add, .swap = swap);
	wc = wait_ok(self->rig.a->send_cq);
	must(wc.opcode == (opcode == IBV_WR_ATOMIC_CMP_AND_SWP ? IBV_WC_COMP_SWAP :
								 IBV_WC_FETCH_ADD));
	must(wc.byte_len == sizeof(value));
	memcpy(&value, result.data, sizeof(value));
	return value;
}

#define add(value)	fetched(self, IBV_WR_ATOMIC_FETCH_AND_ADD, value, 0)
#define swap(old, new)	fetched(self, IBV_WR_ATOMIC_CMP_AND_SWP, old, new)

TEST_F(atomics, values)
{
	*self->word = PATTERN;
	EXPECT_EQ(PATTERN, add(0xff));
	EXPECT_EQ(PATTERN + 0xff, add(-0xffULL));
	EXPECT_EQ(PATTERN, swap(PATTERN ^ 1ULL << 63, 1));
	EXPECT_EQ(PATTERN, swap(PATTERN, UINT64_MAX));
	EXPECT_EQ(UINT64_MAX, add(3));
	EXPECT_EQ(2, load(self->word));
	EXPECT_EQ(0, self->word[-1] | self->word[1]);
}

static void *increment(void *data)
{
	FIXTURE_DATA(atomics) * self = data;

	while (!load(&self->stop)) {
		__atomic_fetch_add(self->word, 1, __ATOMIC_SEQ_CST);
		self->count++;
	}
	return NULL;
}

TEST_F(atomics, against_a_cpu)
{
	uint64_t *results = (uint64_t *)self->rig.local.data;
	uint64_t swapped = 0, seen = 0;
	struct end *end = self->rig.a;
	pthread_t thread;

	ASSERT_EQ(IBV_ATOMIC_GLOB, device_attr(end->nic).orig_attr.atomic_cap);
	must_0(pthread_create(&thread, NULL, increment, self));
	wait_until(load(self->word));

	for (int round = 0; round < ROUNDS; round += WINDOW) {
		for (int i = 0; i < WINDOW; i++)
			post(end, IBV_WR_ATOMIC_FETCH_AND_ADD, .compare_add = 1,
			     .local = slice(self->rig.local, 8 * i, 8),
			     .remote = self->target, .unsignaled = i < WINDOW - 1);
		wait_ok(end->send_cq);
		for (int i = 0; i < WINDOW; seen = results[i++])
			ASSERT_GT(results[i], seen);
		swapped += swap(seen + 1, seen + 2) == seen + 1;
	}

	__atomic_store_n(&self->stop, true, __ATOMIC_SEQ_CST);
	must_0(pthread_join(thread, NULL));
	EXPECT_EQ(self->count + ROUNDS + swapped, *self->word);
}

static void post_atomic_write(struct end *end, struct buf to, uint64_t value)
{
	struct ibv_qp_ex *qp = batch_start(end);

	ibv_wr_atomic_write(qp, to.rkey, (uintptr_t)to.data, &value);
	must_0(ibv_wr_complete(qp));
}

TEST_F(atomics, write)
{
	struct rig r = self->rig;

	post_atomic_write(r.a, self->target, PATTERN);
	EXPECT_EQ(IBV_WC_ATOMIC_WRITE, wait_ok(r.a->send_cq).opcode);
	rig_settle(r);
	EXPECT_EQ(PATTERN, *self->word);

	post_atomic_write(r.a, slice(r.remote, 20, 8), 1);
	EXPECT_STATUS(IBV_WC_REM_INV_REQ_ERR, r.a->send_cq);
	rig_connect(r);
	post_atomic_write(r.a, buf_register(r.b->nic, self->word, 8,
					    IBV_ACCESS_REMOTE_READ), 1);
	EXPECT_STATUS(IBV_WC_REM_ACCESS_ERR, r.a->send_cq);

	EXPECT_EQ(PATTERN, *self->word);
	*self->word = 0;
	EXPECT_TRUE(buf_is_zero(r.remote));
}

static void *count_torn(void *data)
{
	FIXTURE_DATA(atomics) * self = data;

	__atomic_store_n(&self->watching, true, __ATOMIC_SEQ_CST);
	while (!load(&self->stop)) {
		uint64_t value = load(self->word);

		self->count += value && value != UINT64_MAX;
	}
	return NULL;
}

TEST_F(atomics, write_is_never_torn)
{
	pthread_t thread;

	must_0(pthread_create(&thread, NULL, count_torn, self));
	wait_until(load(&self->watching));
	for (int round = 0; round < ROUNDS / 2; round += WINDOW) {
		for (int i = 0; i < WINDOW; i++)
			post_atomic_write(self->rig.a, self->target,
					  i % 2 ? UINT64_MAX : 0);
		for (int i = 0; i < WINDOW; i++)
			wait_ok(self->rig.a->send_cq);
	}
	__atomic_store_n(&self->stop, true, __ATOMIC_SEQ_CST);
	must_0(pthread_join(thread, NULL));
	EXPECT_EQ(0, self->count);
	EXPECT_EQ(UINT64_MAX, *self->word);
}

TEST_HARNESS_MAIN
