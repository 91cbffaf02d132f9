// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What a program can see, with each profile's own settings: a CPU looks at
 * memory after every store, and notes a new flag beside stale data.
 */
#include "fabric_rig.h"

#define DATA		4096
#define FLAG		0
#define SEEDS		20
#define ROUNDS		100

enum signal {
	LAST_BYTE,
	STRICT_FLAG,
	RELAXED_FLAG,
	COMPLETION,
	OTHER_NIC,	/* the requester's completion, on another port */
};

struct litmus {
	enum { STRICT_DATA, RO_DATA } relaxed;
	enum signal signal;
	enum { NO_IDO, IDO } ido;
};

static const struct litmus never[] = {
	{ STRICT_DATA, LAST_BYTE, NO_IDO },
	{ STRICT_DATA, STRICT_FLAG, NO_IDO },
	{ RO_DATA, STRICT_FLAG, NO_IDO },
	{ STRICT_DATA, COMPLETION, NO_IDO },
	{ RO_DATA, COMPLETION, NO_IDO },
	{ RO_DATA, COMPLETION, IDO },
	{ STRICT_DATA, OTHER_NIC, NO_IDO },
	{ RO_DATA, OTHER_NIC, NO_IDO },
}, need_ro[] = {
	{ RO_DATA, LAST_BYTE, NO_IDO },
	{ STRICT_DATA, RELAXED_FLAG, NO_IDO },
	{ RO_DATA, RELAXED_FLAG, NO_IDO },
}, need_ido[] = {
	{ STRICT_DATA, OTHER_NIC, IDO },
	{ RO_DATA, OTHER_NIC, IDO },
};

static const u32 sizes[] = { 16, 64, 1000, 4096, 40000 };

static struct rig rig;

static struct {
	u64 flag;
	u32 size;
	u8 value;
	bool early;
} cpu;

static void look(struct rig *unused, u64 addr, u64 len)
{
	if (rig.ram[cpu.flag] == cpu.value && !cpu.early)
		cpu.early = !fabric_rig_holds(&rig, DATA, cpu.size, cpu.value);
}

static void send_message(const struct litmus *l)
{
	struct rig_port *p = &rig.ports[0];

	fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, l->relaxed, DATA, cpu.size,
			cpu.value);
	if (l->signal == STRICT_FLAG || l->signal == RELAXED_FLAG)
		fabric_rig_fill(p, RONIC_CARGO_PAYLOAD,
				l->signal == RELAXED_FLAG, FLAG, 8, cpu.value);
	else if (l->signal != LAST_BYTE)
		fabric_rig_fill(&rig.ports[l->signal == OTHER_NIC],
				RONIC_CARGO_CQE, false, FLAG, 64, cpu.value);
}

/*
 * Whether any round shows stale data: at all, or with @lasting, for long enough
 * that a spinning CPU cannot miss it.
 */
static bool shows(const struct litmus *l, u32 size, bool relaxed_ordering,
		  u32 rounds, bool lasting)
{
	for (int i = 0; i < RIG_PORTS; i++)
		fabric_rig_enable(&rig.ports[i], relaxed_ordering, l->ido);
	memset(rig.ram, 0, DATA + size);
	cpu.flag = l->signal == LAST_BYTE ? DATA + size - 1 : FLAG;
	cpu.size = size;
	cpu.early = false;
	rig.stored = lasting ? NULL : look;

	for (u32 round = 0; round < rounds && !cpu.early; round++) {
		cpu.value = 1 + round % 255;
		send_message(l);
		fabric_rig_wait(&rig, rig.ports[0].settings.fabric.hold_time / 3);
		look(&rig, 0, 0);
		fabric_rig_wait(&rig, rig.ports[0].settings.fabric.hold_time);
		g_assert_true(fabric_rig_holds(&rig, DATA, size, cpu.value));
	}
	return cpu.early;
}

static void set_all(const char *settings, int seed)
{
	char *text = g_strdup_printf("%s seed=%d", settings, seed);

	for (int i = 0; i < RIG_PORTS; i++)
		fabric_rig_set(&rig.ports[i], text);
	g_free(text);
}

static void assert_never(const struct litmus *l, size_t n, bool relaxed_ordering)
{
	for (; n--; l++)
		for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
			g_assert_false(shows(l, sizes[i], relaxed_ordering,
					     ROUNDS, false));
}

static void assert_possible(const struct litmus *l, size_t n)
{
	for (; n--; l++) {
		for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
			g_assert_true(shows(l, sizes[i], true, ROUNDS, true));
		g_assert_true(shows(l, 256 << 10, true, ROUNDS, true));
	}
}

static void test_never(void)
{
	set_all("profile=hostile", 1);
	assert_never(never, G_N_ELEMENTS(never), true);
	assert_never(need_ro, G_N_ELEMENTS(need_ro), false);
	set_all("profile=typical hold-relaxed=50%", 1);
	assert_never(never, G_N_ELEMENTS(never), true);
}

static void test_possible(void)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		set_all("profile=hostile", seed);
		assert_possible(need_ro, G_N_ELEMENTS(need_ro));
		assert_possible(need_ido, G_N_ELEMENTS(need_ido));
	}
}

static void test_reorder_off(void)
{
	set_all("profile=hostile reorder=off", 1);
	assert_never(need_ro, G_N_ELEMENTS(need_ro), true);
	assert_never(need_ido, G_N_ELEMENTS(need_ido), true);
	g_assert_cmpuint(ronic_port_stats(rig.ports[0].port)->relaxed, >, 0);
	g_assert_cmpuint(ronic_port_stats(rig.ports[0].port)->passed, ==, 0);
}

static void test_same_address_swaps(void)
{
	bool swapped = false;

	set_all("profile=hostile", 1);
	for (int round = 0; round < ROUNDS; round++) {
		fabric_rig_fill(rig.ports, RONIC_CARGO_PAYLOAD, true, 0, 64, 1);
		fabric_rig_fill(rig.ports, RONIC_CARGO_PAYLOAD, true, 0, 64, 2);
		fabric_rig_wait(&rig, RONIC_MS);
		swapped |= fabric_rig_holds(&rig, 0, 64, 1);
	}
	g_assert_true(swapped);
}

static void assert_fault(const char *fault, struct litmus l, bool needs_ro)
{
	for (int seed = 0; seed < SEEDS; seed++) {
		set_all(fault, seed);
		set_all("profile=hostile", seed);
		g_assert_true(shows(&l, 64, true, ROUNDS, true));
		set_all("profile=typical", seed);
		g_assert_true(shows(&l, 64, true, 20 * ROUNDS, true));
	}
	set_all("profile=hostile", 1);
	if (needs_ro)
		assert_never(never, G_N_ELEMENTS(never), false);
	else
		g_assert_true(shows(&l, 64, false, ROUNDS, true));
}

static void test_faults(void)
{
	assert_fault("break=relaxed-cqe",
		     (struct litmus){ RO_DATA, COMPLETION, NO_IDO }, true);
	assert_fault("break=bridge-invents-ro",
		     (struct litmus){ STRICT_DATA, LAST_BYTE, NO_IDO }, false);
	assert_fault("break=root-port-reorders",
		     (struct litmus){ RO_DATA, STRICT_FLAG, NO_IDO }, true);
}

static void run(const void *test)
{
	bool axi = strstr(g_test_get_path(), "/axi/");

	fabric_rig_init(&rig, axi ? "fabric=axi" : "fabric=pcie");
	((void (*)(void))test)();
	fabric_rig_destroy(&rig);
}

static void add(const char *name, void (*test)(void))
{
	for (int axi = 0; axi < 2; axi++) {
		char *path = g_strdup_printf("/litmus/%s/%s", axi ? "axi" : "pcie",
					     name);

		g_test_add_data_func(path, test, run);
		g_free(path);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	add("never", test_never);
	add("possible", test_possible);
	add("reorder-off", test_reorder_off);
	add("same-address-swaps", test_same_address_swaps);
	add("faults", test_faults);
	return g_test_run();
}
