// SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
/*
 * Frames from the wire: forged ones, and a real peer's after tampering.
 */
#include "tests/fuzz/guest.h"

void fuzz_one(void)
{
	static const struct action actions[] = {
		{ 44, forge_packet },
		{ 16, tamper_with_wire },
		{ 5, raw_frame },
		{ 24, post_send },
		{ 3, post_receive },
		{ 12, pass_time },
		{ 3, create_object },
		{ 3, destroy_object },
		{ 3, modify_qp },
		{ 4, connect_qps },
		{ 3, port_command },
		{ 1, arm_cq },
		{ 3, change_setting },
		{ 4, upset_host },
		{}
	};

	run_machine(actions);
}
