/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A root port and a switch for the ronic RDMA NIC.
 *
 * They are QEMU's own, plus a Max_Payload_Size above 128 bytes and, for the
 * root port, a choice of PCI ID.
 */
#include "qemu/osdep.h"
#include "hw/pci/pcie_port.h"
#include "qapi/error.h"
#include "qemu/module.h"
#include "compat.h"
#include "ronic_pcie.h"

/* The state of all three types, whose parents differ in size. */
typedef struct RonicPort {
    PCIESlot parent_obj;
    uint8_t parent_private[RONIC_ROOT_PORT_PRIVATE_SIZE];

    uint16_t max_payload;
    uint16_t vendor_id;
    uint16_t device_id;
} RonicPort;

static bool ronic_port_init(PCIDevice *dev, Error **errp)
{
    ERRP_GUARD();
    ObjectClass *oc = object_get_class(OBJECT(dev));
    unsigned int bytes = ((RonicPort *)dev)->max_payload;

    if (bytes != 128 && bytes != 256 && bytes != 512) {
        error_setg(errp, "max-payload: %u is not valid; use 128, 256 or 512",
                   bytes);
        return false;
    }

    PCI_DEVICE_CLASS(object_class_get_parent(oc))->realize(dev, errp);
    if (*errp) {
        return false;
    }
    ronic_pcie_init_payload(dev, bytes);
    return true;
}

static void ronic_switch_port_realize(PCIDevice *dev, Error **errp)
{
    ronic_port_init(dev, errp);
}

static void ronic_root_port_realize(PCIDevice *dev, Error **errp)
{
    RonicPort *port = (RonicPort *)dev;

    /* Software takes these to mean an empty slot, or one not yet ready. */
    if (port->vendor_id <= 1 || port->vendor_id == UINT16_MAX) {
        error_setg(errp, "vendor-id: 0x%04x is reserved", port->vendor_id);
        return;
    }
    if (ronic_port_init(dev, errp)) {
        pci_config_set_vendor_id(dev->config, port->vendor_id);
        pci_config_set_device_id(dev->config, port->device_id);
    }
}

/*
 * Hardware resets to 128 bytes and firmware raises that, but QEMU's firmware
 * does not.  Linux then gives each device the size of the port above it.
 */
static void ronic_port_reset_exit(Object *obj, ResetType type)
{
    ronic_pcie_set_size(PCI_DEVICE(obj), PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_PAYLOAD,
                        ((RonicPort *)obj)->max_payload);
}

#define DEFINE_PROP_MAX_PAYLOAD \
    DEFINE_PROP_UINT16("max-payload", RonicPort, max_payload, 256)

static const Property ronic_switch_port_properties[] = {
    DEFINE_PROP_MAX_PAYLOAD,
};

static const Property ronic_root_port_properties[] = {
    DEFINE_PROP_MAX_PAYLOAD,
    DEFINE_PROP_UINT16("vendor-id", RonicPort, vendor_id, PCI_VENDOR_ID_REDHAT),
    DEFINE_PROP_UINT16("device-id", RonicPort, device_id,
                       PCI_DEVICE_ID_REDHAT_PCIE_RP),
};

static void ronic_port_class_init(ObjectClass *oc, const char *desc)
{
    DEVICE_CLASS(oc)->desc = desc;
    RESETTABLE_CLASS(oc)->phases.exit = ronic_port_reset_exit;
    object_class_property_set_description(oc, "max-payload",
        "The largest payload of a TLP, in bytes (128|256|512)");
}

static void ronic_switch_port_class_init(ObjectClass *oc, RonicClassData *desc)
{
    PCI_DEVICE_CLASS(oc)->realize = ronic_switch_port_realize;
    device_class_set_props(DEVICE_CLASS(oc), ronic_switch_port_properties);
    ronic_port_class_init(oc, desc);
}

static void ronic_root_port_class_init(ObjectClass *oc, RonicClassData *desc)
{
    PCI_DEVICE_CLASS(oc)->realize = ronic_root_port_realize;
    device_class_set_props(DEVICE_CLASS(oc), ronic_root_port_properties);
    ronic_port_class_init(oc, desc);
}

static const TypeInfo ronic_port_types[] = {
    {
        .name = "ronic-root-port",
        .parent = "pcie-root-port",
        .instance_size = sizeof(RonicPort),
        .class_init = ronic_root_port_class_init,
        .class_data = (void *)"Root port with a choice of PCI ID and payload",
    }, {
        .name = "ronic-upstream-port",
        .parent = "x3130-upstream",
        .instance_size = sizeof(RonicPort),
        .class_init = ronic_switch_port_class_init,
        .class_data = (void *)"Switch upstream port with a choice of payload",
    }, {
        .name = "ronic-downstream-port",
        .parent = "xio3130-downstream",
        .instance_size = sizeof(RonicPort),
        .class_init = ronic_switch_port_class_init,
        .class_data = (void *)"Switch downstream port with a choice of payload",
    },
};

DEFINE_TYPES(ronic_port_types)
