// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The command queue.
 */
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>

#include "ronic.h"
#include "trace.h"

#define RONIC_CMD_POLL_US	100

static int ronic_status_to_errno(u32 status)
{
	static const int errnos[] = {
		[RONIC_CMD_OK]		 = 0,
		[RONIC_CMD_UNSUPPORTED]	 = -EOPNOTSUPP,
		[RONIC_CMD_INVALID]	 = -EINVAL,
		[RONIC_CMD_NOT_FOUND]	 = -ENOENT,
		[RONIC_CMD_NO_RESOURCES] = -ENOMEM,
		[RONIC_CMD_BUSY]	 = -EBUSY,
		[RONIC_CMD_DENIED]	 = -EPERM,
		[RONIC_CMD_DMA_FAULT]	 = -EFAULT,
	};

	return status < ARRAY_SIZE(errnos) ? errnos[status] : -EPROTO;
}

int ronic_cmdq_init(struct ronic_dev *dev)
{
	struct ronic_cmdq *cmdq = &dev->cmdq;

	mutex_init(&cmdq->mutex);
	cmdq->slots = dmam_alloc_coherent(&dev->pdev->dev,
					  RONIC_CMD_SLOTS * sizeof(*cmdq->slots),
					  &cmdq->dma, GFP_KERNEL);
	return cmdq->slots ? 0 : -ENOMEM;
}

/* Resets the device and brings it to life. ronic_halt() undoes this. */
void ronic_cmdq_start(struct ronic_dev *dev)
{
	struct ronic_cmdq *cmdq = &dev->cmdq;

	guard(mutex)(&cmdq->mutex);

	/* A kernel that crashed may have left it running. */
	writel(RONIC_CONTROL_RESET, dev->regs + RONIC_REG_CONTROL);
	pci_set_master(dev->pdev);

	writel(lower_32_bits(cmdq->dma), dev->regs + RONIC_REG_CMD_BASE_LO);
	writel(upper_32_bits(cmdq->dma), dev->regs + RONIC_REG_CMD_BASE_HI);
	cmdq->producer = 0;
	WRITE_ONCE(dev->dead, false);
}

/* Return: 1 when answered, 0 until then, and -EIO if it never will be. */
static int ronic_cmdq_check(struct ronic_dev *dev)
{
	if (readl(dev->regs + RONIC_REG_CMD_CONSUMER) == dev->cmdq.producer)
		return 1;

	/* A device that is gone reads as all ones, this bit among them. */
	if (readl(dev->regs + RONIC_REG_STATUS) & RONIC_STATUS_FATAL)
		return -EIO;
	return 0;
}

static int ronic_cmdq_submit(struct ronic_dev *dev)
{
	unsigned long timeout_us = ronic_timeout() * USEC_PER_SEC;
	int state;

	lockdep_assert_held(&dev->cmdq.mutex);

	writel(++dev->cmdq.producer, dev->regs + RONIC_REG_CMD_PRODUCER);
	read_poll_timeout(ronic_cmdq_check, state, state, RONIC_CMD_POLL_US,
			  timeout_us, false, dev);
	if (state > 0)
		return 0;

	ronic_fail_locked(dev, state ? "it has stopped" : "a command timed out");
	return -EIO;
}

/**
 * ronic_cmdq_exec() - run one command
 * @dev: The device.
 * @request: The command.
 * @response: Where to put the answer, or NULL.
 *
 * Context: Sleeps.
 * Return: 0, the device's status as an errno, or -EIO if the device is dead.
 */
int ronic_cmdq_exec(struct ronic_dev *dev, const struct ronic_request *request,
		    struct ronic_response *response)
{
	struct ronic_cmdq *cmdq = &dev->cmdq;
	struct ronic_cmd *cmd;
	int err;

	guard(mutex)(&cmdq->mutex);

	if (dev->dead)
		return -EIO;

	cmd = &cmdq->slots[cmdq->producer % RONIC_CMD_SLOTS];
	cmd->request = *request;
	/* Should the answer get lost, an older one must not pass for it. */
	cmd->response.status = cpu_to_le32(RONIC_CMD_DMA_FAULT);

	err = ronic_cmdq_submit(dev);
	if (!err)
		err = ronic_status_to_errno(le32_to_cpu(cmd->response.status));
	if (!err && response)
		*response = cmd->response;

	trace_ronic_cmd(dev, le32_to_cpu(request->opcode),
			le32_to_cpu(request->id), err);
	return err;
}
