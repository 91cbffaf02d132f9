// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The kernel's half of the selftests. Each case is a file in debugfs: writing
 * the name of an RDMA device to it runs the case on that device. If the write
 * fails, the file "failure" says why.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/pci.h>

#include "selftest.h"

static struct dentry *directory;
static char failure[256];
static struct debugfs_blob_wrapper failure_blob = { .data = failure };

/* Held while a case runs, so that its device cannot go away. */
static DEFINE_MUTEX(devices_lock);
static DEFINE_XARRAY(devices);

bool check_at(bool ok, const char *file, int line, const char *text)
{
	if (!ok && !failure_blob.size)
		failure_blob.size = scnprintf(failure, sizeof(failure),
					      "%s:%d: %s\n", file, line, text);
	return ok;
}

/* What the quirks in drivers/pci/quirks.c would do if they ran. */
static int flag_root_port(struct test *test)
{
	struct device *parent = test->device->dev.parent;
	struct pci_dev *root;

	if (!holds(parent && dev_is_pci(parent)))
		return -ENODEV;
	root = pcie_find_root_port(to_pci_dev(parent));
	if (!holds(root))
		return -ENODEV;
	root->dev_flags |= PCI_DEV_FLAGS_NO_RELAXED_ORDERING;
	return 0;
}

static const struct test_case pci_cases[] = {
	{ "flag_root_port", flag_root_port },
	{}
};

static int run_case(const struct test_case *test_case, struct ib_device *device)
{
	struct test test = { .device = device, .pd = ib_alloc_pd(device, 0) };
	int err;

	if (IS_ERR(test.pd))
		return PTR_ERR(test.pd);

	err = test_case->run(&test);

	for (int i = 0; i < MAX_LOOPS; i++)
		if (test.loop[i].qp)
			ib_destroy_qp(test.loop[i].qp);
	if (test.release_cq)
		test.release_cq(test.cq);
	ib_dealloc_pd(test.pd);
	return err ?: failure_blob.size ? -EIO : 0;
}

static ssize_t case_write(struct file *file, const char __user *buf,
			  size_t count, loff_t *pos)
{
	char name[IB_DEVICE_NAME_MAX] = {};
	struct ib_device *device;
	unsigned long index;

	if (count >= sizeof(name))
		return -EINVAL;
	if (copy_from_user(name, buf, count))
		return -EFAULT;

	guard(mutex)(&devices_lock);
	failure_blob.size = 0;
	xa_for_each(&devices, index, device)
		if (sysfs_streq(name, dev_name(&device->dev)))
			return run_case(file->private_data, device) ?: (ssize_t)count;
	return -ENODEV;
}

static const struct file_operations case_fops = {
	.owner = THIS_MODULE,
	.open = simple_open,
	.write = case_write,
};

static int selftest_add(struct ib_device *device)
{
	guard(mutex)(&devices_lock);
	return xa_insert(&devices, device->index, device, GFP_KERNEL);
}

static void selftest_remove(struct ib_device *device, void *data)
{
	guard(mutex)(&devices_lock);
	xa_erase(&devices, device->index);
}

static struct ib_client selftest_client = {
	.name = KBUILD_MODNAME,
	.add = selftest_add,
	.remove = selftest_remove,
};

static void create_files(const struct test_case *test_case)
{
	for (; test_case->name; test_case++)
		debugfs_create_file(test_case->name, 0200, directory,
				    (void *)test_case, &case_fops);
}

static int __init selftest_init(void)
{
	int err = ib_register_client(&selftest_client);

	if (err)
		return err;

	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_blob("failure", 0400, directory, &failure_blob);
	create_files(cq_cases);
	create_files(object_cases);
	create_files(pci_cases);
	return 0;
}
module_init(selftest_init);

static void __exit selftest_exit(void)
{
	debugfs_remove(directory);
	ib_unregister_client(&selftest_client);
}
module_exit(selftest_exit);

MODULE_DESCRIPTION("Kernel consumer for the ronic selftests");
MODULE_LICENSE("Dual BSD/GPL");
