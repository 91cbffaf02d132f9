// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The ways to post and poll that perftest does not use on a device it does not
 * know. Each times signalled WRITEs from a QP to itself.
 */
#include "bench.h"

#define BATCH		16
#define SGES		32
#define SAMPLES		9
#define SAMPLE_NS	30e6

struct loop {
	struct ibv_cq_ex *cq;
	struct ibv_qp *qp;
	struct ibv_sge sges[SGES];
	int num_sges;
	struct ibv_send_wr wr;
};

static void post_classic(struct loop *loop)
{
	rc_post(loop->qp, &loop->wr);
}

static void post_extended(struct loop *loop)
{
	struct ibv_qp_ex *qp = ibv_qp_to_qp_ex(loop->qp);

	ibv_wr_start(qp);
	qp->wr_flags = IBV_SEND_SIGNALED;
	ibv_wr_rdma_write(qp, loop->wr.wr.rdma.rkey, loop->wr.wr.rdma.remote_addr);
	ibv_wr_set_sge_list(qp, loop->num_sges, loop->sges);
	if (ibv_wr_complete(qp))
		errx(EXIT_TROUBLE, "ibv_wr_complete failed");
}

static void wait_classic(struct loop *loop)
{
	rc_wait(loop->qp->send_cq);
}

static void wait_extended(struct loop *loop)
{
	int error;

	do
		error = ibv_start_poll(loop->cq, &(struct ibv_poll_cq_attr){});
	while (error == ENOENT);
	if (error || loop->cq->status != IBV_WC_SUCCESS)
		errx(EXIT_TROUBLE, "a WRITE failed");
	ibv_end_poll(loop->cq);
}

static const struct style {
	const char *name;
	void (*post)(struct loop *loop);
	void (*wait)(struct loop *loop);
	int num_sges;
} styles[] = {
	{ "qp-ex", post_extended, wait_classic, 1 },
	{ "cq-ex", post_classic, wait_extended, 1 },
	{ "sges", post_classic, wait_classic, SGES },
};

static void create_queues(struct loop *loop, struct ibv_pd *pd,
			  const struct style *style)
{
	struct ibv_cq_init_attr_ex cq_attr = { .cqe = BATCH };
	struct ibv_qp_init_attr_ex attr = {
		.qp_type = IBV_QPT_RC,
		.cap = { .max_send_wr = BATCH, .max_send_sge = style->num_sges },
		.comp_mask = IBV_QP_INIT_ATTR_PD,
		.pd = pd,
		.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE,
	};

	if (style->post == post_extended)
		attr.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
	loop->cq = ibv_create_cq_ex(pd->context, &cq_attr);
	if (!loop->cq)
		err(EXIT_TROUBLE, "ibv_create_cq_ex");
	attr.send_cq = ibv_cq_ex_to_cq(loop->cq);
	attr.recv_cq = attr.send_cq;
	loop->qp = ibv_create_qp_ex(pd->context, &attr);
	if (!loop->qp)
		err(EXIT_TROUBLE, "ibv_create_qp_ex");
	rc_connect(loop->qp, loop->qp);
}

static void describe_write(struct loop *loop, struct ibv_pd *pd, long bytes)
{
	struct ibv_mr *mr = rc_create_buffer(pd, 2 * bytes, IBV_ACCESS_RELAXED_ORDERING);
	long each = bytes / loop->num_sges;

	for (int i = 0; i < loop->num_sges; i++)
		loop->sges[i] = (struct ibv_sge){
			(uintptr_t)mr->addr + i * each, each, mr->lkey,
		};
	loop->wr = (struct ibv_send_wr){
		.opcode = IBV_WR_RDMA_WRITE,
		.send_flags = IBV_SEND_SIGNALED,
		.sg_list = loop->sges,
		.num_sge = loop->num_sges,
		.wr.rdma = { (uintptr_t)mr->addr + bytes, mr->rkey },
	};
}

static double sample(struct loop *loop, const struct style *style)
{
	double start = now_ns(), elapsed;
	long done = 0;

	do {
		for (int n = 0; n < BATCH; n++)
			style->post(loop);
		for (int n = 0; n < BATCH; n++)
			style->wait(loop);
		done += BATCH;
		elapsed = now_ns() - start;
	} while (elapsed < SAMPLE_NS);
	return elapsed / done / 1000;
}

void bench_post(char **args)
{
	struct ibv_pd *pd = rc_open(args[0]);
	const struct style *style = styles;
	double samples[SAMPLES];
	struct loop loop;

	while (strcmp(style->name, args[1]))
		if (++style == styles + G_N_ELEMENTS(styles))
			errx(EXIT_TROUBLE, "'%s' is not qp-ex, cq-ex or sges", args[1]);

	loop.num_sges = style->num_sges;
	create_queues(&loop, pd, style);
	describe_write(&loop, pd, number(args[2]));
	for (int i = 0; i < SAMPLES; i++)
		samples[i] = sample(&loop, style);
	printf("%.2f\n", median(samples, SAMPLES));
}
