// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <glib/gstdio.h>

#include "tests/fuzz/guest.h"
#include "tests/fuzz/trace_tool.h"

#define MAX_RESETS	3
#define TURNS_IN_A_WAIT	48
#define TURNS_TO_REST	4096

struct guest guest;

static char *directory, *report_path, *trace_path;
static bool was_broken;

static const char *const settings[][2] = {
	{ "profile", "typical" }, { "profile", "hostile" }, { "profile", "inorder" },
	{ "fabric", "axi" }, { "fabric", "pcie" }, { "seed", "2" }, { "seed", "3" },
	{ "reorder", "off" }, { "reorder", "on" }, { "interleave", "on" },
	{ "hold-relaxed", "100%" }, { "hold-strict", "100%" }, { "hold-time", "1s" },
	{ "hold-time", "1ns" }, { "strict-waits", "on" }, { "strict-waits", "off" },
	{ "stall-every", "1K" }, { "stall-every", "100K" }, { "stall-time", "0" },
	{ "fetch-delay", "1ms" }, { "cq-policy", "pow2-minus-1" }, { "max-cqe", "5" },
	{ "break", "relaxed-cqe" }, { "break", "bridge-invents-ro" },
	{ "break", "root-port-reorders" },
	{ "fault", "none" }, { "fault", "loss=20%" }, { "fault", "loss@2" },
	{ "fault", "duplicate=50%+reorder=30%" }, { "fault", "corrupt=20%" },
	{ "fault", "delay=50us" }, { "fault", "delay=1ms+loss=10%+reorder=10%" },
	{ "fault", "error@2+status=21" }, { "fault", "error=20%" },
	{ "fault", "qp-fatal@2" }, { "fault", "cq-fatal@3" }, { "fault", "rnr=50%" },
	{ "fault", "bounce@2+bounce-time=1ms" }, { "fault", "device-fatal@3" },
	{ "fault", "command=20%" }, { "fault", "link=down" },
	{ "fault", "version=newer+probe=20%" },
};

const char *const *some_setting(void)
{
	return PICK_FROM(settings);
}

static void warn(struct ronic_host *host, const char *message)
{
	g_assert_true(g_str_has_prefix(message, "deliberately faulty"));
	was_broken = true;
}

void change_setting(void)
{
	const char *const *setting = some_setting();

	g_assert_true(ronic_nic_set(guest.rig->nic, ronic_setting_find(setting[0]),
				    setting[1], NULL));
}

static void configure_pcie(void)
{
	struct ronic_pcie_config config = { .requester_id = 1 + sometimes() };

	config.max_payload = 128 << pick(8);
	config.max_read_request = 128 << pick(8);
	config.relaxed_ordering = !sometimes();
	config.ido = pick(2);
	ronic_nic_configure(guest.rig->nic, &config);
}

void upset_host(void)
{
	u32 after = pick(16);

	switch (pick(8)) {
	case 0:
		configure_pcie();
		break;
	case 1:
		ronic_nic_set_carrier(guest.rig->nic, pick(2));
		break;
	case 2:
		cut_mappings(ONE_OF(RONIC_PAGE_SIZE, 0, 256));
		break;
	case 3:
		guest.wire_stopped = !guest.wire_stopped;
		guest.rig->wire_room = ONE_OF(1, 4, 32);
		break;
	case 4:
		guest.polls_lazily = !guest.polls_lazily;
		break;
	default:
		fail_dma(after, ONE_OF(1, 1, 2, 8, 1000));
	}
}

static bool take_turn(void)
{
	bool busy = rig_step(guest.rig);

	audit();
	return busy;
}

/* Two QPs can keep each other busy for ever, so the turns are counted. */
static void wait_for(u64 time)
{
	u64 end = rig_now + time;

	for (int turn = 0; turn < TURNS_IN_A_WAIT; turn++) {
		if (take_turn() || (!guest.wire_stopped && reflect_frame()))
			continue;
		if (rig_now == end)
			break;
		rig_now = MIN(end, guest.rig->timer);
	}
}

void pass_time(void)
{
	wait_for(RONIC_US * ONE_OF(0, 20, 200, 4000, 4000, 100000, 600000, 3000000));
}

/* While the clock and the wire stand still, the device must run out of work. */
static void come_to_rest(void)
{
	for (int turn = 0; take_turn(); turn++)
		g_assert_cmpint(turn, <, TURNS_TO_REST);
}

/* From here on no memory is the device's, so any DMA is a finding. */
static void reset(void)
{
	struct ronic_nic *nic = guest.rig->nic;

	fail_dma(0, 0);
	guest.num_objects = 0;
	guest.last_qp = NULL;
	guest.last_key = NULL;
	guest.lied = false;
	guest.stuck = false;
	ronic_nic_reg_write(nic, RONIC_REG_CONTROL, RONIC_CONTROL_RESET, 4);
	wait_for(3000 * RONIC_MS);
	g_assert_cmpuint(nic->wqes, ==, 0);
	g_assert_cmpuint(nic->pages[0] + nic->pages[1], ==, 0);
}

static void enter_driver(void)
{
	struct object *driver = new_object(DRIVER, RONIC_KERNEL_CONTEXT);
	struct rig *rig = guest.rig;

	driver->live = true;
	driver->writable[0] = range_of(rig->commands, RONIC_CMD_SLOTS * sizeof(*rig->commands));
	driver->writable[1] = ring_range(&rig->eqs[RONIC_ASYNC_VECTOR]);
	driver->writable[2] = ring_range(&rig->eqs[RIG_VECTOR]);
}

static void restart(struct start start)
{
	struct rig *rig = guest.rig;

	reset();
	rig_set(rig, "fault=none");
	memset(rig->ram, 0, rig->ram_used);
	rig->ram_used = 0;
	guest.lied = true;
	rig_start(rig);
	guest.lied = false;
	enter_driver();
	populate(start);
}

static void remove_files(void)
{
	g_unlink(report_path);
	g_unlink(trace_path);
	g_rmdir(directory);
}

static void name_files(void)
{
	if (directory)
		return;
	directory = g_dir_make_tmp("ronic-fuzz-XXXXXX", NULL);
	g_assert_nonnull(directory);
	report_path = g_build_filename(directory, "report", NULL);
	trace_path = g_build_filename(directory, "trace", NULL);
	atexit(remove_files);
}

/* Whatever the guest did, the device kept to the ordering rules. */
static void check_trace(void)
{
	g_autofree char *output = NULL;
	enum status status = run_trace_tool(check, fopen(trace_path, "r"), &output);

	if (status > (was_broken ? STATUS_VIOLATION : STATUS_CLEAN))
		found_bug("ronic-trace refuses the trace:\n%s", output);
}

static void take_action(const struct action *actions)
{
	u32 total = 0, chosen;

	for (const struct action *action = actions; action->weight; action++)
		total += action->weight;
	for (chosen = pick(total); chosen >= actions->weight; actions++)
		chosen -= actions->weight;
	actions->take();
	audit();
}

static void take_steps(const struct action *actions, struct start start)
{
	u32 resets = 0;

	while (next_step()) {
		take_action(actions);
		end_step();
		if (!guest.polls_lazily)
			poll_queues();
		if (guest.stuck && resets++ == MAX_RESETS)
			return;
		if (guest.stuck)
			restart(start);
	}
}

/* The first step chooses what cannot change later. */
void run_machine(const struct action *actions)
{
	static const char *const profiles[] = { "typical", "hostile", "inorder", "hostile" };
	bool checked, traced, captured, controlled, axi, unplugged;
	g_autofree char *files = NULL, *initial = NULL;
	struct start start;

	name_files();
	next_step();
	checked = pick(2);
	traced = sometimes() && pick(2);
	captured = sometimes() && pick(2);
	controlled = !sometimes();
	start.remote = pick(2);
	start.large = sometimes() && pick(2);
	start.moderated = sometimes();
	axi = sometimes();
	unplugged = pick(2);
	files = g_strdup_printf("report=%s trace=%s pcap=%s", checked ? report_path : "",
				traced ? trace_path : "", captured ? "/dev/null" : "");
	initial = g_strdup_printf("profile=%s fabric=%s guest-control=%d %s", PICK_FROM(profiles),
				  axi ? "axi" : "pcie", controlled, files);
	end_step();

	rig_now = 0;
	was_broken = false;
	guest = (struct guest){ .rig = rig_new(1, initial) };
	guest.rig->wire_stopped = true;		/* peer.c carries the frames */
	guest.rig->host.warn = warn;
	open_ledger();
	enter_driver();
	populate(start);

	take_steps(actions, start);
	wait_for(4 * RONIC_MS);
	come_to_rest();
	take_stock();
	if (!unplugged)
		reset();
	rig_free(guest.rig);
	if (traced)
		check_trace();
}
