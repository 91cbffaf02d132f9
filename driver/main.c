// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The life of a PCI function: probe, reset, recovery, sleep and removal.
 */
#include <linux/dma-mapping.h>
#include <linux/dmapool.h>
#include <linux/idr.h>
#include <linux/module.h>

#include "cmd.h"

/* A context's doorbell page is mapped as one page of the CPU. */
static_assert(PAGE_SIZE == RONIC_PAGE_SIZE);

/* udev may rename RDMA devices, so the core's numbering could repeat a name. */
static DEFINE_IDA(ronic_ida);

static int ronic_check_version(struct ronic_dev *dev)
{
	u32 version = readl(dev->regs + RONIC_REG_VERSION);

	if (version == RONIC_HW_VERSION)
		return 0;

	if (PCI_POSSIBLE_ERROR(version))
		pci_err(dev->pdev, "the device does not answer\n");
	else
		pci_err(dev->pdev, "the device has interface version %u and the driver %u: update %s\n",
			version, RONIC_HW_VERSION,
			version > RONIC_HW_VERSION ? "the driver" : "QEMU");
	return -ENODEV;
}

static void ronic_hw_stop(struct ronic_dev *dev)
{
	ronic_halt(dev);
	ronic_eqs_destroy(dev);
	cancel_work_sync(&dev->dead_work);
	dev->fatal_event = false;
}

static int ronic_hw_start(struct ronic_dev *dev)
{
	int err;

	/* A reset restores the command register as it was, memory space off too. */
	err = pci_reenable_device(dev->pdev) ?: ronic_check_version(dev);
	if (err)
		return err;

	ronic_ordering_configure(dev);
	/* For ronic_slot_reset(). */
	pci_save_state(dev->pdev);
	ronic_cmdq_start(dev);

	err = ronic_cmd_query_device(dev, &dev->info);
	if (!err)
		err = ronic_eqs_create(dev);
	if (err) {
		ronic_hw_stop(dev);
		return err;
	}

	ronic_health_start(dev);
	return 0;
}

static int ronic_start(struct ronic_dev *dev)
{
	int err;

	err = ronic_hw_start(dev);
	if (err)
		return err;

	if (!dev->netdev) {
		err = ronic_netdev_create(dev);
		if (err)
			goto err_stop_hw;
	}

	err = ronic_netdev_attach(dev);
	if (err)
		goto err_stop_hw;

	err = ronic_ib_add(dev);
	if (err)
		goto err_detach_netdev;

	WRITE_ONCE(dev->started, true);
	return 0;

err_detach_netdev:
	ronic_netdev_detach(dev);
err_stop_hw:
	ronic_hw_stop(dev);
	return err;
}

static void ronic_stop(struct ronic_dev *dev)
{
	device_lock_assert(&dev->pdev->dev);

	if (!dev->started)
		return;

	WRITE_ONCE(dev->started, false);
	ronic_ib_remove(dev);
	ronic_netdev_detach(dev);
	ronic_hw_stop(dev);
}

/* All that is acquired here is device-managed. */
static int ronic_pci_init(struct ronic_dev *dev)
{
	struct pci_dev *pdev = dev->pdev;
	int err;

	err = pcim_enable_device(pdev);
	if (err)
		return err;

	if (pci_resource_len(pdev, RONIC_BAR_REGS) < RONIC_REGS_SIZE ||
	    pci_resource_len(pdev, RONIC_BAR_DOORBELLS) < RONIC_DOORBELLS_SIZE)
		return -ENODEV;

	dev->regs = pcim_iomap_region(pdev, RONIC_BAR_REGS, KBUILD_MODNAME);
	if (IS_ERR(dev->regs))
		return PTR_ERR(dev->regs);

	err = pcim_request_region(pdev, RONIC_BAR_DOORBELLS, KBUILD_MODNAME);
	if (err)
		return err;

	dev->doorbells = pcim_iomap_range(pdev, RONIC_BAR_DOORBELLS,
					  RONIC_KERNEL_CONTEXT * RONIC_PAGE_SIZE,
					  RONIC_PAGE_SIZE);
	if (IS_ERR(dev->doorbells))
		return PTR_ERR(dev->doorbells);

	dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
	dma_set_max_seg_size(&pdev->dev, SZ_2G);

	dev->chunk_pool = dmam_pool_create("ronic_chunks", &pdev->dev,
					   sizeof(struct ronic_page_chunk),
					   sizeof(struct ronic_page_chunk), 0);
	if (!dev->chunk_pool)
		return -ENOMEM;

	return ronic_cmdq_init(dev);
}

static int ronic_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct ronic_dev *dev;
	int err;

	dev = devm_kzalloc(&pdev->dev, sizeof(*dev), GFP_KERNEL);
	if (!dev)
		return -ENOMEM;

	dev->pdev = pdev;
	pci_set_drvdata(pdev, dev);
	ronic_health_init(dev);
	ronic_eqs_init(dev);

	err = ronic_pci_init(dev);
	if (err)
		return dev_err_probe(&pdev->dev, err, "cannot set up PCI\n");

	dev->id = ida_alloc(&ronic_ida, GFP_KERNEL);
	if (dev->id < 0)
		return dev->id;
	snprintf(dev->name, sizeof(dev->name), "ronic%d", dev->id);

	err = ronic_start(dev);
	if (err) {
		ronic_netdev_destroy(dev);
		ida_free(&ronic_ida, dev->id);
		return dev_err_probe(&pdev->dev, err, "cannot start\n");
	}

	ronic_debugfs_add(dev);
	return 0;
}

static void ronic_remove(struct pci_dev *pdev)
{
	struct ronic_dev *dev = pci_get_drvdata(pdev);

	ronic_debugfs_remove(dev);
	ronic_stop(dev);
	ronic_netdev_destroy(dev);
	ida_free(&ronic_ida, dev->id);
}

static void ronic_shutdown(struct pci_dev *pdev)
{
	struct ronic_dev *dev = pci_get_drvdata(pdev);

	if (!dev->started)
		return;

	/* Consumers that shut down later must not wait for the device. */
	ronic_halt(dev);
	ronic_repeat_dead_event(dev);
}

static int ronic_restart(struct ronic_dev *dev)
{
	int err = dev->started ? 0 : ronic_start(dev);

	if (err)
		pci_err(dev->pdev, "cannot start again: %pe\n", ERR_PTR(err));
	return err;
}

static void ronic_reset_prepare(struct pci_dev *pdev)
{
	ronic_stop(pci_get_drvdata(pdev));
}

static void ronic_reset_done(struct pci_dev *pdev)
{
	ronic_restart(pci_get_drvdata(pdev));
}

static pci_ers_result_t ronic_error_detected(struct pci_dev *pdev,
					     pci_channel_state_t state)
{
	struct ronic_dev *dev = pci_get_drvdata(pdev);

	if (state == pci_channel_io_normal)
		return PCI_ERS_RESULT_CAN_RECOVER;

	ronic_fail(dev, "its link had a fatal error");
	ronic_stop(dev);
	return state == pci_channel_io_frozen ? PCI_ERS_RESULT_NEED_RESET :
						PCI_ERS_RESULT_DISCONNECT;
}

static pci_ers_result_t ronic_slot_reset(struct pci_dev *pdev)
{
	struct ronic_dev *dev = pci_get_drvdata(pdev);

	/* Another function may have asked for this, after a lesser error. */
	ronic_stop(dev);
	pci_restore_state(pdev);
	return ronic_restart(dev) ? PCI_ERS_RESULT_DISCONNECT :
				    PCI_ERS_RESULT_RECOVERED;
}

static const struct pci_error_handlers ronic_error_handlers = {
	.error_detected = ronic_error_detected,
	.slot_reset = ronic_slot_reset,
	.reset_prepare = ronic_reset_prepare,
	.reset_done = ronic_reset_done,
};

/* The device cannot save its objects, so to its users sleep is a reset. */
static int ronic_suspend(struct device *device)
{
	ronic_stop(dev_get_drvdata(device));
	return 0;
}

static int ronic_resume(struct device *device)
{
	return ronic_restart(dev_get_drvdata(device));
}

static DEFINE_SIMPLE_DEV_PM_OPS(ronic_pm_ops, ronic_suspend, ronic_resume);

static const struct pci_device_id ronic_pci_ids[] = {
	{ PCI_DEVICE(RONIC_PCI_VENDOR, RONIC_PCI_DEVICE) },
	{}
};
MODULE_DEVICE_TABLE(pci, ronic_pci_ids);

static struct pci_driver ronic_driver = {
	.name = KBUILD_MODNAME,
	.id_table = ronic_pci_ids,
	.probe = ronic_probe,
	.remove = ronic_remove,
	.shutdown = ronic_shutdown,
	.err_handler = &ronic_error_handlers,
	.driver.pm = pm_sleep_ptr(&ronic_pm_ops),
	.dev_groups = ronic_ordering_groups,
};

static int __init ronic_init(void)
{
	int err;

	ronic_debugfs_init();
	err = pci_register_driver(&ronic_driver);
	if (err)
		ronic_debugfs_exit();
	return err;
}
module_init(ronic_init);

static void __exit ronic_exit(void)
{
	pci_unregister_driver(&ronic_driver);
	ronic_debugfs_exit();
}
module_exit(ronic_exit);

MODULE_AUTHOR("The ronic authors");
MODULE_DESCRIPTION("Driver for the ronic emulated RDMA NIC");
MODULE_LICENSE("Dual BSD/GPL");
