/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: what its QEMU files share.
 *
 * Everything here runs under the BQL, which is the core's only lock.
 */
#ifndef HW_RONIC_H
#define HW_RONIC_H

#include "hw/pci/pci_device.h"
#include "net/net.h"
#include "qemu/notify.h"
#include "qemu/timer.h"
#include "compat.h"

#include "abi/ronic_regs.h"
#include "nic/nic.h"

#define TYPE_RONIC "ronic"
OBJECT_DECLARE_SIMPLE_TYPE(RonicState, RONIC)

/* Calls into the core that wait for their turn. */
typedef enum RonicWork {
    RONIC_WORK_RUN = 1 << 0,
    RONIC_WORK_TX_READY = 1 << 1,
    RONIC_WORK_CARRIER = 1 << 2,
} RonicWork;

struct RonicState {
    PCIDevice parent_obj;

    /* The settings until realize; the core has them from then on. */
    struct ronic_settings settings;
    struct ronic_host host;
    struct ronic_fabric *fabric;
    struct ronic_nic *core;
    Notifier exit_notifier;
    Error *migration_blocker;

    MemoryRegion regs;
    MemoryRegion doorbells;

    /* ronic_sched.c */
    QLIST_ENTRY(RonicState) next;
    unsigned int work;
    uint32_t interrupts;
    uint64_t deadline;          /* what the core asked for */
    uint64_t timer_expiry;      /* never later than the deadline */
    QEMUTimer *timer;
    QEMUBH *bh;
    VMChangeStateEntry *vm_state;

    /* ronic_net.c */
    NICConf conf;
    NICState *nic;
    QEMUTimer *tx_watchdog;
    unsigned int tx_queued;
    bool rx_refused;
};

static inline RonicState *ronic_from_host(struct ronic_host *host)
{
    return container_of(host, RonicState, host);
}

/* For messages and traces. */
static inline const char *ronic_name(RonicState *s)
{
    return s->parent_obj.qdev.id ?: TYPE_RONIC;
}

/* ronic_dma.c */
void ronic_dma_init(RonicState *s);

/* ronic_fabrics.c */
struct ronic_fabric *ronic_fabrics_get(PCIDevice *dev);
void ronic_fabrics_put(struct ronic_fabric *fabric);

/* ronic_net.c */
void ronic_net_init(RonicState *s);
void ronic_net_exit(RonicState *s);

/* ronic_props.c */
void ronic_props_class_init(ObjectClass *oc);
void ronic_propagate_gerror(Error **errp, GError *err);

/* ronic_sched.c */
void ronic_sched_init(RonicState *s);
void ronic_sched_exit(RonicState *s);
void ronic_defer(RonicState *s, RonicWork work);

/*
 * Bracket every call into the core.  Brackets nest; the end of the outermost
 * one carries out what the core asked for.  ronic_leave_and_run() also does
 * some of the deferred work at once, instead of leaving all to a bottom half.
 */
void ronic_enter(void);
void ronic_leave(void);
void ronic_leave_and_run(void);
/* Whether a bracket is open, for any ronic device. */
bool ronic_busy(void);

#endif /* HW_RONIC_H */
