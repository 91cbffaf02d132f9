// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * The device's settings, as files in ronic/NAME/settings of debugfs.
 */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "cmd.h"

/* Ends the listing, should a device never run out of settings. */
#define RONIC_MAX_SETTINGS	256

struct ronic_setting {
	struct ronic_dev *dev;
	u32 index;
	char name[sizeof_field(struct ronic_setting_text, name)];
};

static struct dentry *ronic_debugfs_root;

static int ronic_setting_show(struct seq_file *seq, void *unused)
{
	const struct ronic_setting *setting = seq->private;
	struct ronic_setting_text text;
	int err;

	err = ronic_cmd_get_setting(setting->dev, setting->index, &text);
	if (!err)
		seq_printf(seq, "%s\n", text.value);
	return err;
}

/* Each write is one whole value. White space around it is dropped. */
static ssize_t ronic_setting_write(struct file *file, const char __user *buf,
				   size_t count, loff_t *pos)
{
	const struct ronic_setting *setting = file_inode(file)->i_private;
	struct ronic_setting_text text = {};
	char value[sizeof(text.value) + 1];
	int err;

	if (count >= sizeof(value))
		return -E2BIG;
	if (copy_from_user(value, buf, count))
		return -EFAULT;
	value[count] = '\0';
	if (strlen(value) != count)
		return -EINVAL;

	strscpy(text.name, setting->name);
	if (strscpy(text.value, strim(value)) < 0)
		return -E2BIG;

	err = ronic_cmd_set_setting(setting->dev, &text);
	return err ? err : (ssize_t)count;
}
DEFINE_SHOW_STORE_ATTRIBUTE(ronic_setting);

/* Without guest control the device denies the first query: no files then. */
void ronic_debugfs_add(struct ronic_dev *dev)
{
	struct ronic_setting_text text;
	struct ronic_setting *setting;
	struct dentry *dir = NULL;
	u32 i;

	dev->debugfs = debugfs_create_dir(dev->name, ronic_debugfs_root);

	for (i = 0; i < RONIC_MAX_SETTINGS; i++) {
		if (ronic_cmd_get_setting(dev, i, &text))
			return;

		setting = devm_kzalloc(&dev->pdev->dev, sizeof(*setting),
				       GFP_KERNEL);
		if (!setting)
			return;

		setting->dev = dev;
		setting->index = i;
		strscpy(setting->name, text.name);
		if (!dir)
			dir = debugfs_create_dir("settings", dev->debugfs);
		debugfs_create_file(setting->name, 0600, dir, setting,
				    &ronic_setting_fops);
	}
}

void ronic_debugfs_remove(struct ronic_dev *dev)
{
	debugfs_remove(dev->debugfs);
}

void ronic_debugfs_init(void)
{
	ronic_debugfs_root = debugfs_create_dir(KBUILD_MODNAME, NULL);
}

void ronic_debugfs_exit(void)
{
	debugfs_remove(ronic_debugfs_root);
}
