// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a guest can do to ronic0 under traffic. Every program has to get an error,
 * and the same traffic has to flow again afterwards.
 */
#include <arpa/inet.h>
#include <stdlib.h>

#include "kselftest_harness.h"
#include "lib/expect.h"
#include "lib/pci.h"
#include "lib/traffic.h"

#define LIMIT_S		(10 * PATIENCE_S)
#define DRIVER		"/sys/bus/pci/drivers/ronic/"
#define TIMEOUT		"/sys/module/ronic/parameters/timeout"

static const struct nic ronic0 = { .name = "ronic0" };

FIXTURE(nic) {
	char *function;		/* its directory in sysfs */
	char *timeout;
};

FIXTURE_SETUP(nic)
{
	self->function = must(realpath("/sys/class/infiniband/ronic0/device", NULL));
	self->timeout = read_file(TIMEOUT);
	run("dmesg --clear");
}

FIXTURE_TEARDOWN(nic)
{
	settings_restore();
	must_0(write_file(TIMEOUT, self->timeout));
}

static void poke(const char *function, const char *file)
{
	must_0(write_file(format("%s/%s", function, file), "1"));
}

/* The port above drops all accesses to the BARs, unknown to the function. */
static void set_answering(const char *function, bool answering)
{
	pci_command_change(format("%s/..", function), PCI_COMMAND_MEMORY, answering);
}

/*
 * Call with no context open. A fork would take the RDMA core's lock on mappings
 * inside the memory map's, and a removal takes them the other way round, which
 * lockdep reports.
 */
static void start(void)
{
	traffic_start("ronic0", "ronic1");
}

static void must_work_again(void)
{
	run("ronic-net-up");
	start();
	traffic_kill();
}

/* An empty @cause is for a failure that the driver may notice in several ways. */
static void must_have_failed(const char *function, const char *cause)
{
	char *log = run("dmesg | grep -F '%s: device failed' | tail -n 1",
			basename(function));

	if (!*log || !strstr(log, cause))
		fail("the kernel's log has '%s', not '%s'", log, cause);
	poke(function, "reset");
}

TEST_F_TIMEOUT(nic, survives_sigkill, LIMIT_S)
{
	char *before = run("rdma resource show");

	for (int i = 0; i < 2; i++) {
		start();
		traffic_kill();
	}
	wait_until(!strcmp(before, run("rdma resource show")));
}

TEST_F_TIMEOUT(nic, survives_a_reset, LIMIT_S)
{
	start();
	poke(self->function, "reset");
	traffic_must_fail();
	must_work_again();
}

TEST_F_TIMEOUT(nic, survives_an_unbind, LIMIT_S)
{
	start();
	must_0(write_file(DRIVER "unbind", basename(self->function)));
	traffic_must_fail();
	must_0(write_file(DRIVER "bind", basename(self->function)));
	must_work_again();
}

TEST_F_TIMEOUT(nic, survives_a_removal, LIMIT_S)
{
	start();
	poke(self->function, "remove");
	traffic_must_fail();
	poke("/sys/bus/pci", "rescan");
	must_work_again();
}

TEST_F_TIMEOUT(nic, survives_an_unload, LIMIT_S)
{
	start();
	run("rmmod ronic");
	traffic_must_fail();
	run("modprobe ronic");
	must_work_again();
}

TEST_F_TIMEOUT(nic, survives_a_fatal_error, LIMIT_S)
{
	start();
	set_deadly_fault(&ronic0, "device-fatal@50");
	traffic_must_fail();
	must_have_failed(self->function, "");
	must_0(setting_write(&ronic0, "fault", "none"));
	must_work_again();
}

TEST_F_TIMEOUT(nic, survives_bus_mastering_off, LIMIT_S)
{
	start();
	pci_command_change(self->function, PCI_COMMAND_MASTER, false);
	traffic_must_fail();
	must_have_failed(self->function, "bus mastering");
	must_work_again();
}

/* Writes were lost meanwhile, so it must not carry on as if nothing happened. */
TEST_F_TIMEOUT(nic, survives_bus_mastering_off_and_on, LIMIT_S)
{
	start();
	pci_command_change(self->function, PCI_COMMAND_MASTER, false);
	pci_command_change(self->function, PCI_COMMAND_MASTER, true);
	traffic_must_fail();
	must_have_failed(self->function, "");
	must_work_again();
}

TEST_F_TIMEOUT(nic, survives_memory_space_off, LIMIT_S)
{
	start();
	pci_command_change(self->function, PCI_COMMAND_MEMORY, false);
	traffic_must_fail();
	must_have_failed(self->function, "memory space");
	must_work_again();
}

TEST_F_TIMEOUT(nic, times_a_command_out, LIMIT_S)
{
	struct nic *nic;

	start();
	nic = nic_open(0);
	must_0(write_file(TIMEOUT, "1"));
	set_answering(self->function, false);
	EXPECT_REFUSED(EIO, ibv_alloc_pd(nic->ctx));
	traffic_must_fail();
	nic_close(nic);

	set_answering(self->function, true);
	must_have_failed(self->function, "");
	must_work_again();
}

/* With no command to find out, it is a full transmit queue that does. */
TEST_F_TIMEOUT(nic, times_frames_out, LIMIT_S)
{
	struct sockaddr_in all = { AF_INET, htons(9), { INADDR_BROADCAST } };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	struct nic *nic = nic_open(0);
	char *netdev = nic_netdev(nic);

	must_0(write_file(TIMEOUT, "1"));
	run("ip link set %s down && ronic-net-up", netdev);
	must_0(setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, netdev, strlen(netdev)));
	must_0(setsockopt(fd, SOL_SOCKET, SO_BROADCAST, &(int){ 1 }, sizeof(int)));
	must_0(setsockopt(fd, SOL_SOCKET, SO_SNDBUFFORCE, &(int){ 1 << 20 }, sizeof(int)));

	set_answering(self->function, false);
	for (int i = 0; i < 300; i++)
		sendto(fd, "", 1, MSG_DONTWAIT, (struct sockaddr *)&all, sizeof(all));
	wait_until(wait_async(nic).event_type == IBV_EVENT_DEVICE_FATAL);
	EXPECT_STRNE("0", nic_attr(nic, format("device/net/%s/statistics/tx_errors", netdev)));
	nic_close(nic);

	set_answering(self->function, true);
	must_0(write_file(TIMEOUT, self->timeout));
	must_have_failed(self->function, "");
	must_work_again();
}

/* Each request once and in order, those posted later too, and then an error. */
TEST_F_TIMEOUT(nic, flushes_work_when_dead, LIMIT_S)
{
	struct nic *nic = nic_open(0);
	struct pair pair = pair_create(nic, nic), gone = pair_create(nic, nic);
	struct end *end = pair.a;
	struct ibv_wc wc;

	/* These sends wait for a receive. */
	for (int id = 0; id < 3; id++) {
		post(end, IBV_WR_SEND, .id = id, .unsignaled = id == 1);
		post_recv(end, 10 + id, (struct buf){});
	}
	post_recv(gone.a, 20, (struct buf){});
	pci_command_change(self->function, PCI_COMMAND_MASTER, false);
	wait_until(wait_async(nic).event_type == IBV_EVENT_DEVICE_FATAL);

	post(end, IBV_WR_SEND, .id = 3);
	post_recv(end, 13, (struct buf){});
	for (int id = 0; id < 4; id++) {
		EXPECT_WC(IBV_WC_WR_FLUSH_ERR, id, end->send_cq);
		EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 10 + id, end->recv_cq);
	}
	EXPECT_EQ(-EIO, ibv_poll_cq(end->send_cq, 1, &wc));
	EXPECT_EQ(EIO, ibv_req_notify_cq(end->send_cq, 0));

	/* As ever, a reset drops a QP's work. */
	end_set_state(gone.a, IBV_QPS_RESET);
	wait_until(ibv_req_notify_cq(gone.a->recv_cq, 0));
	EXPECT_EQ(-EIO, ibv_poll_cq(gone.a->recv_cq, 1, &wc));
	pair_destroy(gone);

	poke(self->function, "reset");
	post(end, IBV_WR_SEND, .id = 4);
	EXPECT_WC(IBV_WC_WR_FLUSH_ERR, 4, end->send_cq);
	run("ronic-net-up");
}

TEST_HARNESS_MAIN
