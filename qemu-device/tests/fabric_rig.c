// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#include <sys/mman.h>

#include "fabric_rig.h"

static struct rig_port *to_port(struct ronic_host *host)
{
	return (struct rig_port *)host;
}

static void *map(struct ronic_host *host, u64 addr, u64 *len, bool write)
{
	struct rig *rig = to_port(host)->rig;

	g_assert_cmpuint(*len, >, 0);
	if (addr >= RIG_RAM)
		return NULL;
	*len = MIN(*len, RIG_RAM - addr);
	if (rig->map_limit)
		*len = MIN(*len, rig->map_limit - addr % rig->map_limit);
	rig->maps++;
	rig->mapped++;
	if (write && rig->storing)
		rig->storing(rig);
	return rig->ram + addr;
}

static void unmap(struct ronic_host *host, void *mem, u64 len, bool write)
{
	struct rig *rig = to_port(host)->rig;

	rig->mapped--;
	if (write && rig->stored)
		rig->stored(rig, (u8 *)mem - rig->ram, len);
}

static void interrupt(struct ronic_host *host, unsigned int vector)
{
	struct rig_port *p = to_port(host);

	p->interrupts++;
	if (p->rig->interrupted)
		p->rig->interrupted(p->rig, vector);
}

static u64 now(struct ronic_host *host)
{
	struct rig *rig = to_port(host)->rig;

	rig->clock_reads++;
	return rig->now;
}

static void kick(struct ronic_host *host)
{
	to_port(host)->kicks++;
}

static void warn(struct ronic_host *host, const char *message)
{
	g_test_message("%s", message);
	to_port(host)->warnings++;
}

void fabric_rig_set(struct rig_port *p, const char *settings)
{
	char **words = g_strsplit_set(settings, " =", -1);

	for (char **word = words; *word; word += 2)
		g_assert_true(ronic_setting_parse(ronic_setting_find(word[0]),
						  &p->settings, word[1], NULL));
	g_strfreev(words);
	ronic_port_set(p->port, &p->settings.fabric);
}

void fabric_rig_enable(struct rig_port *p, bool relaxed_ordering, bool ido)
{
	p->config.relaxed_ordering = relaxed_ordering;
	p->config.ido = ido;
	ronic_port_configure(p->port, &p->config);
}

void fabric_rig_init(struct rig *rig, const char *settings)
{
	*rig = (struct rig){
		.fabric = ronic_fabric_new(),
		.ram = mmap(NULL, RIG_RAM, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	};
	g_assert_true(rig->ram != MAP_FAILED);
	for (int i = 0; i < RIG_PORTS; i++) {
		struct rig_port *p = &rig->ports[i];

		p->host = (struct ronic_host){
			.map = map, .unmap = unmap, .interrupt = interrupt,
			.now = now, .kick = kick, .warn = warn,
		};
		p->rig = rig;
		p->port = ronic_port_new(rig->fabric, &p->host);
		p->config.requester_id = (i + 1) << 8;
		p->config.max_payload = 256;
		p->config.max_read_request = 512;
		ronic_settings_init(&p->settings);
		fabric_rig_set(p, settings);
		fabric_rig_enable(p, true, false);
	}
}

void fabric_rig_destroy(struct rig *rig)
{
	for (int i = 0; i < RIG_PORTS; i++)
		ronic_port_free(rig->ports[i].port);
	ronic_fabric_free(rig->fabric);
	g_assert_cmpint(rig->mapped, ==, 0);
	munmap(rig->ram, RIG_RAM);
}

void fabric_rig_wait(struct rig *rig, u64 time)
{
	u64 end = rig->now + time, deadline;

	while ((deadline = ronic_fabric_deadline(rig->fabric)) <= end) {
		rig->now = MAX(rig->now, deadline);
		ronic_fabric_advance(rig->fabric, rig->now);
		g_assert_cmpuint(ronic_fabric_deadline(rig->fabric), >, rig->now);
	}
	rig->now = end;
}

void fabric_rig_fill(struct rig_port *p, enum ronic_cargo_kind kind,
		     bool relaxed, u64 addr, u32 len, u8 value)
{
	struct ronic_cargo cargo = {
		.kind = kind,
		.relaxed = relaxed,
		.operation = p->operations[kind]++,
	};
	u8 page[4096];

	memset(page, value, MIN(len, sizeof(page)));
	for (u32 n; cargo.offset < len; cargo.offset += n, addr += n) {
		n = MIN(len - cargo.offset, sizeof(page) - addr % sizeof(page));
		p->last_ticket = ronic_port_write(p->port, addr, page, n, &cargo);
	}
}

bool fabric_rig_holds(const struct rig *rig, u64 addr, u32 len, u8 value)
{
	const u8 *mem = rig->ram + addr;

	return *mem == value && !memcmp(mem, mem + 1, len - 1);
}
