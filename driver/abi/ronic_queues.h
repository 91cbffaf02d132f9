/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * Layouts of rings and their entries.
 *
 * A ring is a header and then 2^log_slots entries of one size. It is addressed
 * by free-running 32-bit positions: position p is in slot p % 2^log_slots.
 */
#ifndef RONIC_QUEUES_H
#define RONIC_QUEUES_H

#include <linux/types.h>

/* Every ring starts just short of the wrap, so that every run crosses it. */
#define RONIC_FIRST_POSITION		0xffffffc0U

#define RONIC_RING_ALIGN		64

#define RONIC_MAX_WR			32768
#define RONIC_MAX_SGE			32
#define RONIC_MAX_INLINE		512
#define RONIC_MAX_MESSAGE		0x80000000U
#define RONIC_MAX_RD_ATOMIC		16

/**
 * struct ronic_ring_header - the indexes that software keeps in memory
 * @index: Written by software. A receive queue's producer index, which the
 *	device reads when it runs out of entries; a CQ's consumer index, which
 *	it reads when the ring looks full. Those of send and event queues it
 *	takes from a doorbell instead.
 * @high_water: Written by software, in a CQ: the most entries that a poll has
 *	found waiting. The device cannot know, as it seldom reads @index.
 * @reserved0: Keeps the two writers on separate cache lines.
 * @flushing: Set by the device in a QP's own receive queue when the QP enters
 *	the error state, and cleared by software after a reset. No packet will
 *	make the device look at @index then, so software stores @index, issues a
 *	full barrier, and rings RONIC_DB_RECV if it finds this set.
 *	Likewise in a send queue, if the QP fails before it is ready to send.
 *	Set by the driver in a process's CQ when the device will add no more
 *	entries, so that the process has to flush its work itself.
 * @reserved1: Zero.
 */
struct ronic_ring_header {
	__le32 index;
	__le32 high_water;
	__u8 reserved0[56];
	__le32 flushing;
	__u8 reserved1[60];
};

/*
 * An entry that the device produces ends in a stamp, which lands last:
 * its position, with the top bit replaced by the valid bit.
 */
#define RONIC_STAMP_VALID		0x80000000U

enum ronic_opcode {
	RONIC_OP_SEND,
	RONIC_OP_SEND_IMM,
	RONIC_OP_SEND_INV,
	RONIC_OP_WRITE,
	RONIC_OP_WRITE_IMM,
	RONIC_OP_READ,
	RONIC_OP_CMP_SWAP,
	RONIC_OP_FETCH_ADD,
	RONIC_OP_ATOMIC_WRITE,
	RONIC_OP_FLUSH,
	RONIC_OP_LOCAL_INV,
	RONIC_OP_BIND_MW,
	RONIC_OP_REG_MR,	/* kernel context only */
	RONIC_OP_RECV,		/* this and the next: in CQEs only */
	RONIC_OP_RECV_WRITE_IMM,
	RONIC_NUM_OPS
};

/* The values are those of the verbs. */
enum ronic_sqe_flags {
	RONIC_SQE_FENCE		= 0x1,
	RONIC_SQE_SIGNALED	= 0x2,
	RONIC_SQE_SOLICITED	= 0x4,
	RONIC_SQE_INLINE	= 0x8,
};

enum ronic_access {
	RONIC_ACCESS_LOCAL_WRITE	= 0x001,
	RONIC_ACCESS_REMOTE_WRITE	= 0x002,
	RONIC_ACCESS_REMOTE_READ	= 0x004,
	RONIC_ACCESS_REMOTE_ATOMIC	= 0x008,
	RONIC_ACCESS_MW_BIND		= 0x010,
	RONIC_ACCESS_ZERO_BASED		= 0x020,
	RONIC_ACCESS_FLUSH_GLOBAL	= 0x100,
	/* Payload written through this key may carry Relaxed Ordering. */
	RONIC_ACCESS_RELAXED		= 0x100000,
};

#define RONIC_FLUSH_GLOBAL		0x1	/* placement type */
#define RONIC_FLUSH_RANGE		0	/* selectivity levels */
#define RONIC_FLUSH_REGION		1

/* A key is the index of a region or window, and a low byte that varies. */
#define RONIC_KEY_INDEX_SHIFT		8

struct ronic_sge {
	__le64 addr;
	__le32 length;
	__le32 key;
};

/* Where a packet goes. The source MAC and the VLAN belong to the GID entry. */
struct ronic_av {
	__u8 dgid[16];
	__u8 dmac[6];
	__u8 sgid_index;
	__u8 hop_limit;
	__u8 traffic_class;
	__u8 sl;
	__le16 udp_sport;	/* 0: the device derives it from the QP */
	__le32 flow_label;
};

struct ronic_sqe_rdma {
	__le64 addr;
	__le32 key;
	__le32 flush_length;
	__le64 operand;		/* to swap in, to add, or to write atomically */
	__le64 compare;
	__u8 flush_type;
	__u8 flush_level;
};

struct ronic_sqe_ud {
	struct ronic_av av;
	__le32 qpn;
	__le32 qkey;
};

struct ronic_sqe_bind {
	__le64 addr;
	__le64 length;
	__le32 mw_key;		/* only its index counts */
	__le32 new_key;		/* only its low byte counts */
	__le32 mr_key;
	__le32 access;
};

/* The region starts at offset iova % 2^page_shift of its first page. */
struct ronic_sqe_reg {
	__le64 iova;
	__le64 length;
	__le64 pages;		/* DMA address of a flat array of __le64 */
	__le32 key;
	__le32 access;
	__u8 page_shift;
};

/* Followed by num_sge of struct ronic_sge, or by inline_length bytes. */
struct ronic_sqe {
	__u8 opcode;
	__u8 flags;
	__u8 num_sge;
	__u8 reserved0;
	__le32 inline_length;
	union {
		__be32 imm;
		__le32 invalidate_key;
	};
	__le32 reserved1;
	union {
		struct ronic_sqe_rdma rdma;
		struct ronic_sqe_ud ud;
		struct ronic_sqe_bind bind;
		struct ronic_sqe_reg reg;
		__u8 raw[40];
	};
	__le64 wr_id;		/* only for reports */
};

/* Followed by num_sge of struct ronic_sge. */
struct ronic_rqe {
	__le32 tag;		/* any value; comes back in the CQE */
	__u8 num_sge;
	__u8 reserved[3];
	__le64 wr_id;		/* only for reports */
};

/* Work queue entries are a multiple of 16 bytes, up to these sizes. */
#define RONIC_WQE_ALIGN			16
#define RONIC_MAX_SQE_SIZE		(64 + RONIC_MAX_INLINE)
#define RONIC_MAX_RQE_SIZE		(16 + 16 * RONIC_MAX_SGE)

/* The values are those of the verbs. */
enum ronic_wc_status {
	RONIC_WC_SUCCESS		= 0,
	RONIC_WC_LOC_LEN_ERR		= 1,
	RONIC_WC_LOC_QP_OP_ERR		= 2,
	RONIC_WC_LOC_PROT_ERR		= 4,
	RONIC_WC_WR_FLUSH_ERR		= 5,
	RONIC_WC_MW_BIND_ERR		= 6,
	RONIC_WC_BAD_RESP_ERR		= 7,
	RONIC_WC_LOC_ACCESS_ERR		= 8,
	RONIC_WC_REM_INV_REQ_ERR	= 9,
	RONIC_WC_REM_ACCESS_ERR		= 10,
	RONIC_WC_REM_OP_ERR		= 11,
	RONIC_WC_RETRY_EXC_ERR		= 12,
	RONIC_WC_RNR_RETRY_EXC_ERR	= 13,
};

enum ronic_cqe_flags {
	RONIC_CQE_GRH		= 0x01,	/* the first 40 bytes of the buffer */
	RONIC_CQE_IMM		= 0x02,
	RONIC_CQE_INV		= 0x08,
	RONIC_CQE_IPV4		= 0x10,	/* an IPv4 header is in bytes 20-39 */
	RONIC_CQE_VLAN		= 0x20,
};

struct ronic_cqe {
	__le64 timestamp;	/* if the CQ has RONIC_CQ_TIMESTAMPS */
	__le32 qpn;
	__le32 wqe;		/* an SQE's position, or an RQE's tag */
	__le32 byte_len;
	union {
		__be32 imm;
		__le32 invalidated_key;
	};
	__le32 src_qpn;
	__u8 opcode;		/* in an error, tells only send from receive */
	__u8 status;
	__u8 flags;
	__u8 sl;
	__u8 smac[6];		/* this and the next: datagrams only */
	__le16 vlan_id;
	__u8 reserved[20];
	__le32 stamp;
};

enum ronic_event {
	RONIC_EVENT_COMPLETION,		/* on the CQ's own vector */
	RONIC_EVENT_CQ_ERROR,		/* all others: RONIC_ASYNC_VECTOR */
	RONIC_EVENT_COMM_EST,
	RONIC_EVENT_SQ_DRAINED,
	RONIC_EVENT_QP_FATAL,
	RONIC_EVENT_QP_REQ_ERROR,
	RONIC_EVENT_QP_ACCESS_ERROR,
	RONIC_EVENT_LAST_WQE,
	RONIC_EVENT_SRQ_LIMIT,
	RONIC_EVENT_SRQ_ERROR,
	RONIC_EVENT_LINK,		/* RONIC_STATUS_LINK_UP changed */
	RONIC_EVENT_DEVICE_FATAL,	/* the last before RONIC_STATUS_FATAL */
	RONIC_NUM_EVENTS
};

/*
 * An event queue cannot overflow: events wait in the device for a free slot.
 * It interrupts once, and again only after RONIC_DB_ARM_EQ. It starts armed.
 */
struct ronic_eqe {
	__le32 id;		/* of the CQ, QP or SRQ */
	__u8 event;
	__u8 reserved[7];
	__le32 stamp;
};

_Static_assert(sizeof(struct ronic_ring_header) == 128, "ring header size");
_Static_assert(sizeof(struct ronic_av) == 32, "address vector size");
_Static_assert(sizeof(struct ronic_sqe) == 64, "SQE size");
_Static_assert(sizeof(struct ronic_rqe) == 16, "RQE size");
_Static_assert(sizeof(struct ronic_cqe) == 64, "CQE size");
_Static_assert(sizeof(struct ronic_eqe) == 16, "EQE size");

#endif /* RONIC_QUEUES_H */
