/* SPDX-License-Identifier: ((GPL-2.0-or-later WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * What the driver and the provider say to each other. The provider allocates
 * every ring, and the driver pins it.
 */
#ifndef RONIC_ABI_USER_H
#define RONIC_ABI_USER_H

#include <linux/types.h>
#include <rdma/ib_user_ioctl_cmds.h>

#define RONIC_UVERBS_ABI_VERSION	1

struct ronic_ib_ring {
	__aligned_u64 addr;	/* of the header */
	__u32 entry_size;
	__u32 log_slots;
};

struct ronic_ib_alloc_ucontext_resp {
	__aligned_u64 doorbell_offset;	/* for mmap(): one page */
};

/* For a resize too. depth and ring.log_slots are as negotiated. */
struct ronic_ib_create_cq {
	struct ronic_ib_ring ring;
	__u32 depth;
	__u32 reserved;
};

struct ronic_ib_create_cq_resp {
	__u32 cqn;
	__u32 reserved;
};

struct ronic_ib_resize_cq_resp {
	__u32 producer;		/* the first position in the new ring */
	__u32 reserved;
};

struct ronic_ib_create_qp {
	struct ronic_ib_ring sq;
	struct ronic_ib_ring rq;	/* zero with an SRQ */
};

/* For a resize too. */
struct ronic_ib_create_srq {
	struct ronic_ib_ring ring;
};

struct ronic_ib_create_ah_resp {
	__u8 av[32];		/* struct ronic_av */
};

/* For an imported context: a struct ronic_ib_alloc_ucontext_resp. */
enum ronic_ib_query_context_attrs {
	RONIC_IB_ATTR_QUERY_CONTEXT_RESP = (1U << UVERBS_ID_NS_SHIFT),
};

enum ronic_ib_objects {
	RONIC_IB_OBJECT_DEVICE = (1U << UVERBS_ID_NS_SHIFT),
};

enum ronic_ib_device_methods {
	RONIC_IB_METHOD_NEGOTIATE_CQ = (1U << UVERBS_ID_NS_SHIFT),
};

/* All attributes are __u32. */
enum ronic_ib_negotiate_cq_attrs {
	RONIC_IB_ATTR_CQ_REQUESTED = (1U << UVERBS_ID_NS_SHIFT),	/* in */
	RONIC_IB_ATTR_CQ_DEPTH,
	RONIC_IB_ATTR_CQ_LOG_SLOTS,
};

#endif /* RONIC_ABI_USER_H */
