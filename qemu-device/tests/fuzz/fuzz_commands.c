// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Registers and commands, while there is work in flight.
 */
#include "tests/fuzz/guest.h"

void fuzz_one(void)
{
	static const struct action actions[] = {
		{ 24, create_object },
		{ 12, destroy_object },
		{ 10, change_object },
		{ 12, modify_qp },
		{ 4, connect_qps },
		{ 12, small_command },
		{ 8, port_command },
		{ 10, raw_command },
		{ 4, access_register },
		{ 16, post_send },
		{ 2, arm_cq },
		{ 2, forge_packet },
		{ 6, pass_time },
		{ 3, change_setting },
		{ 3, upset_host },
		{}
	};

	run_machine(actions);
}
