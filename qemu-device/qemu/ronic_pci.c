/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: its PCI Express function.
 */
#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "hw/pci/pcie.h"
#include "migration/blocker.h"
#include "qapi/error.h"
#include "qemu/error-report.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "qemu/module.h"
#include "system/system.h"
#include "ronic.h"
#include "ronic_pcie.h"
#include "trace.h"

#define RONIC_MAX_PAYLOAD 512
#define RONIC_DEVCTL_MASK (PCI_EXP_DEVCTL_RELAX_EN | PCI_EXP_DEVCTL_READRQ)
#define RONIC_DEVCTL2_MASK \
    (PCI_EXP_DEVCTL2_IDO_REQ_EN | PCI_EXP_DEVCTL2_IDO_CMP_EN)

static void ronic_guest_error(struct ronic_host *host, const char *message)
{
    qemu_log_mask(LOG_GUEST_ERROR, "%s: %s\n",
                  ronic_name(ronic_from_host(host)), message);
}

static void ronic_warn(struct ronic_host *host, const char *message)
{
    warn_report("%s: %s", ronic_name(ronic_from_host(host)), message);
}

/*
 * QEMU's own guard covers the BARs of the device that was entered.  This one
 * also covers configuration space, and the devices that share its fabric.
 */
static bool ronic_begin_access(RonicState *s)
{
    if (unlikely(ronic_busy() || !s->core)) {
        ronic_guest_error(&s->host, "register access by DMA or after unplug");
        return false;
    }
    ronic_enter();
    return true;
}

static uint64_t ronic_regs_read(void *opaque, hwaddr addr, unsigned size)
{
    RonicState *s = opaque;
    uint64_t value = UINT64_MAX;

    if (ronic_begin_access(s)) {
        value = ronic_nic_reg_read(s->core, addr, size);
        trace_ronic_reg_read(ronic_name(s), addr, value, size);
        ronic_leave_and_run();
    }
    return value;
}

static void ronic_regs_write(void *opaque, hwaddr addr, uint64_t value,
                             unsigned size)
{
    RonicState *s = opaque;

    if (ronic_begin_access(s)) {
        trace_ronic_reg_write(ronic_name(s), addr, value, size);
        ronic_nic_reg_write(s->core, addr, value, size);
        ronic_leave_and_run();
    }
}

static uint64_t ronic_doorbells_read(void *opaque, hwaddr addr, unsigned size)
{
    RonicState *s = opaque;
    uint64_t value = UINT64_MAX;

    if (ronic_begin_access(s)) {
        value = ronic_nic_doorbell_read(s->core, addr, size);
        trace_ronic_doorbell_read(ronic_name(s), addr, value, size);
        ronic_leave_and_run();
    }
    return value;
}

static void ronic_doorbells_write(void *opaque, hwaddr addr, uint64_t value,
                                  unsigned size)
{
    RonicState *s = opaque;

    if (ronic_begin_access(s)) {
        trace_ronic_doorbell_write(ronic_name(s), addr, value, size);
        ronic_nic_doorbell_write(s->core, addr, value, size);
        ronic_leave_and_run();
    }
}

/* The core sees each access whole, and judges its size. */
static const MemoryRegionOps ronic_regs_ops = {
    .read = ronic_regs_read,
    .write = ronic_regs_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

static const MemoryRegionOps ronic_doorbells_ops = {
    .read = ronic_doorbells_read,
    .write = ronic_doorbells_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
    .valid = { .min_access_size = 1, .max_access_size = 8 },
    .impl = { .min_access_size = 1, .max_access_size = 8 },
};

/* Tell the core what configuration space says. */
static void ronic_configure(RonicState *s)
{
    PCIDevice *dev = PCI_DEVICE(s);
    uint16_t ctl = pci_get_word(ronic_pcie_reg(dev, PCI_EXP_DEVCTL));
    uint16_t ctl2 = pci_get_word(ronic_pcie_reg(dev, PCI_EXP_DEVCTL2));
    struct ronic_pcie_config config = {
        .requester_id = pci_requester_id(dev),
        .max_payload = MIN(ronic_pcie_size(ctl, PCI_EXP_DEVCTL_PAYLOAD),
                           RONIC_MAX_PAYLOAD),
        .max_read_request = ronic_pcie_size(ctl, PCI_EXP_DEVCTL_READRQ),
        .relaxed_ordering = ctl & PCI_EXP_DEVCTL_RELAX_EN,
        .ido = ctl2 & PCI_EXP_DEVCTL2_IDO_REQ_EN,
    };

    trace_ronic_configure(ronic_name(s), config.requester_id,
                          config.max_payload, config.max_read_request,
                          config.relaxed_ordering, config.ido);
    ronic_nic_configure(s->core, &config);
}

static bool ronic_stops_mastering(PCIDevice *dev, uint32_t addr, uint32_t value)
{
    return addr == PCI_COMMAND &&
           (dev->config[PCI_COMMAND] & ~value & PCI_COMMAND_MASTER);
}

static void ronic_config_write(PCIDevice *dev, uint32_t addr, uint32_t value,
                               int len)
{
    RonicState *s = RONIC(dev);

    if (ronic_begin_access(s)) {
        /* Or a later completion could vouch for a write that was lost. */
        if (ronic_stops_mastering(dev, addr, value)) {
            ronic_nic_halt(s->core);
        }
        pci_default_write_config(dev, addr, value, len);
        pcie_cap_flr_write_config(dev, addr, value, len);
        ronic_configure(s);
        ronic_leave();
    }
}

static void ronic_reset_hold(Object *obj, ResetType type)
{
    RonicState *s = RONIC(obj);
    PCIDevice *dev = PCI_DEVICE(obj);
    uint8_t *devctl = ronic_pcie_reg(dev, PCI_EXP_DEVCTL);
    uint16_t old = pci_get_word(devctl);
    uint16_t ctl = PCI_EXP_DEVCTL_READRQ_512B;

    trace_ronic_reset(ronic_name(s));

    /* Max_Payload_Size belongs to the link, so it survives an FLR. */
    if (old & PCI_EXP_DEVCTL_BCR_FLR) {
        ctl |= old & PCI_EXP_DEVCTL_PAYLOAD;
    }
    if (ronic_nic_settings(s->core)->relaxed_ordering) {
        ctl |= PCI_EXP_DEVCTL_RELAX_EN;
    }
    pci_set_word(devctl, ctl);
    pci_set_word(ronic_pcie_reg(dev, PCI_EXP_DEVCTL2), 0);

    ronic_enter();
    ronic_nic_reset(s->core);
    ronic_configure(s);
    s->interrupts = 0;
    ronic_leave();
}

static bool ronic_init_caps(PCIDevice *dev, Error **errp)
{
    int pm = pci_pm_init(dev, 0, errp);

    if (pm < 0) {
        return false;
    }
    pci_set_word(dev->config + pm + PCI_PM_PMC, PCI_PM_CAP_VER_1_2);
    pci_set_word(dev->config + pm + PCI_PM_CTRL, PCI_PM_CTRL_NO_SOFT_RESET);
    pci_set_word(dev->wmask + pm + PCI_PM_CTRL, PCI_PM_CTRL_STATE_MASK);

    if (pcie_endpoint_cap_init(dev, 0) < 0) {
        error_setg(errp, "cannot add the PCI Express capability");
        return false;
    }
    pcie_cap_deverr_init(dev);
    pcie_cap_flr_init(dev);
    ronic_pcie_init_payload(dev, RONIC_MAX_PAYLOAD);
    ronic_pcie_make_writable(dev, PCI_EXP_DEVCTL, RONIC_DEVCTL_MASK);
    ronic_pcie_make_writable(dev, PCI_EXP_DEVCTL2, RONIC_DEVCTL2_MASK);

    if (msix_init_exclusive_bar(dev, RONIC_NUM_VECTORS, RONIC_BAR_MSIX, errp)) {
        return false;
    }
    for (int i = 0; i < RONIC_NUM_VECTORS; i++) {
        msix_vector_use(dev, i);
    }
    return true;
}

static void ronic_init_bars(RonicState *s)
{
    memory_region_init_io(&s->regs, OBJECT(s), &ronic_regs_ops, s,
                          "ronic-regs", RONIC_REGS_SIZE);
    pci_register_bar(PCI_DEVICE(s), RONIC_BAR_REGS,
                     PCI_BASE_ADDRESS_SPACE_MEMORY, &s->regs);

    memory_region_init_io(&s->doorbells, OBJECT(s), &ronic_doorbells_ops, s,
                          "ronic-doorbells", RONIC_DOORBELLS_SIZE);
    pci_register_bar(PCI_DEVICE(s), RONIC_BAR_DOORBELLS,
                     PCI_BASE_ADDRESS_MEM_TYPE_64 |
                     PCI_BASE_ADDRESS_MEM_PREFETCH, &s->doorbells);
}

static bool ronic_start_core(RonicState *s, Error **errp)
{
    GError *err = NULL;

    ronic_enter();
    s->fabric = ronic_fabrics_get(PCI_DEVICE(s));
    s->core = ronic_nic_new(&s->host, s->fabric, &s->settings,
                            s->conf.macaddr.a, &err);
    if (!s->core) {
        ronic_fabrics_put(s->fabric);
    }
    ronic_leave();

    ronic_propagate_gerror(errp, err);
    return s->core;
}

static void ronic_stop_core(RonicState *s)
{
    ronic_enter();
    ronic_nic_free(g_steal_pointer(&s->core));
    ronic_fabrics_put(s->fabric);
    s->work = s->interrupts = 0;
    s->deadline = RONIC_NEVER;
    ronic_leave();
}

/* QEMU unrealizes nothing when it exits, yet traces must be complete. */
static void ronic_qemu_exits(Notifier *notifier, void *data)
{
    BQL_LOCK_GUARD();

    if (!ronic_busy()) {
        ronic_stop_core(container_of(notifier, RonicState, exit_notifier));
    }
}

static void ronic_realize(PCIDevice *dev, Error **errp)
{
    RonicState *s = RONIC(dev);

    if (!pci_bus_is_express(pci_get_bus(dev))) {
        error_setg(errp, "ronic needs a PCI Express bus");
        error_append_hint(errp, "On x86, use -machine q35.\n");
        return;
    }
    if (s->conf.peers.queues > 1) {
        error_setg(errp, "ronic needs a netdev with a single queue");
        return;
    }

    error_setg(&s->migration_blocker,
               "ronic cannot be migrated or saved: the state of its RDMA "
               "connections would be lost; unplug it first");
    if (migrate_add_blocker(&s->migration_blocker, errp) < 0) {
        return;
    }
    if (!ronic_init_caps(dev, errp)) {
        goto err_del_blocker;
    }

    s->host.guest_error = ronic_guest_error;
    s->host.warn = ronic_warn;
    ronic_dma_init(s);
    ronic_sched_init(s);
    ronic_net_init(s);
    if (!ronic_start_core(s, errp)) {
        goto err_exit_host;
    }

    ronic_init_bars(s);
    s->exit_notifier.notify = ronic_qemu_exits;
    qemu_add_exit_notifier(&s->exit_notifier);
    return;

err_exit_host:
    ronic_net_exit(s);
    ronic_sched_exit(s);
    msix_uninit_exclusive_bar(dev);
err_del_blocker:
    migrate_del_blocker(&s->migration_blocker);
}

static void ronic_exit(PCIDevice *dev)
{
    RonicState *s = RONIC(dev);

    qemu_remove_exit_notifier(&s->exit_notifier);
    ronic_stop_core(s);
    ronic_net_exit(s);
    ronic_sched_exit(s);
    msix_uninit_exclusive_bar(dev);
    pcie_cap_exit(dev);
    migrate_del_blocker(&s->migration_blocker);
}

static void ronic_instance_init(Object *obj)
{
    ronic_settings_init(&RONIC(obj)->settings);
}

static const Property ronic_properties[] = {
    DEFINE_NIC_PROPERTIES(RonicState, conf),
};

static void ronic_class_init(ObjectClass *oc, RonicClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(oc);
    PCIDeviceClass *pc = PCI_DEVICE_CLASS(oc);
    ResettableClass *rc = RESETTABLE_CLASS(oc);

    pc->realize = ronic_realize;
    pc->exit = ronic_exit;
    pc->config_write = ronic_config_write;
    pc->vendor_id = RONIC_PCI_VENDOR;
    pc->device_id = RONIC_PCI_DEVICE;
    pc->revision = RONIC_HW_VERSION;
    pc->class_id = PCI_CLASS_NETWORK_ETHERNET;

    rc->phases.hold = ronic_reset_hold;

    dc->desc = "RoCE v2 RDMA NIC with PCIe ordering";
    set_bit(DEVICE_CATEGORY_NETWORK, dc->categories);
    device_class_set_props(dc, ronic_properties);
    ronic_props_class_init(oc);
}

static const TypeInfo ronic_types[] = {
    {
        .name = TYPE_RONIC,
        .parent = TYPE_PCI_DEVICE,
        .instance_size = sizeof(RonicState),
        .instance_init = ronic_instance_init,
        .class_init = ronic_class_init,
        .interfaces = (InterfaceInfo[]) {
            { INTERFACE_PCIE_DEVICE },
            { }
        },
    },
};

DEFINE_TYPES(ronic_types)
