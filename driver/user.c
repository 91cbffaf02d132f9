// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Checking what the provider passes along with a verb.
 */
#include <rdma/ib_umem.h>

#include "verbs.h"

/**
 * ronic_user_request() - fetch the driver's part of a request
 * @udata: The request.
 * @cmd: Gets @size bytes. Any more must be zero: a newer provider's defaults.
 * @size: May be 0.
 * @response_size: How much room the caller will need for its response.
 *
 * Return: 0 or a negative errno.
 */
int ronic_user_request(struct ib_udata *udata, void *cmd, size_t size,
		       size_t response_size)
{
	if (udata->inlen < size || udata->outlen < response_size)
		return -EINVAL;
	if (udata->inlen > size &&
	    !ib_is_udata_cleared(udata, size, udata->inlen - size))
		return -EOPNOTSUPP;
	return size ? ib_copy_from_udata(cmd, udata, size) : 0;
}

/* Pins a process's ring, which must have the shape that the driver planned. */
int ronic_ring_mem_pin(struct ib_device *ibdev, struct ronic_ring_mem *mem,
		       const struct ronic_ring *plan,
		       const struct ronic_ib_ring *user)
{
	struct ib_umem *umem;

	if (user->entry_size != plan->entry_size ||
	    user->log_slots != ronic_ring_log_slots(plan) ||
	    !IS_ALIGNED(user->addr, RONIC_RING_ALIGN)) {
		ibdev_dbg(ibdev, "ring at %#llx of 2^%u * %u bytes, expected 2^%u * %u\n",
			  user->addr, user->log_slots, user->entry_size,
			  ronic_ring_log_slots(plan), plan->entry_size);
		return -EINVAL;
	}

	umem = ib_umem_get_va(ibdev, user->addr, ronic_ring_size(plan),
			      IB_ACCESS_LOCAL_WRITE);
	if (IS_ERR(umem))
		return PTR_ERR(umem);

	*mem = (struct ronic_ring_mem){ .ring = *plan, .umem = umem };
	return 0;
}
