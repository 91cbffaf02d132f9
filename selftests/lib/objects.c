// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "objects.h"
#include "rig.h"

#define PAGE		4096

struct stock stock_open(void)
{
	struct nic *nic = nic_open(0);

	return (struct stock){
		nic, cq_create(nic, 1), buf_alloc(nic, RIG_BYTES, ACCESS_ALL)
	};
}

union ibv_gid multicast_gid(int n)
{
	return (union ibv_gid){ .raw = { 0xff, 0x0e, [14] = n >> 8, n } };
}

static struct ibv_qp *create_qp(const struct stock *stock)
{
	return ibv_create_qp(stock->nic->pd, &(struct ibv_qp_init_attr){
		.send_cq = stock->cq, .recv_cq = stock->cq, .cap = { 1, 1 },
		.qp_type = IBV_QPT_RC,
	});
}

static struct ibv_srq *create_srq(const struct stock *stock)
{
	return ibv_create_srq(stock->nic->pd,
			      &(struct ibv_srq_init_attr){ .attr = { 1, 1 } });
}

/* To a group, which needs no route. */
static struct ibv_ah *create_ah(const struct stock *stock)
{
	struct ibv_ah_attr path = path_to(stock->nic, multicast_gid(0));

	path.grh.sgid_index = GID_LINK_LOCAL;
	return ibv_create_ah(stock->nic->pd, &path);
}

#define KIND(name, destructor, constructor)				\
static void *new_##name(const struct stock *stock)			\
{									\
	return constructor;						\
}									\
									\
static int free_##name(void *object)					\
{									\
	return destructor(object);					\
}									\
									\
const struct kind kind_##name = { #name, new_##name, free_##name }

KIND(pd, ibv_dealloc_pd, ibv_alloc_pd(stock->nic->ctx));
KIND(cq, ibv_destroy_cq, ibv_create_cq(stock->nic->ctx, 1, NULL, NULL, 0));
KIND(qp, ibv_destroy_qp, create_qp(stock));
KIND(srq, ibv_destroy_srq, create_srq(stock));
KIND(mr, ibv_dereg_mr, ibv_reg_mr(stock->nic->pd, stock->buf.data, 1, 0));
KIND(mw, ibv_dealloc_mw, ibv_alloc_mw(stock->nic->pd, IBV_MW_TYPE_1));
KIND(ah, ibv_destroy_ah, create_ah(stock));

/*
 * Huge pages are quick to pin. One small page, repeated at their start, keeps
 * the driver from listing them in anything larger. An IOMMU would make those
 * contiguous, so there is an odd number of them.
 */
static uint8_t *map_fragmented(size_t len)
{
	const int small = 3;
	uint8_t *area = map_repeating(len + HUGE_PAGE) + HUGE_PAGE - small * PAGE;
	int fd = memfd_create("small", 0);

	must_0(ftruncate(fd, PAGE));
	must_0(munmap(area + small * PAGE - HUGE_PAGE, HUGE_PAGE));
	for (int i = 0; i < small; i++)
		must(mmap(area + i * PAGE, PAGE, PROT_READ | PROT_WRITE,
			  MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED);
	return area;
}

struct ibv_mr *take_all_pages(const struct nic *nic, size_t taken)
{
	const size_t longest = 1UL << 30;
	uint8_t *area = map_fragmented(longest);
	size_t left = (LISTED_PAGES - taken) * PAGE;
	struct ibv_mr *mr = NULL;

	for (; left; left -= mr->length)
		mr = buf_register(nic, area, MIN(left, longest), ACCESS_ALL).mr;
	return mr;
}

size_t pinned_bytes(void)
{
	const char *line = must(strstr(read_file("/proc/self/status"), "VmPin:"));

	return strtoul(line + strlen("VmPin:"), NULL, 10) * 1024;
}

char *holdings(const char *name)
{
	static const char *const commands[] = {
		"grep . ports/1/hw_counters/active_*",
		"rdma resource show ${PWD##*/} | grep -o ' pd .*'",
		"grep -o 'chunks *[0-9]*' device/pools",
		"grep -c ronic /proc/vmallocinfo",
	};
	char *script = format("echo %zu pinned", pinned_bytes());

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		script = format("%s && %s", script, commands[i]);
	/* Reading one counter makes all of them fresh. */
	counter(&(struct nic){ name }, "active_pds");
	return run("cd /sys/class/infiniband/%s && %s", name, script);
}
