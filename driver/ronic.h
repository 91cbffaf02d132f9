/* SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause */
/*
 * The PCI function, which the net device and the RDMA device are built on.
 *
 * Locks, outermost first:
 *
 *   the PCI device's lock	probe, remove, reset, recovery and suspend
 *   rtnl
 *   ronic_ib.mutex, or the mutex of one QP, CQ or SRQ
 *   ronic_cmdq.mutex
 *   ronic_eq.lock		held while consumers' event handlers run
 *   ronic_cq.lock		never two at once
 *   ronic_qp.sq_lock, ronic_qp.rq_lock or ronic_srq.lock
 */
#ifndef RONIC_H
#define RONIC_H

#include <linux/io.h>
#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>

#include "abi/ronic_cmds.h"
#include "abi/ronic_regs.h"
#include "ring_mem.h"

/* The driver's own event: the device has died and will do no more work. */
#define RONIC_EVENT_DEAD		RONIC_NUM_EVENTS

enum ronic_source {
	RONIC_SOURCE_CQ,
	RONIC_SOURCE_QP,
	RONIC_SOURCE_SRQ,
	RONIC_SOURCE_LINK,		/* this and the next have only ID 0 */
	RONIC_SOURCE_DEVICE,
};

/* notify() runs with interrupts off. RONIC_EVENT_DEAD can come many times. */
struct ronic_listener {
	void (*notify)(struct ronic_listener *listener, unsigned int event);
};

struct ronic_eq {
	struct ronic_dev *dev;
	spinlock_t lock;		/* for consumer, and across notify() */
	u32 consumer;
	struct xarray listeners;
	struct ronic_ring_mem mem;
	char name[32];
};

struct ronic_cmdq {
	struct mutex mutex;		/* one command at a time */
	u32 producer;
	struct ronic_cmd *slots;
	dma_addr_t dma;
};

enum ronic_root_port {
	RONIC_ROOT_PORT_GOOD,
	RONIC_ROOT_PORT_FLAGGED,
	RONIC_ROOT_PORT_LISTED,
};

/**
 * struct ronic_dev - one PCI function
 * @pdev: The function.
 * @regs: The register BAR.
 * @doorbells: The kernel's doorbell page.
 * @id: N of the name ronicN.
 * @name: What the RDMA device is registered as, and the debugfs directory.
 * @started: The event queues, @ib and the attachment of @netdev exist.
 * @dead: The device does no DMA and takes no commands: it has failed, or has
 *	not been started. Changes under the command queue's mutex.
 * @fatal_event: The device has reported its own failure, for @dead_work.
 * @root_port: What the root port does to Relaxed Ordering.
 * @info: The device's limits when it was started.
 * @cmdq: The command queue.
 * @chunk_pool: For page lists.
 * @num_eqs: Event queues in use, the asynchronous one included.
 * @eqs: An event queue for each MSI-X vector.
 * @watchdog: Looks for failures that the device cannot report.
 * @watched_events: How far the asynchronous event queue was at its last look.
 * @dead_work: Sends RONIC_EVENT_DEAD to every listener.
 * @netdev: Lasts from probe to remove, so that a reset keeps its addresses.
 * @ib: Made anew after a reset, which destroys all of its objects.
 * @debugfs: The function's directory.
 */
struct ronic_dev {
	struct pci_dev *pdev;
	void __iomem *regs;
	void __iomem *doorbells;
	int id;
	char name[16];
	bool started;
	bool dead;
	bool fatal_event;
	enum ronic_root_port root_port;
	struct ronic_device_info info;
	struct ronic_cmdq cmdq;
	struct dma_pool *chunk_pool;
	unsigned int num_eqs;
	struct ronic_eq eqs[RONIC_NUM_VECTORS];
	struct delayed_work watchdog;
	u32 watched_events;
	struct work_struct dead_work;
	struct net_device *netdev;
	struct ronic_ib *ib;
	struct dentry *debugfs;
};

static inline bool ronic_is_dead(const struct ronic_dev *dev)
{
	/* All that a dead device ever wrote is visible. */
	return smp_load_acquire(&dev->dead);
}

/* Event queue 0 is the asynchronous one, and the rest are for completions. */
static inline unsigned int ronic_num_comp_vectors(const struct ronic_dev *dev)
{
	return dev->num_eqs - 1;
}

static inline unsigned int ronic_comp_to_vector(unsigned int comp_vector)
{
	return comp_vector + 1;
}

/* cmdq.c */
int ronic_cmdq_init(struct ronic_dev *dev);
void ronic_cmdq_start(struct ronic_dev *dev);
int ronic_cmdq_exec(struct ronic_dev *dev, const struct ronic_request *request,
		    struct ronic_response *response);

/* debugfs.c */
void ronic_debugfs_init(void);
void ronic_debugfs_exit(void);
void ronic_debugfs_add(struct ronic_dev *dev);
void ronic_debugfs_remove(struct ronic_dev *dev);

/* device.c */
int ronic_ib_add(struct ronic_dev *dev);
void ronic_ib_remove(struct ronic_dev *dev);

/* eq.c */
void ronic_eqs_init(struct ronic_dev *dev);
int ronic_eqs_create(struct ronic_dev *dev);
void ronic_eqs_destroy(struct ronic_dev *dev);
u32 ronic_eq_flush(struct ronic_eq *eq);
int ronic_listen(struct ronic_dev *dev, unsigned int vector,
		 enum ronic_source source, u32 id,
		 struct ronic_listener *listener);
void ronic_unlisten(struct ronic_dev *dev, unsigned int vector,
		    enum ronic_source source, u32 id);
void ronic_eqs_broadcast(struct ronic_dev *dev, unsigned int event);

/* health.c */
unsigned int ronic_timeout(void);
void ronic_health_init(struct ronic_dev *dev);
void ronic_health_start(struct ronic_dev *dev);
void ronic_halt(struct ronic_dev *dev);
void ronic_fail_locked(struct ronic_dev *dev, const char *cause);
void ronic_fail(struct ronic_dev *dev, const char *cause);
void ronic_note_fatal_event(struct ronic_dev *dev);
void ronic_repeat_dead_event(struct ronic_dev *dev);

/* netdev.c */
int ronic_netdev_create(struct ronic_dev *dev);
void ronic_netdev_destroy(struct ronic_dev *dev);
int ronic_netdev_attach(struct ronic_dev *dev);
void ronic_netdev_detach(struct ronic_dev *dev);

/* ordering.c */
extern const struct attribute_group *ronic_ordering_groups[];
void ronic_ordering_configure(struct ronic_dev *dev);
bool ronic_relaxed_in_force(struct ronic_dev *dev);
u32 ronic_relaxed_access(const struct ronic_dev *dev);

/* root_ports.c */
extern const struct pci_device_id ronic_listed_root_ports[];

#endif /* RONIC_H */
