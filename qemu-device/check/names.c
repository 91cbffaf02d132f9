// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The names that programs know opcodes, statuses, states and rights by.
 */
#include "check/cause.h"
#include "transport/packet.h"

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
