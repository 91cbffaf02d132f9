// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Memory regions.
 */
#include <rdma/ib_umem.h>

#include "verbs.h"

/* The device's flags for those of the verbs, leaving out Relaxed Ordering. */
u32 ronic_access(int access)
{
	return (access & IB_ACCESS_LOCAL_WRITE ? RONIC_ACCESS_LOCAL_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_WRITE ? RONIC_ACCESS_REMOTE_WRITE : 0) |
	       (access & IB_ACCESS_REMOTE_READ ? RONIC_ACCESS_REMOTE_READ : 0) |
	       (access & IB_ACCESS_REMOTE_ATOMIC ? RONIC_ACCESS_REMOTE_ATOMIC : 0) |
	       (access & IB_ACCESS_MW_BIND ? RONIC_ACCESS_MW_BIND : 0) |
	       (access & IB_ZERO_BASED ? RONIC_ACCESS_ZERO_BASED : 0) |
	       (access & IB_ACCESS_FLUSH_GLOBAL ? RONIC_ACCESS_FLUSH_GLOBAL : 0);
}

/* For a user's region. The driver makes one zero-based through its iova. */
static u32 ronic_user_access(struct ronic_dev *dev, int access)
{
	return ronic_access(access & ~IB_ZERO_BASED) |
	       (access & IB_ACCESS_RELAXED_ORDERING ? ronic_relaxed_access(dev) : 0);
}

static size_t ronic_mr_pages_size(const struct ronic_mr *mr)
{
	return mr->max_pages * sizeof(*mr->pages);
}

static void ronic_mr_free(struct ronic_dev *dev, struct ronic_mr *mr)
{
	if (mr->pages) {
		dma_unmap_single(&dev->pdev->dev, mr->pages_dma,
				 ronic_mr_pages_size(mr), DMA_TO_DEVICE);
		kfree(mr->pages);
	}
	ib_umem_release(mr->umem);
	kfree(mr);
}

/* Creates the region in the device. Frees @mr if that fails. */
static struct ib_mr *ronic_mr_create(struct ib_pd *pd, struct ronic_mr *mr,
				     struct ronic_mr_attr *attr)
{
	struct ronic_dev *dev = to_ronic_dev(pd->device);
	int err;

	attr->pd = cpu_to_le32(to_ronic_pd(pd)->pdn);
	err = ronic_cmd_create_mr(dev, attr, mr->umem, &mr->ibmr.lkey);
	if (err) {
		ronic_mr_free(dev, mr);
		return ERR_PTR(err);
	}

	mr->ibmr.rkey = mr->ibmr.lkey;
	return &mr->ibmr;
}

static int ronic_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct ronic_dev *dev = to_ronic_dev(ibmr->device);
	int err = ronic_cmd_destroy_mr(dev, ibmr->lkey);

	if (!err)
		ronic_mr_free(dev, to_ronic_mr(ibmr));
	return err;
}

struct ib_mr *ronic_reg_user_mr(struct ib_pd *pd, u64 start, u64 length,
				u64 iova, int access, struct ib_dmah *dmah,
				struct ib_udata *udata)
{
	struct ronic_mr_attr attr = { .type = RONIC_MR_PAGES };
	struct ronic_dev *dev = to_ronic_dev(pd->device);
	u64 base = access & IB_ZERO_BASED ? 0 : iova;
	struct ib_umem *umem;
	struct ronic_mr *mr;
	int err;

	err = ronic_user_no_request(udata);
	if (err)
		return ERR_PTR(err);

	if (!length || length > le64_to_cpu(dev->info.max_mr_size) ||
	    length - 1 > U64_MAX - base) {
		ibdev_dbg(pd->device, "bad region: %#llx bytes at iova %#llx\n",
			  length, base);
		return ERR_PTR(-EINVAL);
	}

	umem = ib_umem_get_va(pd->device, start, length, access);
	if (IS_ERR(umem))
		return ERR_CAST(umem);

	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr) {
		ib_umem_release(umem);
		return ERR_PTR(-ENOMEM);
	}
	mr->umem = umem;
	mr->access = access;
	/* The core sets these after a registration, but not a repeated one. */
	mr->ibmr.iova = iova;
	mr->ibmr.length = length;

	attr.access = cpu_to_le32(ronic_user_access(dev, access));
	attr.iova = cpu_to_le64(base);
	return ronic_mr_create(pd, mr, &attr);
}

/* Whether the pages as they are pinned and addressed will do for @access. */
static bool ronic_mr_pages_suit(const struct ronic_mr *mr, int access)
{
	return (mr->umem->writable || !ib_access_writable(access)) &&
	       !((access ^ mr->access) & IB_ZERO_BASED);
}

static int ronic_mr_modify(struct ronic_mr *mr, struct ib_pd *pd, int access)
{
	struct ronic_dev *dev = to_ronic_dev(pd->device);

	return ronic_cmd_modify_mr(dev, mr->ibmr.lkey, to_ronic_pd(pd)->pdn,
				   ronic_user_access(dev, access));
}

/*
 * Programs expect a region to keep its keys if it keeps its pages. Otherwise
 * this makes a new region, which the core puts in the old one's place.
 */
static struct ib_mr *ronic_rereg_user_mr(struct ib_mr *ibmr, int flags,
					 u64 start, u64 length, u64 iova,
					 int access, struct ib_pd *pd,
					 struct ib_udata *udata)
{
	struct ronic_mr *mr = to_ronic_mr(ibmr);
	struct ib_mr *new;
	int err;

	if (!(flags & IB_MR_REREG_ACCESS))
		access = mr->access;

	if (!(flags & IB_MR_REREG_TRANS) && ronic_mr_pages_suit(mr, access)) {
		err = ronic_user_no_request(udata) ?:
		      ronic_mr_modify(mr, pd, access);
		if (err)
			return ERR_PTR(err);

		mr->access = access;
		return NULL;
	}

	if (!(flags & IB_MR_REREG_TRANS)) {
		/* The address means nothing to another process. */
		if (mr->umem->owning_mm != current->mm)
			return ERR_PTR(-EINVAL);

		start = mr->umem->address;
		length = mr->umem->length;
		iova = ibmr->iova;
	}

	/*
	 * The core cannot cope if a window keeps it from destroying the old
	 * region. This fails if one is bound, and lets no other be bound.
	 */
	err = ronic_mr_modify(mr, ibmr->pd, mr->access & ~IB_ACCESS_MW_BIND);
	if (err)
		return ERR_PTR(err);

	new = ronic_reg_user_mr(pd, start, length, iova, access, NULL, udata);
	if (IS_ERR(new))
		ronic_mr_modify(mr, ibmr->pd, mr->access);
	return new;
}

/* The kernel's consumers rely on completions alone, so it is always relaxed. */
static struct ib_mr *ronic_get_dma_mr(struct ib_pd *pd, int access)
{
	struct ronic_mr *mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	struct ronic_dev *dev = to_ronic_dev(pd->device);
	struct ronic_mr_attr attr = {
		.type = RONIC_MR_DMA,
		.access = cpu_to_le32(ronic_access(access) |
				      ronic_relaxed_access(dev)),
	};

	return mr ? ronic_mr_create(pd, mr, &attr) : ERR_PTR(-ENOMEM);
}

static int ronic_mr_alloc_pages(struct ronic_dev *dev, struct ronic_mr *mr)
{
	__le64 *pages = kzalloc(ronic_mr_pages_size(mr), GFP_KERNEL);

	if (!pages)
		return -ENOMEM;

	mr->pages_dma = dma_map_single(&dev->pdev->dev, pages,
				       ronic_mr_pages_size(mr), DMA_TO_DEVICE);
	if (dma_mapping_error(&dev->pdev->dev, mr->pages_dma)) {
		kfree(pages);
		return -ENOMEM;
	}

	mr->pages = pages;
	return 0;
}

static struct ib_mr *ronic_alloc_mr(struct ib_pd *pd, enum ib_mr_type type,
				    u32 max_pages)
{
	struct ronic_dev *dev = to_ronic_dev(pd->device);
	struct ronic_mr_attr attr = {
		.type = RONIC_MR_FAST_REG,
		.max_pages = cpu_to_le32(max_pages),
	};
	struct ronic_mr *mr;

	if (type != IB_MR_TYPE_MEM_REG)
		return ERR_PTR(-EOPNOTSUPP);
	if (!max_pages || max_pages > le32_to_cpu(dev->info.max_fast_reg_pages))
		return ERR_PTR(-EINVAL);

	mr = kzalloc(sizeof(*mr), GFP_KERNEL);
	if (!mr)
		return ERR_PTR(-ENOMEM);

	mr->max_pages = max_pages;
	if (ronic_mr_alloc_pages(dev, mr)) {
		kfree(mr);
		return ERR_PTR(-ENOMEM);
	}
	return ronic_mr_create(pd, mr, &attr);
}

static int ronic_mr_add_page(struct ib_mr *ibmr, u64 addr)
{
	struct ronic_mr *mr = to_ronic_mr(ibmr);

	if (mr->num_pages == mr->max_pages)
		return -ENOMEM;

	mr->pages[mr->num_pages++] = cpu_to_le64(addr);
	return 0;
}

static int ronic_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg,
			   int nents, unsigned int *sg_offset)
{
	struct device *dma_dev = &to_ronic_dev(ibmr->device)->pdev->dev;
	struct ronic_mr *mr = to_ronic_mr(ibmr);
	size_t size = ronic_mr_pages_size(mr);
	int mapped;

	dma_sync_single_for_cpu(dma_dev, mr->pages_dma, size, DMA_TO_DEVICE);
	mr->num_pages = 0;
	mapped = ib_sg_to_pages(ibmr, sg, nents, sg_offset, ronic_mr_add_page);
	dma_sync_single_for_device(dma_dev, mr->pages_dma, size, DMA_TO_DEVICE);
	return mapped;
}

const struct ib_device_ops ronic_mr_ops = {
	.alloc_mr = ronic_alloc_mr,
	.dereg_mr = ronic_dereg_mr,
	.get_dma_mr = ronic_get_dma_mr,
	.map_mr_sg = ronic_map_mr_sg,
	.reg_user_mr = ronic_reg_user_mr_op,
	.rereg_user_mr = ronic_rereg_user_mr,
};
