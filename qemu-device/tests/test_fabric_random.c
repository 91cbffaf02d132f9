// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Random traffic from several ports, judged by an oracle that knows only what
 * was asked of the fabric and what then became visible in memory.
 */
#include "fabric_rig.h"

/* Each write that is on its way has a slot of RAM to itself. */
#define SLOTS		48
#define SLOT_SIZE	8192
#define MAX_LEN		3000
#define MAX_TLPS	(MAX_LEN / 128 + 2)
#define SCRATCH		(SLOTS * SLOT_SIZE)

/* A relaxed write's TLPs take turns with this many AXI IDs. */
#define AXI_IDS		8

enum pass {
	RELAXED_PASSES_RELAXED,
	RELAXED_PASSES_STRICT,
	RELAXED_PASSES_OTHER_PORT,
	TLP_PASSES_WITHIN_WRITE,
	BYTES_PASS_WITHIN_TLP,
	IDO_WRITE_PASSES,
	IDO_READ_PASSES,
	EARLY_READ_PASSES,
	FORBIDDEN,
	NUM_PASSES
};

struct access {
	GList link;		/* in oracle.pending, if it is a write */
	struct rig_port *from;
	bool relaxed, ido;
	u64 addr, due;
	u32 len, payload_size;
	u32 missing;		/* bytes that are not visible yet */
	u32 tlp_missing[MAX_TLPS];
};

static struct oracle {
	struct access slots[SLOTS];
	GQueue pending;		/* in the order of issue */
	u64 passes[NUM_PASSES];
	u64 tlps;
	u64 stall_end;		/* of the latest stall */
	u64 history;		/* a hash of every landing and its time */
} oracle;

static struct rig rig;
static u8 pattern[SLOT_SIZE];
static u64 dice;

static u32 roll(u32 sides)
{
	return ronic_choose(0, dice++) % sides;
}

static u32 tlp_of(const struct access *w, u64 addr)
{
	return addr / w->payload_size - w->addr / w->payload_size;
}

/* @later has become visible, or was executed; what did it pass? */
static void judge(const struct access *later, enum pass by_ido)
{
	for (GList *l = oracle.pending.head; l && l->data != later; l = l->next) {
		const struct access *earlier = l->data;
		bool other = earlier->from != later->from;

		if (!later->relaxed)
			oracle.passes[other && later->ido ? by_ido : FORBIDDEN]++;
		else if (other)
			oracle.passes[RELAXED_PASSES_OTHER_PORT]++;
		else if (earlier->relaxed)
			oracle.passes[RELAXED_PASSES_RELAXED]++;
		else
			oracle.passes[RELAXED_PASSES_STRICT]++;
	}
}

static void judge_tlp(struct access *w, u32 tlp, u32 bytes)
{
	bool axi = w->from->settings.fabric.rules == RONIC_RULES_AXI;

	g_assert_cmpuint(w->tlp_missing[tlp], >=, bytes);
	w->tlp_missing[tlp] -= bytes;
	if (w->tlp_missing[tlp])
		oracle.passes[w->relaxed ? BYTES_PASS_WITHIN_TLP : FORBIDDEN]++;
	for (u32 i = 0; i < tlp; i++) {
		bool allowed = w->relaxed && !(axi && (tlp - i) % AXI_IDS == 0);

		if (w->tlp_missing[i])
			oracle.passes[allowed ? TLP_PASSES_WITHIN_WRITE : FORBIDDEN]++;
	}
}

static void arrive(struct access *w, u32 bytes)
{
	judge(w, IDO_WRITE_PASSES);
	g_assert_cmpuint(rig.now, <=, w->due);
	w->missing -= bytes;
	if (!w->missing)
		g_queue_unlink(&oracle.pending, &w->link);
	oracle.history = ronic_choose(oracle.history + rig.now, w->missing);
}

static void stored(struct rig *unused, u64 addr, u64 len)
{
	struct access *w;

	if (addr >= SCRATCH)
		return;
	w = &oracle.slots[addr / SLOT_SIZE];
	g_assert_true(addr >= w->addr && addr + len <= w->addr + w->len);
	g_assert_true(!memcmp(rig.ram + addr, pattern + addr - w->addr, len));
	for (u64 at = addr, n; at < addr + len; at += n) {
		n = MIN(addr + len - at, w->payload_size - at % w->payload_size);
		judge_tlp(w, tlp_of(w, at), n);
	}
	arrive(w, len);
}

static void interrupted(struct rig *unused, unsigned int slot)
{
	g_assert_cmpuint(oracle.slots[slot].missing, ==, 1);
	arrive(&oracle.slots[slot], 1);
}

static struct access *begin_write(struct rig_port *p, u32 len)
{
	const struct ronic_fabric_settings *s = &p->settings.fabric;
	struct access *w;

	while ((w = &oracle.slots[roll(SLOTS)])->missing)
		fabric_rig_wait(&rig, RONIC_US);
	*w = (struct access){
		.link.data = w,
		.from = p,
		.ido = p->config.ido && s->reorder,
		.due = MAX(rig.now + s->hold_time, oracle.stall_end),
		.payload_size = p->config.max_payload,
		.missing = len,
	};
	g_queue_push_tail_link(&oracle.pending, &w->link);
	return w;
}

static void random_write(struct rig_port *p)
{
	struct ronic_cargo cargo = { .relaxed = roll(3), .operation = roll(1 << 30) };
	u32 len = 1 + roll(roll(4) ? MAX_LEN : 64);
	u64 stalls = ronic_port_stats(p->port)->stalls;
	struct access *w;

	if (!roll(4)) {
		cargo.kind = RONIC_CARGO_CQE;
		len = 64;
	}
	w = begin_write(p, len);
	w->relaxed = cargo.relaxed && cargo.kind != RONIC_CARGO_CQE &&
		     p->config.relaxed_ordering && p->settings.fabric.reorder;
	w->addr = (w - oracle.slots) * SLOT_SIZE + roll(4096);
	w->len = len;
	for (u64 at = w->addr, n; at < w->addr + len; at += n) {
		n = MIN(w->addr + len - at, w->payload_size - at % w->payload_size);
		w->tlp_missing[tlp_of(w, at)] = n;
		oracle.tlps++;
	}
	memset(rig.ram + w->addr, 0, len);
	ronic_port_write(p->port, w->addr, pattern, len, &cargo);
	if (ronic_port_stats(p->port)->stalls != stalls) {
		oracle.stall_end = rig.now + p->settings.fabric.stall_time;
		w->due = oracle.stall_end;
	}
}

static void early_read(struct rig_port *p)
{
	struct ronic_cargo cargo = { .kind = RONIC_CARGO_WQE + roll(3) };
	u32 addr = roll(SCRATCH - 64);
	u8 data[64];

	g_assert_true(ronic_port_read(p->port, addr, data, sizeof(data), &cargo));
	for (GList *l = oracle.pending.head; l; l = l->next) {
		const struct access *w = l->data;
		bool stale = false;

		for (u64 at = MAX(addr, w->addr);
		     at < MIN(addr + sizeof(data), w->addr + w->len); at++)
			stale |= !data[at - addr];
		if (!stale)
			oracle.passes[EARLY_READ_PASSES]++;
		else if (w->from == p || !p->config.ido)
			oracle.passes[FORBIDDEN]++;
	}
}

static void waiting_access(struct rig_port *p)
{
	struct ronic_cargo cargo = { .kind = RONIC_CARGO_READ_SOURCE };
	struct access read = {
		.from = p,
		.ido = p->config.ido && p->settings.fabric.reorder,
	};
	u64 word;

	switch (roll(4)) {
	case 0:
		g_assert_true(ronic_port_read(p->port, SCRATCH, &word, 8, &cargo));
		break;
	case 1:
		cargo.kind = RONIC_CARGO_ATOMIC;
		g_assert_true(ronic_port_atomic(p->port, SCRATCH,
						RONIC_ATOMIC_FETCH_ADD, 1, 0,
						&word, &cargo));
		break;
	case 2:
		ronic_port_flush(p->port);
		break;
	default:
		ronic_port_complete_read(p->port);
		read.ido = false;
	}
	judge(&read, IDO_READ_PASSES);
}

static void step(void)
{
	struct rig_port *p = &rig.ports[roll(RIG_PORTS)];
	u32 action = roll(100);

	if (action < 70) {
		random_write(p);
	} else if (action < 75) {
		ronic_port_interrupt(p->port, begin_write(p, 1) - oracle.slots);
	} else if (action < 83) {
		early_read(p);
	} else if (action < 85) {
		waiting_access(p);
	} else if (action < 87) {
		p->config.max_payload = 128 << roll(3);
		fabric_rig_enable(p, roll(4), roll(2));
	} else if (action < 88) {
		p->settings.fabric.strict_waits = roll(4);
		ronic_port_set(p->port, &p->settings.fabric);
	} else {
		fabric_rig_wait(&rig, roll(40 * RONIC_US));
	}
}

static void drive(const char *fabric, const char *settings, u64 tlps)
{
	memset(&oracle, 0, sizeof(oracle));
	dice = 0;
	fabric_rig_init(&rig, "profile=hostile stall-every=1M stall-time=300us");
	for (int i = 0; i < RIG_PORTS; i++) {
		fabric_rig_set(&rig.ports[i], fabric);
		fabric_rig_set(&rig.ports[i], settings);
	}
	rig.map_limit = 4096;
	rig.stored = stored;
	rig.interrupted = interrupted;
	while (oracle.tlps < tlps)
		step();
	fabric_rig_wait(&rig, RONIC_MS);
	g_assert_cmpuint(oracle.pending.length, ==, 0);
	fabric_rig_destroy(&rig);
}

static void test_million(const void *fabric)
{
	drive(fabric, "seed=1", 1000000);
	g_assert_cmpuint(oracle.passes[FORBIDDEN], ==, 0);
	for (int pass = 0; pass < FORBIDDEN; pass++)
		g_assert_cmpuint(oracle.passes[pass], >, 100);
}

static void test_reorder_off(const void *fabric)
{
	drive(fabric, "reorder=off", 50000);
	for (int pass = 0; pass < NUM_PASSES; pass++)
		g_assert_true(!oracle.passes[pass] || pass == EARLY_READ_PASSES);
}

static void test_faults(const void *fabric)
{
	static const char *const faults[] = {
		"break=relaxed-cqe", "break=bridge-invents-ro",
		"break=root-port-reorders",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
		drive(fabric, faults[i], 10000);
		g_assert_cmpuint(oracle.passes[FORBIDDEN], >, 0);
	}
}

static void test_repeatable(const void *fabric)
{
	u64 first;

	drive(fabric, "seed=7", 10000);
	first = oracle.history;
	drive(fabric, "seed=7", 10000);
	g_assert_cmpuint(oracle.history, ==, first);
	drive(fabric, "seed=8", 10000);
	g_assert_cmpuint(oracle.history, !=, first);
}

/* The bytes that are held back, for operations that come in calls of a size. */
static char *holds(const char *settings, u64 base, u32 call, u64 start_time)
{
	static u8 ones[128 << 10];
	GChecksum *sum = g_checksum_new(G_CHECKSUM_MD5);
	char *digest;

	memset(ones, 1, sizeof(ones));
	fabric_rig_init(&rig, "profile=hostile");
	fabric_rig_set(rig.ports, settings);
	rig.now = start_time;
	for (u32 operation = 0; operation < 16; operation++) {
		struct ronic_cargo cargo = { .relaxed = true, .operation = operation };

		cargo.queue = base;
		memset(rig.ram + base, 0, sizeof(ones));
		for (; cargo.offset < sizeof(ones); cargo.offset += call)
			ronic_port_write(rig.ports[0].port, base + cargo.offset,
					 ones, call, &cargo);
		g_checksum_update(sum, rig.ram + base, sizeof(ones));
		fabric_rig_wait(&rig, RONIC_MS);
	}
	fabric_rig_destroy(&rig);
	digest = g_strdup(g_checksum_get_string(sum));
	g_checksum_free(sum);
	return digest;
}

static void test_pure_choices(const void *fabric)
{
	g_autofree char *pages = holds(fabric, 0, 4096, 0);
	g_autofree char *whole = holds(fabric, 77 * 4096, 128 << 10, 123456789);
	g_autofree char *packets = holds(fabric, 4096, 1024, 5);
	g_autofree char *other = holds("seed=2", 0, 4096, 0);

	g_assert_cmpstr(pages, ==, whole);
	g_assert_cmpstr(pages, ==, packets);
	g_assert_cmpstr(pages, !=, other);
}

static void add(const char *name, GTestDataFunc test)
{
	g_autofree char *pcie = g_strconcat("/random/pcie/", name, NULL);
	g_autofree char *axi = g_strconcat("/random/axi/", name, NULL);

	g_test_add_data_func(pcie, "fabric=pcie", test);
	g_test_add_data_func(axi, "fabric=axi", test);
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = 1 + i % 251;
	add("million", test_million);
	add("reorder-off", test_reorder_off);
	add("faults", test_faults);
	add("repeatable", test_repeatable);
	add("pure-choices", test_pure_choices);
	return g_test_run();
}
