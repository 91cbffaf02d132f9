// SPDX-License-Identifier: GPL-2.0-only
/*
 * The platform decides which ordering attributes the NIC uses. Each fixture is
 * for a kind of guest that host/platform.sh boots.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "kselftest_harness.h"
#include "lib/pci.h"

#define BYTES		65536
#define MAX_PAYLOAD	512

struct writer {
	struct end *end;
	struct buf from, to;
	atomic_uint writes;
	atomic_bool stop;
};

static void writer_init(struct writer *writer, const struct nic *nic,
			unsigned int access)
{
	writer->end = end_create(nic);
	end_connect(writer->end, end_address(writer->end));
	writer->from = buf_alloc(nic, BYTES, 0);
	writer->to = buf_alloc(nic, BYTES, access);
}

static void write_once(struct writer *writer)
{
	post(writer->end, IBV_WR_RDMA_WRITE, .local = writer->from,
	     .remote = writer->to);
	wait_ok(writer->end->send_cq);
	writer->writes++;
}

/* Whether the payload of a WRITE into such a region goes to that counter. */
static bool counts_as(const struct nic *nic, unsigned int access, const char *name)
{
	struct writer writer = {};
	uint64_t before;

	writer_init(&writer, nic, access);
	before = counter(nic, name);
	write_once(&writer);
	return counter(nic, name) - before >= BYTES / MAX_PAYLOAD;
}

/* Everything that tells whether Relaxed Ordering is in force must agree. */
static void expect_reason(struct __test_metadata *_metadata,
			  const struct nic *nic, const char *reason)
{
	bool on = !strcmp(reason, "enabled");

	EXPECT_STREQ(reason, nic_attr(nic, "device/relaxed_ordering_reason"))
		TH_LOG("%s, behind %s", nic->name, root_port_id(nic));
	EXPECT_STREQ(on ? "on" : "off", nic_attr(nic, "device/relaxed_ordering"));
	EXPECT_EQ(on, pcie_test(nic, PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_RELAX_EN));
	EXPECT_EQ(on, counts_as(nic, ACCESS_RELAXED, "tlps_relaxed"));
	/* No frame, completion or interrupt has been relaxed either. */
	if (!strcmp(reason, "root-port-listed"))
		EXPECT_EQ(0, counter(nic, "tlps_relaxed"));
}

/* Closes the NIC, runs a command in which $dev is its directory, and reopens. */
static struct nic *disrupt(struct nic *nic, const char *command)
{
	int index = atoi(nic->name + strlen("ronic"));
	char *address = nic_pci_address(nic);

	nic_close(nic);
	run("address=%s; dev=/sys/bus/pci/devices/$address; %s && ronic-net-up",
	    address, command);
	return nic_open(index);
}

#define RESET	"echo 1 >$dev/reset"
#define REBIND	"cd -P $dev/driver && echo $address >unbind && echo $address >bind"
#define RESCAN	"echo 1 >$dev/remove && echo 1 >/sys/bus/pci/rescan"

/* Any number of NICs. LISTED is the kernel's list, and NICS their number. */
FIXTURE(root_ports) {};

FIXTURE_SETUP(root_ports)
{
}

FIXTURE_TEARDOWN(root_ports)
{
}

TEST_F_TIMEOUT(root_ports, only_listed_ones_disable_it, 300)
{
	const char *listed = must(getenv("LISTED"));
	int nics = atoi(must(getenv("NICS")));

	for (int i = 0; i < nics; i++) {
		struct nic *nic = nic_open(i);

		expect_reason(_metadata, nic, strstr(listed, root_port_id(nic)) ?
			      "root-port-listed" : "enabled");
		nic_close(nic);
	}
}

/* --nics 2 --root-port default,8086:6f04 --ido */
FIXTURE(enabled) {
	struct nic *nic, *neighbour;
};

#define BEHIND_LISTED_PORT	2

FIXTURE_SETUP(enabled)
{
	self->nic = nic_open(0);
	self->neighbour = nic_open(1);
}

FIXTURE_TEARDOWN(enabled)
{
	settings_restore();
}

TEST_F(enabled, only_a_relaxed_key_relaxes)
{
	expect_reason(_metadata, self->nic, "enabled");
	EXPECT_FALSE(counts_as(self->nic, ACCESS_ALL, "tlps_relaxed"));
	EXPECT_TRUE(counts_as(self->nic, ACCESS_ALL, "tlps_strict"));
	EXPECT_FALSE(counts_as(self->nic, ACCESS_RELAXED, "tlps_strict"));
}

TEST_F(enabled, attribute_belongs_to_the_key_not_the_pages)
{
	struct writer writer = {};
	uint64_t relaxed;

	writer_init(&writer, self->nic, ACCESS_RELAXED);
	writer.to = buf_register(self->nic, writer.to.data, BYTES, ACCESS_ALL);
	relaxed = counter(self->nic, "tlps_relaxed");
	write_once(&writer);
	EXPECT_LT(counter(self->nic, "tlps_relaxed") - relaxed, BYTES / MAX_PAYLOAD);
}

static void *keep_writing(void *writer)
{
	while (!((struct writer *)writer)->stop)
		write_once(writer);
	return NULL;
}

/* How much a counter rises over some whole writes of the other thread. */
static uint64_t rise(struct writer *writer, const char *name)
{
	uint64_t before = counter(writer->end->nic, name);
	unsigned int writes = writer->writes;

	wait_until(writer->writes > writes + 10);
	return counter(writer->end->nic, name) - before;
}

static void configure(const struct nic *nic, const char *operation)
{
	run("setpci -s %s %s", nic_pci_address(nic), operation);
}

TEST_F(enabled, setpci_under_traffic)
{
	struct writer writer = {};
	pthread_t thread;

	writer_init(&writer, self->nic, ACCESS_RELAXED);
	ASSERT_EQ(0, pthread_create(&thread, NULL, keep_writing, &writer));
	EXPECT_GT(rise(&writer, "tlps_relaxed"), BYTES / MAX_PAYLOAD);
	EXPECT_GT(rise(&writer, "tlps_ido"), BYTES / MAX_PAYLOAD);

	configure(self->nic, "CAP_EXP+8.w=0:10 CAP_EXP+28.w=0:100");
	EXPECT_EQ(0, rise(&writer, "tlps_relaxed"));
	EXPECT_EQ(0, rise(&writer, "tlps_ido"));
	expect_reason(_metadata, self->nic, "enable-bit-clear");
	expect_reason(_metadata, self->neighbour, "enabled");

	configure(self->nic, "CAP_EXP+8.w=10:10 CAP_EXP+28.w=100:100");
	EXPECT_GT(rise(&writer, "tlps_relaxed"), BYTES / MAX_PAYLOAD);
	EXPECT_GT(rise(&writer, "tlps_ido"), BYTES / MAX_PAYLOAD);

	writer.stop = true;
	ASSERT_EQ(0, pthread_join(thread, NULL));
}

static void expect_ido(struct __test_metadata *_metadata, const struct nic *nic,
		       bool on)
{
	EXPECT_EQ(on, pcie_test(nic, PCI_EXP_DEVCTL2, PCI_EXP_DEVCTL2_IDO_REQ_EN));
	EXPECT_FALSE(pcie_test(nic, PCI_EXP_DEVCTL2, PCI_EXP_DEVCTL2_IDO_CMP_EN));
	EXPECT_EQ(on, counts_as(nic, ACCESS_ALL, "tlps_ido"));
}

TEST_F(enabled, ido_is_for_requests_and_outlives_a_reset)
{
	expect_ido(_metadata, self->nic, true);
	expect_ido(_metadata, disrupt(self->nic, RESET), true);
}

/*
 * Starts a write that meets a stall, and then a small one. Says whether the
 * small one was seen to land first. A slow CPU may miss that, but never sees
 * what did not happen.
 */
static bool passes_a_stall(const struct nic *stalled, const struct nic *nic,
			   unsigned int access)
{
	struct writer big = {}, small = {};
	bool passed;

	writer_init(&big, stalled, ACCESS_ALL);
	writer_init(&small, nic, access);
	buf_fill(big.from, 1);
	buf_fill(small.from, 1);
	small.from.len = 1;

	setting_set(stalled, "profile", "typical");
	setting_set(stalled, "stall-time", "100ms");
	setting_set(stalled, "stall-every", "%d", BYTES);
	post(big.end, IBV_WR_RDMA_WRITE, .local = big.from, .remote = big.to);
	post(small.end, IBV_WR_RDMA_WRITE, .local = small.from, .remote = small.to);

	wait_until(__atomic_load_n(small.to.data, __ATOMIC_ACQUIRE));
	passed = memcmp(big.from.data, big.to.data, BYTES);

	wait_ok(big.end->send_cq);
	wait_ok(small.end->send_cq);
	settings_restore();
	return passed;
}

TEST_F(enabled, stall_blocks_strict_writes_and_no_relaxed_one)
{
	uint64_t stalls = counter(self->nic, "stalls");
	uint64_t passed = counter(self->nic, "tlps_passed");

	/* IDO is on, and does not loosen a NIC's own order. */
	EXPECT_FALSE(passes_a_stall(self->nic, self->nic, ACCESS_ALL));
	EXPECT_GT(counter(self->nic, "stalls"), stalls);

	wait_until(passes_a_stall(self->nic, self->nic, ACCESS_RELAXED));
	EXPECT_GT(counter(self->nic, "tlps_passed"), passed);
}

TEST_F(enabled, stall_blocks_the_neighbour_unless_it_uses_ido)
{
	wait_until(passes_a_stall(self->nic, self->neighbour, ACCESS_ALL));

	set_ido(self->neighbour, false);
	EXPECT_FALSE(passes_a_stall(self->nic, self->neighbour, ACCESS_ALL));
	set_ido(self->neighbour, true);
}

TEST_F(enabled, listed_port_stays_off_across_resets)
{
	struct nic *nic = nic_open(BEHIND_LISTED_PORT);

	nic = disrupt(nic, RESET);
	expect_reason(_metadata, nic, "root-port-listed");
	nic = disrupt(nic, RESET " && " RESCAN);
	expect_reason(_metadata, nic, "root-port-listed");
}

TEST_F(enabled, listed_port_is_safe_from_setpci)
{
	struct nic *nic = nic_open(BEHIND_LISTED_PORT);

	set_relaxed_ordering(nic, true);
	EXPECT_FALSE(counts_as(nic, ACCESS_RELAXED, "tlps_relaxed"));
	EXPECT_STREQ("off", nic_attr(nic, "device/relaxed_ordering"));
	set_relaxed_ordering(nic, false);
}

/* This one goes last: the flag stays on the root port. */
TEST_F(enabled, kernel_flag_disables_it)
{
	struct nic *nic = self->nic;

	kmod_write("flag_root_port", nic->name);
	nic = disrupt(nic, RESCAN);
	expect_reason(_metadata, nic, "root-port-flagged");
	nic = disrupt(nic, RESET);
	expect_reason(_metadata, nic, "root-port-flagged");
}

/* --no-relaxed-ordering */
FIXTURE(disabled) {
	struct nic *nic;
};

FIXTURE_SETUP(disabled)
{
	self->nic = nic_open(0);
}

FIXTURE_TEARDOWN(disabled)
{
}

TEST_F(disabled, at_boot)
{
	expect_reason(_metadata, self->nic, "enable-bit-clear");
	EXPECT_EQ(0, counter(self->nic, "tlps_relaxed"));
}

TEST_F(disabled, ido_is_off_by_default)
{
	expect_ido(_metadata, self->nic, false);
	EXPECT_EQ(0, counter(self->nic, "tlps_ido"));
}

TEST_F(disabled, across_resets)
{
	struct nic *nic = disrupt(self->nic, RESET);

	expect_reason(_metadata, nic, "enable-bit-clear");
	nic = disrupt(nic, REBIND);
	expect_reason(_metadata, nic, "enable-bit-clear");
}

TEST_HARNESS_MAIN
