#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# rdma-core's own tests, all but those of other vendors' hardware, pass under
# "typical" and "hostile" (or the profiles given as arguments), and
# skip only what ronic says it lacks.

readonly MIN_PASSED=110

# The tests that may skip. Soft-RoCE skips each of them too.
readonly MAY_SKIP=(
	'*_xrc_*'				# XRC
	'test_device.DMTest.*' 'test_device.SharedDMTest.*'
	'test_mr.DeviceMemory*'			# device memory
	'test_mr.DmaBuf*'			# dma-buf, which needs a GPU
	'test_odp.*'				# on-demand paging
	'test_tag_matching.*'			# tag matching
	'test_qp.*_raw_qp' 'test_qp.*_raw_qp_*_attr'
	'test_flow.*' 'test_rss_traffic.*'	# raw packet QPs
)

# It shrinks a CQ to one entry with six sends in flight, and relies on their
# having completed by then. If they complete later, they overflow the CQ.
readonly RACY=test_cq.CQTest.test_resize_cq

# unpack DIR: natively, as an emulated CPU takes seconds to compile the tests.
#
# A skipped test can leave objects that pyverbs later destroys through a closed
# context, which may crash it. So the garbage collector is off, and a crash at
# exit, after the last result, does not count.
unpack()
{
	cd "$1" && cp -r /usr/share/doc/rdma-core/tests . && cd tests &&
		rm test_{mlx5,efa,cuda}* && gunzip ./*.gz &&
		sed -i '1a import gc; gc.disable()' run_tests.py &&
		python3 -m compileall -q .
}

# run_tests DIR PROFILE...: in the guest.
run_tests()
{
	local profile

	echo 8 >/proc/sys/vm/nr_hugepages
	ulimit -c 0
	cd "$1/tests" || return
	for profile in "${@:2}"; do
		ronic-ctl set "profile=$profile" || return
		echo "@profile $profile"
		python3 run_tests.py -v --dev ronic0 2>&1 || true
	done
}

# results PROFILE: turn that output into lines of "NAME ok|skipped|failed". A run
# that stops early, or whose count differs from ours, is a failure of "run".
results()
{
	awk -v profile="$1" '
	BEGIN { ran = -1 }
	$1 == "@profile" { ours = $2 == profile }
	!ours { next }
	/^test_[^ ]* \(tests\./ {
		test = $2
		gsub(/^\(tests\.|\)$/, "", test)
	}
	test && match($0, /(^|\.\.\. )(ok$|skipped |FAIL$|ERROR$)/) {
		word = substr($0, RSTART, RLENGTH)
		print test, word ~ /ok/ ? "ok" : word ~ /skipped/ ? "skipped" : "failed"
		test = ""; seen++
	}
	/^Ran [0-9]+ tests? in / { ran = $2 }
	END {
		if (test)
			print test, "failed"
		if (ran != seen)
			print "run", "failed"
	}'
}

may_skip()
{
	local pattern

	for pattern in "${MAY_SKIP[@]}"; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $1 != $pattern ]] || return 0
	done
	return 1
}

judge_profile()
{
	local profile=$1 name result passed=0

	while read -r name result; do
		if [[ $result == ok ]]; then
			ktap_test_pass "$profile $name"
			passed=$((passed + 1))
		elif [[ $result == skipped ]] && may_skip "$name"; then
			ktap_test_skip "$profile $name"
		elif [[ $result == failed && $profile == hostile && $name == "$RACY" ]]; then
			ktap_test_skip "$profile $name lost its race"
		else
			ktap_test_fail "$profile $name $result"
		fi
	done < <(results "$profile" <<<"$log")

	ktap_print_msg "$profile: $passed passed"
	ktap_test_result "$profile enough passed" test "$passed" -ge "$MIN_PASSED"
}

# inside [OPTION...] -- "$0" --call FUNCTION [ARG...]
inside()
{
	build/ronic-vm --share "$dir" --timeout 800 "$@" 2>&1
}

if [[ $1 == --call ]]; then
	"${@:2}"
	exit
fi

# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh

ktap_print_header
(($#)) || set -- typical hostile
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
log=$(inside --no-boot -- "$0" --call unpack "$dir" &&
	inside ${SEED:+--seed "$SEED"} -- "$0" --call run_tests "$dir" "$@")
ktap_test_result "the guest ends well" test $? = 0
for profile; do
	judge_profile "$profile"
done
((KTAP_CNT_FAIL == 0)) || awk '{ print "# | " $0 }' <<<"$log"
ktap_set_plan $((KTAP_TESTNO - 1))
ktap_print_totals
((KTAP_CNT_FAIL == 0))
