#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# RDMA between guests that all have ronic NICs.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

ktap_print_header
ktap_set_plan 3
ktap_test_result lossy_network in_guests --guests 2 \
	--fault loss=5% --fault duplicate=1% --fault reorder=1% -- wire -f lossy
ktap_test_result two_fabrics_each in_guests --guests 2 \
	--root-port default,default -- wire -F lossy
ktap_test_result eight_guests in_guests --guests 8 --cpus 1 --memory 384M -- \
	wire_mesh
ktap_finished
