// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Event queues, their interrupts, and the listeners that events go to.
 *
 * A queue's lock is held while a listener runs, so taking it once after a
 * listener was removed shows that nothing refers to the listener any more.
 */
#include <linux/interrupt.h>

#include "cmd.h"
#include "trace.h"

#define RONIC_EQ_LOG_SLOTS		8
/* Even a small guest can test how software spreads its CQs. */
#define RONIC_MIN_COMP_VECTORS		4

static const u8 ronic_event_sources[RONIC_NUM_EVENTS] = {
	[RONIC_EVENT_COMPLETION]	= RONIC_SOURCE_CQ,
	[RONIC_EVENT_CQ_ERROR]		= RONIC_SOURCE_CQ,
	[RONIC_EVENT_COMM_EST]		= RONIC_SOURCE_QP,
	[RONIC_EVENT_SQ_DRAINED]	= RONIC_SOURCE_QP,
	[RONIC_EVENT_QP_FATAL]		= RONIC_SOURCE_QP,
	[RONIC_EVENT_QP_REQ_ERROR]	= RONIC_SOURCE_QP,
	[RONIC_EVENT_QP_ACCESS_ERROR]	= RONIC_SOURCE_QP,
	[RONIC_EVENT_LAST_WQE]		= RONIC_SOURCE_QP,
	[RONIC_EVENT_SRQ_LIMIT]		= RONIC_SOURCE_SRQ,
	[RONIC_EVENT_SRQ_ERROR]		= RONIC_SOURCE_SRQ,
	[RONIC_EVENT_LINK]		= RONIC_SOURCE_LINK,
};

static unsigned long ronic_listener_index(enum ronic_source source, u32 id)
{
	return (unsigned long)source << 32 | id;
}

static unsigned int ronic_eq_vector(const struct ronic_eq *eq)
{
	return eq - eq->dev->eqs;
}

static void ronic_eq_notify(struct ronic_eq *eq, unsigned long index,
			    unsigned int event)
{
	struct ronic_listener *listener = xa_load(&eq->listeners, index);

	lockdep_assert_held(&eq->lock);

	/* There is none for an object that is being destroyed. */
	if (listener)
		listener->notify(listener, event);
}

static void ronic_eq_dispatch(struct ronic_eq *eq, const struct ronic_eqe *eqe)
{
	u32 id = le32_to_cpu(eqe->id);
	u8 event = eqe->event;

	trace_ronic_event(eq->dev, ronic_eq_vector(eq), event, id);
	if (event == RONIC_EVENT_DEVICE_FATAL)
		ronic_note_fatal_event(eq->dev);
	else if (event < RONIC_NUM_EVENTS)
		ronic_eq_notify(eq,
				ronic_listener_index(ronic_event_sources[event], id),
				event);
}

/* Ends within one lap, as the device gets no slot back before the doorbell. */
static bool ronic_eq_consume(struct ronic_eq *eq)
{
	u32 first = eq->consumer;

	lockdep_assert_held(&eq->lock);

	for (;; eq->consumer++) {
		const struct ronic_eqe *eqe;

		eqe = ronic_ring_slot(&eq->mem.ring, eq->consumer);
		if (!ronic_stamp_is(&eqe->stamp, eq->consumer))
			return eq->consumer != first;
		ronic_eq_dispatch(eq, eqe);
	}
}

static void ronic_eq_arm(struct ronic_eq *eq)
{
	ronic_doorbell(eq->dev->doorbells, RONIC_DB_ARM_EQ, ronic_eq_vector(eq),
		       eq->consumer);
}

static irqreturn_t ronic_eq_interrupt(int irq, void *data)
{
	struct ronic_eq *eq = data;

	spin_lock(&eq->lock);
	ronic_eq_consume(eq);
	ronic_eq_arm(eq);
	spin_unlock(&eq->lock);
	return IRQ_HANDLED;
}

/*
 * Delivers the events that have arrived, and waits for running listeners.
 * Returns the position of the next event.
 */
u32 ronic_eq_flush(struct ronic_eq *eq)
{
	u32 consumer;

	/* Listeners raise soft interrupts, and expect them to run soon. */
	local_bh_disable();
	spin_lock_irq(&eq->lock);
	if (ronic_eq_consume(eq))
		ronic_eq_arm(eq);
	consumer = eq->consumer;
	spin_unlock_irq(&eq->lock);
	local_bh_enable();
	return consumer;
}

/* Call after the command that created the object, before it has any work. */
int ronic_listen(struct ronic_dev *dev, unsigned int vector,
		 enum ronic_source source, u32 id,
		 struct ronic_listener *listener)
{
	struct ronic_eq *eq = &dev->eqs[vector];
	int err;

	/* What is in the queue with this ID is of an object destroyed earlier. */
	ronic_eq_flush(eq);
	err = xa_insert(&eq->listeners, ronic_listener_index(source, id),
			listener, GFP_KERNEL);
	if (err)
		return err;

	/* Either a broadcast of death finds the listener, or this finds death. */
	smp_mb();
	if (ronic_is_dead(dev))
		ronic_repeat_dead_event(dev);
	return 0;
}

/* Call before the command that destroys the object, which frees its ID. */
void ronic_unlisten(struct ronic_dev *dev, unsigned int vector,
		    enum ronic_source source, u32 id)
{
	struct ronic_eq *eq = &dev->eqs[vector];

	xa_erase(&eq->listeners, ronic_listener_index(source, id));
	ronic_eq_flush(eq);
}

void ronic_eqs_broadcast(struct ronic_dev *dev, unsigned int event)
{
	struct ronic_listener *listener;
	unsigned long index;
	struct ronic_eq *eq;

	for (eq = dev->eqs; eq < dev->eqs + RONIC_NUM_VECTORS; eq++) {
		xa_for_each(&eq->listeners, index, listener) {
			local_bh_disable();
			spin_lock_irq(&eq->lock);
			ronic_eq_notify(eq, index, event);
			spin_unlock_irq(&eq->lock);
			local_bh_enable();
			cond_resched();
		}
	}
}

static int ronic_eq_create(struct ronic_dev *dev, unsigned int vector)
{
	struct ronic_eq *eq = &dev->eqs[vector];
	struct ronic_ring plan;
	int err;

	ronic_ring_plan(&plan, sizeof(struct ronic_eqe), RONIC_EQ_LOG_SLOTS);
	err = ronic_ring_mem_alloc(dev, &eq->mem, &plan);
	if (err)
		return err;

	eq->consumer = RONIC_FIRST_POSITION;
	ronic_ring_publish(&eq->mem.ring, eq->consumer);

	if (vector == RONIC_ASYNC_VECTOR)
		snprintf(eq->name, sizeof(eq->name), "%s-async", dev->name);
	else
		snprintf(eq->name, sizeof(eq->name), "%s-comp%u", dev->name,
			 vector - 1);

	err = request_irq(pci_irq_vector(dev->pdev, vector), ronic_eq_interrupt,
			  0, eq->name, eq);
	if (err) {
		ronic_ring_mem_free(dev, &eq->mem);
		return err;
	}

	dev->num_eqs++;
	return ronic_cmd_create_eq(dev, vector, &eq->mem);
}

/* Even after a failure, halt the device and call ronic_eqs_destroy(). */
int ronic_eqs_create(struct ronic_dev *dev)
{
	int wanted = 1 + clamp_t(int, num_online_cpus(), RONIC_MIN_COMP_VECTORS,
				 RONIC_NUM_VECTORS - 1);
	int vector, count, err = 0;

	count = pci_alloc_irq_vectors(dev->pdev, 2, wanted, PCI_IRQ_MSIX);
	if (count < 0)
		return count;

	for (vector = 0; !err && vector < count; vector++)
		err = ronic_eq_create(dev, vector);
	return err;
}

/* The device must be dead: only a reset makes it forget an event queue. */
void ronic_eqs_destroy(struct ronic_dev *dev)
{
	while (dev->num_eqs) {
		struct ronic_eq *eq = &dev->eqs[--dev->num_eqs];

		WARN_ON(!xa_empty(&eq->listeners));
		free_irq(pci_irq_vector(dev->pdev, dev->num_eqs), eq);
		ronic_ring_mem_free(dev, &eq->mem);
	}
	pci_free_irq_vectors(dev->pdev);
}

void ronic_eqs_init(struct ronic_dev *dev)
{
	struct ronic_eq *eq;

	for (eq = dev->eqs; eq < dev->eqs + RONIC_NUM_VECTORS; eq++) {
		eq->dev = dev;
		spin_lock_init(&eq->lock);
		xa_init(&eq->listeners);
	}
}
