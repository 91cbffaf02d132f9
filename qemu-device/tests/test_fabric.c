// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The fabric, a feature at a time.
 */
#include <signal.h>

#include "fabric_rig.h"

#define HOLD_ALL	"profile=hostile hold-relaxed=100% hold-strict=100%"
#define HOLD_RELAXED	"profile=hostile hold-relaxed=100% hold-strict=0"
#define KIB		1024U
#define MIB		(1024 * KIB)

static struct rig rig;
static struct rig_port *const a = &rig.ports[0], *const b = &rig.ports[1];

static void payload(struct rig_port *p, bool relaxed, u64 addr, u32 len)
{
	fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, relaxed, addr, len, 1);
}

static void cqe(struct rig_port *p, u64 addr)
{
	fabric_rig_fill(p, RONIC_CARGO_CQE, false, addr, 64, 1);
}

static bool landed(u64 addr, u32 len)
{
	return fabric_rig_holds(&rig, addr, len, 1);
}

static const struct ronic_port_stats *stats(struct rig_port *p)
{
	return ronic_port_stats(p->port);
}

static bool read_as(struct rig_port *p, enum ronic_cargo_kind kind, u64 addr,
		    u32 len)
{
	struct ronic_cargo cargo = { .kind = kind };
	u8 data[64];

	return ronic_port_read(p->port, addr, data, len, &cargo);
}

static void test_direct(void)
{
	static const struct ronic_cargo cargo = { .relaxed = true };
	static u8 data[64 * KIB];

	fabric_rig_set(a, "profile=inorder");
	memset(data, 1, sizeof(data));
	ronic_port_write(a->port, 8, data, sizeof(data), &cargo);
	g_assert_true(landed(8, sizeof(data)));
	g_assert_cmpuint(stats(a)->relaxed, ==, sizeof(data) / 256 + 1);
	g_assert_cmpuint(rig.maps, ==, 1);
	g_assert_cmpuint(rig.clock_reads, ==, 0);
	g_assert_cmpuint(ronic_fabric_deadline(rig.fabric), ==, RONIC_NEVER);
}

static void test_attributes(void)
{
	for (int kind = 0; kind <= RONIC_CARGO_CONTROL; kind++) {
		u64 before = stats(a)->relaxed;

		if (kind == RONIC_CARGO_MSIX)
			ronic_port_interrupt(a->port, 0);
		else
			fabric_rig_fill(a, kind, true, 0, 64, 1);
		g_assert_cmpuint(stats(a)->relaxed - before, ==,
				 kind == RONIC_CARGO_PAYLOAD ||
				 kind == RONIC_CARGO_READ_RESPONSE ||
				 kind == RONIC_CARGO_FRAME);
	}
	g_assert_cmpuint(stats(a)->ido, ==, 0);

	payload(b, false, 0, 64);
	fabric_rig_enable(b, false, true);
	payload(b, true, 0, 64);
	g_assert_cmpuint(stats(b)->relaxed, ==, 0);
	g_assert_cmpuint(stats(b)->strict, ==, 2);
	g_assert_cmpuint(stats(b)->ido, ==, 1);
}

static void test_reserved_payload_sizes(void)
{
	static const u16 sizes[][2] = { { 0, 128 }, { 512, 512 }, { 16384, 4096 } };

	for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
		u64 before = stats(a)->strict;

		a->config.max_payload = sizes[i][0];
		ronic_port_configure(a->port, &a->config);
		payload(a, false, 0, 16 * KIB);
		g_assert_cmpuint(stats(a)->strict - before, ==,
				 16 * KIB / sizes[i][1]);
	}
}

static void test_no_ram(void)
{
	static const struct ronic_cargo cargo = { .kind = RONIC_CARGO_ATOMIC };
	u64 old;

	fabric_rig_set(a, HOLD_ALL);
	payload(a, false, RIG_RAM - 8, 16);
	payload(a, false, UINT64_MAX - 7, 16);
	ronic_port_flush(a->port);
	g_assert_true(landed(RIG_RAM - 8, 8));
	g_assert_cmpuint(stats(a)->faults, ==, 2);
	g_assert_false(read_as(a, RONIC_CARGO_WQE, RIG_RAM - 8, 16));
	g_assert_false(ronic_port_atomic(a->port, RIG_RAM, 0, 0, 0, &old, &cargo));
	g_assert_false(ronic_port_atomic(a->port, 4, 0, 0, 0, &old, &cargo));
	g_assert_cmpuint(stats(a)->faults, ==, 5);
}

static void test_overlapping_source(void)
{
	u8 want[2048];

	fabric_rig_set(a, "profile=inorder");
	for (int i = 0; i < 2 * 81; i++) {
		struct ronic_cargo cargo = { .relaxed = i % 2 };
		int to = 472 + i / 2;

		for (size_t j = 0; j < sizeof(want); j++)
			rig.ram[j] = j % 251;
		memcpy(want, rig.ram, sizeof(want));
		memmove(want + to, want + 512, 1000);
		ronic_port_write(a->port, to, rig.ram + 512, 1000, &cargo);
		g_assert_cmpmem(rig.ram, sizeof(want), want, sizeof(want));
	}
}

#ifdef __x86_64__
/* The CPU traps after each instruction of a copy, and we look at memory. */
#define TRAP_FLAG	0x100

static struct {
	u32 start, end, steps, disorders;
} watch;

static void look(int signal)
{
	u32 edge = watch.start;

	while (edge < watch.end && rig.ram[edge])
		edge++;
	for (u32 size = 4; size <= 8; size *= 2) {
		u32 word = edge - edge % size;

		watch.disorders += word != edge && word >= watch.start &&
				   word + size <= watch.end;
	}
	while (edge < watch.end)
		watch.disorders += rig.ram[edge++];
	__atomic_add_fetch(&watch.steps, 1, __ATOMIC_SEQ_CST);
}

static void start_stepping(struct rig *unused)
{
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
}

static void stop_stepping(struct rig *unused, u64 addr, u64 len)
{
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
}

static void test_rising_order(void)
{
	static const u32 lengths[] = { 4, 8, 15, 64, 150 };

	signal(SIGTRAP, look);
	rig.storing = start_stepping;
	rig.stored = stop_stepping;
	for (watch.start = 16; watch.start < 32; watch.start++) {
		for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
			watch.end = watch.start + lengths[i];
			memset(rig.ram, 0, 256);
			payload(a, false, watch.start, lengths[i]);
			g_assert_true(landed(watch.start, lengths[i]));
			g_assert_false(rig.ram[watch.start - 1] || rig.ram[watch.end]);
		}
	}
	signal(SIGTRAP, SIG_DFL);
	g_assert_cmpuint(watch.steps, >, 1000);
	g_assert_cmpuint(watch.disorders, ==, 0);
}
#endif

static void test_interrupt_waits(void)
{
	u64 data, completion;

	fabric_rig_set(a, HOLD_RELAXED);
	payload(a, true, 0, 64);
	data = a->last_ticket;
	cqe(a, KIB);
	completion = a->last_ticket;
	ronic_port_interrupt(a->port, 1);
	g_assert_false(ronic_port_landed(a->port, data));
	g_assert_false(ronic_port_landed(a->port, completion));
	g_assert_true(ronic_port_landed(a->port, 0));
	g_assert_cmpuint(a->interrupts, ==, 0);

	fabric_rig_set(a, "hold-relaxed=0");
	payload(a, true, 2 * KIB, 64);
	g_assert_true(ronic_port_landed(a->port, a->last_ticket));
	g_assert_cmpuint(stats(a)->passed, ==, 1);

	fabric_rig_wait(&rig, a->settings.fabric.hold_time);
	g_assert_true(ronic_port_landed(a->port, data));
	g_assert_true(ronic_port_landed(a->port, completion));
	g_assert_true(landed(0, 64) && landed(KIB, 64));
	g_assert_cmpuint(a->interrupts, ==, 1);
}

static void test_strict_ends_holds(void)
{
	fabric_rig_set(a, "hold-relaxed=100%");
	payload(a, true, 0, MIB);
	g_assert_false(landed(0, MIB));
	g_assert_cmpuint(stats(a)->held, <=, MIB / (32 * KIB) + 2);
	cqe(a, MIB);
	g_assert_true(landed(0, MIB + 64));
	g_assert_cmpuint(ronic_fabric_deadline(rig.fabric), ==, RONIC_NEVER);
}

static void test_early_reads(void)
{
	fabric_rig_set(a, HOLD_ALL);
	payload(a, false, 100, 8);
	g_assert_true(read_as(a, RONIC_CARGO_WQE, 36, 64));
	g_assert_true(read_as(a, RONIC_CARGO_INDEX, 108, 4));
	g_assert_true(read_as(a, RONIC_CARGO_SEND_SOURCE, 4096 + 100, 8));
	g_assert_false(landed(100, 8));
	g_assert_true(read_as(a, RONIC_CARGO_SEND_SOURCE, 107, 1));
	g_assert_true(landed(100, 8));
}

static void test_reads_and_ido(void)
{
	fabric_rig_set(a, HOLD_ALL);
	payload(a, true, 0, 64);
	fabric_rig_enable(b, true, true);
	g_assert_true(read_as(b, RONIC_CARGO_READ_SOURCE, KIB, 8));
	ronic_port_flush(b->port);
	g_assert_false(landed(0, 64));
	ronic_port_complete_read(b->port);
	g_assert_true(landed(0, 64));

	payload(a, true, 64, 64);
	fabric_rig_enable(b, true, false);
	g_assert_true(read_as(b, RONIC_CARGO_READ_SOURCE, KIB, 8));
	g_assert_true(landed(64, 64));
}

static u64 atomic(enum ronic_atomic_op op, u64 operand, u64 compare)
{
	static const struct ronic_cargo cargo = { .kind = RONIC_CARGO_ATOMIC };
	u64 old;

	g_assert_true(ronic_port_atomic(a->port, 8, op, operand, compare, &old,
					&cargo));
	return old;
}

static void test_atomics(void)
{
	fabric_rig_set(a, HOLD_ALL);
	payload(a, true, 8, 1);
	g_assert_cmpuint(atomic(RONIC_ATOMIC_FETCH_ADD, 0xff, 0), ==, 1);
	g_assert_cmpuint(atomic(RONIC_ATOMIC_CMP_SWAP, 7, 1), ==, 0x100);
	g_assert_cmpuint(atomic(RONIC_ATOMIC_CMP_SWAP, 7, 0x100), ==, 0x100);
	g_assert_cmpuint(atomic(RONIC_ATOMIC_FETCH_ADD, 0, 0), ==, 7);
}

static void test_cancel(void)
{
	fabric_rig_set(a, HOLD_ALL);
	fabric_rig_set(b, HOLD_RELAXED);
	payload(a, false, 0, 64);
	ronic_port_interrupt(a->port, 0);
	cqe(b, KIB);
	g_assert_false(landed(KIB, 64));
	ronic_port_cancel(a->port);
	g_assert_true(landed(KIB, 64));
	fabric_rig_wait(&rig, RONIC_MS);
	g_assert_true(fabric_rig_holds(&rig, 0, 64, 0));
	g_assert_cmpuint(a->interrupts, ==, 0);
}

static void test_reorder_switch(void)
{
	fabric_rig_set(a, HOLD_ALL " fabric=axi reorder=off");
	payload(a, true, 0, 4 * KIB);
	g_assert_false(landed(0, 1));
	fabric_rig_set(a, "reorder=on");
	g_assert_true(landed(0, 4 * KIB));
}

static void test_stall(void)
{
	fabric_rig_set(a, "hold-relaxed=0 stall-every=4K stall-time=2ms");
	payload(a, true, 0, 4 * KIB + 512);
	g_assert_cmpuint(stats(a)->stalls, ==, 1);
	g_assert_true(landed(0, 4 * KIB - 256) && landed(4 * KIB, 512));

	cqe(b, 8 * KIB);
	fabric_rig_enable(&rig.ports[2], true, true);
	cqe(&rig.ports[2], 9 * KIB);
	fabric_rig_wait(&rig, 2 * RONIC_MS - 1);
	g_assert_false(landed(4 * KIB - 1, 1) || landed(8 * KIB, 1));
	g_assert_true(landed(9 * KIB, 64));
	fabric_rig_wait(&rig, 1);
	g_assert_true(landed(0, 4 * KIB) && landed(8 * KIB, 64));
}

/* A sender of 64 KiB messages at 8 bytes a nanosecond, @depth at a time. */
static double bandwidth(bool relaxed, u32 depth)
{
	static const u8 message[64 * KIB];
	static u64 tickets[4096];
	u64 start = rig.now;

	for (u32 i = 0; i < G_N_ELEMENTS(tickets); i++) {
		struct ronic_cargo cargo = { .relaxed = relaxed, .operation = i };

		while (ronic_port_congested(a->port) ||
		       (i >= depth && !ronic_port_landed(a->port, tickets[i - depth])))
			fabric_rig_wait(&rig, RONIC_US);
		ronic_port_write(a->port, 0, message, sizeof(message), &cargo);
		cqe(a, MIB);
		tickets[i] = a->last_ticket;
		fabric_rig_wait(&rig, sizeof(message) / 8);
	}
	ronic_port_flush(a->port);
	return (double)G_N_ELEMENTS(tickets) * sizeof(message) / (rig.now - start);
}

static double predicted(double window)
{
	return 16.0 * MIB / (16.0 * MIB / 8 + 2 * RONIC_MS - window / 8);
}

static void test_stall_formula(void)
{
	fabric_rig_set(a, "stall-every=16M stall-time=2ms");
	g_assert_cmpfloat_with_epsilon(bandwidth(false, 128), predicted(MIB), 0.2);
	g_assert_cmpfloat_with_epsilon(bandwidth(true, 128), predicted(8 * MIB), 0.2);
}

static void test_credits(void)
{
	fabric_rig_set(b, HOLD_ALL);
	fabric_rig_set(a, HOLD_RELAXED);
	cqe(b, 2 * MIB);
	payload(a, false, 0, MIB - 1);
	g_assert_false(ronic_port_congested(a->port));
	payload(a, false, MIB - 1, 1);
	g_assert_true(ronic_port_congested(a->port));
	g_assert_cmpuint(a->kicks, ==, 0);

	ronic_port_complete_read(b->port);
	g_assert_false(ronic_port_congested(a->port));
	g_assert_cmpuint(a->kicks, ==, 1);
	g_assert_cmpuint(b->kicks, ==, 0);
}

/* A device that ignores its credits has at most four times as much queued. */
static void test_memory_bound(void)
{
	fabric_rig_set(a, HOLD_ALL);
	for (u32 i = 0; i < 16384; i++) {
		g_assert_false(landed(0, 1));
		g_assert_cmpint(ronic_port_congested(a->port), ==, i >= 4096);
		payload(a, false, i, 1);
	}
	g_assert_true(landed(0, 1));
	ronic_port_flush(a->port);

	payload(a, false, MIB, 3 * MIB);
	g_assert_false(landed(MIB, 1));
	payload(a, false, 0, MIB);
	g_assert_true(landed(MIB, 1));
}

static void run(const void *test)
{
	fabric_rig_init(&rig, "profile=typical");
	((void (*)(void))test)();
	fabric_rig_destroy(&rig);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_data_func("/fabric/direct", test_direct, run);
	g_test_add_data_func("/fabric/attributes", test_attributes, run);
	g_test_add_data_func("/fabric/payload-sizes", test_reserved_payload_sizes, run);
	g_test_add_data_func("/fabric/no-ram", test_no_ram, run);
	g_test_add_data_func("/fabric/overlapping-source", test_overlapping_source, run);
#ifdef __x86_64__
	g_test_add_data_func("/fabric/rising-order", test_rising_order, run);
#endif
	g_test_add_data_func("/fabric/interrupt-waits", test_interrupt_waits, run);
	g_test_add_data_func("/fabric/strict-ends-holds", test_strict_ends_holds, run);
	g_test_add_data_func("/fabric/early-reads", test_early_reads, run);
	g_test_add_data_func("/fabric/reads-and-ido", test_reads_and_ido, run);
	g_test_add_data_func("/fabric/atomics", test_atomics, run);
	g_test_add_data_func("/fabric/cancel", test_cancel, run);
	g_test_add_data_func("/fabric/reorder-switch", test_reorder_switch, run);
	g_test_add_data_func("/fabric/stall", test_stall, run);
	g_test_add_data_func("/fabric/stall-formula", test_stall_formula, run);
	g_test_add_data_func("/fabric/credits", test_credits, run);
	g_test_add_data_func("/fabric/memory-bound", test_memory_bound, run);
	return g_test_run();
}
