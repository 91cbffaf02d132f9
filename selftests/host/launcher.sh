#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What a command gets from ronic-vm, and what its guest looks like.

# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

vm --timeout 600 -- ./state.sh </dev/null
check_facts state.sh

vm --no-boot --with hello -- hello
check "--with works without a boot" said 'Hello, world!'
vm --no-boot -- hello
check "--with leaves other runs alone" ended 127

args=('' ' ' 'a  b' "'\"\\" '$HOME *' $'\n\r\t' $'\xff\x01' -- --help 'a,b' é
	"$(printf '%0100000d' 1)")
head -c 3M /dev/urandom >blob
export OUTSIDE=1 PASSED=$'a=b \n\xff'
vm --env PASSED --env SET='x y' --env UNSET --with hello -- bash -c '
	printf "%s\0" "$@" >args
	printf "%s|" "$PWD" "$PASSED" "$SET" "${UNSET-no}" "${OUTSIDE-no}" >env
	hello >hello
	cat
	printf error >&2
	sleep 1000 &
	exit 42' bash "${args[@]}" <blob
check "the status is the command's, though a child lives on" ended 42
check "arguments arrive byte for byte" cmp args <(printf '%s\0' "${args[@]}")
check "input and output do too" cmp out blob
check "errors stay apart, without noise" cmp err <(printf error)
check "the directory is the same, and only --env passes variables" \
	cmp env <(printf '%s|' "$PWD" "$PASSED" 'x y' no no)
check "--with adds a package" grep -q Hello hello

mkdir ../ro ../rw ../private
echo shared >../ro/file
vm --user --cpus 1 --memory 512M --share ../rw --share ../ro:ro -- \
	bash -c './user.sh | cat; kill -SEGV $$' </dev/null
check_facts user.sh
check "the host sees the guest's writes" cmp ../ro/file ../rw/file
check "a signal's status is 128 plus its number" ended 139
check "a core lands in the shared directory" grep -qaF 'kill -SEGV' core.bash.*

# script gives the launcher a terminal.
mkfifo keys
SHELL=/bin/sh VM=$VM script -qec \
	'stty rows 31 cols 99; stty -g >before; "$VM" --timeout 120; echo status $?
	stty -g >after' /dev/null <keys >typed 2>err &
exec 3>keys
echo 'tty; stty size; sh -c ": >asleep; exec sleep 1000"' >&3
await_file asleep $!
printf '\3' >&3
echo 'exit $(($? - 100))' >&3
wait
tr -d '\r' <typed | sed 's/\x1b\[[?0-9]*[a-z]//g' >out
check "without a command, there is a shell on a terminal" said /dev/pts/0 '31 99'
check "Ctrl-C interrupts its job, and its status is ours" said 'status 30'
check "the terminal is put back" cmp before after

finish
