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

#define CASE(name)	FIXTURE_VARIANT_ADD(kernel, name) { #name }

CASE(poll_direct);
CASE(poll_softirq);
CASE(poll_workqueue);
CASE(poll_unbound_workqueue);
CASE(pool);
CASE(drain);
CASE(missed_events);
CASE(bad_attributes);
CASE(resize);
CASE(overflow);
CASE(destroy_qp);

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
