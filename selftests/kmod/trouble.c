// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* A module that makes a guest's kernel warn, or oops. */
#include <linux/module.h>

static bool oops;
module_param(oops, bool, 0);

static int __init trouble_init(void)
{
	int *nowhere = NULL;

	if (oops)
		return READ_ONCE(*nowhere);
	WARN(1, "on purpose\n");
	return 0;
}
module_init(trouble_init);

MODULE_DESCRIPTION("Trouble for ronic-vm to report");
MODULE_LICENSE("Dual BSD/GPL");
