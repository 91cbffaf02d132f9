// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Takes the place of the provider's device.c, as if that were older.
 */
#include "abi/ronic-abi.h"

#undef RONIC_UVERBS_ABI_VERSION
#define RONIC_UVERBS_ABI_VERSION 0

#include "../../../userspace/provider/device.c"
