// SPDX-License-Identifier: GPL-2.0-only
/*
 * Network faults apply in loopback too, and a reliable connection hides them.
 */
#include "lib/expect.h"
#include "lib/flow.h"

/* In loopback no answer can be late, so the time-out may be short. */
#define TIMEOUT		8

FIXTURE(faults) {
	struct nic *nic;
};

FIXTURE_VARIANT(faults) {
	const char *fault;
	const char *symptom;
	uint8_t timeout;
};

FIXTURE_VARIANT_ADD(faults, loss) { "loss=5%", "retransmits", TIMEOUT };
FIXTURE_VARIANT_ADD(faults, corrupt) { "corrupt=5%", "rx_bad_icrc", TIMEOUT };
FIXTURE_VARIANT_ADD(faults, duplicate) { "duplicate=20%", "rx_duplicate", TIMEOUT };
FIXTURE_VARIANT_ADD(faults, reorder) { "reorder=5%", "rx_out_of_sequence", 12 };

FIXTURE_SETUP(faults)
{
	self->nic = nic_open(0);
}

FIXTURE_TEARDOWN(faults)
{
	settings_restore();
}

TEST_F(faults, in_loopback)
{
	uint64_t before = counter(self->nic, variant->symptom);
	struct flow *flows[2];

	for (int i = 0; i < 2; i++)
		flows[i] = flow_create(self->nic, IBV_MTU_1024, 300);
	for (int i = 0; i < 2; i++)
		flow_connect(flows[i], flow_card(flows[!i]), variant->timeout);

	setting_set(self->nic, "fault", "%s", variant->fault);
	flows_run(flows, 2);
	flows_finish(flows, 2);
	EXPECT_GT(counter(self->nic, variant->symptom), before);
}

TEST_HARNESS_MAIN
