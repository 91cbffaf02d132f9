/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The fields of the PCI Express capability that QEMU leaves out.
 */
#ifndef HW_RONIC_PCIE_H
#define HW_RONIC_PCIE_H

#include "hw/pci/pci_device.h"

/* A size field holds n for 128 << n bytes.  Values above 4096 are reserved. */
#define RONIC_PCIE_MIN_SIZE 128
#define RONIC_PCIE_MAX_SIZE 4096

static inline unsigned int ronic_pcie_size(uint16_t reg, uint16_t field)
{
    return MIN(RONIC_PCIE_MIN_SIZE << ((reg & field) >> ctz32(field)),
               RONIC_PCIE_MAX_SIZE);
}

static inline uint8_t *ronic_pcie_reg(PCIDevice *dev, unsigned int reg)
{
    return dev->config + dev->exp.exp_cap + reg;
}

static inline void ronic_pcie_set_size(PCIDevice *dev, unsigned int reg,
                                       uint16_t field, unsigned int bytes)
{
    pci_set_word_by_mask(ronic_pcie_reg(dev, reg), field,
                         ctz32(bytes / RONIC_PCIE_MIN_SIZE));
}

static inline void ronic_pcie_make_writable(PCIDevice *dev, unsigned int reg,
                                            uint16_t mask)
{
    pci_word_test_and_set_mask(dev->wmask + dev->exp.exp_cap + reg, mask);
}

/* Advertise payloads of up to @bytes, and let the guest choose. */
static inline void ronic_pcie_init_payload(PCIDevice *dev, unsigned int bytes)
{
    ronic_pcie_set_size(dev, PCI_EXP_DEVCAP, PCI_EXP_DEVCAP_PAYLOAD, bytes);
    ronic_pcie_make_writable(dev, PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_PAYLOAD);
}

#endif /* HW_RONIC_PCIE_H */
