# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# What the build scripts share: messages, privileges and cached steps.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
RONIC_CACHE=${RONIC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ronic}
RONIC_CACHE=$(realpath -m -- "${RONIC_CACHE/#\~\//"$HOME"/}")
export RONIC_CACHE

say()
{
	printf 'ronic: %s\n' "$*" >&2
}

die()
{
	say "$@"
	exit 1
}

# words FILE...: the words of a list file, one a line, without its comments.
words()
{
	sed 's/#.*//' "$@" | tr -s '[:space:]' '\n' | sed '/^$/d'
}

# key FILE...: a short hash of the inputs of a step, comments aside.
key()
{
	sed -E '/^\s*(#|$)/d' "$@" | sha256sum | cut -c1-10
}

# The Debian tree. Everything else that is cached was built by the tree's
# tools, so it lives inside, and goes when the tree goes.
TREE=$RONIC_CACHE/tree-$(key "$TOP"/scripts/steps/tree.{sh,packages})

# A prefix that runs one of the tree's programs on the host.
# shellcheck disable=SC2034 # for the scripts that source this
TREE_LOADER=("$TREE/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"
	--library-path "$TREE/usr/lib/x86_64-linux-gnu")

# as_root WHY COMMAND...
as_root()
{
	local why=$1

	shift
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo --preserve-env=http_proxy,https_proxy,no_proxy,TMPDIR \
			-p "[sudo] password for %p, to $why: " "$@"
	else
		die "root is needed to $why, and there is no sudo: run as root"
	fi
}

remove()
{
	[[ -e $1 ]] || return 0
	chmod -R u+rwX "$1" 2>/dev/null || true
	rm -rf --one-file-system "$1"
}

# Keep a long step visibly alive for as long as its shell is.
progress()
{
	local title=$1 log=$2 parent=$3 start=$SECONDS every=20

	[[ -t 2 ]] && every=1
	while read -rt "$every" || (($? > 128)); do
		kill -0 "$parent" 2>/dev/null || break
		if [[ -t 2 ]]; then
			printf '\r\e[K  %4ds  %.68s' $((SECONDS - start)) \
				"$(tail -n 1 "$log" | tr -cd '[:print:]')" >&2
		else
			say "$title: $((SECONDS - start)) s"
		fi
	done
	[[ ! -t 2 ]] || printf '\r\e[K' >&2
}

explain_failure()
{
	local title=$1 log=$2

	tail -n 25 "$log" >&2
	if grep -q 'No space left on device' "$log"; then
		say "the disk is full: free some, or point RONIC_CACHE and" \
			"TMPDIR at a disk with 4 GB"
	elif grep -qE 'NO_PUBKEY|Missing key' "$log"; then
		say "this host's Debian keys are too old: upgrade the package" \
			"debian-archive-keyring, or set RONIC_KEYRING"
	elif grep -qE 'Failed to fetch|(not resolve|failure resolving)' "$log"
	then
		say "the Debian archive is out of reach: check the network," \
			"set RONIC_MIRROR, or restore a saved RONIC_CACHE"
	fi
	die "failed: $title; the whole log is $log"
}

# cached DIR TITLE COMMAND...
#
# Unless DIR exists, run "COMMAND... DIR.part" and rename the result to DIR.
# DIR is therefore either whole or absent, however the step ends. Of several
# callers one runs the step and the others wait. The output goes to DIR.log.
cached()
{
	local dir=$1 title=$2

	shift 2
	[[ ! -d $dir ]] || return 0
	mkdir -p "${dir%/*}" || die "cannot write to the cache; set RONIC_CACHE"
	(
		# The step inherits the lock: one that outlives a killed caller
		# keeps the next caller out of DIR.part.
		if ! flock -n 9; then
			say "$title: waiting for another build"
			flock 9
		fi
		[[ ! -d $dir ]] || exit 0

		say "$title (log: $dir.log)"
		remove "$dir.part"
		mkdir "$dir.part" && : >"$dir.log" || exit
		self=$BASHPID status=0
		exec 8> >(progress "$title" "$dir.log" "$self" 9>&-)
		"$@" "$dir.part" </dev/null >>"$dir.log" 2>&1 8>&- || status=$?
		exec 8>&-
		wait $!
		((status == 0)) || explain_failure "$title" "$dir.log"
		mv -T "$dir.part" "$dir"
	) 9>"$dir.lock"
}
