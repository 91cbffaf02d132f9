// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Takes all that processes can have of the NIC at once, in the forms that cost the
 * device most, for a measurement. It prints a line before and after that, and each
 * time waits for one.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "lib/objects.h"
#include "lib/rig.h"
#include "lib/uverbs.h"

#define DEEP		128	/* the requests that one QP can have in flight */
#define DEEP_QPS	512
#define SPARE_KEYS	256	/* for take_all_pages() */

static void await_host(const char *news)
{
	puts(news);
	fflush(stdout);
	must(getchar() == '\n');
}

/* It has the largest entries, has answered a READ, and has SENDs that nobody will. */
static void busy_qp(const struct stock *stock, int sends)
{
	struct end *end = end_create(stock->nic, .send_cq = stock->cq, .recv_cq = stock->cq,
				     .cap = { sends, 1, 32, 32, 512 });

	end_connect(end, end_address(end));
	post(end, IBV_WR_RDMA_READ);
	wait_ok(stock->cq);

	end_set_state(end, IBV_QPS_SQD);
	modify(end, IBV_QP_STATE | IBV_QP_AV | IBV_QP_TIMEOUT, .qp_state = IBV_QPS_SQD,
	       .ah_attr = path_to(stock->nic, multicast_gid(0)), .timeout = 31);
	end_set_state(end, IBV_QPS_RTS);
	while (sends--)
		post(end, IBV_WR_SEND);
}

static void join_all_groups(const struct stock *stock)
{
	struct end *end = end_create(stock->nic, .type = IBV_QPT_UD);
	union ibv_gid gid;
	int count = 0, error;

	do {
		gid = multicast_gid(count++);
		error = ibv_attach_mcast(end->qp, &gid, 0);
	} while (!error);
	must(error == ENOMEM);
}

static void take_rest(const struct kind *kind, const struct stock *stock)
{
	while (kind->create(stock))
		;
	must(errno == ENOMEM);
}

int main(void)
{
	uint64_t kernel_pages = counter(&(struct nic){ "ronic0" }, "active_pages");
	struct stock stock = stock_open();
	struct ibv_device_attr limits = device_attr(stock.nic).orig_attr;

	stock.nic->gid_index = GID_LINK_LOCAL;
	await_host("ready");
	join_all_groups(&stock);
	for (int i = 1; i < limits.max_qp; i++)
		busy_qp(&stock, i <= DEEP_QPS ? DEEP : 1);
	take_rest(&kind_qp, &stock);
	take_rest(&kind_cq, &stock);
	take_rest(&kind_srq, &stock);
	take_rest(&kind_pd, &stock);
	take_rest(&kind_ah, &stock);
	for (int i = SPARE_KEYS; i < limits.max_mr; i++)
		must(kind_mr.create(&stock));
	take_all_pages(stock.nic, counter(stock.nic, "active_pages") - kernel_pages);
	take_rest(&kind_mw, &stock);

	must_0(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 8192, 8192 }));
	while (uverbs_open(stock.nic) >= 0)
		;
	must(errno == ENOMEM);

	await_host(run("cd %s && grep . active_* | xargs",
		       "/sys/class/infiniband/ronic0/ports/1/hw_counters"));
	return 0;
}
