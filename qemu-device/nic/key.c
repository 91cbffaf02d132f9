// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Keys on the data path: checking them, and the work requests that change them.
 * A key is looked up at each use, so nothing keeps a pointer to its memory.
 */
#include <inttypes.h>

#include "nic/device.h"
#include "nic/mr.h"
#include "nic/qp.h"

#define KEY_LOW_BYTE	((1U << RONIC_KEY_INDEX_SHIFT) - 1)

#define REMOTE_CHANGES	(RONIC_ACCESS_REMOTE_WRITE | RONIC_ACCESS_REMOTE_ATOMIC)
#define WINDOW_ACCESS	(REMOTE_CHANGES | RONIC_ACCESS_REMOTE_READ | \
			 RONIC_ACCESS_ZERO_BASED | RONIC_ACCESS_FLUSH_GLOBAL)

static struct ronic_mr *unknown(struct ronic_nic *nic, u32 key)
{
	if (ronic_check_key_was_destroyed(nic, key))
		return ronic_because(NULL, nic, MR_DEREGISTERED,
				     "key %#x was deregistered before the NIC got to this request",
				     key);
	return ronic_because(NULL, nic, BAD_KEY, "no MR or window has key %#x", key);
}

/* By the index alone. */
static struct ronic_mr *find_in(const struct ronic_pd *pd, u32 key)
{
	struct ronic_mr *mr = ronic_mr_find(pd->nic, key);

	if (!mr || (mr->pd != pd && mr->key != key))
		return unknown(pd->nic, key);
	if (mr->pd != pd)
		return ronic_because(NULL, pd->nic, BAD_KEY,
				     "key %#x is of another PD than the queue", key);
	return mr;
}

static struct ronic_mr *find_valid(const struct ronic_pd *pd, u32 key,
				   u32 access)
{
	struct ronic_mr *mr = find_in(pd, key);

	if (!mr)
		return NULL;
	if (mr->key != key)
		return unknown(pd->nic, key);
	if (!mr->valid)
		return ronic_because(NULL, pd->nic, BAD_KEY,
				     "key %#x is invalidated, or not yet bound", key);
	if (access & ~mr->access)
		return ronic_because(NULL, pd->nic, MR_ACCESS, "key %#x lacks %s", key,
				     ronic_access_name(access & ~mr->access));
	return mr;
}

static struct ronic_mr *find_remote(const struct ronic_qp *qp, u32 key,
				    u32 access)
{
	struct ronic_mr *mr = find_valid(qp->pd, key, access);

	if (mr && mr->type == RONIC_MR_WINDOW_2 && mr->qp_serial != qp->serial)
		return ronic_because(NULL, qp->nic, BAD_KEY,
				     "key %#x is of a type 2 window that another QP bound",
				     key);
	return mr;
}

static bool covers(const struct ronic_mr *mr, u64 addr, u64 length)
{
	if (addr >= mr->iova && length <= mr->length &&
	    addr - mr->iova <= mr->length - length)
		return true;
	return ronic_because(false, mr->pd->nic, OUT_OF_BOUNDS,
			     "%" PRIu64 " bytes at %#" PRIx64
			     " are not within key %#x, which has %" PRIu64 " bytes at %#" PRIx64,
			     length, addr, mr->key, mr->length, mr->iova);
}

static bool make_span(const struct ronic_mr *mr, u64 addr, u32 length,
		      struct ronic_span *span)
{
	if (!mr || !covers(mr, addr, length))
		return false;
	*span = (struct ronic_span){
		.buffer = mr->region ? &mr->region->buffer : &mr->buffer,
		.offset = mr->region_offset + (addr - mr->iova),
		.length = length,
		.relaxed = mr->access & RONIC_ACCESS_RELAXED,
	};
	return true;
}

bool ronic_key_resolve(const struct ronic_qp *qp, u32 key, u64 addr, u32 length,
		       u32 access, struct ronic_span *span)
{
	return !length ||
	       make_span(find_remote(qp, key, access), addr, length, span);
}

bool ronic_key_allows(const struct ronic_qp *qp, u32 key, u32 access)
{
	return find_remote(qp, key, access);
}

bool ronic_sgl_resolve(const struct ronic_pd *pd, const struct ronic_sge *sge,
		       u32 offset, u32 length, u32 access,
		       struct ronic_span *span)
{
	for (; length; sge++) {
		u32 size = le32toh(sge->length);
		const struct ronic_mr *mr;

		if (offset >= size) {
			offset -= size;
			continue;
		}
		size = MIN(size - offset, length);
		mr = find_valid(pd, le32toh(sge->key), access);
		if (!make_span(mr, le64toh(sge->addr) + offset, size, span++))
			return false;
		if (ronic_mr_is_window(mr))
			return ronic_because(false, pd->nic, BAD_KEY,
					     "key %#x is of a window, which has no lkey",
					     mr->key);
		length -= size;
		offset = 0;
	}
	return true;
}

u64 ronic_sgl_length(const struct ronic_sge *sge, u32 count)
{
	u64 length = 0;

	while (count--)
		length += le32toh(sge++->length);
	return length;
}

bool ronic_key_invalidate(const struct ronic_qp *qp, u32 key, bool remote)
{
	struct ronic_mr *mr = remote ? find_remote(qp, key, 0) :
				       find_in(qp->pd, key);

	if (!mr)
		return false;
	if (mr->valid && mr->key != key)
		return unknown(qp->nic, key);
	if (mr->type != RONIC_MR_FAST_REG && mr->type != RONIC_MR_WINDOW_2)
		return ronic_because(false, qp->nic, BAD_KEY,
				     "key %#x cannot be invalidated: it is not of a type 2 window or a fast registration",
				     key);
	ronic_mr_invalidate(mr);
	return true;
}

static void activate(struct ronic_mr *mr, u32 key, u64 iova, u64 length,
		     u32 access)
{
	mr->key = (mr->key & ~KEY_LOW_BYTE) | (key & KEY_LOW_BYTE);
	mr->iova = access & RONIC_ACCESS_ZERO_BASED ? 0 : iova;
	mr->length = length;
	mr->access = access;
	mr->valid = length;
}

static struct ronic_mr *find_bindable(const struct ronic_pd *pd,
				      const struct ronic_sqe_bind *bind)
{
	u32 needs = RONIC_ACCESS_MW_BIND;
	struct ronic_mr *region;

	if (le32toh(bind->access) & REMOTE_CHANGES)
		needs |= RONIC_ACCESS_LOCAL_WRITE;
	region = find_valid(pd, le32toh(bind->mr_key), needs);
	if (region && region->type != RONIC_MR_PAGES)
		return ronic_because(NULL, pd->nic, BAD_KEY,
				     "no window can be bound to key %#x", region->key);
	if (!region || !covers(region, le64toh(bind->addr), le64toh(bind->length)))
		return NULL;
	return region;
}

/* Type 1 is rebound at will, and unbound by a length of 0; type 2 is neither. */
bool ronic_key_bind(const struct ronic_qp *qp, const struct ronic_sqe_bind *bind)
{
	u64 addr = le64toh(bind->addr), length = le64toh(bind->length);
	struct ronic_mr *window = find_in(qp->pd, le32toh(bind->mw_key));
	struct ronic_mr *region = length ? find_bindable(qp->pd, bind) : NULL;
	u32 access = le32toh(bind->access) & WINDOW_ACCESS;

	if (!window || (length && !region))
		return false;
	if (!ronic_mr_is_window(window))
		return ronic_because(false, qp->nic, BAD_KEY,
				     "key %#x is not of a window", window->key);
	if (window->type == RONIC_MR_WINDOW_1 && (access & RONIC_ACCESS_ZERO_BASED))
		return ronic_because(false, qp->nic, BAD_REQUEST,
				     "a type 1 window cannot be zero-based");
	if (window->type == RONIC_MR_WINDOW_2 && (window->valid || !length))
		return ronic_because(false, qp->nic, BAD_REQUEST,
				     "a type 2 window must be invalidated before it is bound again, and cannot be empty");

	if (window->valid)
		ronic_mr_invalidate(window);
	activate(window, le32toh(bind->new_key), addr, length, access);
	if (region) {
		region->windows++;
		window->region = region;
		window->region_offset = addr - region->iova;
		window->qp_serial = qp->serial;
	}
	return true;
}

bool ronic_key_register(const struct ronic_qp *qp,
			const struct ronic_sqe_reg *reg)
{
	u64 iova = le64toh(reg->iova), length = le64toh(reg->length);
	u32 key = le32toh(reg->key), access = le32toh(reg->access);
	struct ronic_mr *mr = find_in(qp->pd, key);

	if (!mr)
		return false;
	if (qp->pd->context != RONIC_KERNEL_CONTEXT ||
	    mr->type != RONIC_MR_FAST_REG || mr->valid)
		return ronic_because(false, qp->nic, BAD_KEY,
				     "key %#x is not free for a fast registration", key);
	if (!ronic_mr_range_is_valid(iova, length, access) ||
	    !ronic_buffer_load(qp->nic, &mr->buffer, le64toh(reg->pages), iova,
			       length, reg->page_shift))
		return ronic_because(false, qp->nic, BAD_REQUEST,
				     "the range, the access or the page list is not valid");
	activate(mr, key, iova, length, access);
	return true;
}
