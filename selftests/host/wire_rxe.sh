#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Other people's RoCE v2 code agrees with ronic's: rxe talks to it, and tshark
# reads what it sent.

# shellcheck source=selftests/host/lib.sh
. selftests/host/lib.sh

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT

# RC, UC and UD, from the InfiniBand specification.
readonly OPCODES=({0..20} 22 23 28 29 {32..43} 100 101)

# A line for each of ronic's RoCE frames: its opcode, and tshark's complaints.
# RoCE v2 leaves the UDP checksum 0, in IPv6 too; and tshark is not to guess
# that a few bytes of payload are a broken RPC.
dissect()
{
	[[ -s $dir/pcap.0 ]] || return
	build/ronic-vm --with tshark --share "$dir" --no-boot -- \
		tshark -n -r "$dir/pcap.0" \
		-o ip.check_checksum:TRUE -o udp.ignore_ipv6_zero_checksum:TRUE \
		--disable-protocol rpcordma \
		-Y 'eth.src == 52:54:00:00:02:01 && udp.dstport == 4791' \
		-T fields -e infiniband.bth.opcode -e _ws.malformed \
		-e _ws.expert.message >"$dir/frames" &&
		ktap_print_msg "$(wc -l <"$dir/frames") frames"
}

has_every_opcode()
{
	diff <(printf '%s\n' "${OPCODES[@]}") <(cut -f1 "$dir/frames" | sort -nu)
}

has_no_complaint()
{
	[[ -s $dir/frames ]] && ! grep -vEm10 '^[0-9]+\s*$' "$dir/frames"
}

ktap_print_header
ktap_set_plan 4
ktap_test_result rxe in_guests --guests 2 --rxe-guest 1 --pcap "$dir/pcap" -- \
	wire_rxe
ktap_test_result tshark_reads_the_capture dissect
ktap_test_result every_opcode has_every_opcode
ktap_test_result nothing_malformed has_no_complaint
ktap_finished
