/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: which functions share a fabric.
 */
#include "qemu/osdep.h"
#include "hw/pci/pci_bridge.h"
#include "ronic.h"

typedef struct RonicSharedFabric {
    PCIDevice *top;
    struct ronic_fabric *fabric;
    unsigned int users;
    QLIST_ENTRY(RonicSharedFabric) next;
} RonicSharedFabric;

static QLIST_HEAD(, RonicSharedFabric) fabrics;

/* The root port above a function; the function itself on a root bus. */
static PCIDevice *ronic_top_of(PCIDevice *dev)
{
    while (!pci_bus_is_root(pci_get_bus(dev))) {
        dev = pci_bridge_get_device(pci_get_bus(dev));
    }
    return dev;
}

struct ronic_fabric *ronic_fabrics_get(PCIDevice *dev)
{
    PCIDevice *top = ronic_top_of(dev);
    RonicSharedFabric *shared;

    QLIST_FOREACH(shared, &fabrics, next) {
        if (shared->top == top) {
            break;
        }
    }
    if (!shared) {
        shared = g_new0(RonicSharedFabric, 1);
        shared->top = top;
        shared->fabric = ronic_fabric_new();
        QLIST_INSERT_HEAD(&fabrics, shared, next);
    }
    shared->users++;
    return shared->fabric;
}

void ronic_fabrics_put(struct ronic_fabric *fabric)
{
    RonicSharedFabric *shared = QLIST_FIRST(&fabrics);

    while (shared->fabric != fabric) {
        shared = QLIST_NEXT(shared, next);
    }
    if (!--shared->users) {
        QLIST_REMOVE(shared, next);
        ronic_fabric_free(fabric);
        g_free(shared);
    }
}
