// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Registers and doorbells.
 */
#include <inttypes.h>

#include "nic/cmd.h"
#include "nic/cq.h"
#include "nic/device.h"
#include "nic/qp.h"

static void bad_access(struct ronic_nic *nic, const char *what, u64 offset,
		       unsigned int size)
{
	ronic_guest_error(nic, "bad %s of %u bytes at 0x%" PRIx64, what, size,
			  offset);
}

static void complete_read(struct ronic_nic *nic)
{
	ronic_count(nic, RONIC_CNT_REGISTER_READS);
	ronic_port_complete_read(nic->dma);
	ronic_engine_defer(nic);
}

u64 ronic_nic_reg_read(struct ronic_nic *nic, u64 offset, unsigned int size)
{
	complete_read(nic);
	switch (size == 4 ? offset : RONIC_REGS_SIZE) {
	case RONIC_REG_VERSION:
		return ronic_inject_version(nic);
	case RONIC_REG_STATUS:
		return (nic->link.up ? RONIC_STATUS_LINK_UP : 0) |
		       (nic->fatal ? RONIC_STATUS_FATAL : 0);
	case RONIC_REG_CMD_BASE_LO:
		return (u32)nic->commands.base;
	case RONIC_REG_CMD_BASE_HI:
		return nic->commands.base >> 32;
	case RONIC_REG_CMD_PRODUCER:
		return nic->commands.producer;
	case RONIC_REG_CMD_CONSUMER:
		return nic->commands.consumer;
	default:
		bad_access(nic, "register read", offset, size);
		return 0;
	}
}

void ronic_nic_reg_write(struct ronic_nic *nic, u64 offset, u64 value,
			 unsigned int size)
{
	struct ronic_command_queue *queue = &nic->commands;

	switch (size == 4 ? offset : RONIC_REGS_SIZE) {
	case RONIC_REG_CONTROL:
		if (value & RONIC_CONTROL_RESET)
			ronic_nic_reset(nic);
		break;
	case RONIC_REG_CMD_BASE_LO:
		queue->base = (queue->base >> 32 << 32) | (u32)value;
		break;
	case RONIC_REG_CMD_BASE_HI:
		queue->base = (value << 32) | (u32)queue->base;
		break;
	case RONIC_REG_CMD_PRODUCER:
		queue->producer = value;
		if (!nic->fatal && !ronic_commands_run(nic))
			ronic_nic_halt(nic);
		ronic_nic_run(nic);
		break;
	default:
		bad_access(nic, "register write", offset, size);
	}
}

u64 ronic_nic_doorbell_read(struct ronic_nic *nic, u64 offset,
			    unsigned int size)
{
	complete_read(nic);
	if (size == 8 && offset % RONIC_PAGE_SIZE == RONIC_DB_CLOCK)
		return ronic_now(nic);
	bad_access(nic, "doorbell read", offset, size);
	return 0;
}

static struct ronic_qp *find_qp(struct ronic_nic *nic, u32 context, u32 id)
{
	struct ronic_qp *qp = ronic_table_get(&nic->qps, id);

	return qp && qp->pd->context == context ? qp : NULL;
}

/* This and the next return false if the context has no such doorbell. */
static bool ring_send(struct ronic_nic *nic, u32 context, u32 id, u32 producer)
{
	struct ronic_qp *qp = find_qp(nic, context, id);
	u32 first;

	if (!qp)
		return false;
	first = qp->requester.producer;
	ronic_requester_ring(qp, producer);
	ronic_nic_run(nic);

	/* A fatal error has freed the QP. */
	if (nic->check && !nic->fatal) {
		ronic_check_posted(qp, first);
		ronic_engine_defer(nic);
	}
	return true;
}

static bool ring(struct ronic_nic *nic, u32 context, u32 doorbell, u32 id,
		 u32 arg)
{
	struct ronic_qp *qp;
	struct ronic_cq *cq;

	switch (doorbell) {
	case RONIC_DB_SEND:
		return ring_send(nic, context, id, arg);
	case RONIC_DB_RECV:
		qp = find_qp(nic, context, id);
		if (!qp)
			return false;
		ronic_engine_schedule(qp);
		break;
	case RONIC_DB_ARM_CQ:
		cq = ronic_table_get(&nic->cqs, id);
		if (!cq || cq->context != context || !ronic_cq_arm(cq, arg))
			return false;
		break;
	case RONIC_DB_ARM_EQ:
		if (context != RONIC_KERNEL_CONTEXT || !ronic_eq_arm(nic, id, arg))
			return false;
		break;
	default:
		return false;
	}
	ronic_nic_run(nic);
	return true;
}

void ronic_nic_doorbell_write(struct ronic_nic *nic, u64 offset, u64 value,
			      unsigned int size)
{
	ronic_count(nic, RONIC_CNT_DOORBELLS);
	if (size != 8 ||
	    !ring(nic, offset / RONIC_PAGE_SIZE, offset % RONIC_PAGE_SIZE, value,
		  value >> RONIC_DB_ARG_SHIFT))
		bad_access(nic, "doorbell write", offset, size);
}
