/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * A NIC's PCIe function, and the test module.
 */
#ifndef RONIC_SELFTESTS_PCI_H
#define RONIC_SELFTESTS_PCI_H

#include <linux/pci_regs.h>

#include "lib.h"

/* Bits of a 16-bit register in the PCI Express capability. */
bool pcie_test(const struct nic *nic, int reg, uint16_t bits);
void pcie_change(const struct nic *nic, int reg, uint16_t bits, bool set);

#define set_relaxed_ordering(nic, on) \
	pcie_change(nic, PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_RELAX_EN, on)
#define set_ido(nic, on) \
	pcie_change(nic, PCI_EXP_DEVCTL2, PCI_EXP_DEVCTL2_IDO_REQ_EN, on)

/* A bit of the Command register. @function is a directory in sysfs. */
void pci_command_change(const char *function, uint8_t bit, bool set);

/* As "VVVV:DDDD". */
char *root_port_id(const struct nic *nic);

/*
 * Writes to a file of the test module, which is loaded if need be. Fails the
 * test with the module's own words if that fails.
 */
void kmod_write(const char *file, const char *text);
/* Returns 0 or an error number instead. */
int kmod_try(const char *file, const char *text);

#endif /* RONIC_SELFTESTS_PCI_H */
