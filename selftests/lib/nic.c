// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Devices, and what sysfs says of them.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib.h"

#define SYSFS		"/sys/class/infiniband/%s/%s"

/* Once, rather than in every test's process. */
static void __attribute__((__constructor__)) load_provider(void)
{
	ibv_free_device_list(must(ibv_get_device_list(NULL)));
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
