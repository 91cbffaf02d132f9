#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Run the fuzzers of a finished build, each on its corpus. "make help" describes
# F, DURATION and JOBS, which come from the environment.

set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP"

# fuzz NAME
fuzz()
{
	local corpus=build/fuzz/corpus/$1 log=build/fuzz/$1.log finding runs

	mkdir -p "$corpus"
	echo "$1: running for $seconds s (log: $log)"
	if scripts/fuzzer "$1" "$corpus" "-max_total_time=$seconds" >"$log" 2>&1
	then
		runs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")
		echo "$1: nothing found in $runs executions"
		return
	fi

	grep -vE '^(#[0-9]|INFO:|stat::)' "$log" | head -n 20 || true
	finding=$(sed -n 's/.*Test unit written to //p' "$log")
	echo "$1: failed${finding:+; to repeat it: scripts/fuzzer $1 $finding}"
	return 1
}

# Wait for one of them to end.
reap()
{
	wait -n || status=1
	running=$((running - 1))
}

[[ ${DURATION:=15m} =~ ^\ *([1-9][0-9]{0,5})\ *([smhSMH])\ *$ ]] ||
	die "DURATION is a time such as 30s, 15m or 2h, not '$DURATION'"
case ${BASH_REMATCH[2],} in
s) seconds=${BASH_REMATCH[1]} ;;
m) seconds=$((BASH_REMATCH[1] * 60)) ;;
h) seconds=$((BASH_REMATCH[1] * 3600)) ;;
esac

all=$(scripts/fuzzer --list | xargs)
F=${F:-$all}
IFS=', ' read -ra chosen <<<"${F,,}"
for name in "${chosen[@]}"; do
	[[ " $all " == *" $name "* ]] ||
		die "there is no fuzzer called '$name'; try: $all"
done

status=0 running=0
for name in "${chosen[@]}"; do
	((running < ${JOBS:-1})) || reap
	fuzz "$name" &
	running=$((running + 1))
done
while ((running)); do
	reap
done
exit "$status"
