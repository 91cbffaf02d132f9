// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Which devices are ours, and whether their driver speaks our ABI.
 */
#include <stdio.h>

#include "ronic.h"

/* libibverbs would hide the device, and not say which side is out of date. */
int ronic_check_abi(struct ibv_device *device)
{
	u32 version = verbs_get_device(device)->sysfs->abi_ver;

	if (version == RONIC_UVERBS_ABI_VERSION)
		return 0;

	fprintf(stderr,
		"libronic: %s: the kernel driver has ABI version %u and the provider %u: update the %s\n",
		device->name, version, RONIC_UVERBS_ABI_VERSION,
		version > RONIC_UVERBS_ABI_VERSION ? "provider" : "driver");
	return EPROTONOSUPPORT;
}

static struct verbs_device *ronic_alloc_device(struct verbs_sysfs_dev *sysfs)
{
	return calloc(1, sizeof(struct verbs_device));
}

static void ronic_free_device(struct verbs_device *device)
{
	free(device);
}

/* A driver outside the kernel's tree has no driver ID to match. */
static const struct verbs_match_ent ronic_ids[] = {
	VERBS_PCI_MATCH(RONIC_PCI_VENDOR, RONIC_PCI_DEVICE, NULL),
	{}
};

static const struct verbs_device_ops ronic_device_ops = {
	.name = "ronic",
	.match_min_abi_version = 0,
	.match_max_abi_version = UINT32_MAX,
	.match_table = ronic_ids,
	.alloc_context = ronic_alloc_context,
	.import_context = ronic_import_context,
	.alloc_device = ronic_alloc_device,
	.uninit_device = ronic_free_device,
};

PROVIDER_DRIVER(ronic, ronic_device_ops);
