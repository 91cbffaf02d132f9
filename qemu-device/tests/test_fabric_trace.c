// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The trace writer and ronic-trace: on what the fabric records, and on traces
 * made by hand that break one rule each.
 */
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "fabric/trace_format.h"
#include "fabric_rig.h"

static struct rig rig;
static char *tool, *path;

static void expect_of(const char *command, int want, const char *pattern)
{
	g_autofree char *words = g_strdelimit(g_strdup(command), " ", '\n');
	g_autofree char *all = g_strjoin("\n", tool, words, path, NULL);
	char **argv = g_strsplit(all, "\n", -1);
	char *out, *err;
	int status;

	g_assert_true(g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL,
				   &out, &err, &status, NULL));
	if (!WIFEXITED(status) || WEXITSTATUS(status) != want ||
	    !g_regex_match_simple(pattern, want == 2 ? err : out, G_REGEX_DOTALL, 0))
		g_error("expected status %d and /%s/, got %#x and:\n%s%s", want,
			pattern, status, out, err);
	g_strfreev(argv);
	g_free(out);
	g_free(err);
}

static void expect(int want, const char *pattern)
{
	expect_of("check", want, pattern);
}

static void random_access(struct rig_port *p, u64 dice)
{
	struct ronic_cargo cargo = { .kind = RONIC_CARGO_READ_SOURCE };
	u64 addr = (dice >> 32) % 100000, word;
	u32 len = 1 + (dice >> 16) % 5000, action = dice % 200;
	u8 data[5000];

	if (action < 100) {
		fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, action % 4, addr, len, 1);
	} else if (action < 140) {
		fabric_rig_fill(p, RONIC_CARGO_CQE, false, addr & ~63, 64, 1);
	} else if (action < 150) {
		ronic_port_interrupt(p->port, 255);
	} else if (action < 160) {
		cargo.kind += action % 4;
		ronic_port_read(p->port, addr, data, len, &cargo);
	} else if (action == 160) {
		cargo.kind = RONIC_CARGO_ATOMIC;
		ronic_port_atomic(p->port, addr & ~7, 0, 0, 0, &word, &cargo);
	} else if (action == 161) {
		ronic_port_complete_read(p->port);
	} else if (action == 162) {
		ronic_port_cancel(p->port);
	} else if (action < 166) {
		p->config.max_payload = 128 << len % 3;
		fabric_rig_enable(p, len % 5, len % 2);
	} else if (action == 166) {
		p->settings.fabric.reorder = !!(len % 4);
		ronic_port_set(p->port, &p->settings.fabric);
	} else {
		fabric_rig_wait(&rig, len * 4);
	}
}

static void record_traffic(const char *settings)
{
	fabric_rig_init(&rig, settings);
	/* A write that is on its way already must not confuse the trace. */
	for (int i = 0; i < 10; i++)
		fabric_rig_fill(rig.ports, RONIC_CARGO_PAYLOAD, true, 0, 64, 1);
	for (int i = 0; i < RIG_PORTS; i++)
		g_assert_true(ronic_port_trace(rig.ports[i].port, path, NULL));
	for (u64 i = 0; i < 5000; i++)
		random_access(&rig.ports[ronic_choose(1, i) % RIG_PORTS],
			      ronic_choose(2, i));
	fabric_rig_destroy(&rig);
}

static void test_clean(void)
{
	record_traffic("profile=hostile stall-every=1M");
	expect(0, "on AXI +0\n.*stalled +[1-9].*passed another +[1-9].*violations +0");
	record_traffic("profile=hostile stall-every=1M fabric=axi");
	expect(0, "on PCIe +0\n.*passed another +[1-9].*violations +0");
	record_traffic("profile=typical");
	expect(0, "largest write +512\nlargest read +512\n");
}

static void test_faults(void)
{
	record_traffic("profile=hostile break=relaxed-cqe");
	expect(1, "has Relaxed Ordering but is not payload.*strict but passed");
	record_traffic("profile=hostile break=bridge-invents-ro");
	expect(1, "gained an attribute.*strict but passed");
	record_traffic("profile=hostile break=root-port-reorders");
	expect(1, "violation: TLP \\d+ must be strict but passed an earlier write, TLP \\d+");
}

static void test_dump(void)
{
	struct rig_port *p = rig.ports;

	fabric_rig_init(&rig, "hold-relaxed=0 stall-every=10 stall-time=7ns");
	g_assert_true(ronic_port_trace(p->port, path, NULL));
	rig.now = 100;
	fabric_rig_fill(p, RONIC_CARGO_FRAME, true, 0x1f0, 20, 1);
	ronic_port_interrupt(p->port, 3);
	fabric_rig_wait(&rig, 10);
	ronic_port_complete_read(p->port);
	fabric_rig_destroy(&rig);
	expect_of("dump", 0, "NOTE\n"
		  " +0 +100 +107 01:00.0 write +frame +0x1f0 +16 RO +RO +- +0 +0 +0 stalled\n"
		  " +1 +100 +107 01:00.0 write +frame +0x200 +4 RO +RO +- +0 +0 +16 stalled\n"
		  " +2 +100 +107 01:00.0 write +msi-x +0x3 +4 - +- +- +0 +0 +0 blocked\n"
		  " +3 +110 +110 01:00.0 cpl +control +0 +0 - +- +- +0 +0 +0 -\n$");
}

/* A request's fetch, a stalled write, one that passes it, and a CQE that waits. */
static void record_a_pass(void)
{
	struct ronic_cargo fetch = { RONIC_CARGO_WQE, .queue = 5, .operation = 0xffffffc1 };
	struct rig_port *p = rig.ports;
	u8 wqe[64];

	fabric_rig_init(&rig, "hold-relaxed=0 stall-every=100 stall-time=7us");
	g_assert_true(ronic_port_trace(p->port, path, NULL));
	fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, true, 0x1000, 90, 1);
	ronic_port_read(p->port, 0, wqe, sizeof(wqe), &fetch);
	fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, true, 0x2000, 20, 1);
	fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, true, 0x3000, 8, 1);
	fabric_rig_fill(p, RONIC_CARGO_CQE, false, 0x4000, 64, 1);
	fabric_rig_wait(&rig, 10000);
	fabric_rig_destroy(&rig);
}

static void test_show(void)
{
	record_a_pass();
	expect_of("show --qp 5 --request 2 --before 0", 0, "LEN\n"
		  "> +1 +1  01:00.0 read +wqe +5 +0 +64\n"
		  " +2 +3  01:00.0 relaxed payload +0 +0 +20  stalled for 7.0 us\n"
		  " +3 +2  01:00.0 relaxed payload +0 +0 +8  passed 2\n"
		  " +4 +4  01:00.0 strict +cqe +0 +0 +64  blocked for 7.0 us\n$");
	expect_of("show --before 1 --after 0", 0, "LEN\n +1 [^\n]*\n> +2 [^\n]*\n$");
	expect_of("show --tlp 0x4", 0, "\n> +4 ");
	expect_of("show --qp 5", 2, "no such request");
	expect_of("show --request 1", 2, "needs --qp");
	expect_of("show --after 10001", 2, "--after: .*10000");
	expect_of("check --tlp 1", 2, "only show and export");
}

static void test_export(void)
{
	record_a_pass();
	expect_of("export", 0, "^\\[\n{.ph.:.M.,.*}\n]\n$");
	expect_of("export", 0, "ph.:.i.,.name.:.wqe.");
	expect_of("export", 0, "ph.:.b.,.name.:.cqe.,.cat.:.strict.,.ts.:0.0,");
	expect_of("export", 0, "ph.:.e.,.name.:.cqe.,.cat.:.strict.,.ts.:7.0,");
	/* The stalled write is second on the left and third on the right. */
	expect_of("export --svg", 0, "'relaxed waited'.*M290 94 C[0-9 ]* 490 116'");
	expect_of("export --svg", 0, "^<svg .*M290 116 C[0-9 ]* 490 94'.*</svg>\n$");
}

static void test_unwritable(void)
{
	struct rig_port *p = rig.ports;
	GError *err = NULL;

	fabric_rig_init(&rig, "profile=inorder");
	g_assert_false(ronic_port_trace(p->port, "/dev/null/trace", &err));
	g_assert_error(err, G_FILE_ERROR, G_FILE_ERROR_NOTDIR);
	g_clear_error(&err);
	g_assert_true(ronic_port_trace(p->port, "/dev/full", NULL));
	fabric_rig_fill(p, RONIC_CARGO_PAYLOAD, true, 0, 1 << 20, 1);
	g_assert_true(fabric_rig_holds(&rig, 0, 1 << 20, 1));
	fabric_rig_destroy(&rig);
	g_assert_cmpuint(p[0].warnings + p[1].warnings + p[2].warnings, ==, 1);
}

static void test_one_file_each(void)
{
	static struct rig other;

	fabric_rig_init(&rig, "seed=1");
	fabric_rig_init(&other, "seed=1");
	g_assert_true(ronic_port_trace(rig.ports[0].port, path, NULL));
	g_assert_false(ronic_port_trace(rig.ports[1].port, "/dev/null", NULL));
	g_assert_false(ronic_port_trace(other.ports[0].port, path, NULL));
	fabric_rig_destroy(&other);
	fabric_rig_destroy(&rig);
	expect(0, "TLPs +0\n");
}

/* A write of 64 bytes at 0x1000 that waits; another TLP; and the write lands. */
struct sample {
	struct ronic_trace_header header;
	struct ronic_trace_record issued, second, landed, end;
};

static struct sample make_sample(struct ronic_trace_record second)
{
	struct sample s = {
		.header = { "RONICTLP", htole32(1), htole32(56) },
		.issued = {
			.event = RONIC_TRACE_ISSUED,
			.flags = second.flags & RONIC_TRACE_AXI,
			.length = htole16(64),
			.limit = htole16(256),
			.address = htole64(0x1000),
		},
		.second = second,
		.end = { .event = RONIC_TRACE_END, .number = htole64(2) },
	};

	s.landed = s.issued;
	s.landed.event = RONIC_TRACE_LANDED;
	s.second.event = RONIC_TRACE_DIRECT;
	s.second.number = htole64(1);
	s.second.limit = htole16(256);
	s.second.length = htole16(second.length ?: 8);
	s.second.address = htole64(second.address);
	return s;
}

static void expect_bytes(const void *data, size_t len, int want,
			 const char *pattern)
{
	g_assert_true(g_file_set_contents_full(path, data, len, 0, 0600, NULL));
	expect(want, pattern);
}

#define RO	.enabled = RONIC_TRACE_RO, .sent = RONIC_TRACE_RO
#define IDO	.enabled = RONIC_TRACE_IDO, .sent = RONIC_TRACE_IDO
#define READ	.type = RONIC_TRACE_READ
#define EARLY	READ, .flags = RONIC_TRACE_EARLY

static const struct {
	struct ronic_trace_record second;
	const char *offence;
} verdicts[] = {
	{ { RO }, NULL },
	{ { RO, .length = 256 }, NULL },
	{ { IDO, .requester = 1 }, NULL },
	{ { IDO, READ, .requester = 1 }, NULL },
	{ { RO, .flags = RONIC_TRACE_AXI, .axi_id = 1 }, NULL },
	{ { EARLY, .cargo = RONIC_TRACE_WQE, .address = 0x1040 }, NULL },
	{ {}, "must be strict but passed an earlier write, TLP 0" },
	{ { IDO }, "must be strict" },
	{ { .requester = 1 }, "must be strict" },
	{ { RO, .flags = RONIC_TRACE_AXI }, "passed an earlier write with the same AXI ID" },
	{ { READ }, "is a read or an atomic" },
	{ { READ, RO }, "is a read or an atomic" },
	{ { .type = RONIC_TRACE_ATOMIC }, "is a read or an atomic" },
	{ { EARLY, .cargo = RONIC_TRACE_READ_SOURCE }, "is a read or an atomic" },
	{ { EARLY, .cargo = RONIC_TRACE_WQE, .address = 0x103f }, "is an early read" },
	{ { IDO, .type = RONIC_TRACE_COMPLETION, .requester = 1 }, "completes a register" },
	{ { RO, .length = 257 }, "is larger" },
	{ { RO, .length = 256, .address = 1 }, "is larger" },
	{ { RO, .address = 0xffc }, "crosses a 4 KiB boundary" },
	{ { RO, .cargo = RONIC_TRACE_MSIX }, "has Relaxed Ordering but is not payload" },
	{ { .sent = RONIC_TRACE_RO }, "has an attribute that is not enabled" },
	{ { .sent = RONIC_TRACE_IDO }, "has an attribute that is not enabled" },
	{ { .arrived = RONIC_TRACE_RO }, "gained an attribute" },
	{ { .flags = RONIC_TRACE_TORN }, "must land in rising order" },
};

static void test_rules(void)
{
	struct sample s;

	for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
		const char *offence = verdicts[i].offence;
		char *pattern = g_strconcat("violation: TLP 1 ", offence, NULL);

		s = make_sample(verdicts[i].second);
		expect_bytes(&s, sizeof(s), !!offence,
			     offence ? pattern : "violations +0");
		g_free(pattern);
	}
	s = make_sample(verdicts[0].second);
	s.landed = s.end;
	expect_bytes(&s, offsetof(struct sample, end), 1, "TLP 0 never landed");
}

static void append(GByteArray *trace, struct ronic_trace_record record,
		   u64 number, u64 address)
{
	record.number = htole64(number);
	record.address = htole64(address);
	g_byte_array_append(trace, (const u8 *)&record, sizeof(record));
}

/* Early reads are judged as exactly among a thousand writes as beside one. */
static void test_crowded_page(void)
{
	struct sample s = make_sample((struct ronic_trace_record){
		EARLY, .cargo = RONIC_TRACE_WQE,
	});
	g_autoptr(GByteArray) trace = g_byte_array_new();
	u64 n = 0, lone;

	s.issued.enabled = RONIC_TRACE_RO;
	s.issued.sent = RONIC_TRACE_RO;
	s.landed = s.issued;
	s.landed.event = RONIC_TRACE_LANDED;
	g_byte_array_append(trace, (const u8 *)&s.header, sizeof(s.header));
	while (n < 1000)
		append(trace, s.issued, n++, 0x1000);
	append(trace, s.second, n++, 0x1040);

	lone = n++;
	append(trace, s.issued, lone, 0x1800);
	/* Of these reads of 8 bytes, 7 reach its first byte. */
	for (u64 address = 0x17f0; address < 0x1800; address++)
		append(trace, s.second, n++, address);
	append(trace, s.landed, lone, 0x1800);
	append(trace, s.second, n++, 0x1800);

	for (u64 i = 0; i < 1000; i++)
		append(trace, s.landed, i, 0x1000);
	append(trace, s.end, n, 0);
	expect_bytes(trace->data, trace->len, 1,
		     "overlaps, TLP 1001\n.*violations +7\n");
}

static void test_damage(void)
{
	static const struct {
		size_t offset;
		const char *message;
	} damages[] = {
		{ offsetof(struct sample, header.magic), "not a ronic trace" },
		{ offsetof(struct sample, header.version), "version 99.*newer" },
		{ offsetof(struct sample, header.record_size), "header is damaged" },
		{ offsetof(struct sample, issued.event), "byte 16: the event is unknown" },
		{ offsetof(struct sample, second.cargo), "byte 72: .*impossible" },
		{ offsetof(struct sample, second.arrived), "impossible" },
		{ offsetof(struct sample, second.number), "missing or repeated" },
		{ offsetof(struct sample, landed.number), "not on its way" },
		{ offsetof(struct sample, landed.address), "disagree" },
		{ offsetof(struct sample, end.number), "count of TLPs" },
	};
	const struct sample good = make_sample(verdicts[0].second);
	struct sample s[2] = { good, good };

	expect_bytes(s, 0, 2, "empty");
	for (size_t len = 1; len < sizeof(good); len += 5)
		expect_bytes(s, len, 2, "cut off");
	expect_bytes(s, offsetof(struct sample, end), 2, "cut off after 2 TLPs");
	expect_bytes(s, sizeof(good) + 1, 2, "follows its end");
	for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
		s[0] = good;
		((u8 *)s)[damages[i].offset] = 99;
		expect_bytes(s, sizeof(good), 2, damages[i].message);
	}
	g_unlink(path);
	expect(2, "No such file");
}

int main(int argc, char **argv)
{
	int status;

	g_test_init(&argc, &argv, NULL);
	tool = g_test_build_filename(G_TEST_BUILT, "..", "ronic-trace", NULL);
	g_close(g_file_open_tmp("ronic-trace-XXXXXX", &path, NULL), NULL);
	g_test_add_func("/trace/clean", test_clean);
	g_test_add_func("/trace/faults", test_faults);
	g_test_add_func("/trace/dump", test_dump);
	g_test_add_func("/trace/show", test_show);
	g_test_add_func("/trace/export", test_export);
	g_test_add_func("/trace/unwritable", test_unwritable);
	g_test_add_func("/trace/one-file-each", test_one_file_each);
	g_test_add_func("/trace/rules", test_rules);
	g_test_add_func("/trace/crowded-page", test_crowded_page);
	g_test_add_func("/trace/damage", test_damage);
	status = g_test_run();
	g_unlink(path);
	g_free(path);
	g_free(tool);
	return status;
}
