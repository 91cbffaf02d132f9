#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# What "make install" leaves, and "make uninstall".

checkout=$PWD
cache=$(realpath build/tree/..)
# shellcheck source=selftests/host/launcher/lib.sh
. selftests/host/launcher/lib.sh

# The installed ronic is to find its own QEMU and kernel.
unset RONIC_VM_OPTIONS
export DESTDIR=$scratch/stage PREFIX="/a prefix, odd"
prefix=$DESTDIR$PREFIX

page_has_every_option()
{
	local option

	for option in $("$prefix/bin/$1" --help | grep -oE '^  --[a-z-]+'); do
		tr -d '\134' <"$prefix/share/man/man1/$1.1" |
			grep -q -- "^fB${option}f" || return
	done
	[[ -n $option ]]
}

# completes 'PROGRAM WORD...' 'CHOICE...'
completes()
{
	read -ra COMP_WORDS <<<"$1"
	COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
	_ronic "$prefix/bin/${COMP_WORDS[0]}" "${COMP_WORDS[-1]}"
	check "completes $1" test "${COMPREPLY[*]}" = "$2"
}

umask 077
try "$checkout/scripts/install"
umask 022
check "installs" ended 0
check "anybody can read it, and only the owner write" finds_nothing "$DESTDIR" \
	! -type l \( ! -perm -o=r -o -perm /go=w -o -perm -u=x ! -perm -o=x \)
check "it shadows no QEMU" finds_nothing "$prefix/bin" -name 'qemu*'

try "$prefix/bin/ronic-qemu" -device ronic,help
check "ronic-qemu has the device" grep -q hold-time out
for tool in ronic-vm ronic-trace; do
	try "$prefix/bin/$tool" --version
	check "$tool --version" said "$tool $(<"$checkout/VERSION")"
	check "$tool's page has every option" page_has_every_option "$tool"
done

# shellcheck source=scripts/completion.bash
. "$prefix/share/bash-completion/completions/ronic-vm"
completes "ronic-vm --cpus 1 --no-bo" --no-boot
completes "ronic-vm --profile h" hostile
completes "ronic-vm --accel =" "kvm tcg"
completes "ronic-vm -- ls --no-bo" ""
completes "ronic-trace --qp = 3 ex" export

# A workspace of our own, which is removed again.
id=test$RANDOM$RANDOM
echo "$id" >"$prefix/lib/ronic/checkout/id"
workspace=$(realpath "$checkout/build/tree")/opt/ronic/workspace-$id
trap 'rm -rf "$scratch" "$workspace"{,.*}' EXIT

export RONIC_CACHE=$cache
VM=$prefix/bin/ronic-vm
vm --no-boot -- gcc --version
check "the first use prepares the guest" ended 0 "preparing the guest"

truncate -s 100 "$workspace/build/guest/ronic.ko"
vm --print-qemu
check "a truncated module is made again" ended 0 "damaged" "preparing the guest"

# Where namespaces allow it: offline, read-only, without the checkout, and with
# the cache at another path.
mkdir "$scratch/a cache, moved"
alone=(bwrap --dev-bind / / --unshare-net
	--bind "$cache" "$scratch/a cache, moved" --tmpfs "$cache"
	--tmpfs "$checkout" --ro-bind "$prefix" "$prefix"
	--setenv RONIC_CACHE "$scratch/a cache, moved")
"${alone[@]}" test -x "$VM" 2>/dev/null || alone=()
try "${alone[@]}" "$VM" --timeout 120 -- ibv_devinfo
check "it boots${alone:+ without the checkout, offline, from a moved cache}" \
	grep -q PORT_ACTIVE out
check "a later use prepares nothing" test ! -s err

touch "$prefix/bin/other"
try "$checkout/scripts/install" --remove
check "uninstalling leaves other files" rm "$prefix/bin/other"
check "and none of ours" finds_nothing "$DESTDIR" ! -type d -o -name ronic

mkdir "$prefix/lib/ronic"
try "$checkout/scripts/install"
check "a directory that is not ours is left alone" ended 1 "not an installed"
PREFIX=here try "$checkout/scripts/install"
check "a relative prefix is refused" ended 1 "absolute"

finish
