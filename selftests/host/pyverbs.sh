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

# In the guest. A skipped test can leave objects that pyverbs later destroys
# through a closed context, which may crash it. So each module gets a process,
# and each test of test_flow, where that happens before the end.
run_modules()
{
	local module modules

	echo 8 >/proc/sys/vm/nr_hugepages
	ulimit -c 0
	cp -r /usr/share/doc/rdma-core/tests /tmp/tests && cd /tmp/tests || return
	rm test_{mlx5,efa,cuda}*
	gunzip ./*.gz
	mapfile -t modules < <(
		printf '%s\n' test_*.py | sed '/^test_flow/d; s/\.py$//'
		sed -En 's/^ *def (test_\w+).*/test_flow.FlowTest.\1/p' test_flow.py
	)
	for module in "${modules[@]}"; do
		echo "@module $module"
		python3 run_tests.py -v --dev ronic0 "$module" 2>&1
	done
}

# Turn that output into lines of "NAME ok|skipped|failed". A module that stops
# early, or whose count differs from ours, is a failure under its own name.
results()
{
	awk '
	function end_module() {
		if (test)
			print test, "failed"
		if (module && ran != seen)
			print module, "failed"
	}
	$1 == "@module" {
		end_module()
		module = $2; test = ""; seen = 0; ran = -1
	}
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
	END { end_module() }'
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

run_profile()
{
	local profile=$1 log status name result passed=0 failed=$KTAP_CNT_FAIL

	log=$(build/ronic-vm --profile "$profile" ${SEED:+--seed "$SEED"} \
		--timeout 400 -- "$0" --in-guest 2>&1)
	status=$?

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
	done < <(results <<<"$log")

	ktap_print_msg "$profile: $passed passed; the guest's exit status was $status"
	ktap_test_result "$profile guest ends well" test "$status" = 0
	ktap_test_result "$profile enough passed" test "$passed" -ge "$MIN_PASSED"
	((KTAP_CNT_FAIL == failed)) || awk '{ print "# | " $0 }' <<<"$log"
}

if [[ $1 == --in-guest ]]; then
	run_modules
	exit 0
fi

# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh

ktap_print_header
(($#)) || set -- typical hostile
for profile; do
	run_profile "$profile"
done
ktap_set_plan $((KTAP_TESTNO - 1))
ktap_print_totals
((KTAP_CNT_FAIL == 0))
