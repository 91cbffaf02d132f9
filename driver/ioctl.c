// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * What the driver adds to uverbs: a method that asks what depth a CQ would get,
 * and its share of the answer to a query of a context.
 */
#include "verbs.h"

#define UVERBS_MODULE_NAME ronic_ib
#include <rdma/uverbs_named_ioctl.h>

static int UVERBS_HANDLER(RONIC_IB_METHOD_NEGOTIATE_CQ)(struct uverbs_attr_bundle *attrs)
{
	struct ib_ucontext *context = ib_uverbs_get_ucontext(attrs);
	u32 requested, depth, log_slots;
	struct ronic_ring plan;
	int err;

	if (IS_ERR(context))
		return PTR_ERR(context);

	err = uverbs_copy_from(&requested, attrs, RONIC_IB_ATTR_CQ_REQUESTED);
	if (err)
		return err;

	err = ronic_cmd_negotiate_cq(to_ronic_dev(context->device), requested,
				     &depth, &plan);
	if (err)
		return err;

	log_slots = ronic_ring_log_slots(&plan);
	return uverbs_copy_to(attrs, RONIC_IB_ATTR_CQ_DEPTH, &depth,
			      sizeof(depth)) ?:
	       uverbs_copy_to(attrs, RONIC_IB_ATTR_CQ_LOG_SLOTS, &log_slots,
			      sizeof(log_slots));
}

DECLARE_UVERBS_NAMED_METHOD(RONIC_IB_METHOD_NEGOTIATE_CQ,
			    UVERBS_ATTR_PTR_IN(RONIC_IB_ATTR_CQ_REQUESTED,
					       UVERBS_ATTR_TYPE(u32),
					       UA_MANDATORY),
			    UVERBS_ATTR_PTR_OUT(RONIC_IB_ATTR_CQ_DEPTH,
						UVERBS_ATTR_TYPE(u32),
						UA_MANDATORY),
			    UVERBS_ATTR_PTR_OUT(RONIC_IB_ATTR_CQ_LOG_SLOTS,
						UVERBS_ATTR_TYPE(u32),
						UA_MANDATORY));

DECLARE_UVERBS_GLOBAL_METHODS(RONIC_IB_OBJECT_DEVICE,
			      &UVERBS_METHOD(RONIC_IB_METHOD_NEGOTIATE_CQ));

ADD_UVERBS_ATTRIBUTES_SIMPLE(ronic_ib_query_context, UVERBS_OBJECT_DEVICE,
			     UVERBS_METHOD_QUERY_CONTEXT,
			     UVERBS_ATTR_PTR_OUT(RONIC_IB_ATTR_QUERY_CONTEXT_RESP,
						 UVERBS_ATTR_MIN_SIZE(sizeof(u64)),
						 UA_MANDATORY));

const struct uapi_definition ronic_uapi_defs[] = {
	UAPI_DEF_CHAIN_OBJ_TREE_NAMED(RONIC_IB_OBJECT_DEVICE),
	UAPI_DEF_CHAIN_OBJ_TREE(UVERBS_OBJECT_DEVICE, &ronic_ib_query_context),
	{}
};
