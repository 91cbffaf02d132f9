/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * PCI identity, registers and doorbells. Everything is little-endian.
 */
#ifndef RONIC_REGS_H
#define RONIC_REGS_H

#define RONIC_PCI_VENDOR		0x1af4
#define RONIC_PCI_DEVICE		0x10f8

/* Version of all that is in this directory, except the uapi header. */
#define RONIC_HW_VERSION		1

#define RONIC_BAR_REGS			0
#define RONIC_BAR_MSIX			1
#define RONIC_BAR_DOORBELLS		2	/* 64-bit */

#define RONIC_PAGE_SHIFT		12
#define RONIC_PAGE_SIZE			4096

/* Event queue n signals MSI-X vector n. */
#define RONIC_NUM_VECTORS		17
#define RONIC_ASYNC_VECTOR		0

/*
 * Registers are 32 bits wide. The completion of a read pushes all of the
 * device's earlier writes ahead of it.
 */
#define RONIC_REGS_SIZE			4096
#define RONIC_REG_VERSION		0x00	/* R: RONIC_HW_VERSION */
#define RONIC_REG_STATUS		0x04	/* R: RONIC_STATUS_* */
#define RONIC_REG_CONTROL		0x08	/* W: RONIC_CONTROL_* */
#define RONIC_REG_CMD_BASE_LO		0x10	/* RW: the command queue */
#define RONIC_REG_CMD_BASE_HI		0x14
#define RONIC_REG_CMD_PRODUCER		0x18	/* RW: commands submitted */
#define RONIC_REG_CMD_CONSUMER		0x1c	/* R: commands answered */

#define RONIC_STATUS_LINK_UP		0x1
#define RONIC_STATUS_FATAL		0x2	/* stopped until a reset */

/* Destroy every object, cancel all DMA and zero the CMD registers. */
#define RONIC_CONTROL_RESET		0x1

/*
 * The doorbell BAR has one page for each context. The driver hands out the
 * pages, and names the owner when it creates a PD or a CQ. A page reaches only
 * its own context's queues. Context 0 is the kernel, and is privileged.
 */
#define RONIC_NUM_CONTEXTS		4096
#define RONIC_KERNEL_CONTEXT		0
#define RONIC_DOORBELLS_SIZE		(RONIC_NUM_CONTEXTS * RONIC_PAGE_SIZE)

/*
 * A doorbell is one 64-bit write: the number of a queue in the low half, and
 * an argument in the high half.
 */
#define RONIC_DB_ARG_SHIFT		32
#define RONIC_DB_SEND			0x00	/* QP; new producer index */
#define RONIC_DB_RECV			0x08	/* QP; see ronic_ring_header */
#define RONIC_DB_ARM_CQ			0x10	/* CQ; RONIC_ARM_* */
#define RONIC_DB_ARM_EQ			0x18	/* EQ; new consumer index */
/* A 64-bit read: the clock of completion timestamps, in nanoseconds. */
#define RONIC_DB_CLOCK			0x20

#define RONIC_ARM_SOLICITED		1
#define RONIC_ARM_ANY			2

#endif /* RONIC_REGS_H */
