// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What many QPs and large regions cost. Each QP is connected to itself.
 */
#include "bench.h"

#define SAMPLES		9
#define SAMPLE_WRITES	20000
#define BATCH		16
#define WRITE_SIZE	64

static struct ibv_qp *make_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp *qp = rc_create_qp(pd, cq, BATCH, BATCH);

	rc_connect(qp, qp);
	return qp;
}

/* ns to post a signalled WRITE and poll its completion, on each QP in turn. */
static double time_completions(struct ibv_qp **qps, long count,
			       struct ibv_mr *mr)
{
	struct ibv_sge sge = {
		.addr = (uintptr_t)mr->addr,
		.length = WRITE_SIZE,
		.lkey = mr->lkey,
	};
	struct ibv_send_wr wr = {
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = &sge,
		.num_sge = 1,
		.wr.rdma.remote_addr = sge.addr + WRITE_SIZE,
		.wr.rdma.rkey = mr->rkey,
	};
	double samples[SAMPLES];
	long next = 0;

	for (int i = 0; i < SAMPLES; i++) {
		double start = now_ns();

		for (int done = 0; done < SAMPLE_WRITES; done += BATCH) {
			for (int n = 0; n < BATCH; n++)
				rc_post(qps[next++ % count], &wr);
			for (int n = 0; n < BATCH; n++)
				rc_wait(qps[0]->send_cq);
		}
		samples[i] = (now_ns() - start) / SAMPLE_WRITES;
	}
	return median(samples, SAMPLES);
}

void bench_cq(char **args)
{
	long count = number(args[1]);
	struct ibv_qp **qps = g_new(struct ibv_qp *, count);
	struct ibv_pd *pd = rc_open(args[0]);
	struct ibv_cq *cq = rc_create_cq(pd, BATCH);
	struct ibv_mr *mr = rc_create_buffer(pd, 2 * WRITE_SIZE,
					     IBV_ACCESS_RELAXED_ORDERING);

	qps[0] = make_qp(pd, cq);
	printf("%.0f ", time_completions(qps, 1, mr));

	for (long i = 1; i < count; i++)
		qps[i] = make_qp(pd, cq);
	printf("%.0f ", time_completions(qps, 1, mr));
	printf("%.0f\n", time_completions(qps, count, mr));
	g_free(qps);
}

void bench_connect(char **args)
{
	long count = number(args[1]);
	struct ibv_pd *pd = rc_open(args[0]);
	struct ibv_cq *cq = rc_create_cq(pd, BATCH);
	double start;

	/* The first one pays for the translation of the guest's code. */
	make_qp(pd, cq);

	start = now_ns();
	for (long i = 0; i < count; i++)
		make_qp(pd, cq);
	printf("%.1f\n", (now_ns() - start) / count / 1000);
}

void bench_register(char **args)
{
	struct ibv_pd *pd = rc_open(args[0]);
	struct ibv_mr *present = rc_create_buffer(pd, number(args[1]), 0);
	double samples[SAMPLES];

	for (int i = 0; i < SAMPLES; i++) {
		double start = now_ns();
		struct ibv_mr *mr = ibv_reg_mr(pd, present->addr,
					       present->length,
					       IBV_ACCESS_LOCAL_WRITE);

		if (!mr || ibv_dereg_mr(mr))
			err(EXIT_TROUBLE, "registering");
		samples[i] = now_ns() - start;
	}
	printf("%.1f\n", median(samples, SAMPLES) / 1000);
}

/* The host reads QEMU's use of memory and CPU between the lines. */
void bench_hold(char **args)
{
	struct ibv_pd *pd = rc_open(args[0]);
	struct ibv_cq *cq = rc_create_cq(pd, BATCH);
	char kind[8], amount[16];

	while (scanf("%7s %15s", kind, amount) == 2) {
		if (!strcmp(kind, "qps"))
			for (long n = number(amount); n; n--)
				make_qp(pd, cq);
		else if (!strcmp(kind, "mr"))
			rc_create_buffer(pd, number(amount), 0);
		else
			errx(EXIT_TROUBLE, "'%s' is neither qps nor mr", kind);
		printf("%s %s\n", kind, amount);
		fflush(stdout);
	}
}
