#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# A cached step is run once, and is whole or absent however it ends.

# shellcheck source=/dev/null
. build/cache/sources/linux/tools/testing/selftests/kselftest/ktap_helpers.sh

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export RONIC_CACHE="$scratch/a cache, odd"
# shellcheck source=scripts/lib.sh
. scripts/lib.sh

# Steps. Each notes that it ran.

succeed()
{
	echo ran >>"$scratch/runs"
	echo whole >"$1/result"
}

# fail_with MESSAGE DIR
fail_with()
{
	echo half >"$2/debris"
	echo "$1"
	return 1
}

# Tells when it has started, and then waits to be told to go on.
dawdle()
{
	echo half >"$1/debris"
	echo "$BASHPID" >"$scratch/started"
	read -r <"$scratch/resume"
	succeed "$1"
}

ran_once()
{
	[[ $(<"$scratch/runs") == ran && $(<"$step/result") == whole ]]
}

# check NAME: run test_NAME on an empty cache.
check()
{
	rm -rf "${scratch:?}"/*
	mkfifo "$scratch"/{started,resume,messages}
	step=$RONIC_CACHE/step

	if "test_$1" 2>"$scratch/stderr"; then
		ktap_test_pass "$1"
	else
		sed 's/^/# /' "$scratch/stderr"
		ktap_test_fail "$1"
	fi
}

test_runs_once()
{
	cached "$step" title succeed && cached "$step" title succeed && ran_once
}

test_failure_is_shown_and_not_kept()
{
	! cached "$step" title fail_with "the cause" && [[ ! -e $step ]] &&
		grep -q "the cause" "$scratch/stderr" &&
		grep -qF "$step.log" "$scratch/stderr" &&
		cached "$step" title succeed && [[ ! -e $step/debris ]]
}

test_full_disk_is_named()
{
	! cached "$step" title fail_with "tar: x: No space left on device" &&
		grep -q "the disk is full" "$scratch/stderr"
}

test_no_network_is_named()
{
	! cached "$step" title fail_with "E: Failed to fetch InRelease" &&
		grep -q RONIC_MIRROR "$scratch/stderr"
}

test_survives_a_kill()
{
	local pid

	cached "$step" title dawdle &
	read -r pid <"$scratch/started"
	kill -KILL "$pid"
	wait
	[[ ! -e $step ]] && cached "$step" title succeed && ran_once &&
		[[ ! -e $step/debris ]]
}

test_second_caller_waits()
{
	local first second message

	cached "$step" title dawdle &
	first=$!
	read -r <"$scratch/started"
	cached "$step" title succeed 2>"$scratch/messages" &
	second=$!
	read -r message <"$scratch/messages"
	echo >"$scratch/resume"
	wait "$first" && wait "$second" && [[ $message == *waiting* ]] && ran_once
}

test_missing_file_is_made_again()
{
	cached "$step" title succeed && echo >"$step/other" &&
		rm "$step/result" "$scratch/runs" &&
		cached "$step" title succeed && ran_once &&
		grep -qF "damaged: $step/result " "$scratch/stderr"
}

test_truncated_file_is_made_again()
{
	cached "$step" title succeed && truncate -s 2 "$step/result" &&
		rm "$scratch/runs" && cached "$step" title succeed && ran_once
}

test_restored_copy_is_intact()
{
	cached "$step" title succeed && mkdir "$scratch/elsewhere" &&
		tar -cC "$RONIC_CACHE" . | tar -xmC "$scratch/elsewhere" &&
		rm -r "$RONIC_CACHE" && step=$scratch/elsewhere/step &&
		cached "$step" title succeed && ran_once
}

test_damaged_tree_is_named_and_kept()
{
	cached "$TREE" title succeed && rm "$TREE/result" &&
		! scripts/setup tree && [[ -d $TREE ]] &&
		grep -qF "remove $TREE" "$scratch/stderr"
}

test_unwritable_cache_is_named()
{
	: >"$RONIC_CACHE" && ! scripts/setup tree &&
		grep -q "set RONIC_CACHE" "$scratch/stderr"
}

test_key_follows_inputs()
{
	local one

	one=$(key <(echo gcc))
	[[ $one == "$(key <(printf '# why\n\ngcc\n'))" &&
	   $one != "$(key <(echo clang))" ]]
}

test_removal_spares_other_files()
{
	mkdir -p "$TREE/usr" "$RONIC_CACHE/tree-house" &&
		scripts/setup --remove &&
		[[ ! -e $TREE && -d $RONIC_CACHE/tree-house ]]
}

mapfile -t tests < <(compgen -A function test_)
ktap_print_header
ktap_set_plan "${#tests[@]}"
for test in "${tests[@]}"; do
	check "${test#test_}"
done
ktap_finished
