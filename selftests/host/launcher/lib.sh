# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# What the launcher's tests share. They run in a scratch directory whose name
# needs quoting everywhere, and assert several things about each boot.

# shellcheck source=/dev/null
. build/selftests/kselftest/ktap_helpers.sh

VM=$PWD/build/ronic-vm
HERE=$PWD/selftests/host/launcher

scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/it's a dir, too"
cd "$scratch/it's a dir, too" || exit
cp -r "$HERE"/* .
ktap_print_header

# try COMMAND...: leaves $status, and the files out and err.
try()
{
	status=0
	"$@" >out 2>err || status=$?
}

finds_nothing()
{
	find "$@" >out 2>err && [[ ! -s out ]]
}

vm()
{
	try "$VM" --timeout 120 "$@"
}

# vm_aside NAME ARG...: start a run that mostly waits, and go on meanwhile.
declare -A aside
vm_aside()
{
	"$VM" --timeout 120 "${@:2}" >"$1.out" 2>"$1.err" &
	aside[$1]=$!
}

# vm_collect NAME: wait for that run, and leave what vm would have.
vm_collect()
{
	status=0
	wait "${aside[$1]}" || status=$?
	mv "$1.out" out
	mv "$1.err" err
}

# The QEMU that guests run on, quoted for a shell.
qemu_program()
{
	local line

	line=$("$VM" --print-qemu)
	echo "${line%% -name *}"
}

# await_file FILE PID: until the one exists or the other has ended.
await_file()
{
	while [[ ! -e $1 ]] && kill -0 "$2" 2>/dev/null; do
		sleep 0.1
	done
}

# check NAME COMMAND...
check()
{
	if "${@:2}"; then
		ktap_test_pass "$1"
	else
		echo "# failed: ${*:2}; the status was $status"
		tail -c 1500 out err | cat -v | sed 's/^/# /'
		ktap_test_fail "$1"
	fi
}

# ended STATUS [TEXT...]: the last run did so, with each TEXT among its errors.
ended()
{
	local text

	((status == $1)) || return
	for text in "${@:2}"; do
		grep -qF -- "$text" err || return
	done
}

# said LINE...: the last run printed each.
said()
{
	local line

	for line; do
		grep -qxF -- "$line" out || return
	done
}

# check_facts FILE: a case for each fact that a guest script looked into.
check_facts()
{
	local verdict name

	check "$1 ran to its end" said "end of $1"
	while read -r verdict name; do
		check "$name" test "$verdict" = true
	done < <(grep -aE '^(true|false) ' out)
}

finish()
{
	ktap_set_plan $((KTAP_TESTNO - 1))
	ktap_finished
}
