/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The command queue: an array of RONIC_CMD_SLOTS of struct ronic_cmd, with
 * positions that count from 0. The driver fills in a request and advances
 * RONIC_REG_CMD_PRODUCER. The response is there once RONIC_REG_CMD_CONSUMER
 * has moved past it, and so is every write that the device made before: after
 * a destroy or a reset, nothing of that object is still on its way.
 */
#ifndef RONIC_CMDS_H
#define RONIC_CMDS_H

#include "ronic_counters.h"
#include "ronic_queues.h"

#define RONIC_CMD_SLOTS			4

/* Beside each: its member of the request -> its member of the response. */
enum ronic_cmd_opcode {
	RONIC_CMD_QUERY_DEVICE,		/* -> device */
	RONIC_CMD_QUERY_COUNTERS,	/* -> counters */
	RONIC_CMD_SET_PORT,		/* port */
	RONIC_CMD_SET_GID,		/* id (the index), gid */
	RONIC_CMD_CLEAR_GID,		/* id */
	RONIC_CMD_CREATE_EQ,		/* id (the vector), eq; until a reset */
	RONIC_CMD_CREATE_PD,		/* pd -> id */
	RONIC_CMD_DESTROY_PD,		/* id */
	RONIC_CMD_CREATE_MR,		/* mr -> id (the key) */
	RONIC_CMD_MODIFY_MR,		/* id, mr.{pd,access}; keeps the key */
	RONIC_CMD_DESTROY_MR,		/* id (the key; only its index counts) */
	RONIC_CMD_NEGOTIATE_CQ,		/* cq.requested -> cq_grant */
	RONIC_CMD_CREATE_CQ,		/* cq -> id */
	RONIC_CMD_RESIZE_CQ,		/* id, cq.{ring,requested,depth} -> cq */
	RONIC_CMD_MODERATE_CQ,		/* id, moderation */
	RONIC_CMD_QUERY_CQ,		/* id -> cq */
	RONIC_CMD_DESTROY_CQ,		/* id */
	RONIC_CMD_CREATE_SRQ,		/* srq -> id */
	RONIC_CMD_RESIZE_SRQ,		/* id, srq.ring */
	RONIC_CMD_ARM_SRQ,		/* id, srq.limit */
	RONIC_CMD_QUERY_SRQ,		/* id -> srq_limit */
	RONIC_CMD_DESTROY_SRQ,		/* id */
	RONIC_CMD_CREATE_QP,		/* qp -> id (the QPN) */
	RONIC_CMD_MODIFY_QP,		/* id, qp_attr */
	RONIC_CMD_QUERY_QP,		/* id -> qp_attr */
	RONIC_CMD_DESTROY_QP,		/* id */
	RONIC_CMD_ATTACH_MCAST,		/* id, gid.gid */
	RONIC_CMD_DETACH_MCAST,		/* id, gid.gid */
	RONIC_CMD_GET_SETTING,		/* id (0, 1, ... NOT_FOUND) -> setting */
	RONIC_CMD_SET_SETTING,		/* setting */
	RONIC_CMD_SET_OWNER,		/* id (the context), owner */
	RONIC_NUM_CMDS
};

enum ronic_cmd_status {
	RONIC_CMD_OK,
	RONIC_CMD_UNSUPPORTED,
	RONIC_CMD_INVALID,
	RONIC_CMD_NOT_FOUND,
	RONIC_CMD_NO_RESOURCES,
	RONIC_CMD_BUSY,
	RONIC_CMD_DENIED,
	RONIC_CMD_DMA_FAULT,
};

/* A page list is a chain of these. The device copies it during the command. */
#define RONIC_CHUNK_PAGES		511

struct ronic_page_chunk {
	__le64 next;
	__le64 page[RONIC_CHUNK_PAGES];
};

#define RONIC_MAX_PAGE_SHIFT		30

/* Guest memory: length bytes, from an offset into the first listed page. */
struct ronic_buffer_desc {
	__le64 chunks;
	__le64 length;
	__le32 offset;
	__u8 page_shift;
	__u8 reserved[3];
};

/* Software zeroes a new ring, and sets its header's index. */
struct ronic_ring_desc {
	struct ronic_buffer_desc buffer;	/* RONIC_RING_ALIGN aligned */
	__le16 entry_size;
	__u8 log_slots;
	__u8 reserved;
	__le32 capacity;	/* what a work queue may hold; only for reports */
};

/*
 * The kernel may have each max_* of objects, and so may all other contexts
 * together. Regions and windows share max_mr.
 */
struct ronic_device_info {
	__le64 max_mr_size;
	__le32 max_pd;
	__le32 max_mr;
	__le32 max_cq;
	__le32 max_cqe;		/* a setting: it can change */
	__le32 max_qp;
	__le32 max_srq;
	__le32 max_fast_reg_pages;
	__le32 max_mcast_groups;
	__le32 max_mcast_qps;	/* in one group */
	__le32 num_gids;
	__le32 max_frame;	/* with Ethernet header and VLAN tag */
	__u8 mac[6];		/* the permanent address */
	__u8 reserved[6];
};

#define RONIC_PORT_PROMISCUOUS		0x1

/* Multicast and broadcast frames are always received. */
struct ronic_port_attr {
	__u8 mac[6];
	__u8 flags;
	__u8 mtu;		/* of datagrams; enum ronic_mtu */
};

#define RONIC_NO_VLAN			0xffff

struct ronic_gid_attr {
	__u8 gid[16];
	__u8 mac[6];
	__le16 vlan_id;
};

struct ronic_pd_attr {
	__le32 context;
};

enum ronic_mr_type {
	RONIC_MR_PAGES,		/* buffer, at iova */
	RONIC_MR_DMA,		/* addresses are DMA addresses; kernel only */
	RONIC_MR_FAST_REG,	/* up to max_pages, by RONIC_OP_REG_MR */
	RONIC_MR_WINDOW_1,
	RONIC_MR_WINDOW_2,
};

struct ronic_mr_attr {
	struct ronic_buffer_desc buffer;
	__le64 iova;
	__le32 pd;
	__le32 access;
	__le32 max_pages;
	__u8 type;
	__u8 reserved[3];
};

/* The ring has 2^log_slots slots, and holds exactly depth unpolled entries. */
struct ronic_cq_grant {
	__le32 depth;
	__le32 log_slots;
};

#define RONIC_CQ_TIMESTAMPS		0x1
#define RONIC_CQ_IGNORE_OVERRUN		0x2	/* overwrite, do not check */

/*
 * A resize switches rings between two entries, and positions carry on. The
 * response's producer is the first position in the new ring. Software keeps the
 * index in both headers current until then, and moves the older entries itself.
 */
struct ronic_cq_attr {
	struct ronic_ring_desc ring;
	__le32 requested;
	__le32 depth;		/* as granted for that request */
	__le32 context;
	__le16 vector;		/* not RONIC_ASYNC_VECTOR */
	__le16 flags;
};

/*
 * An armed CQ's event waits for count entries, but at most period microseconds.
 * With a period of 0 it does not wait; with a count of 0 only the period counts.
 */
struct ronic_cq_moderation {
	__le16 count;
	__le16 period;
};

struct ronic_cq_info {
	__le32 requested;
	__le32 depth;
	__le32 producer;
	__le32 consumer;
	__le32 high_water;
	__u8 armed;		/* 0 or RONIC_ARM_* */
	__u8 error;
	__u8 reserved[2];
};

/* Before a resize, software copies its entries to the same new positions. */
struct ronic_srq_attr {
	struct ronic_ring_desc ring;
	__le32 pd;
	__le32 limit;		/* 0 disarms */
};

enum ronic_qp_type {
	RONIC_QP_RC,
	RONIC_QP_UC,
	RONIC_QP_UD,
	RONIC_QP_GSI,		/* kernel only; one, with QPN 1 */
	/*
	 * Kernel only; one. Sends and receives whole frames, all but RoCE's.
	 * It goes through the same states, with no attributes.
	 */
	RONIC_QP_ETHERNET,
};

#define RONIC_GSI_QPN			1
#define RONIC_QPN_MASK			0xffffff

#define RONIC_QP_SIGNAL_ALL		0x1
#define RONIC_QP_HAS_SRQ		0x2	/* rq is then ignored */

struct ronic_qp_init_attr {
	struct ronic_ring_desc sq;
	struct ronic_ring_desc rq;
	__le32 pd;
	__le32 send_cq;
	__le32 recv_cq;
	__le32 srq;
	__u8 type;
	__u8 flags;
	__u8 reserved[6];
};

/* The values of these two are those of the verbs. */
enum ronic_qp_state {
	RONIC_QPS_RESET,	/* both rings go back to RONIC_FIRST_POSITION */
	RONIC_QPS_INIT,
	RONIC_QPS_RTR,
	RONIC_QPS_RTS,
	RONIC_QPS_SQD,
	RONIC_QPS_SQE,
	RONIC_QPS_ERR,
};

enum ronic_mtu {
	RONIC_MTU_256 = 1,
	RONIC_MTU_512,
	RONIC_MTU_1024,
	RONIC_MTU_2048,
	RONIC_MTU_4096,
};

enum ronic_qp_attr_mask {
	RONIC_QP_ATTR_STATE		= 0x0001,
	RONIC_QP_ATTR_NOTIFY_DRAINED	= 0x0002,	/* has no value */
	RONIC_QP_ATTR_ACCESS		= 0x0004,
	RONIC_QP_ATTR_QKEY		= 0x0008,
	RONIC_QP_ATTR_AV		= 0x0010,
	RONIC_QP_ATTR_MTU		= 0x0020,
	RONIC_QP_ATTR_TIMEOUT		= 0x0040,
	RONIC_QP_ATTR_RETRY_COUNT	= 0x0080,
	RONIC_QP_ATTR_RNR_RETRY		= 0x0100,
	RONIC_QP_ATTR_MIN_RNR_TIMER	= 0x0200,
	RONIC_QP_ATTR_RQ_PSN		= 0x0400,
	RONIC_QP_ATTR_SQ_PSN		= 0x0800,
	RONIC_QP_ATTR_MAX_RD_ATOMIC	= 0x1000,
	RONIC_QP_ATTR_MAX_DEST_RD_ATOMIC = 0x2000,
	RONIC_QP_ATTR_DEST_QPN		= 0x4000,
};

struct ronic_qp_attr {
	struct ronic_av av;
	__le32 mask;
	__le32 access;
	__le32 qkey;
	__le32 rq_psn;
	__le32 sq_psn;
	__le32 dest_qpn;
	__u8 state;
	__u8 mtu;
	__u8 timeout;
	__u8 retry_count;
	__u8 rnr_retry;
	__u8 min_rnr_timer;
	__u8 max_rd_atomic;
	__u8 max_dest_rd_atomic;
	__u8 draining;		/* only in a query */
	__u8 reserved[7];
};

/* Text, NUL-terminated. DENIED unless the host has set guest-control. */
struct ronic_setting_text {
	char name[32];
	char value[256];
};

/* Who uses a context, for reports. The names need not be terminated. */
struct ronic_owner_attr {
	char device[32];
	char process[16];
	__le32 pid;
};

struct ronic_request {
	__le32 opcode;
	__le32 id;
	union {
		struct ronic_port_attr port;
		struct ronic_gid_attr gid;
		struct ronic_ring_desc eq;
		struct ronic_pd_attr pd;
		struct ronic_mr_attr mr;
		struct ronic_cq_attr cq;
		struct ronic_cq_moderation moderation;
		struct ronic_srq_attr srq;
		struct ronic_qp_init_attr qp;
		struct ronic_qp_attr qp_attr;
		struct ronic_setting_text setting;
		struct ronic_owner_attr owner;
		__u8 raw[376];
	};
};

struct ronic_response {
	__le32 status;
	__le32 id;
	union {
		struct ronic_device_info device;
		__le64 counters[RONIC_NUM_COUNTERS];
		struct ronic_cq_grant cq_grant;
		struct ronic_cq_info cq;
		__le32 srq_limit;
		struct ronic_qp_attr qp_attr;
		struct ronic_setting_text setting;
		__u8 raw[376];
	};
};

struct ronic_cmd {
	struct ronic_request request;
	struct ronic_response response;
};

_Static_assert(sizeof(struct ronic_page_chunk) == 4096, "page chunk size");
_Static_assert(sizeof(struct ronic_cmd) == 768, "command size");

#endif /* RONIC_CMDS_H */
