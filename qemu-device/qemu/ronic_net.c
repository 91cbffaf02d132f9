/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The ronic RDMA NIC: its port on a QEMU network back end.
 */
#include "qemu/osdep.h"
#include "ronic.h"
#include "trace.h"

#define RONIC_TX_WATCHDOG_MS 100

static void ronic_arm_tx_watchdog(RonicState *s)
{
    timer_mod(s->tx_watchdog,
              qemu_clock_get_ms(QEMU_CLOCK_VIRTUAL) + RONIC_TX_WATCHDOG_MS);
}

/*
 * A socket that is closed while it is full keeps its queue, and tells nobody.
 * A flush drops those frames, so that the NIC can send again.
 */
static void ronic_tx_watchdog(void *opaque)
{
    RonicState *s = opaque;
    NetClientState *peer = qemu_get_queue(s->nic)->peer;

    if (!peer->link_down) {
        ronic_arm_tx_watchdog(s);
        return;
    }
    trace_ronic_peer_gone(ronic_name(s));
    qemu_flush_queued_packets(peer);
}

static void ronic_sent(NetClientState *nc, ssize_t len)
{
    RonicState *s = qemu_get_nic_opaque(nc);

    /* Not sooner, or each frame that leaves would let a whole burst in. */
    if (!--s->tx_queued) {
        timer_del(s->tx_watchdog);
        ronic_defer(s, RONIC_WORK_TX_READY);
    }
}

static bool ronic_transmit(struct ronic_host *host, const u8 *frame, size_t len)
{
    RonicState *s = ronic_from_host(host);
    bool sent = qemu_send_packet_async(qemu_get_queue(s->nic), frame, len,
                                       ronic_sent);

    trace_ronic_transmit(ronic_name(s), len, sent);
    if (!sent && !s->tx_queued++) {
        ronic_arm_tx_watchdog(s);
    }
    return sent;
}

static ssize_t ronic_receive(NetClientState *nc, const uint8_t *frame,
                             size_t len)
{
    RonicState *s = qemu_get_nic_opaque(nc);
    bool taken;

    /* Returning 0 would shut the port, so an empty frame counts as an error. */
    if (!s->core || !len) {
        return -1;
    }

    ronic_enter();
    taken = ronic_nic_receive(s->core, frame, len);
    s->rx_refused |= !taken;
    trace_ronic_receive(ronic_name(s), len, taken);
    ronic_leave();

    return taken ? len : 0;
}

static void ronic_rx_ready(struct ronic_host *host)
{
    RonicState *s = ronic_from_host(host);

    /* Even a flush of nothing wakes the main loop. */
    if (s->rx_refused) {
        s->rx_refused = false;
        qemu_flush_queued_packets(qemu_get_queue(s->nic));
    }
}

static void ronic_link_status_changed(NetClientState *nc)
{
    RonicState *s = qemu_get_nic_opaque(nc);

    trace_ronic_link(ronic_name(s), !nc->link_down);
    ronic_defer(s, RONIC_WORK_CARRIER);
}

static NetClientInfo ronic_net_info = {
    .type = NET_CLIENT_DRIVER_NIC,
    .size = sizeof(NICState),
    .receive = ronic_receive,
    .link_status_changed = ronic_link_status_changed,
};

void ronic_net_init(RonicState *s)
{
    DeviceState *dev = DEVICE(s);

    qemu_macaddr_default_if_unset(&s->conf.macaddr);
    s->nic = qemu_new_nic(&ronic_net_info, &s->conf, TYPE_RONIC, dev->id,
                          &dev->mem_reentrancy_guard, s);
    qemu_format_nic_info_str(qemu_get_queue(s->nic), s->conf.macaddr.a);
    s->tx_watchdog = timer_new_ms(QEMU_CLOCK_VIRTUAL, ronic_tx_watchdog, s);

    s->host.transmit = ronic_transmit;
    s->host.rx_ready = ronic_rx_ready;
}

void ronic_net_exit(RonicState *s)
{
    /* The back end may be waiting for a frame that was refused. */
    qemu_purge_queued_packets(qemu_get_queue(s->nic));
    qemu_del_nic(s->nic);
    timer_free(s->tx_watchdog);
}
