// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Stopping the device, by choice or because it has failed.
 *
 * A dead device does no DMA, so its objects can be destroyed without asking it.
 * It stays dead until the function is reset or the driver is bound again.
 */
#include "ronic.h"

#define RONIC_WATCHDOG_PERIOD	HZ

static void ronic_halt_locked(struct ronic_dev *dev)
{
	lockdep_assert_held(&dev->cmdq.mutex);

	writel(RONIC_CONTROL_RESET, dev->regs + RONIC_REG_CONTROL);
	/* For a device that no longer listens to its registers. */
	pci_clear_master(dev->pdev);
	/* The completion pushes out the writes that are still on their way. */
	readl(dev->regs + RONIC_REG_STATUS);
	WRITE_ONCE(dev->dead, true);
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

	pci_err(dev->pdev, "device failed: %s; reset it to recover\n", cause);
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

static void ronic_dead_work(struct work_struct *work)
{
	struct ronic_dev *dev = container_of(work, struct ronic_dev, dead_work);

	if (xchg(&dev->fatal_event, false))
		ronic_fail(dev, "it reported a fatal error");
	ronic_eqs_broadcast(dev, RONIC_EVENT_DEAD);
}

/*
 * A device that cannot do DMA cannot send an event to say so. This reads only
 * configuration space: a register read would flush the writes that the device
 * is holding back in order to expose a program's bugs.
 */
static void ronic_watchdog(struct work_struct *work)
{
	struct ronic_dev *dev = container_of(work, struct ronic_dev,
					     watchdog.work);
	u16 command;

	pci_read_config_word(dev->pdev, PCI_COMMAND, &command);
	if (PCI_POSSIBLE_ERROR(command))
		ronic_fail(dev, "it is gone from the bus");
	else if (!(command & PCI_COMMAND_MASTER))
		ronic_fail(dev, "bus mastering was turned off");
	else
		ronic_health_start(dev);
}

void ronic_health_start(struct ronic_dev *dev)
{
	schedule_delayed_work(&dev->watchdog,
			      round_jiffies_relative(RONIC_WATCHDOG_PERIOD));
}

void ronic_health_init(struct ronic_dev *dev)
{
	dev->dead = true;
	INIT_DELAYED_WORK(&dev->watchdog, ronic_watchdog);
	INIT_WORK(&dev->dead_work, ronic_dead_work);
}
