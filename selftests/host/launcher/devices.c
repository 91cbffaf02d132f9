// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/* Lists the RDMA devices; something to compile against the guest's libraries. */
#include <infiniband/verbs.h>
#include <stdio.h>

int main(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);

	while (list && *list)
		puts(ibv_get_device_name(*list++));
	return 0;
}
