// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The root ports on which drivers/pci/quirks.c means to disable Relaxed
 * Ordering. Its fixups ask for PCI_CLASS_NOT_DEFINED, which no root port has,
 * so they never run and the driver has to match the IDs itself.
 */
#include "ronic.h"

const struct pci_device_id ronic_listed_root_ports[] = {
	/* Broadwell and Haswell Xeons: relaxed writes are slow. */
	{ PCI_VDEVICE(INTEL, 0x6f01) },
	{ PCI_VDEVICE(INTEL, 0x6f02) },
	{ PCI_VDEVICE(INTEL, 0x6f03) },
	{ PCI_VDEVICE(INTEL, 0x6f04) },
	{ PCI_VDEVICE(INTEL, 0x6f05) },
	{ PCI_VDEVICE(INTEL, 0x6f06) },
	{ PCI_VDEVICE(INTEL, 0x6f07) },
	{ PCI_VDEVICE(INTEL, 0x6f08) },
	{ PCI_VDEVICE(INTEL, 0x6f09) },
	{ PCI_VDEVICE(INTEL, 0x6f0a) },
	{ PCI_VDEVICE(INTEL, 0x6f0b) },
	{ PCI_VDEVICE(INTEL, 0x6f0c) },
	{ PCI_VDEVICE(INTEL, 0x6f0d) },
	{ PCI_VDEVICE(INTEL, 0x6f0e) },
	{ PCI_VDEVICE(INTEL, 0x2f01) },
	{ PCI_VDEVICE(INTEL, 0x2f02) },
	{ PCI_VDEVICE(INTEL, 0x2f03) },
	{ PCI_VDEVICE(INTEL, 0x2f04) },
	{ PCI_VDEVICE(INTEL, 0x2f05) },
	{ PCI_VDEVICE(INTEL, 0x2f06) },
	{ PCI_VDEVICE(INTEL, 0x2f07) },
	{ PCI_VDEVICE(INTEL, 0x2f08) },
	{ PCI_VDEVICE(INTEL, 0x2f09) },
	{ PCI_VDEVICE(INTEL, 0x2f0a) },
	{ PCI_VDEVICE(INTEL, 0x2f0b) },
	{ PCI_VDEVICE(INTEL, 0x2f0c) },
	{ PCI_VDEVICE(INTEL, 0x2f0d) },
	{ PCI_VDEVICE(INTEL, 0x2f0e) },
	/* Opteron A1100: strict writes can pass relaxed ones. */
	{ PCI_VDEVICE(AMD, 0x1a00) },
	{ PCI_VDEVICE(AMD, 0x1a01) },
	{ PCI_VDEVICE(AMD, 0x1a02) },
	{}
};
