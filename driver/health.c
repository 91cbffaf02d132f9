// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Stopping the device, by choice or because it has failed.
 *
 * A dead device does no DMA, so its objects can be destroyed without asking it.
 * It stays dead until the function is reset or the driver is bound again.
 */
#include <linux/moduleparam.h>

#include "ronic.h"

#define RONIC_WATCHDOG_PERIOD	(HZ / 2)
#define RONIC_MAX_TIMEOUT	3600

static int ronic_set_timeout(const char *text, const struct kernel_param *param)
{
	return param_set_uint_minmax(text, param, 1, RONIC_MAX_TIMEOUT);
}

static const struct kernel_param_ops ronic_timeout_ops = {
	.set = ronic_set_timeout,
	.get = param_get_uint,
};

static unsigned int timeout = 10;
module_param_cb(timeout, &ronic_timeout_ops, &timeout, 0644);
MODULE_PARM_DESC(timeout, "Seconds that a command or a frame may take, from 1 to 3600 (default: 10)");

/* In seconds. */
unsigned int ronic_timeout(void)
{
	return READ_ONCE(timeout);
}

static void ronic_halt_locked(struct ronic_dev *dev)
{
	lockdep_assert_held(&dev->cmdq.mutex);

	writel(RONIC_CONTROL_RESET, dev->regs + RONIC_REG_CONTROL);
	/* For a device that no longer listens to its registers. */
	pci_clear_master(dev->pdev);
	/* The completion pushes out the writes that are still on their way. */
	readl(dev->regs + RONIC_REG_STATUS);
	/* Pairs with ronic_is_dead(). */
	smp_store_release(&dev->dead, true);
}

/* Stops the device without telling listeners. */
void ronic_halt(struct ronic_dev *dev)
{
	cancel_delayed_work_sync(&dev->watchdog);
	scoped_guard(mutex, &dev->cmdq.mutex)
		ronic_halt_locked(dev);
}

/* For work that is given to a dead device: its listeners have to flush it. */
void ronic_repeat_dead_event(struct ronic_dev *dev)
{
	schedule_work(&dev->dead_work);
}

void ronic_fail_locked(struct ronic_dev *dev, const char *cause)
{
	lockdep_assert_held(&dev->cmdq.mutex);

	if (dev->dead)
		return;

	pci_err(dev->pdev, "device failed and needs a reset: %s\n", cause);
	ronic_halt_locked(dev);
	schedule_work(&dev->dead_work);
}

void ronic_fail(struct ronic_dev *dev, const char *cause)
{
	guard(mutex)(&dev->cmdq.mutex);
	ronic_fail_locked(dev, cause);
}

/* From the interrupt handler, which cannot take the mutex. */
void ronic_note_fatal_event(struct ronic_dev *dev)
{
	WRITE_ONCE(dev->fatal_event, true);
	schedule_work(&dev->dead_work);
}

/* Why the device cannot be reached or cannot answer, or NULL. */
static const char *ronic_bus_trouble(struct ronic_dev *dev)
{
	u16 command;

	pci_read_config_word(dev->pdev, PCI_COMMAND, &command);
	if (PCI_POSSIBLE_ERROR(command))
		return "it is gone from the bus";
	if (!(command & PCI_COMMAND_MASTER))
		return "bus mastering was turned off";
	if (!(command & PCI_COMMAND_MEMORY))
		return "memory space was turned off";
	return NULL;
}

static void ronic_dead_work(struct work_struct *work)
{
	struct ronic_dev *dev = container_of(work, struct ronic_dev, dead_work);

	if (xchg(&dev->fatal_event, false))
		ronic_fail(dev, ronic_bus_trouble(dev) ?:
				"it reported a fatal error");
	ronic_eqs_broadcast(dev, RONIC_EVENT_DEAD);
}

/*
 * A dying device waits neither for its event queue to be armed nor for a free
 * slot there, so its last event can come with no interrupt, or not at all.
 *
 * A register read flushes the writes that the device holds back in order to
 * expose a program's bugs. Hence it is left out while the queue is idle.
 */
static bool ronic_died_quietly(struct ronic_dev *dev)
{
	struct ronic_eq *eq = &dev->eqs[RONIC_ASYNC_VECTOR];
	u32 before = dev->watched_events;

	dev->watched_events = ronic_eq_flush(eq);
	return dev->watched_events != before &&
	       readl(dev->regs + RONIC_REG_STATUS) & RONIC_STATUS_FATAL;
}

static void ronic_watchdog(struct work_struct *work)
{
	struct ronic_dev *dev = container_of(work, struct ronic_dev,
					     watchdog.work);
	const char *trouble = ronic_bus_trouble(dev);

	if (trouble)
		ronic_fail(dev, trouble);
	else if (ronic_died_quietly(dev))
		ronic_fail(dev, "it has stopped");
	else
		schedule_delayed_work(&dev->watchdog, RONIC_WATCHDOG_PERIOD);
}

/* Once the event queues exist. ronic_halt() undoes this. */
void ronic_health_start(struct ronic_dev *dev)
{
	dev->watched_events = RONIC_FIRST_POSITION;
	schedule_delayed_work(&dev->watchdog, RONIC_WATCHDOG_PERIOD);
}

void ronic_health_init(struct ronic_dev *dev)
{
	dev->dead = true;
	INIT_DELAYED_WORK(&dev->watchdog, ronic_watchdog);
	INIT_WORK(&dev->dead_work, ronic_dead_work);
}
