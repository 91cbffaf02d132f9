// SPDX-License-Identifier: GPL-2.0-only
/*
 * CQs of kernel consumers. The cases themselves are in kmod/cq.c.
 */
#include "kselftest_harness.h"
#include "lib/pci.h"

FIXTURE(kernel) {};

FIXTURE_VARIANT(kernel) {
	const char *file;
};

FIXTURE_VARIANT_ADD(kernel, poll_direct) { "poll_direct" };
FIXTURE_VARIANT_ADD(kernel, poll_softirq) { "poll_softirq" };
FIXTURE_VARIANT_ADD(kernel, poll_workqueue) { "poll_workqueue" };
FIXTURE_VARIANT_ADD(kernel, poll_unbound_workqueue) { "poll_unbound_workqueue" };
FIXTURE_VARIANT_ADD(kernel, pool) { "pool" };
FIXTURE_VARIANT_ADD(kernel, drain) { "drain" };
FIXTURE_VARIANT_ADD(kernel, missed_events) { "missed_events" };
FIXTURE_VARIANT_ADD(kernel, bad_attributes) { "bad_attributes" };
FIXTURE_VARIANT_ADD(kernel, resize) { "resize" };
FIXTURE_VARIANT_ADD(kernel, overflow) { "overflow" };
FIXTURE_VARIANT_ADD(kernel, early_error) { "early_error" };
FIXTURE_VARIANT_ADD(kernel, destroy_qp) { "destroy_qp" };
FIXTURE_VARIANT_ADD(kernel, late_event) { "late_event" };

FIXTURE_SETUP(kernel)
{
}

FIXTURE_TEARDOWN(kernel)
{
}

TEST_F(kernel, passes)
{
	kmod_write(variant->file, "ronic0");
}

TEST_HARNESS_MAIN
