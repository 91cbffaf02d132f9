// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a program may see, when it may not, and what faulty hardware adds.
 * host/litmus.sh boots the guests: two NICs behind each of four root ports.
 */
#include "kselftest_harness.h"
#include "lib/litmus.h"
#include "lib/pci.h"

#define ROUNDS		100
#define SEEDS		20

/* The first NIC behind each root port. */
enum { GOOD = 0, OTHER_FABRIC = 2, INTEL_6F04 = 4, AMD_1A01 = 6 };

struct setup {
	struct nic *nic[2];
	struct litmus *litmus;
};

static void set_both(const struct setup *setup, const char *name,
		     const char *value)
{
	setting_set(setup->nic[0], name, "%s", value);
	setting_set(setup->nic[1], name, "%s", value);
}

static struct setup hostile(const char *fabric, int requester, int target)
{
	struct setup setup = { { nic_open(requester), nic_open(target) } };

	set_both(&setup, "profile", "hostile");
	set_both(&setup, "fabric", fabric);
	setup.litmus = litmus_create(setup.nic[0], setup.nic[1], -1);
	return setup;
}

static const char *first_stale(const struct setup *setup,
			       const struct litmus_row *rows)
{
	return litmus_first_stale(setup->litmus, rows, ROUNDS);
}

/* The first row that some seed does not show, or "none". */
static const char *first_hidden(const struct setup *setup,
				const struct litmus_row *rows)
{
	for (int seed = 1; seed <= SEEDS; seed++) {
		const char *row;

		set_both(setup, "seed", format("%d", seed));
		row = litmus_first_hidden(setup->litmus, rows, ROUNDS);
		if (strcmp(row, "none"))
			return format("%s (seed %d)", row, seed);
	}
	return "none";
}

/* A test that fails halfway leaves these changed. */
static void reset_attributes(void)
{
	for (int i = GOOD; i < OTHER_FABRIC; i++) {
		struct nic *nic = nic_open(i);

		set_relaxed_ordering(nic, true);
		set_ido(nic, false);
	}
}

FIXTURE(relaxed) {};

FIXTURE_VARIANT(relaxed) {
	const char *fabric;
	int step;		/* from the requester to the target */
};

FIXTURE_VARIANT_ADD(relaxed, pcie_one_nic) { "pcie", 0 };
FIXTURE_VARIANT_ADD(relaxed, pcie_two_nics) { "pcie", 1 };
FIXTURE_VARIANT_ADD(relaxed, axi_one_nic) { "axi", 0 };
FIXTURE_VARIANT_ADD(relaxed, axi_two_nics) { "axi", 1 };

FIXTURE_SETUP(relaxed)
{
	reset_attributes();
}

FIXTURE_TEARDOWN(relaxed)
{
	settings_restore();
}

static struct setup behind(const FIXTURE_VARIANT(relaxed) * variant, int first)
{
	return hostile(variant->fabric, first, first + variant->step);
}

TEST_F_TIMEOUT(relaxed, shows_under_hostile, 300)
{
	struct setup setup = behind(variant, GOOD);

	EXPECT_STREQ("none", first_hidden(&setup, litmus_relaxed));
}

TEST_F_TIMEOUT(relaxed, never_under_inorder, 300)
{
	struct setup setup = behind(variant, GOOD);

	set_both(&setup, "profile", "inorder");
	EXPECT_STREQ("none", first_stale(&setup, litmus_relaxed));
}

TEST_F_TIMEOUT(relaxed, never_with_the_enable_bit_cleared, 300)
{
	struct setup setup = behind(variant, GOOD);

	set_relaxed_ordering(setup.nic[1], false);
	EXPECT_STREQ("none", first_stale(&setup, litmus_relaxed));
}

TEST_F_TIMEOUT(relaxed, never_behind_a_listed_root_port, 300)
{
	struct setup setup = behind(variant, INTEL_6F04);

	ASSERT_STREQ("8086:6f04", root_port_id(setup.nic[1]));
	EXPECT_STREQ("none", first_stale(&setup, litmus_relaxed));
}

TEST_F_TIMEOUT(relaxed, relaxed_cqe_breaks_a_promise, 300)
{
	struct setup setup = behind(variant, GOOD);

	set_both(&setup, "break", "relaxed-cqe");
	EXPECT_STREQ("RO data, its completion", first_stale(&setup, litmus_never));
}

TEST_F_TIMEOUT(relaxed, bridge_that_invents_ro_breaks_a_promise, 300)
{
	struct setup setup = behind(variant, GOOD);

	set_both(&setup, "break", "bridge-invents-ro");
	EXPECT_STREQ("last byte of a strict region",
		     first_stale(&setup, litmus_never));
}

TEST_F_TIMEOUT(relaxed, root_port_that_reorders_breaks_a_promise, 300)
{
	struct setup setup = behind(variant, GOOD);

	set_both(&setup, "break", "root-port-reorders");
	EXPECT_STREQ("RO data, strict flag", first_stale(&setup, litmus_never));
}

TEST_F_TIMEOUT(relaxed, root_port_that_reorders_is_harmless_if_listed, 300)
{
	struct setup setup = behind(variant, AMD_1A01);

	ASSERT_STREQ("1022:1a01", root_port_id(setup.nic[1]));
	set_both(&setup, "break", "root-port-reorders");
	EXPECT_STREQ("none", first_stale(&setup, litmus_never));
}

FIXTURE(bypass) {
	struct setup setup;
};

FIXTURE_VARIANT(bypass) {
	const char *fabric;
	int target;
	bool ido;
};

FIXTURE_VARIANT_ADD(bypass, pcie_two_fabrics) { "pcie", OTHER_FABRIC };
FIXTURE_VARIANT_ADD(bypass, pcie_ido) { "pcie", GOOD + 1, true };
FIXTURE_VARIANT_ADD(bypass, axi_two_fabrics) { "axi", OTHER_FABRIC };
FIXTURE_VARIANT_ADD(bypass, axi_ido) { "axi", GOOD + 1, true };

FIXTURE_SETUP(bypass)
{
	reset_attributes();
	self->setup = hostile(variant->fabric, GOOD, variant->target);
	set_ido(self->setup.nic[0], variant->ido);
	set_ido(self->setup.nic[1], variant->ido);
}

FIXTURE_TEARDOWN(bypass)
{
	settings_restore();
}

TEST_F_TIMEOUT(bypass, shows_under_hostile, 300)
{
	EXPECT_STREQ("none", first_hidden(&self->setup, litmus_bypass));
}

TEST_F_TIMEOUT(bypass, needs_no_relaxed_ordering, 300)
{
	set_relaxed_ordering(self->setup.nic[0], false);
	set_relaxed_ordering(self->setup.nic[1], false);
	EXPECT_TRUE(litmus_shows(self->setup.litmus, litmus_bypass, ROUNDS));
	set_relaxed_ordering(self->setup.nic[1], true);
}

TEST_F_TIMEOUT(bypass, never_under_inorder, 300)
{
	set_both(&self->setup, "profile", "inorder");
	EXPECT_STREQ("none", first_stale(&self->setup, litmus_bypass));
}

/* Each NIC's own order holds. */
TEST_F_TIMEOUT(bypass, leaves_the_promises_alone, 300)
{
	EXPECT_STREQ("none", first_stale(&self->setup, litmus_never));
}

/* For a guest that was booted with --no-relaxed-ordering and --nics 2. */
FIXTURE(disabled_at_boot) {};

FIXTURE_SETUP(disabled_at_boot)
{
}

FIXTURE_TEARDOWN(disabled_at_boot)
{
	settings_restore();
}

TEST_F_TIMEOUT(disabled_at_boot, never, 300)
{
	for (int i = 0; i < 4; i++) {
		struct setup setup = hostile(i / 2 ? "axi" : "pcie", 0, i % 2);

		EXPECT_STREQ("none", first_stale(&setup, litmus_relaxed));
	}
}

TEST_HARNESS_MAIN
