// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Devices, their settings and counters, and events.
 */
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "lib.h"

#define SYSFS		"/sys/class/infiniband/%s/%s"
#define SETTING		"/sys/kernel/debug/ronic/%s/settings/%s"
#define MAX_CHANGES	128

/* The settings to put back. All of a program's processes share it. */
static struct journal {
	unsigned int count;
	struct change {
		char path[128];
		char value[256];
	} changes[MAX_CHANGES];
} *journal;

static void __attribute__((__constructor__)) program_start(void)
{
	journal = mmap(NULL, sizeof(*journal), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (journal == MAP_FAILED)
		abort();

	/* Load the provider once, not in every test. */
	ibv_free_device_list(must(ibv_get_device_list(NULL)));
}

/* A test that crashed or timed out must not affect the next program. */
static void __attribute__((__destructor__)) program_end(void)
{
	settings_restore();
}

struct nic *nic_open_name(const char *name)
{
	struct ibv_device **list = must(ibv_get_device_list(NULL));
	struct nic *nic = must(calloc(1, sizeof(*nic)));
	struct ibv_device **device = list;

	nic->name = format("%s", name);
	while (*device && strcmp(ibv_get_device_name(*device), nic->name))
		device++;
	if (!*device)
		fail("there is no %s; boot with more --nics", name);
	nic->ctx = must(ibv_open_device(*device));
	nic->pd = must(ibv_alloc_pd(nic->ctx));
	nic->gid_index = GID_IPV4;
	ibv_free_device_list(list);
	return nic;
}

struct nic *nic_open(int index)
{
	char name[IBV_SYSFS_NAME_MAX];

	snprintf(name, sizeof(name), "ronic%d", index);
	return nic_open_name(name);
}

void nic_close(struct nic *nic)
{
	must_0(ibv_close_device(nic->ctx));
	free((char *)nic->name);
	free(nic);
}

union ibv_gid nic_gid(const struct nic *nic)
{
	union ibv_gid gid;

	must_0(ibv_query_gid(nic->ctx, PORT, nic->gid_index, &gid));
	return gid;
}

char *nic_attr(const struct nic *nic, const char *path)
{
	char full[PATH_MAX];

	snprintf(full, sizeof(full), SYSFS, nic->name, path);
	return read_file(full);
}

char *nic_netdev(const struct nic *nic)
{
	return nic_attr(nic, "ports/1/gid_attrs/ndevs/0");
}

char *nic_pci_address(const struct nic *nic)
{
	char *link = format(SYSFS, nic->name, "device");

	return strrchr(must(realpath(link, NULL)), '/') + 1;
}

/* Even with a lifespan of 0, sysfs repeats what it read in the same jiffy. */
static void await_next_jiffy(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &start);
	do {
		usleep(500);
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	} while (!memcmp(&now, &start, sizeof(now)));
}

uint64_t counter(const struct nic *nic, const char *name)
{
	char path[NAME_MAX];
	uint64_t value;
	char *text;

	snprintf(path, sizeof(path), SYSFS, nic->name,
		 "ports/1/hw_counters/lifespan");
	must_0(write_file(path, "0"));
	await_next_jiffy();

	snprintf(path, sizeof(path), "ports/1/hw_counters/%s", name);
	text = nic_attr(nic, path);
	value = strtoull(text, NULL, 10);
	free(text);
	return value;
}

char *setting_get(const struct nic *nic, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), SETTING, nic->name, name);
	return read_file(path);
}

static void remember(const char *path)
{
	struct change *change = journal->changes;
	char *value;

	for (; change < journal->changes + journal->count; change++)
		if (!strcmp(change->path, path))
			return;
	must(journal->count < MAX_CHANGES);

	/* One that merely follows the profile has to go on following it. */
	value = read_file(path);
	must_0(write_file(path, "default"));
	if (!strcmp(value, read_file(path)))
		value = "default";

	snprintf(change->path, sizeof(change->path), "%s", path);
	snprintf(change->value, sizeof(change->value), "%s", value);
	journal->count++;
}

void setting_set(const struct nic *nic, const char *name, const char *format,
		 ...)
{
	char path[sizeof(journal->changes->path)];
	char value[sizeof(journal->changes->value)];
	va_list args;

	va_start(args, format);
	vsnprintf(value, sizeof(value), format, args);
	va_end(args);

	snprintf(path, sizeof(path), SETTING, nic->name, name);
	remember(path);
	errno = write_file(path, value);
	if (errno)
		fail("setting %s to %s: %m", name, value);
}

void settings_restore(void)
{
	while (journal->count) {
		struct change *change = &journal->changes[--journal->count];

		must_0(write_file(change->path, change->value));
	}
}

static bool readable_within(int fd, int seconds)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };

	return poll(&pollfd, 1, seconds * 1000) == 1;
}

bool readable(int fd)
{
	return readable_within(fd, 0);
}

struct ibv_async_event wait_async(const struct nic *nic)
{
	struct ibv_async_event event;

	if (!readable_within(nic->ctx->async_fd, PATIENCE_S))
		fail("timed out waiting for an asynchronous event");
	must_0(ibv_get_async_event(nic->ctx, &event));
	ibv_ack_async_event(&event);
	return event;
}

struct ibv_cq *wait_cq_event(struct ibv_comp_channel *channel)
{
	struct ibv_cq *cq;
	void *context;

	if (!readable_within(channel->fd, PATIENCE_S))
		fail("timed out waiting for a completion event");
	must_0(ibv_get_cq_event(channel, &cq, &context));
	ibv_ack_cq_events(cq, 1);
	return cq;
}

/*
 * An event queue is first in, first out. So these two raise an event of their
 * own, in another context, and wait for that.
 */
static struct nic *reopen(const struct nic *nic)
{
	return nic_open_name(nic->name);
}

static struct end *flushing_end(const struct nic *nic, struct ibv_cq *cq)
{
	struct end *end = end_create(nic, .send_cq = cq, .recv_cq = cq,
				     .cap.max_recv_wr = cq->cqe + 1);

	end_to_init(end);
	end_set_state(end, IBV_QPS_ERR);
	return end;
}

void sync_async_events(const struct nic *nic)
{
	struct nic *other = reopen(nic);
	struct ibv_cq *cq = cq_create(other, 1);
	struct end *end = flushing_end(other, cq);

	for (int i = 0; i <= cq->cqe; i++)
		post_recv(end, i, (struct buf){});
	while (wait_async(other).event_type != IBV_EVENT_CQ_ERR)
		;
	nic_close(other);
}

void sync_cq_events(const struct nic *nic, int vector)
{
	struct nic *other = reopen(nic);
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;

	channel = must(ibv_create_comp_channel(other->ctx));
	cq = must(ibv_create_cq(other->ctx, 1, NULL, channel, vector));
	must_0(ibv_req_notify_cq(cq, 0));
	post_recv(flushing_end(other, cq), 0, (struct buf){});
	wait_cq_event(channel);
	nic_close(other);
}
