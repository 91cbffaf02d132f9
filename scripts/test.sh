#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# test.sh [SUITE]: run the tests of a finished build: those of "make test", or
# of "make test-SUITE". "make help" describes the variables.

set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP"
# shellcheck source=scripts/test-runner.sh
. scripts/test-runner.sh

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
		[[ $test != */lib.sh ]] || continue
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

# choose_tests SCRIPT...: fill the arrays unit, host and guest.
choose_tests()
{
	local -A found=()
	local names=() tests want

	unit=() host=() guest=()
	if [[ -z $PROFILE ]]; then
		choose unit qemu-device/tests/test_*.c
		choose host "$@"
	fi
	mapfile -t tests <build/selftests/kselftest-list.txt
	choose guest "${tests[@]}"

	for want in "${wanted[@]}"; do
		[[ ${found[$want]:-} ]] ||
			die "there is no ${PROFILE:+guest }test called '$want'; try:" \
				"$(printf '%s\n' "${names[@]}" | sort -u | xargs)"
	done
}

# use_platform KERNEL QEMU: for every guest that the tests after it boot.
use_platform()
{
	local kernel=$1 options=()

	if [[ $kernel ]]; then
		[[ $(kernel_kind "$kernel") != own ]] ||
			kernel=$(realpath -m -- "$(expand_home "$kernel")")
		options+=(--kernel "$kernel")
	fi
	[[ ${2:-10.0} == 10.0 ]] ||
		options+=(--qemu "$TOP/build/qemu-$2/qemu-system-x86_64")
	[[ ${IOMMU:-0} == 0 ]] || options+=(--iommu)
	export RONIC_VM_OPTIONS=${options[*]@Q}
	export UBSAN_OPTIONS="halt_on_error=1 print_stacktrace=1
		suppressions=\"$TOP/selftests/host/qemu/ubsan.supp\""

	# Whatever has to be fetched or compiled for it is no test's time.
	[[ -z $1 ]] || build/ronic-vm --print-qemu >/dev/null
}

run_unit()
{
	local test native=(scripts/in-tree)

	((${#unit[@]})) || return 0
	# The sanitizers need /proc, which the tree lacks where nothing can be mounted.
	scripts/in-tree test -L /proc/self || native=("${TREE_LOADER[@]}")
	for test in "${unit[@]}"; do
		run "unit/$(short_name "$test")" "${native[@]}" \
			"build/unit/$(basename "$test" .c)" --tap --keep-going
	done
}

# run_host LABEL
run_host()
{
	local test

	for test in "${host[@]}"; do
		run "$1/$(short_name "$test")" "$test"
	done
}

# run_guest LABEL [WRAPPER...]: the kselftests, in a guest for each profile.
run_guest()
{
	local test profile options=()

	((${#guest[@]})) || return 0
	for test in "${guest[@]}"; do
		options+=(--test "$test")
	done
	for profile in "${profiles[@]}"; do
		run "$1/$profile" build/ronic-vm --profile "$profile" --nics 2 \
			${SEED:+--seed "$SEED"} -- \
			"${@:2}" scripts/run-selftests.sh "${options[@]}"
	done
}

suite_default()
{
	choose_tests selftests/host/*.sh
	use_platform "$KERNEL" "$QEMU"
	run_unit
	run_host host
	run_guest guest
}

# A guest for each family of cases.
suite_interop()
{
	local chosen family cases

	chosen=$(selftests/interop/run.sh --list "${wanted[@]}")
	use_platform "$KERNEL" "$QEMU"
	for family in $(cut -d . -f 1 <<<"$chosen" | uniq); do
		mapfile -t cases < <(grep "^$family\." <<<"$chosen")
		run "interop/$family" env PROFILE="${PROFILE:+${profiles[*]}}" \
			selftests/interop/run.sh "${cases[@]/%/.}"
		await_all
	done
}

suite_debug()
{
	# This kernel is many times slower, so one profile has to do.
	[[ $PROFILE ]] || profiles=(hostile)
	choose_tests selftests/debug/*.sh
	use_platform debug "$QEMU"
	run_guest guest scripts/leak-check
	run_host debug
}

# Of the host's tests, those that take the glue down paths of their own.
suite_sanitized()
{
	choose_tests selftests/host/{qemu_*,trace,wire_rxe}.sh
	use_platform "$KERNEL" sanitized
	run_guest guest
	run_host host
}

suite_deb()
{
	run deb/packages selftests/deb/packages.sh
}

# The newest pair runs all that "make test" runs on the oldest. The kselftests
# run on all four.
suite_matrix()
{
	local kernel qemu

	choose_tests selftests/host/*.sh
	for kernel in 6.12 7.3; do
		for qemu in 10.0 11.1; do
			use_platform "$kernel" "$qemu"
			run_guest "$kernel+$qemu/guest"
		done
	done
	run_host "$kernel+$qemu/host"
}

T=${T:-} PROFILE=${PROFILE:-} KERNEL=${KERNEL:-} QEMU=${QEMU:-}
IFS=', ' read -ra wanted <<<"${T,,}"
IFS=', ' read -ra profiles <<<"${PROFILE,,}"
((${#profiles[@]})) || profiles=(inorder typical hostile)
for profile in "${profiles[@]}"; do
	[[ $profile =~ ^(inorder|typical|hostile)$ ]] ||
		die "PROFILE is inorder, typical or hostile, not '$profile'"
done

keep_privileges
begin_run
"suite_${1:-default}"
finish_run
