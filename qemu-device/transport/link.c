// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "nic/device.h"
#include "transport/dispatch.h"
#include "transport/frame.h"
#include "transport/pcap.h"

/* Short bursts on the wire keep small what the host has to queue. */
#define WIRE_BURST		(64U << 10)
#define NO_ACKS_PAST		1024	/* queued frames */
/* As a switch does, give up on a peer that takes nothing, so that QPs time out. */
#define PATIENCE		(1000 * RONIC_MS)
#define MAX_DELAYED_FRAMES	8192
#define BOUNCE_TIME		(100 * RONIC_MS)
#define REORDER_DELAY		(100 * RONIC_US)

struct delayed_frame {
	u64 due;
	enum ronic_way way;
	u32 len;
	u8 data[];
};

static struct ronic_nic *nic_of(struct ronic_link *link)
{
	return ronic_container_of(link, struct ronic_nic, link);
}

static void patience_expired(struct ronic_timer *timer)
{
	ronic_container_of(timer, struct ronic_link, patience)->stuck = true;
}

static void check_delayed(struct ronic_link *link)
{
	const struct delayed_frame *first = g_queue_peek_head(&link->delayed);
	u64 now = ronic_now(nic_of(link));

	link->due = first && first->due <= now;
	if (first && !link->due)
		ronic_timer_start(nic_of(link), &link->delay, first->due - now);
}

static void delay_expired(struct ronic_timer *timer)
{
	check_delayed(ronic_container_of(timer, struct ronic_link, delay));
}

static void bounce_expired(struct ronic_timer *timer)
{
	ronic_link_update(ronic_container_of(timer, struct ronic_nic, link.bounce));
}

void ronic_link_bounce(struct ronic_nic *nic)
{
	ronic_timer_start(nic, &nic->link.bounce,
			  nic->settings.faults.bounce_time ?: BOUNCE_TIME);
	ronic_link_update(nic);
}

void ronic_link_init(struct ronic_nic *nic, const u8 mac[6])
{
	nic->link = (struct ronic_link){
		.carrier = true,
		.patience.expire = patience_expired,
		.delay.expire = delay_expired,
		.bounce.expire = bounce_expired,
	};
	memcpy(nic->link.permanent_mac, mac, sizeof(nic->link.permanent_mac));
	ronic_link_update(nic);
}

void ronic_link_cancel(struct ronic_nic *nic)
{
	g_queue_clear_full(&nic->link.delayed, g_free);
	ronic_timer_stop(&nic->link.delay);
	nic->link.due = false;
}

void ronic_link_update(struct ronic_nic *nic)
{
	bool up = nic->link.carrier && !nic->settings.faults.link_down &&
		  !ronic_timer_running(&nic->link.bounce);

	if (up == nic->link.up)
		return;
	nic->link.up = up;
	ronic_link_cancel(nic);
	ronic_event_raise(nic, &nic->port.events, RONIC_EVENT_LINK);
}

void ronic_nic_set_carrier(struct ronic_nic *nic, bool up)
{
	nic->link.carrier = up;
	ronic_link_update(nic);
	ronic_engine_defer(nic);
}

void ronic_nic_tx_ready(struct ronic_nic *nic)
{
	nic->link.queued = 0;
	nic->link.stuck = false;
	ronic_timer_stop(&nic->link.patience);
	ronic_engine_defer(nic);
}

static void pass_on(struct ronic_nic *nic, enum ronic_way way, const u8 *frame,
		    u32 len)
{
	struct ronic_link *link = &nic->link;

	if (way == RONIC_WAY_WIRE && link->stuck) {
		ronic_count(nic, RONIC_CNT_TX_DROPPED);
		return;
	}
	if (link->pcap)
		ronic_pcap_sent(link->pcap, frame, len);

	if (way == RONIC_WAY_LOOPBACK)
		ronic_dispatch_frame(nic, frame, len, way);
	else if (!nic->host->transmit(nic->host, frame, len) && !link->queued++)
		ronic_timer_start(nic, &link->patience, PATIENCE);
}

void ronic_link_release(struct ronic_nic *nic)
{
	struct delayed_frame *frame = g_queue_pop_head(&nic->link.delayed);

	ronic_engine_charge(&nic->engine, RONIC_COST_FRAME);
	pass_on(nic, frame->way, frame->data, frame->len);
	g_free(frame);
	check_delayed(&nic->link);
}

static void pass_on_after(struct ronic_nic *nic, u64 delay, enum ronic_way way,
			  const u8 *data, u32 len)
{
	GQueue *queue = &nic->link.delayed;
	struct delayed_frame *frame;
	GList *before = queue->tail;

	if (!delay) {
		pass_on(nic, way, data, len);
		return;
	}
	if (queue->length == MAX_DELAYED_FRAMES) {
		ronic_count(nic, RONIC_CNT_TX_DROPPED);
		return;
	}

	frame = g_malloc(sizeof(*frame) + len);
	*frame = (struct delayed_frame){ ronic_now(nic) + delay, way, len };
	memcpy(frame->data, data, len);
	while (before && ((struct delayed_frame *)before->data)->due > frame->due)
		before = before->prev;
	g_queue_insert_after(queue, before, frame);
	if (!before)
		check_delayed(&nic->link);
}

static void emit(struct ronic_nic *nic, enum ronic_way way, u8 *frame, u32 len)
{
	u32 bits = 8 * (len - RONIC_ETHER_HEADER_SIZE), bit;
	u64 delay = nic->settings.faults.delay;
	bool lost = ronic_strikes(nic, RONIC_FAULT_LOSS);
	int copies = ronic_strikes(nic, RONIC_FAULT_DUPLICATE) ? 2 : 1;

	ronic_engine_charge(&nic->engine, RONIC_COST_FRAME);
	if (ronic_strikes(nic, RONIC_FAULT_REORDER))
		delay += REORDER_DELAY;
	if (ronic_strikes(nic, RONIC_FAULT_CORRUPT) && bits) {
		bit = (u32)nic->injector.choice % bits;
		frame[RONIC_ETHER_HEADER_SIZE + bit / 8] ^= 1 << bit % 8;
	}
	while (!lost && copies--)
		pass_on_after(nic, delay, way, frame, len);
}

/* Only the wire, a fault or a capture needs the bytes of a frame. */
static bool needs_frames(const struct ronic_nic *nic, enum ronic_way way)
{
	return way == RONIC_WAY_WIRE || nic->link.pcap ||
	       nic->settings.faults.delay ||
	       (nic->settings.faults.active & RONIC_FRAME_FAULTS);
}

u32 ronic_link_room(const struct ronic_nic *nic, enum ronic_way way)
{
	if (way == RONIC_WAY_WIRE && ronic_link_blocked(&nic->link))
		return 0;
	return needs_frames(nic, way) ? WIRE_BURST : RONIC_MAX_BURST;
}

bool ronic_link_takes_ack(const struct ronic_nic *nic, enum ronic_way way)
{
	return nic->link.queued < NO_ACKS_PAST || ronic_link_room(nic, way);
}

static bool send_frames(struct ronic_nic *nic, struct ronic_packet *burst)
{
	u8 frame[RONIC_MAX_FRAME];

	while (burst->count) {
		u32 len = ronic_frame_build(nic, burst, frame);

		if (!len)
			return false;
		emit(nic, burst->route->way, frame, len);
	}
	return true;
}

bool ronic_link_send(struct ronic_nic *nic, struct ronic_packet *burst)
{
	enum ronic_way way = burst->route->way;

	if (!nic->link.up || way == RONIC_WAY_NONE) {
		nic->counters[RONIC_CNT_TX_DROPPED] += burst->count;
		return true;
	}
	nic->counters[RONIC_CNT_TX_PACKETS] += burst->count;
	nic->counters[RONIC_CNT_TX_BYTES] += burst->payload.length;

	if (!needs_frames(nic, way)) {
		ronic_dispatch(nic, burst);
		return !burst->payload.faulted;
	}
	/* The wire does not bring a port's own multicast back to it. */
	if (way == RONIC_WAY_WIRE && ronic_gid_is_multicast(burst->route->dgid))
		ronic_dispatch_multicast(nic, burst);
	return send_frames(nic, burst);
}

bool ronic_link_send_frame(struct ronic_nic *nic, struct ronic_payload *payload)
{
	u8 frame[RONIC_MAX_FRAME];

	if (!ronic_payload_copy(nic, payload, frame, payload->length))
		return false;
	if (nic->link.up)
		emit(nic, RONIC_WAY_WIRE, frame, payload->length);
	else
		ronic_count(nic, RONIC_CNT_TX_DROPPED);
	return true;
}

void ronic_link_receive(struct ronic_nic *nic, const u8 *frame, size_t len)
{
	if (!nic->link.up)
		return;
	if (len < RONIC_ETHER_HEADER_SIZE || len > RONIC_MAX_FRAME) {
		ronic_count(nic, RONIC_CNT_RX_MALFORMED);
		return;
	}
	if (nic->link.pcap)
		ronic_pcap_received(nic->link.pcap, frame, len);
	ronic_dispatch_frame(nic, frame, len, RONIC_WAY_WIRE);
}
