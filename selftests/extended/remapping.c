// SPDX-License-Identifier: GPL-2.0-only
/*
 * One CPU changes the machine's memory map while another rings doorbells. Each
 * of those must still reach ronic0. Leaves ronic1 in no known state.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "lib/expect.h"
#include "lib/pci.h"

/* Turning its memory window off takes all of that NIC out of the map. */
#define IDLE_NICS_PORT	"/sys/class/infiniband/ronic1/device/.."

#define CHANGES		3000
/* A busy host gets through fewer. */
#define LIMIT_NS	(3 * NSEC_PER_SEC)
/* About as long as a change takes, so that doorbells fall all over it. */
#define MAX_PAUSE_NS	1000000

static atomic_bool done;

static void pause_a_little(void)
{
	uint64_t until = now_ns() + random() % MAX_PAUSE_NS;

	while (now_ns() < until)
		;
}

static void *change_map(void *unused)
{
	uint64_t end = now_ns() + LIMIT_NS;

	use_cpu(1);
	/* The pause lets the other CPU's TLB learn the doorbell's page. */
	for (int i = 0; i < CHANGES && now_ns() < end; i++) {
		pci_command_change(IDLE_NICS_PORT, PCI_COMMAND_MEMORY, i % 2);
		pause_a_little();
	}
	done = true;
	return NULL;
}

TEST(loses_no_doorbell)
{
	struct nic *nic = nic_open(0);
	struct pair pair = pair_create(nic, nic);
	pthread_t changer;
	uint64_t id;

	must_0(pthread_create(&changer, NULL, change_map, NULL));
	use_cpu(0);
	for (id = 0; !done; id++) {
		pause_a_little();
		post(pair.a, IBV_WR_RDMA_WRITE, .id = id);
		EXPECT_WC(IBV_WC_SUCCESS, id, pair.a->send_cq);
	}
	must_0(pthread_join(changer, NULL));
	TH_LOG("%lu doorbells", id);
}

TEST_HARNESS_MAIN
