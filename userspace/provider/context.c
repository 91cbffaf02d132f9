// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Contexts, and the queries that they answer. libibverbs gives EOPNOTSUPP for every
 * verb that no file provides.
 */
#include <stdio.h>
#include <sys/mman.h>

#include <ccan/array_size.h>
#include <ccan/minmax.h>

#include "ronic.h"

static int ronic_query_device(struct ibv_context *context,
			      const struct ibv_query_device_ex_input *input,
			      struct ibv_device_attr_ex *attr, size_t attr_size)
{
	struct ib_uverbs_ex_query_device_resp resp = {};
	size_t resp_size = sizeof(resp);
	struct ibv_device_attr_ex all;
	int err;

	if (attr_size < sizeof(attr->orig_attr))
		return EINVAL;

	/* Only the extended command reaches the driver, and max_cqe can change. */
	err = ibv_cmd_query_device_any(context, input, &all, sizeof(all), &resp,
				       &resp_size);
	if (err)
		return err;

	snprintf(all.orig_attr.fw_ver, sizeof(all.orig_attr.fw_ver), "%llu.0.0",
		 resp.base.fw_ver >> 32);
	memset(attr, 0, attr_size);
	memcpy(attr, &all, min(attr_size, sizeof(all)));
	return 0;
}

static int ronic_query_port(struct ibv_context *context, u8 port,
			    struct ibv_port_attr *attr)
{
	struct ibv_query_port cmd;

	return ibv_cmd_query_port(context, port, attr, &cmd, sizeof(cmd));
}

static int ronic_query_rt_values(struct ibv_context *context,
				 struct ibv_values_ex *values)
{
	u8 *doorbells = to_rctx(context)->doorbells;

	if (!check_comp_mask(values->comp_mask, IBV_VALUES_MASK_RAW_CLOCK))
		return EINVAL;

	if (values->comp_mask) {
		/* Programs expect the whole count of ticks in tv_nsec. */
		values->raw_clock.tv_sec = 0;
		values->raw_clock.tv_nsec = mmio_read64(doorbells + RONIC_DB_CLOCK);
	}
	return 0;
}

static void ronic_free_context(struct ibv_context *context)
{
	struct ronic_context *ctx = to_rctx(context);

	ronic_qp_table_destroy(&ctx->qp_table);
	munmap(ctx->doorbells, RONIC_PAGE_SIZE);
	verbs_uninit_context(&ctx->vctx);
	free(ctx);
}

static const struct verbs_context_ops ronic_context_ops = {
	.free_context = ronic_free_context,
	.query_device_ex = ronic_query_device,
	.query_port = ronic_query_port,
	.query_rt_values = ronic_query_rt_values,
};

static int ronic_create_ucontext(struct verbs_context *vctx,
				 struct ronic_ib_alloc_ucontext_resp *out)
{
	struct {
		struct ib_uverbs_get_context_resp core;
		struct ronic_ib_alloc_ucontext_resp drv;
	} resp = {};
	struct ibv_get_context cmd;
	int err;

	err = ibv_cmd_get_context(vctx, &cmd, sizeof(cmd), &resp.core, sizeof(resp));
	*out = resp.drv;
	return err;
}

static int ronic_query_ucontext(struct verbs_context *vctx,
				struct ronic_ib_alloc_ucontext_resp *out)
{
	DECLARE_COMMAND_BUFFER_LINK(cmd, UVERBS_OBJECT_DEVICE,
				    UVERBS_METHOD_QUERY_CONTEXT, 1, NULL);

	fill_attr_out_ptr(cmd, RONIC_IB_ATTR_QUERY_CONTEXT_RESP, out);
	return ibv_cmd_query_context(&vctx->context, cmd);
}

/* If @imported, the file has a context in the kernel already. */
static struct verbs_context *ronic_open(struct ibv_device *device, int cmd_fd,
					bool imported)
{
	static const struct verbs_context_ops *const ops[] = {
		&ronic_context_ops, &ronic_ah_ops, &ronic_cq_ops, &ronic_mr_ops,
		&ronic_pd_ops, &ronic_poll_ops, &ronic_post_ops, &ronic_qp_ops,
		&ronic_srq_ops,
	};
	struct ronic_ib_alloc_ucontext_resp resp = {};
	struct ronic_context *ctx;
	int err;

	ctx = verbs_init_and_alloc_context(device, cmd_fd, ctx, vctx,
					   RDMA_DRIVER_UNKNOWN);
	if (!ctx)
		return NULL;

	err = ronic_check_abi(device);
	if (err)
		goto err_uninit;

	err = imported ? ronic_query_ucontext(&ctx->vctx, &resp) :
			 ronic_create_ucontext(&ctx->vctx, &resp);
	if (err)
		goto err_uninit;

	ctx->doorbells = mmap(NULL, RONIC_PAGE_SIZE, PROT_READ | PROT_WRITE,
			      MAP_SHARED, cmd_fd, resp.doorbell_offset);
	if (ctx->doorbells == MAP_FAILED) {
		err = errno;
		goto err_uninit;
	}

	ronic_qp_table_init(&ctx->qp_table);
	for (size_t i = 0; i < ARRAY_SIZE(ops); i++)
		verbs_set_ops(&ctx->vctx, ops[i]);
	return &ctx->vctx;

err_uninit:
	verbs_uninit_context(&ctx->vctx);
	return ronic_free_and_fail(ctx, err);
}

struct verbs_context *ronic_alloc_context(struct ibv_device *device, int cmd_fd,
					  void *private_data)
{
	return ronic_open(device, cmd_fd, false);
}

struct verbs_context *ronic_import_context(struct ibv_device *device, int cmd_fd)
{
	return ronic_open(device, cmd_fd, true);
}
