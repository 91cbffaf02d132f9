// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause

#include "check/cause.h"
#include "nic/device.h"

static const struct {
	const char *name;
	const char *fix;
} causes[RONIC_NUM_CAUSES] = {
	[RONIC_CAUSE_CQ_OVERFLOW] = {
		"cq-overflow",
		"Make the CQ as deep as its queues together, or poll before posting more.",
	},
	[RONIC_CAUSE_CQ_ROUNDING] = {
		"cq-rounding",
		"Ask for the depth that you need: another device may grant no more.",
	},
	[RONIC_CAUSE_MISSED_WAKEUP] = {
		"missed-wakeup",
		"After ibv_req_notify_cq(), poll until the CQ is empty, and only then wait.",
	},
	[RONIC_CAUSE_SEND_BUFFER_CHANGED] = {
		"send-buffer-changed",
		"Leave the buffer alone until its request completes, or use IBV_SEND_INLINE.",
	},
	[RONIC_CAUSE_RELAXED_OVERLAP] = {
		"relaxed-overlap",
		"Poll a completion on the receiving NIC between the two writes, or register the memory without IBV_ACCESS_RELAXED_ORDERING.",
	},
	[RONIC_CAUSE_MR_DEREGISTERED] = {
		"mr-deregistered",
		"Keep the MR until all work that uses it has completed, or its QP is destroyed.",
	},
	[RONIC_CAUSE_BAD_KEY] = {
		"bad-key",
		"Use the current key of an MR in the QP's PD: the lkey in an SGE, the peer's rkey in an RDMA request.",
	},
	[RONIC_CAUSE_OUT_OF_BOUNDS] = {
		"out-of-bounds",
		"Correct the address or the length, or register all of the range.",
	},
	[RONIC_CAUSE_MR_ACCESS] = {
		"mr-access",
		"Pass that flag to ibv_reg_mr(), or when binding the window.",
	},
	[RONIC_CAUSE_QP_ACCESS] = {
		"qp-access",
		"Add that flag to qp_access_flags when the responding QP goes to INIT.",
	},
	[RONIC_CAUSE_RECEIVE_TOO_SHORT] = {
		"receive-too-short",
		"Post receives as long as the longest message; on UD, 40 bytes longer.",
	},
	[RONIC_CAUSE_BAD_REQUEST] = {
		"bad-request",
		"Correct the work request; ibv_post_send(3) has the rules.",
	},
	[RONIC_CAUSE_CONNECTION_MISMATCH] = {
		"connection-mismatch",
		"Give both ends one path MTU, and a max_dest_rd_atomic no less than the other's max_rd_atomic.",
	},
	[RONIC_CAUSE_NO_ANSWER] = {
		"no-answer",
		"Send only while the peer is in RTR or RTS, with this QP's number, GID and first PSN.",
	},
	[RONIC_CAUSE_NO_RECEIVE] = {
		"no-receive",
		"Post receives before the peer sends, or set rnr_retry to 7 to wait for them.",
	},
	[RONIC_CAUSE_REFUSED_BY_PEER] = {
		"refused-by-peer",
		"The peer's NIC knows the reason: see its report.",
	},
	[RONIC_CAUSE_CORRUPT_QUEUE] = {
		"corrupt-queue",
		"Look for a stray store into the queue's memory, or two threads in one thread domain.",
	},
	[RONIC_CAUSE_INJECTED] = {
		"injected",
		"Nothing: the fault setting asked for it.",
	},
	[RONIC_CAUSE_DROPPED] = {
		"dropped",
		"Nothing if you expect loss. Otherwise post receives before the peer sends.",
	},
};

void ronic_blame(struct ronic_nic *nic, enum ronic_cause cause,
		 const char *format, ...)
{
	va_list args;

	nic->blame.cause = cause;
	nic->blame.format = format;
	va_start(args, format);
	g_vsnprintf(nic->blame.text, sizeof(nic->blame.text), format, args);
	va_end(args);
}

const char *ronic_cause_name(enum ronic_cause cause)
{
	return causes[cause].name;
}

const char *ronic_cause_fix(enum ronic_cause cause)
{
	return causes[cause].fix;
}

static const char *name_in(const char *const *names, size_t count, u32 index)
{
	return index < count && names[index] ? names[index] : "unknown";
}

const char *ronic_opcode_name(u32 opcode)
{
	static const char *const names[] = {
		[RONIC_OP_SEND]		= "SEND",
		[RONIC_OP_SEND_IMM]	= "SEND_WITH_IMM",
		[RONIC_OP_SEND_INV]	= "SEND_WITH_INV",
		[RONIC_OP_WRITE]	= "RDMA_WRITE",
		[RONIC_OP_WRITE_IMM]	= "RDMA_WRITE_WITH_IMM",
		[RONIC_OP_READ]		= "RDMA_READ",
		[RONIC_OP_CMP_SWAP]	= "ATOMIC_CMP_AND_SWP",
		[RONIC_OP_FETCH_ADD]	= "ATOMIC_FETCH_AND_ADD",
		[RONIC_OP_ATOMIC_WRITE]	= "ATOMIC_WRITE",
		[RONIC_OP_FLUSH]	= "FLUSH",
		[RONIC_OP_LOCAL_INV]	= "LOCAL_INV",
		[RONIC_OP_BIND_MW]	= "BIND_MW",
		[RONIC_OP_REG_MR]	= "REG_MR",
	};

	return name_in(names, G_N_ELEMENTS(names), opcode);
}

const char *ronic_message_name(u32 message)
{
	static const u8 opcodes[] = {
		[RONIC_MSG_NONE]	= RONIC_NUM_OPS,
		[RONIC_MSG_SEND]	= RONIC_OP_SEND,
		[RONIC_MSG_WRITE]	= RONIC_OP_WRITE,
		[RONIC_MSG_READ]	= RONIC_OP_READ,
		[RONIC_MSG_CMP_SWAP]	= RONIC_OP_CMP_SWAP,
		[RONIC_MSG_FETCH_ADD]	= RONIC_OP_FETCH_ADD,
		[RONIC_MSG_ATOMIC_WRITE] = RONIC_OP_ATOMIC_WRITE,
		[RONIC_MSG_FLUSH]	= RONIC_OP_FLUSH,
	};

	return ronic_opcode_name(opcodes[message < sizeof(opcodes) ? message : 0]);
}

const char *ronic_status_name(u32 status)
{
	static const char *const names[] = {
		[RONIC_WC_LOC_LEN_ERR] = "IBV_WC_LOC_LEN_ERR",
		[RONIC_WC_LOC_QP_OP_ERR] = "IBV_WC_LOC_QP_OP_ERR",
		[RONIC_WC_LOC_PROT_ERR] = "IBV_WC_LOC_PROT_ERR",
		[RONIC_WC_MW_BIND_ERR] = "IBV_WC_MW_BIND_ERR",
		[RONIC_WC_BAD_RESP_ERR] = "IBV_WC_BAD_RESP_ERR",
		[RONIC_WC_LOC_ACCESS_ERR] = "IBV_WC_LOC_ACCESS_ERR",
		[RONIC_WC_REM_INV_REQ_ERR] = "IBV_WC_REM_INV_REQ_ERR",
		[RONIC_WC_REM_ACCESS_ERR] = "IBV_WC_REM_ACCESS_ERR",
		[RONIC_WC_REM_OP_ERR] = "IBV_WC_REM_OP_ERR",
		[RONIC_WC_RETRY_EXC_ERR] = "IBV_WC_RETRY_EXC_ERR",
		[RONIC_WC_RNR_RETRY_EXC_ERR] = "IBV_WC_RNR_RETRY_EXC_ERR",
	};

	return name_in(names, G_N_ELEMENTS(names), status);
}

const char *ronic_state_name(u32 state)
{
	static const char *const names[] = {
		"RESET", "INIT", "RTR", "RTS", "SQD", "SQE", "ERR",
	};

	return name_in(names, G_N_ELEMENTS(names), state);
}

const char *ronic_access_name(u32 access)
{
	static const char *const names[] = {
		"IBV_ACCESS_LOCAL_WRITE", "IBV_ACCESS_REMOTE_WRITE",
		"IBV_ACCESS_REMOTE_READ", "IBV_ACCESS_REMOTE_ATOMIC",
		"IBV_ACCESS_MW_BIND", [8] = "IBV_ACCESS_FLUSH_GLOBAL",
	};

	return name_in(names, G_N_ELEMENTS(names), g_bit_nth_lsf(access, -1));
}
