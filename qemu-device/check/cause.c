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
