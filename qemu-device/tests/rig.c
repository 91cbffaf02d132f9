// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <sys/mman.h>

#include "tests/rig.h"

/* Like a real host's, a mapping can be shorter than what was asked for. */
#define LONGEST_MAPPING	(1U << 17)

u64 rig_now;

static struct rig *rig_of(struct ronic_host *host)
{
	return (struct rig *)host;
}

static void *map(struct ronic_host *host, u64 addr, u64 *len, bool write)
{
	g_assert_cmpuint(*len, >, 0);
	if (addr >= RIG_RAM)
		return NULL;
	*len = MIN(*len, LONGEST_MAPPING - addr % LONGEST_MAPPING);
	return rig_of(host)->ram + addr;
}

static void unmap(struct ronic_host *host, void *mem, u64 len, bool write)
{
	g_assert_cmpuint((u8 *)mem + len - rig_of(host)->ram, <=, RIG_RAM);
}

static void interrupt(struct ronic_host *host, unsigned int vector)
{
	g_assert_cmpuint(vector, <, RONIC_NUM_VECTORS);
	rig_of(host)->interrupts++;
}

static u64 now(struct ronic_host *host)
{
	return rig_now;
}

static void set_timer(struct ronic_host *host, u64 deadline)
{
	rig_of(host)->timer = deadline;
}

static void kick(struct ronic_host *host)
{
	rig_of(host)->kicked = true;
}

static bool transmit(struct ronic_host *host, const u8 *frame, size_t len)
{
	struct rig *rig = rig_of(host);

	g_queue_push_tail(&rig->wire, g_bytes_new(frame, len));
	rig->wire_full |= rig->wire.length >= rig->wire_room;
	return !rig->wire_full;
}

static void rx_ready(struct ronic_host *host)
{
	rig_of(host)->refusing = false;
}

static void guest_error(struct ronic_host *host, const char *message)
{
	rig_of(host)->guest_errors++;
}

static void warn(struct ronic_host *host, const char *message)
{
}

/* Before there is a NIC, into @initial. */
static void apply(struct rig *rig, struct ronic_settings *initial,
		  const char *settings)
{
	char **items = g_strsplit(settings, " ", -1);

	for (char **item = items; *item; item++) {
		char *value = strchr(*item, '=');
		GError *err = NULL;

		*value++ = 0;
		if (initial)
			ronic_setting_parse(ronic_setting_find(*item), initial, value, &err);
		else
			ronic_nic_set(rig->nic, ronic_setting_find(*item), value, &err);
		g_assert_no_error(err);
	}
	g_strfreev(items);
}

void rig_set(struct rig *rig, const char *settings)
{
	apply(rig, NULL, settings);
}

struct rig *rig_new(u8 number, const char *settings)
{
	const struct ronic_pcie_config config = { number, 256, 512, true, false };
	struct rig *rig = g_new(struct rig, 1);
	struct ronic_settings initial;

	*rig = (struct rig){
		.host = { map, unmap, interrupt, now, set_timer, kick, transmit,
			  rx_ready, guest_error, warn },
		.fabric = ronic_fabric_new(),
		.mac = { 2, 0, 0, 0, 0, number },
		/* From the heap, ASan would have to go over all of it. */
		.ram = mmap(NULL, RIG_RAM, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
		.timer = RONIC_NEVER,
		.wire_room = 32,
	};
	g_assert_true(rig->ram != MAP_FAILED);
	ronic_settings_init(&initial);
	apply(rig, &initial, settings);
	rig->nic = ronic_nic_new(&rig->host, rig->fabric, &initial, rig->mac, NULL);
	ronic_nic_configure(rig->nic, &config);
	rig_start(rig);
	return rig;
}

void rig_free(struct rig *rig)
{
	if (rig->peer)
		rig->peer->peer = NULL;
	ronic_nic_free(rig->nic);
	ronic_fabric_free(rig->fabric);
	g_queue_clear_full(&rig->wire, (GDestroyNotify)g_bytes_unref);
	munmap(rig->ram, RIG_RAM);
	g_free(rig);
}

void rig_wire(struct rig *a, struct rig *b)
{
	a->peer = b;
	b->peer = a;
}

void *rig_alloc(struct rig *rig, u32 size)
{
	void *mem = rig->ram + rig->ram_used;

	rig->ram_used += (size + RONIC_PAGE_SIZE - 1) & -RONIC_PAGE_SIZE;
	g_assert_cmpuint(rig->ram_used, <=, RIG_RAM);
	return mem;
}

static bool carry_frames(struct rig *rig)
{
	struct rig *peer = rig->peer;
	bool moved = false;

	while (rig->wire.length && !rig->wire_stopped && !(peer && peer->refusing)) {
		GBytes *frame = g_queue_peek_head(&rig->wire);

		if (peer && !ronic_nic_receive(peer->nic, g_bytes_get_data(frame, NULL),
					       g_bytes_get_size(frame)))
			peer->refusing = true;
		else
			g_bytes_unref(g_queue_pop_head(&rig->wire));
		moved = true;
	}
	if (rig->wire_full && !rig->wire.length) {
		rig->wire_full = false;
		ronic_nic_tx_ready(rig->nic);
	}
	return moved;
}

bool rig_step(struct rig *rig)
{
	if (rig->timer <= rig_now) {
		rig->timer = RONIC_NEVER;
		ronic_nic_timer(rig->nic);
	} else if (rig->kicked) {
		rig->kicked = false;
		ronic_nic_run(rig->nic);
	} else {
		return carry_frames(rig);
	}
	return true;
}

void rig_run(struct rig *rig, u64 time)
{
	struct rig *peer = rig->peer ?: rig;
	u64 end = rig_now + time;

	for (;;) {
		while (rig_step(rig) + rig_step(peer))
			;
		if (rig_now == end)
			return;
		rig_now = MIN(end, MIN(rig->timer, peer->timer));
	}
}
