// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Which PCIe ordering attributes the device may use on this platform.
 */
#include <linux/module.h>

#include "ronic.h"

static bool ido;
module_param(ido, bool, 0644);
MODULE_PARM_DESC(ido, "Enable ID-based ordering of requests, from the next probe or reset (default: off)");

static enum ronic_root_port ronic_judge_root_port(struct pci_dev *pdev)
{
	struct pci_dev *root = pcie_find_root_port(pdev);

	if (!root)
		return RONIC_ROOT_PORT_GOOD;
	if (root->dev_flags & PCI_DEV_FLAGS_NO_RELAXED_ORDERING)
		return RONIC_ROOT_PORT_FLAGGED;
	if (pci_match_id(ronic_listed_root_ports, root))
		return RONIC_ROOT_PORT_LISTED;
	return RONIC_ROOT_PORT_GOOD;
}

/* At probe and after each reset. Enable Relaxed Ordering is only ever cleared. */
void ronic_ordering_configure(struct ronic_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;

	WRITE_ONCE(dev->root_port, ronic_judge_root_port(pdev));
	if (dev->root_port != RONIC_ROOT_PORT_GOOD) {
		pcie_capability_clear_word(pdev, PCI_EXP_DEVCTL,
					   PCI_EXP_DEVCTL_RELAX_EN);
		pci_info(pdev, "Relaxed Ordering is off: the root port handles it badly\n");
	}

	pcie_capability_clear_and_set_word(pdev, PCI_EXP_DEVCTL2,
					   PCI_EXP_DEVCTL2_IDO_REQ_EN |
					   PCI_EXP_DEVCTL2_IDO_CMP_EN,
					   ido ? PCI_EXP_DEVCTL2_IDO_REQ_EN : 0);
}

/*
 * The access flag for a key whose payload may be relaxed. It does not depend on
 * the enable bit, which can change later: the device tests that for each TLP.
 */
u32 ronic_relaxed_access(const struct ronic_dev *dev)
{
	return READ_ONCE(dev->root_port) == RONIC_ROOT_PORT_GOOD ?
	       RONIC_ACCESS_RELAXED : 0;
}

bool ronic_relaxed_in_force(struct ronic_dev *dev)
{
	return ronic_relaxed_access(dev) &&
	       pcie_relaxed_ordering_enabled(dev->pdev);
}

static ssize_t relaxed_ordering_show(struct device *device,
				     struct device_attribute *attr, char *buf)
{
	struct ronic_dev *dev = dev_get_drvdata(device);

	return sysfs_emit(buf, "%s\n", str_on_off(ronic_relaxed_in_force(dev)));
}
static DEVICE_ATTR_RO(relaxed_ordering);

static const char *ronic_relaxed_reason(struct ronic_dev *dev)
{
	switch (READ_ONCE(dev->root_port)) {
	case RONIC_ROOT_PORT_FLAGGED:
		return "root-port-flagged";
	case RONIC_ROOT_PORT_LISTED:
		return "root-port-listed";
	default:
		return ronic_relaxed_in_force(dev) ? "enabled" :
						     "enable-bit-clear";
	}
}

static ssize_t relaxed_ordering_reason_show(struct device *device,
					    struct device_attribute *attr,
					    char *buf)
{
	struct ronic_dev *dev = dev_get_drvdata(device);

	return sysfs_emit(buf, "%s\n", ronic_relaxed_reason(dev));
}
static DEVICE_ATTR_RO(relaxed_ordering_reason);

static struct attribute *ronic_ordering_attrs[] = {
	&dev_attr_relaxed_ordering.attr,
	&dev_attr_relaxed_ordering_reason.attr,
	NULL
};

static const struct attribute_group ronic_ordering_group = {
	.attrs = ronic_ordering_attrs,
};

const struct attribute_group *ronic_ordering_groups[] = {
	&ronic_ordering_group,
	NULL
};
