// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * A process's context, and its doorbell page.
 */
#include "cmd.h"
#include "verbs.h"

/*
 * A mapping can outlive its context. The ID stays taken for as long, or the
 * process could ring the doorbells of whichever context got it next.
 */
struct ronic_doorbell_page {
	struct rdma_user_mmap_entry entry;
	struct ronic_ib *ib;
	u32 id;
};

#define to_ronic_doorbell(ptr)	container_of(ptr, struct ronic_doorbell_page, entry)

/* The owner of an object that is created by this request. */
u32 ronic_context_id(struct ib_udata *udata)
{
	struct ronic_ucontext *context;

	context = rdma_udata_to_drv_context(udata, struct ronic_ucontext,
					    ibucontext);
	return udata ? context->page->id : RONIC_KERNEL_CONTEXT;
}

static struct ronic_doorbell_page *ronic_doorbell_alloc(struct ronic_ib *ib)
{
	struct ronic_doorbell_page *page = kzalloc(sizeof(*page), GFP_KERNEL);
	int id;

	if (!page)
		return NULL;

	id = ida_alloc_range(&ib->contexts, RONIC_KERNEL_CONTEXT + 1,
			     RONIC_NUM_CONTEXTS - 1, GFP_KERNEL);
	if (id < 0) {
		ibdev_dbg(&ib->ibdev, "no doorbell page is left\n");
		kfree(page);
		return NULL;
	}

	page->ib = ib;
	page->id = id;
	return page;
}

static void ronic_mmap_free(struct rdma_user_mmap_entry *entry)
{
	struct ronic_doorbell_page *page = to_ronic_doorbell(entry);

	ida_free(&page->ib->contexts, page->id);
	kfree(page);
}

static int ronic_alloc_ucontext(struct ib_ucontext *ibucontext,
				struct ib_udata *udata)
{
	struct ronic_ib_alloc_ucontext_resp resp = {};
	struct ronic_doorbell_page *page;
	int err;

	err = ronic_user_request(udata, NULL, 0, sizeof(resp));
	if (err)
		return err;

	page = ronic_doorbell_alloc(to_ronic_ib(ibucontext->device));
	if (!page)
		return -ENOMEM;

	err = ronic_cmd_set_owner(to_ronic_dev(ibucontext->device), page->id) ?:
	      rdma_user_mmap_entry_insert(ibucontext, &page->entry, PAGE_SIZE);
	if (err) {
		ronic_mmap_free(&page->entry);
		return err;
	}

	resp.doorbell_offset = rdma_user_mmap_get_offset(&page->entry);
	err = ib_copy_to_udata(udata, &resp, sizeof(resp));
	if (err) {
		rdma_user_mmap_entry_remove(&page->entry);
		return err;
	}

	to_ronic_ucontext(ibucontext)->page = page;
	return 0;
}

static int ronic_query_ucontext(struct ib_ucontext *ibucontext,
				struct uverbs_attr_bundle *attrs)
{
	struct ronic_doorbell_page *page = to_ronic_ucontext(ibucontext)->page;
	struct ronic_ib_alloc_ucontext_resp resp = {
		.doorbell_offset = rdma_user_mmap_get_offset(&page->entry),
	};

	return uverbs_copy_to_struct_or_zero(attrs, RONIC_IB_ATTR_QUERY_CONTEXT_RESP,
					     &resp, sizeof(resp));
}

static void ronic_dealloc_ucontext(struct ib_ucontext *ibucontext)
{
	rdma_user_mmap_entry_remove(&to_ronic_ucontext(ibucontext)->page->entry);
}

/* The core zaps the mappings. That this op exists is what allows it to. */
static void ronic_disassociate_ucontext(struct ib_ucontext *ibucontext)
{
}

static int ronic_mmap(struct ib_ucontext *ibucontext, struct vm_area_struct *vma)
{
	struct pci_dev *pdev = to_ronic_dev(ibucontext->device)->pdev;
	struct rdma_user_mmap_entry *entry;
	unsigned long pfn;
	int err;

	entry = rdma_user_mmap_entry_get(ibucontext, vma);
	if (!entry)
		return -EINVAL;

	pfn = PHYS_PFN(pci_resource_start(pdev, RONIC_BAR_DOORBELLS)) +
	      to_ronic_doorbell(entry)->id;
	err = rdma_user_mmap_io(ibucontext, vma, pfn, PAGE_SIZE,
				pgprot_noncached(vma->vm_page_prot), entry);
	rdma_user_mmap_entry_put(entry);
	return err;
}

const struct ib_device_ops ronic_context_ops = {
	.alloc_ucontext = ronic_alloc_ucontext,
	.dealloc_ucontext = ronic_dealloc_ucontext,
	.disassociate_ucontext = ronic_disassociate_ucontext,
	.mmap = ronic_mmap,
	.mmap_free = ronic_mmap_free,
	.query_ucontext = ronic_query_ucontext,

	INIT_RDMA_OBJ_SIZE(ib_ucontext, ronic_ucontext, ibucontext),
};
