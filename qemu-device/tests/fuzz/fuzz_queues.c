// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Work requests, doorbells and the memory of the queues.
 */
#include "tests/fuzz/guest.h"

void fuzz_one(void)
{
	static const struct action actions[] = {
		{ 52, post_send },
		{ 6, post_receive },
		{ 8, scribble_on_memory },
		{ 6, ring_doorbell },
		{ 6, arm_cq },
		{ 2, poll_queues },
		{ 16, pass_time },
		{ 6, create_object },
		{ 3, destroy_object },
		{ 2, change_object },
		{ 4, modify_qp },
		{ 3, connect_qps },
		{ 2, small_command },
		{ 6, change_setting },
		{ 6, upset_host },
		{}
	};

	run_machine(actions);
}
