// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Keys on the data path: checking them, and the work requests that change them.
 * A key is looked up at each use, so nothing keeps a pointer to its memory.
 */
#include "nic/device.h"
#include "nic/mr.h"
#include "nic/qp.h"

#define KEY_LOW_BYTE	((1U << RONIC_KEY_INDEX_SHIFT) - 1)

#define REMOTE_CHANGES	(RONIC_ACCESS_REMOTE_WRITE | RONIC_ACCESS_REMOTE_ATOMIC)
#define WINDOW_ACCESS	(REMOTE_CHANGES | RONIC_ACCESS_REMOTE_READ | \
			 RONIC_ACCESS_ZERO_BASED | RONIC_ACCESS_FLUSH_GLOBAL)

static struct ronic_mr *find_in(const struct ronic_pd *pd, u32 key)
{
	struct ronic_mr *mr = ronic_mr_find(pd->nic, key);

	return mr && mr->pd == pd ? mr : NULL;
}

static struct ronic_mr *find_valid(const struct ronic_pd *pd, u32 key,
				   u32 access)
{
	struct ronic_mr *mr = find_in(pd, key);

	if (!mr || mr->key != key || !mr->valid ||
	    (mr->access & access) != access)
		return NULL;
	return mr;
}

/* A window of type 2 works only through the QP that bound it. */
static struct ronic_mr *find_remote(const struct ronic_qp *qp, u32 key,
				    u32 access)
{
	struct ronic_mr *mr = find_valid(qp->pd, key, access);

	if (mr && mr->type == RONIC_MR_WINDOW_2 && mr->qp_serial != qp->serial)
		return NULL;
	return mr;
}

static bool covers(const struct ronic_mr *mr, u64 addr, u64 length)
{
	return addr >= mr->iova && length <= mr->length &&
	       addr - mr->iova <= mr->length - length;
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
		if (!make_span(mr, le64toh(sge->addr) + offset, size, span++) ||
		    ronic_mr_is_window(mr))
			return false;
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

	if (!mr || (mr->valid && mr->key != key) ||
	    (mr->type != RONIC_MR_FAST_REG && mr->type != RONIC_MR_WINDOW_2))
		return false;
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
	if (!region || region->type != RONIC_MR_PAGES ||
	    !covers(region, le64toh(bind->addr), le64toh(bind->length)))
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

	if (!window || !ronic_mr_is_window(window) || (length && !region))
		return false;
	if (window->type == RONIC_MR_WINDOW_1 ? access & RONIC_ACCESS_ZERO_BASED :
						window->valid || !length)
		return false;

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

	if (qp->pd->context != RONIC_KERNEL_CONTEXT || !mr ||
	    mr->type != RONIC_MR_FAST_REG || mr->valid ||
	    !ronic_mr_range_is_valid(iova, length, access) ||
	    !ronic_buffer_load(qp->nic, &mr->buffer, le64toh(reg->pages), iova,
			       length, reg->page_shift))
		return false;
	activate(mr, key, iova, length, access);
	return true;
}
