// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Memory regions and windows. Binding a window is a work request: see post.c.
 */
#include "ronic.h"

static struct ibv_mr *ronic_reg_mr(struct ibv_pd *pd, void *addr, size_t length,
				   uint64_t iova, int access)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));
	struct ib_uverbs_reg_mr_resp resp;
	struct ibv_reg_mr cmd;
	int err;

	if (!mr)
		return NULL;

	err = ibv_cmd_reg_mr(pd, addr, length, iova, access, mr, &cmd,
			     sizeof(cmd), &resp, sizeof(resp));
	return err ? ronic_free_and_fail(mr, err) : &mr->ibv_mr;
}

static int ronic_rereg_mr(struct verbs_mr *mr, int flags, struct ibv_pd *pd,
			  void *addr, size_t length, int access)
{
	struct ib_uverbs_rereg_mr_resp resp;
	struct ibv_rereg_mr cmd;

	return ibv_cmd_rereg_mr(mr, flags, addr, length, (uintptr_t)addr, access,
				pd, &cmd, sizeof(cmd), &resp, sizeof(resp));
}

static int ronic_dereg_mr(struct verbs_mr *mr)
{
	int err = ibv_cmd_dereg_mr(mr);

	if (!err)
		free(mr);
	return err;
}

static struct ibv_mr *ronic_import_mr(struct ibv_pd *pd, u32 handle)
{
	struct verbs_mr *mr = calloc(1, sizeof(*mr));
	int err;

	if (!mr)
		return NULL;

	err = ibv_cmd_query_mr(pd, mr, handle);
	return err ? ronic_free_and_fail(mr, err) : &mr->ibv_mr;
}

static void ronic_unimport_mr(struct ibv_mr *mr)
{
	free(verbs_get_mr(mr));
}

static struct ibv_mw *ronic_alloc_mw(struct ibv_pd *pd, enum ibv_mw_type type)
{
	struct ibv_mw *mw = calloc(1, sizeof(*mw));
	struct ib_uverbs_alloc_mw_resp resp;
	struct ibv_alloc_mw cmd;
	int err;

	if (!mw)
		return NULL;

	err = ibv_cmd_alloc_mw(pd, type, mw, &cmd, sizeof(cmd), &resp,
			       sizeof(resp));
	return err ? ronic_free_and_fail(mw, err) : mw;
}

static int ronic_dealloc_mw(struct ibv_mw *mw)
{
	int err = ibv_cmd_dealloc_mw(mw);

	if (!err)
		free(mw);
	return err;
}

const struct verbs_context_ops ronic_mr_ops = {
	.alloc_mw = ronic_alloc_mw,
	.dealloc_mw = ronic_dealloc_mw,
	.dereg_mr = ronic_dereg_mr,
	.import_mr = ronic_import_mr,
	.reg_mr = ronic_reg_mr,
	.rereg_mr = ronic_rereg_mr,
	.unimport_mr = ronic_unimport_mr,
};
