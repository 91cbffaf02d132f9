#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# lint.sh [PATH...]: check these files and directories, or all the source.
# Runs in the Debian tree.

set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP"

linux=$(step_path sources)/linux
qemu=$(step_path qemu-source@10.0)/qemu

# The kernel's rules that make no sense outside the kernel.
USER_SPACE_IGNORES=(
	# They ask for a helper that only the kernel has.
	ARRAY_SIZE BIT_MACRO PREFER_KERNEL_TYPES
	PREFER_DEFINED_ATTRIBUTE_MACRO PREFER_FALLTHROUGH
	PREFER_ETHER_ADDR_COPY PREFER_ETHER_ADDR_EQUAL
	STRCPY STRLCPY STRNCPY SSCANF_TO_KSTRTO
	# Libraries name their own types: GString, PRIx64.
	CAMELCASE
	# The verbs return positive error numbers.
	USE_NEGATIVE_ERRNO
)

# checkpatch learns mixed-case names from a kernel's include/, and caches them
# in its working directory. Give it one of its own, with the cache filled in.
prepare_checkpatch()
{
	mkdir -p "$work/root/include"
	ln -s "$PWD"/* "$work/root"
	echo _Static_assert >"$work/root/.checkpatch-camelcase.date.0"
	# It also has to be told which names are types: GLib's, and stdio's.
	printf '%s\n' 'G[A-Z][a-z]\w*' FILE >"$work/types"
}

# Pass on checkpatch's findings, and fail if there are any; but
# "g_autoptr(GError) err" is no cast.
report()
{
	local file line text status=0

	while IFS=: read -r file line text; do
		if [[ $text == *'after a cast' ]] &&
			sed -n "${line}p" "$file" | grep -qE '\bg_auto(ptr)?\('; then
			continue
		fi
		echo "$file:$line:$text"
		status=1
	done
	return "$status"
}

# Without a tree, checkpatch does not judge SPDX tags; check_tags does.
checkpatch()
{
	env -C "$work/root" xargs -r -d '\n' -n 4 -P "$(nproc)" \
		perl "$linux/scripts/checkpatch.pl" --no-tree --root=. \
		--strict --terse --no-summary --show-types \
		--typedefsfile="$work/types" --file "$@" 2>&1 | report
}

check_kernel_c()
{
	grep -E '^(driver|selftests/kmod)/(.*\.[ch]|Kconfig)$' "$list" | checkpatch
}

check_user_c()
{
	grep -E '\.[ch]$' "$list" |
		grep -vE '^(driver|selftests/kmod|qemu-device/qemu)/' |
		checkpatch --ignore "$(IFS=,; echo "${USER_SPACE_IGNORES[*]}")"
}

check_qemu_c()
{
	grep -E '^qemu-device/qemu/(.*\.[ch]|trace-events)$' "$list" |
		xargs -r -d '\n' perl "$qemu/scripts/checkpatch.pl" \
			--no-tree --terse --no-summary --strict --quiet --file
}

check_shell()
{
	local file

	while read -r file; do
		if [[ $file == *.sh ]] || head -n 1 "$file" | grep -qE '^#!.*sh$'
		then
			echo "$file"
		fi
	done <"$list" | xargs -r -d '\n' shellcheck --external-sources \
		--source-path=SCRIPTDIR --format=gcc
}

check_sparse()
{
	grep -qE '^driver/.*\.[ch]$' "$list" || return 0
	make -k -f scripts/mk/build.mk -j"$(nproc)" sparse
}

check_tags()
{
	local either='GPL-2\.0-or-later OR BSD-2-Clause'
	local uapi='\(GPL-2\.0-or-later WITH Linux-syscall-note\) OR BSD-2-Clause'
	local file allowed status=0

	while read -r file; do
		case $file in
		LICENSES/*) continue ;;
		# These have no room for a comment.
		VERSION | debian/changelog | debian/copyright | debian/source/*) continue ;;
		qemu-device/qemu/*) allowed='GPL-2\.0-or-later' ;;
		driver/*) allowed="$either|$uapi" ;;
		selftests/*) allowed="$either|GPL-2\.0-only" ;;
		*) allowed=$either ;;
		esac
		head -n 15 "$file" | grep -qE \
			"SPDX-License-Identifier: \(?($allowed)\)?( \*/| -->)?$" &&
			continue
		echo "$file:1: its SPDX tag must be ${allowed//\\/}"
		status=1
	done <"$list"
	return "$status"
}

(($#)) || set -- .ci .gitignore COPYING Kbuild Kconfig Makefile ./*.md ./*/
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prepare_checkpatch

list=$work/files
for path; do
	path=$(realpath -m --relative-base=. -- "$path")
	[[ -e $path ]] || { echo "lint: there is no $path" >&2; exit 2; }
	[[ $path == build ]] || find "$path" -type f ! -name '*~' ! -name '.*.sw?'
done >"$list"

# A check that finds no file of its kind has nothing to complain of.
set +o pipefail
status=0
check_tags || status=1
check_shell || status=1
check_qemu_c || status=1
check_kernel_c || status=1
check_user_c || status=1
check_sparse || status=1
((status)) || echo "lint: clean, $(wc -l <"$list") checked"
exit "$status"
