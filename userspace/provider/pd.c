// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Protection domains, and the thread and parent domains that exist only here.
 */
#include "ronic.h"

static struct ibv_pd *ronic_alloc_pd(struct ibv_context *context)
{
	struct ronic_pd *pd = calloc(1, sizeof(*pd));
	struct ib_uverbs_alloc_pd_resp resp;
	struct ibv_alloc_pd cmd;
	int err;

	if (!pd)
		return NULL;

	err = ibv_cmd_alloc_pd(context, &pd->ibpd, &cmd, sizeof(cmd), &resp,
			       sizeof(resp));
	return err ? ronic_free_and_fail(pd, err) : &pd->ibpd;
}

static struct ibv_pd *
ronic_alloc_parent_domain(struct ibv_context *context,
			  struct ibv_parent_domain_init_attr *attr)
{
	bool allocators = attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS;
	struct ronic_pd *pd;

	if (!check_comp_mask(attr->comp_mask,
			     IBV_PARENT_DOMAIN_INIT_ATTR_ALLOCATORS |
			     IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT))
		return ronic_free_and_fail(NULL, EOPNOTSUPP);
	if (!attr->pd || attr->pd->context != context ||
	    (attr->td && attr->td->context != context) ||
	    (allocators && (!attr->alloc || !attr->free)))
		return ronic_free_and_fail(NULL, EINVAL);

	pd = calloc(1, sizeof(*pd));
	if (!pd)
		return NULL;

	pd->ibpd = *attr->pd;
	pd->parent.pd = attr->pd;
	pd->parent.td = attr->td;
	if (allocators) {
		pd->parent.alloc = attr->alloc;
		pd->parent.free = attr->free;
	}
	if (attr->comp_mask & IBV_PARENT_DOMAIN_INIT_ATTR_PD_CONTEXT)
		pd->parent.pd_context = attr->pd_context;

	to_rpd(attr->pd)->users++;
	if (attr->td)
		to_rtd(attr->td)->users++;
	return &pd->ibpd;
}

static int ronic_dealloc_pd(struct ibv_pd *ibpd)
{
	struct ronic_pd *pd = to_rpd(ibpd);
	int err;

	if (pd->users)
		return EBUSY;

	if (pd->parent.pd) {
		to_rpd(pd->parent.pd)->users--;
		if (pd->parent.td)
			to_rtd(pd->parent.td)->users--;
	} else {
		err = ibv_cmd_dealloc_pd(ibpd);
		if (err)
			return err;
	}
	free(pd);
	return 0;
}

/* The kernel checks the handle whenever it is used. */
static struct ibv_pd *ronic_import_pd(struct ibv_context *context, u32 handle)
{
	struct ronic_pd *pd = calloc(1, sizeof(*pd));

	if (!pd)
		return NULL;

	pd->ibpd = (struct ibv_pd){ .context = context, .handle = handle };
	return &pd->ibpd;
}

static void ronic_unimport_pd(struct ibv_pd *pd)
{
	if (to_rpd(pd)->parent.pd)
		ronic_dealloc_pd(pd);
	else
		free(to_rpd(pd));
}

static struct ibv_td *ronic_alloc_td(struct ibv_context *context,
				     struct ibv_td_init_attr *attr)
{
	struct ronic_td *td;

	if (attr->comp_mask)
		return ronic_free_and_fail(NULL, EOPNOTSUPP);

	td = calloc(1, sizeof(*td));
	if (!td)
		return NULL;

	td->ibtd.context = context;
	return &td->ibtd;
}

static int ronic_dealloc_td(struct ibv_td *ibtd)
{
	struct ronic_td *td = to_rtd(ibtd);

	if (td->users)
		return EBUSY;

	free(td);
	return 0;
}

const struct verbs_context_ops ronic_pd_ops = {
	.alloc_parent_domain = ronic_alloc_parent_domain,
	.alloc_pd = ronic_alloc_pd,
	.alloc_td = ronic_alloc_td,
	.dealloc_pd = ronic_dealloc_pd,
	.dealloc_td = ronic_dealloc_td,
	.import_pd = ronic_import_pd,
	.unimport_pd = ronic_unimport_pd,
};
