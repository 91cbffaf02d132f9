#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Run the tests of a finished build, and count their cases. "make help"
# describes T, PROFILE and SEED, which come from the environment. With the
# argument "interop", the tests are those of selftests/interop/.

set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP"

readonly LOGS=build/test-logs
readonly TIMEOUT=900 # seconds, for one program or one guest

passed=0 failed=0 skipped=0
failed_logs=()

# A test's name, without the decoration that its kind of file carries.
short_name()
{
	local name=${1##*[/:]}

	name=${name%.*}
	name=${name#test_}
	echo "${name%_test}"
}

# choose GROUP TEST...: add those that T asks for to the array GROUP.
choose()
{
	local -n chosen=$1
	local group=$1 test name want hit

	for test in "${@:2}"; do
		name=$(short_name "$test")
		names+=("$name")
		hit=$((${#wanted[@]} == 0))
		for want in "${wanted[@]}"; do
			case $(short_name "$want") in
			"$name" | "${name%%_*}" | "$group")
				hit=1 found[$want]=1
				;;
			esac
		done
		((hit == 0)) || chosen+=("$test")
	done
}

# run NAME COMMAND...
run()
{
	local name=$1 log=$LOGS/${1//\//-}.log start=$SECONDS status=0 p f s

	shift
	printf '%-28s' "$name"
	"$@" </dev/null >"$log" 2>&1 || status=$?
	read -r p f s < <(awk -v status="$status" -f scripts/tap.awk "$log" \
		2>"$LOGS/failures")
	printf '%5d ok %4d not ok %4d skip %5d s\n' "$p" "$f" "$s" \
		$((SECONDS - start))
	cat "$LOGS/failures"
	rm "$LOGS/failures"

	((f == 0)) || failed_logs+=("$log")
	passed=$((passed + p)) failed=$((failed + f)) skipped=$((skipped + s))
}

# timeout(1) takes COMMAND out of the terminal's process group, so that it can
# end all that COMMAND started. Ctrl-C therefore has to be passed on.
limited()
{
	local pid status=0

	timeout -k 10 "$TIMEOUT" "$@" &
	pid=$!
	trap 'kill "$pid"; wait; exit 130' INT TERM
	wait "$pid" || status=$?
	trap - INT TERM
	return "$status"
}

clear_logs()
{
	rm -rf "$LOGS"
	mkdir -p "$LOGS"
}

finish()
{
	((failed == 0)) || echo "The logs of the failures: ${failed_logs[*]}"
	echo "$passed passed, $failed failed, $skipped skipped"
	((failed == 0 && passed > 0))
}

# A guest for each family of cases.
run_interop()
{
	local chosen family cases

	chosen=$(selftests/interop/run.sh --list "${wanted[@]}")
	clear_logs
	for family in $(cut -d . -f 1 <<<"$chosen" | uniq); do
		mapfile -t cases < <(grep "^$family\." <<<"$chosen")
		PROFILE=${profiles[*]} run "interop/$family" limited \
			selftests/interop/run.sh "${cases[@]/%/.}"
	done
	finish
}

# Every guest that any test boots gets these.
choose_platform()
{
	local options=()

	[[ ${QEMU:-10.0} == 10.0 ]] ||
		options+=(--qemu "$TOP/build/qemu-$QEMU/qemu-system-x86_64")
	[[ -z ${KERNEL:-} ]] || options+=(--kernel "$KERNEL")
	[[ ${IOMMU:-0} == 0 ]] || options+=(--iommu)
	export RONIC_VM_OPTIONS=${options[*]@Q}
}

choose_platform
T=${T:-} PROFILE=${PROFILE:-}
IFS=', ' read -ra wanted <<<"${T,,}"
IFS=', ' read -ra profiles <<<"${PROFILE,,}"
for profile in "${profiles[@]}"; do
	[[ $profile =~ ^(inorder|typical|hostile)$ ]] ||
		die "PROFILE is inorder, typical or hostile, not '$profile'"
done

if [[ ${1:-} == interop ]]; then
	run_interop
	exit
fi

declare -A found
names=() unit=() host=() guest=()
if ((${#profiles[@]} == 0)); then
	profiles=(inorder typical hostile)
	choose unit qemu-device/tests/test_*.c
	for test in selftests/host/*.sh; do
		[[ $test == */lib.sh ]] || choose host "$test"
	done
fi
mapfile -t tests <build/selftests/kselftest-list.txt
choose guest "${tests[@]}"
for want in "${wanted[@]}"; do
	[[ ${found[$want]:-} ]] ||
		die "there is no ${PROFILE:+guest }test called '$want'; try:" \
			"$(printf '%s\n' "${names[@]}" | sort -u | xargs)"
done

clear_logs

# The sanitizers need /proc, which the tree lacks where nothing can be mounted.
native=(limited scripts/in-tree)
if ((${#unit[@]})) && ! scripts/in-tree test -d /proc/self; then
	native=(limited "${TREE_LOADER[@]}")
fi
for test in "${unit[@]}"; do
	run "unit/$(short_name "$test")" "${native[@]}" \
		"build/unit/$(basename "$test" .c)" --tap --keep-going
done

for test in "${host[@]}"; do
	run "host/$(short_name "$test")" limited "$test"
done

if ((${#guest[@]})); then
	options=()
	for test in "${guest[@]}"; do
		options+=(--test "$test")
	done
	for profile in "${profiles[@]}"; do
		run "guest/$profile" build/ronic-vm --profile "$profile" --nics 2 \
			${SEED:+--seed "$SEED"} --timeout "$TIMEOUT" -- \
			scripts/run-selftests.sh "${options[@]}"
	done
fi

finish
