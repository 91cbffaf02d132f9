// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two guests with ronic NICs, and a network between them that fails. Both guests
 * run this. host/wire.sh says which fixture needs what.
 */
#include <inttypes.h>
#include <signal.h>

#include "lib/expect.h"
#include "lib/flow.h"
#include "lib/litmus.h"
#include "lib/peer.h"

#define PATIENT(...)	TEST_F_TIMEOUT(__VA_ARGS__, 400)

/* Many QPs, because each waits for its own time-outs. */
#define FLOWS		50
/* 268 ms: eight of them outlast a host that is overloaded. */
#define TIMEOUT		16

struct guest {
	struct nic *nic;
	int peer;
};

static struct guest join(int nic)
{
	return (struct guest){ nic_open(nic), peer_connect(!guest_rank()) };
}

/* Runs @operations in all, half of them in each direction. */
static void mix(struct guest g, int operations)
{
	struct flow *flows[FLOWS];
	struct flow_card cards[FLOWS];

	for (int i = 0; i < FLOWS; i++) {
		flows[i] = flow_create(g.nic, IBV_MTU_1024 + i % 3,
				       operations / FLOWS / 2);
		cards[i] = flow_card(flows[i]);
	}
	peer_exchange(g.peer, cards, cards, sizeof(cards));
	for (int i = 0; i < FLOWS; i++)
		flow_connect(flows[i], cards[i], TIMEOUT);
	peer_meet(g.peer);
	flows_run(flows, FLOWS);
	peer_meet(g.peer);
	flows_finish(flows, FLOWS);
}

FIXTURE(lossy) {};

FIXTURE_SETUP(lossy)
{
}

FIXTURE_TEARDOWN(lossy)
{
}

PATIENT(lossy, hundred_thousand_operations)
{
	static const char *const counters[] = {
		"tx_packets", "faults_injected", "retransmits", "ack_timeouts",
		"rx_duplicate", "rx_out_of_sequence",
	};
	struct guest g = join(0);

	ASSERT_STREQ("loss=5%+duplicate=1%+reorder=1%", setting_get(g.nic, "fault"));
	mix(g, 100000);
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		TH_LOG("%s: %" PRIu64, counters[i], counter(g.nic, counters[i]));
		EXPECT_GT(counter(g.nic, counters[i]), 0);
	}
	EXPECT_GT(counter(g.nic, "faults_injected"), counter(g.nic, "tx_packets") / 20);
}

/* RDMA on ronic1, so that the faults spare the TCP connection on ronic0. */
FIXTURE(wire) {
	struct guest g;
};

FIXTURE_SETUP(wire)
{
	self->g = join(1);
}

FIXTURE_TEARDOWN(wire)
{
	settings_restore();
}

/* Finding the peer's MAC address gives up after a second. */
static void introduce(struct guest g)
{
	peer_connect_end(g.peer, end_create(g.nic));
}

PATIENT(wire, corruption_is_counted_and_dropped)
{
	struct nic *nic = self->g.nic;
	uint64_t icrc = counter(nic, "rx_bad_icrc");
	uint64_t malformed = counter(nic, "rx_malformed");

	introduce(self->g);
	setting_set(nic, "fault", "corrupt=3%%");
	mix(self->g, 5000);
	EXPECT_GT(counter(nic, "rx_bad_icrc"), icrc);
	EXPECT_GT(counter(nic, "rx_malformed"), malformed);
}

PATIENT(wire, delay)
{
	struct end *end = end_create(self->g.nic);
	uint64_t start;

	peer_connect_end(self->g.peer, end);
	setting_set(self->g.nic, "fault", "delay=50ms");
	peer_meet(self->g.peer);
	start = now_ns();
	post(end, IBV_WR_RDMA_WRITE);
	wait_ok(end->send_cq);
	EXPECT_GE(now_ns() - start, 2 * 50000000);
	peer_meet(self->g.peer);
}

/* Guest 0's WRITE finds nobody: it is sent again and again, and then fails. */
static void expect_silence(struct __test_metadata *_metadata, struct end *end,
			   struct retries retries)
{
	uint64_t least = (retries.retry_cnt + 1) * ack_timeout_ns(retries.timeout);
	uint64_t timeouts = counter(end->nic, "ack_timeouts");
	uint64_t retransmits = counter(end->nic, "retransmits");
	uint64_t start, took;

	end_set_retries(end, retries);
	start = now_ns();
	post(end, IBV_WR_RDMA_WRITE, .id = 1);
	post(end, IBV_WR_RDMA_WRITE, .id = 2);
	EXPECT_WC(IBV_WC_RETRY_EXC_ERR, 1, end->send_cq);
	took = now_ns() - start;
	EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 2, end->send_cq);

	TH_LOG("%" PRIu64 " ms, for settings that imply %" PRIu64, took / 1000000,
	       least / 1000000);
	EXPECT_GE(took, least);
	/* The specification lets a timer run four times as long. */
	EXPECT_LE(took, 4 * least + 2000000000);
	EXPECT_EQ(timeouts + retries.retry_cnt + 1, counter(end->nic, "ack_timeouts"));
	EXPECT_EQ(retransmits + retries.retry_cnt, counter(end->nic, "retransmits"));
}

PATIENT(wire, killed_peer)
{
	int peer = self->g.peer, status;
	struct end *end;

	if (guest_rank() && fork()) {
		wait(&status);
		EXPECT_EQ(SIGKILL, WTERMSIG(status));
		peer_meet(peer);
		return;
	}

	end = end_create(nic_open(1));
	peer_connect_end(peer, end);
	post(end, IBV_WR_RDMA_WRITE);
	wait_ok(end->send_cq);
	peer_meet(peer);
	if (guest_rank())
		raise(SIGKILL);

	peer_meet(peer);
	expect_silence(_metadata, end, (struct retries){ 14, 5 });
}

PATIENT(wire, peer_without_a_link)
{
	struct end *end = end_create(self->g.nic);

	peer_connect_end(self->g.peer, end);
	if (guest_rank())
		setting_set(self->g.nic, "fault", "link=down");
	peer_meet(self->g.peer);
	if (!guest_rank())
		expect_silence(_metadata, end, (struct retries){ 12, 2 });
	peer_meet(self->g.peer);

	settings_restore();
	run("ronic-net-up");
	peer_meet(self->g.peer);
	mix(self->g, 2000);
}

#define STREAM_BYTES	(4 << 20)
#define CHUNK		32768

/* The sockets use ronic0. */
PATIENT(wire, arp_ping_and_tcp_share_a_port_with_rdma)
{
	struct guest g = { nic_open(0), self->g.peer };
	struct flow *flow = flow_create(g.nic, IBV_MTU_4096, 2000);
	static uint8_t out[CHUNK], in[CHUNK], expected[CHUNK];
	int status;

	flow_connect_to(flow, g.peer, 0);
	peer_meet(g.peer);
	if (!fork()) {
		run("ip neighbour flush all");
		run("ping -c 3 -A -w %d -s 20000 guest%d", PATIENCE_S, !guest_rank());
		must(strstr(run("ip -4 neighbour"), "lladdr 52:54:00"));

		buf_fill((struct buf){ out, CHUNK }, guest_rank());
		buf_fill((struct buf){ expected, CHUNK }, !guest_rank());
		for (int i = 0; i < STREAM_BYTES / CHUNK; i++) {
			out[0] = i;
			expected[0] = i;
			peer_exchange(g.peer, out, in, CHUNK);
			must(!memcmp(expected, in, CHUNK));
		}
		_exit(0);
	}
	flows_run(&flow, 1);
	wait(&status);
	ASSERT_EQ(0, status);
	peer_meet(g.peer);
	flows_finish(&flow, 1);
}

#define ROUNDS		100

/* Guest 0 requests. Guest 1 is the target, and tells it what it saw. */
static struct litmus *litmus_on(int index, int peer, const char *fabric,
				const char *hold_time)
{
	struct nic *nic = nic_open(index);

	setting_set(nic, "profile", "hostile");
	setting_set(nic, "fabric", "%s", fabric);
	if (guest_rank())
		setting_set(nic, "hold-time", "%s", hold_time);
	return guest_rank() ? litmus_create(NULL, nic, peer) :
			      litmus_create(nic, NULL, peer);
}

FIXTURE(ordering) {
	int peer;
};

FIXTURE_VARIANT(ordering) {
	const char *fabric;
};

FIXTURE_VARIANT_ADD(ordering, pcie) { "pcie" };
FIXTURE_VARIANT_ADD(ordering, axi) { "axi" };

FIXTURE_SETUP(ordering)
{
	self->peer = peer_connect(!guest_rank());
}

FIXTURE_TEARDOWN(ordering)
{
	settings_restore();
}

PATIENT(ordering, never)
{
	struct litmus *litmus = litmus_on(1, self->peer, variant->fabric, "default");

	EXPECT_STREQ("none", litmus_first_stale(litmus, litmus_never, ROUNDS));
}

PATIENT(ordering, relaxed_shows)
{
	struct litmus *litmus = litmus_on(1, self->peer, variant->fabric, "default");

	EXPECT_STREQ("none", litmus_first_hidden(litmus, litmus_relaxed, ROUNDS));
}

/*
 * The news goes by TCP through ronic0, which takes far longer than the default
 * hold. It overtakes the data only if that is on the other fabric.
 */
PATIENT(ordering, completion_told_through_another_fabric)
{
	struct litmus *litmus = litmus_on(1, self->peer, variant->fabric, "20ms");

	EXPECT_STREQ("none", litmus_first_hidden(litmus, litmus_bypass, ROUNDS));
}

PATIENT(ordering, completion_told_through_the_same_nic)
{
	struct litmus *litmus = litmus_on(0, self->peer, variant->fabric, "20ms");

	EXPECT_STREQ("none", litmus_first_stale(litmus, litmus_bypass, 8));
}

TEST_HARNESS_MAIN
