/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: when the core runs.
 *
 * What the core asks for during a call is only noted, and is carried out when
 * the call ends.  That keeps the main loop asleep on the common path, which
 * matters because it can wait milliseconds for a CPU while vCPUs spin.  It
 * also keeps MSI-X writes, which the guest can aim at any register, out of the
 * middle of the core.
 *
 * The state here covers all ronic devices, since a call on one reaches others
 * through a shared fabric or a hub.
 */
#include "qemu/osdep.h"
#include "hw/pci/msix.h"
#include "qemu/main-loop.h"
#include "system/runstate.h"
#include "ronic.h"
#include "trace.h"

/* Enough for a request, its response and the acknowledgement, many times. */
#define RONIC_MAX_ROUNDS 16
/* But a round can take half a millisecond for each NIC, all under the BQL. */
#define RONIC_MAX_ROUNDS_NS SCALE_MS

QEMU_BUILD_BUG_ON(RONIC_NUM_VECTORS > 32);

static QLIST_HEAD(, RonicState) devices;
static unsigned int depth;

static void ronic_deliver_interrupts(void)
{
    RonicState *s = QLIST_FIRST(&devices);

    while (s) {
        unsigned int vector;

        if (!s->interrupts) {
            s = QLIST_NEXT(s, next);
            continue;
        }
        vector = ctz32(s->interrupts);
        s->interrupts &= ~BIT(vector);
        trace_ronic_interrupt(ronic_name(s), vector);
        if (msix_enabled(&s->parent_obj)) {
            msix_notify(&s->parent_obj, vector);
        }
        /* The message may have hit a slot's registers and unplugged it. */
        s = QLIST_FIRST(&devices);
    }
}

static bool ronic_has_work(void)
{
    RonicState *s;

    QLIST_FOREACH(s, &devices, next) {
        if (s->work) {
            return true;
        }
    }
    return false;
}

static void ronic_run_round(void)
{
    RonicState *s;

    QLIST_FOREACH(s, &devices, next) {
        unsigned int work = s->work;

        if (!work) {
            continue;
        }
        s->work = 0;
        trace_ronic_run(ronic_name(s), work);
        if (work & RONIC_WORK_CARRIER) {
            ronic_nic_set_carrier(s->core, !qemu_get_queue(s->nic)->link_down);
        }
        if (work & RONIC_WORK_TX_READY) {
            ronic_nic_tx_ready(s->core);
        }
        if (work & RONIC_WORK_RUN) {
            ronic_nic_run(s->core);
        }
    }
    ronic_deliver_interrupts();
}

static void ronic_schedule(RonicState *s)
{
    if (s->work && runstate_is_running()) {
        qemu_bh_schedule(s->bh);
    }
    /* Moving a timer may wake the main loop.  Rather let it fire early. */
    if (s->deadline < s->timer_expiry) {
        s->timer_expiry = s->deadline;
        timer_mod_ns(s->timer, MIN(s->deadline, INT64_MAX));
    }
}

bool ronic_busy(void)
{
    return depth;
}

void ronic_enter(void)
{
    if (!depth++) {
        rcu_read_lock();
    }
}

void ronic_leave(void)
{
    RonicState *s;

    if (depth == 1) {
        ronic_deliver_interrupts();
        QLIST_FOREACH(s, &devices, next) {
            ronic_schedule(s);
        }
        rcu_read_unlock();
    }
    depth--;
}

/* One round is usually enough, and then the clock is not read. */
static void ronic_run_rounds(void)
{
    int64_t end = 0;

    for (int i = 0; i < RONIC_MAX_ROUNDS && ronic_has_work(); i++) {
        if (i == 1) {
            end = qemu_clock_get_ns(QEMU_CLOCK_REALTIME) + RONIC_MAX_ROUNDS_NS;
        } else if (i > 1 && qemu_clock_get_ns(QEMU_CLOCK_REALTIME) > end) {
            break;
        }
        ronic_run_round();
    }
}

void ronic_leave_and_run(void)
{
    if (depth == 1 && runstate_is_running()) {
        ronic_run_rounds();
    }
    ronic_leave();
}

void ronic_defer(RonicState *s, RonicWork work)
{
    s->work |= work;
    if (!depth && s->core) {
        ronic_schedule(s);
    }
}

static void ronic_bh(void *opaque)
{
    ronic_enter();
    ronic_leave_and_run();
}

static void ronic_timer(void *opaque)
{
    RonicState *s = opaque;

    ronic_enter();
    s->timer_expiry = RONIC_NEVER;
    if (s->deadline <= qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL)) {
        s->deadline = RONIC_NEVER;
        trace_ronic_timer(ronic_name(s));
        ronic_nic_timer(s->core);
    }
    ronic_leave_and_run();
}

static void ronic_vm_state_changed(void *opaque, bool running, RunState state)
{
    if (running) {
        ronic_schedule(opaque);
    }
}

static void ronic_host_interrupt(struct ronic_host *host, unsigned int vector)
{
    if (vector < RONIC_NUM_VECTORS) {
        ronic_from_host(host)->interrupts |= BIT(vector);
    }
}

static u64 ronic_host_now(struct ronic_host *host)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
}

static void ronic_host_set_timer(struct ronic_host *host, u64 deadline)
{
    ronic_from_host(host)->deadline = deadline;
}

static void ronic_host_kick(struct ronic_host *host)
{
    ronic_defer(ronic_from_host(host), RONIC_WORK_RUN);
}

void ronic_sched_init(RonicState *s)
{
    s->deadline = s->timer_expiry = RONIC_NEVER;
    s->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, ronic_timer, s);
    s->bh = qemu_bh_new_guarded(ronic_bh, s, &DEVICE(s)->mem_reentrancy_guard);
    s->vm_state = qemu_add_vm_change_state_handler(ronic_vm_state_changed, s);
    QLIST_INSERT_HEAD(&devices, s, next);

    s->host.interrupt = ronic_host_interrupt;
    s->host.now = ronic_host_now;
    s->host.set_timer = ronic_host_set_timer;
    s->host.kick = ronic_host_kick;
}

void ronic_sched_exit(RonicState *s)
{
    QLIST_REMOVE(s, next);
    qemu_del_vm_change_state_handler(s->vm_state);
    qemu_bh_delete(s->bh);
    timer_free(s->timer);
}
