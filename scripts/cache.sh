# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# Cached steps. The result of one is a directory DIR, and beside it are
#
#   DIR.files  the sizes and names of its files, to tell damage by
#   DIR.log    what the step printed
#   DIR.lock   held while the step runs, in DIR.part

# key FILE...: a short hash of the inputs of a step, comments aside.
key()
{
	sed -E '/^\s*(#|$)/d' "$@" | sha256sum | cut -c1-10
}

# free_mib DIR
free_mib()
{
	df -BM --output=avail -- "$1" | tr -cd 0-9
}

# need_writable DIR
need_writable()
{
	if ! mkdir -p "$1" || [[ ! -w $1 ]]; then
		die "cannot write to $1; set RONIC_CACHE to a directory of your own"
	fi
}

# inventory DIR PATH...: the files at or below these paths in DIR. It has no
# times, owners or modes, as a restored cache may have others.
inventory()
{
	env -C "$1" find "${@:2}" ! -type d -printf '%s %p\0'
}

# intact DIR: fail, and name a file, if one is missing or has another size.
intact()
{
	local file

	[[ -s $1.files ]] || return 0
	file=$(cut -zd ' ' -f 2- "$1.files" |
		inventory "$1" -files0-from - -maxdepth 0 2>/dev/null |
		LC_ALL=C comm -z -13 --nocheck-order - "$1.files" |
		sed -zn '1s,^[0-9]* \(\./\)\?,,p' | tr -d '\0') || true
	[[ -n $file ]] || return 0
	say "the cache is damaged: $1/$file is missing or has changed"
	return 1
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

# explain_failure TITLE LOG [DEBRIS]: die, with the cause if it is a common one.
explain_failure()
{
	local title=$1 log=$2

	tail -n 25 "$log" >&2
	# A full disk has no room for the message that says so.
	if grep -qsE 'No space left on device|Disk quota exceeded' "$log" ||
		(($(free_mib "${log%/*}") < 2)); then
		remove "${3:-}"
		say "the disk is full: free some, or point RONIC_CACHE and" \
			"TMPDIR at a disk with 4 GB"
	elif grep -qsE 'NO_PUBKEY|Missing key' "$log"; then
		say "this host's Debian keys are too old: upgrade the package" \
			"debian-archive-keyring, or set RONIC_KEYRING"
	elif grep -qsE 'Failed to fetch|not resolve|failure resolving' "$log"
	then
		say "the Debian archive is out of reach: check the network," \
			"set RONIC_MIRROR, or restore a saved RONIC_CACHE"
	fi
	die "failed: $title; the whole log is $log"
}

# run_logged DIR TITLE COMMAND...
run_logged()
{
	local self=$BASHPID status=0

	exec 8> >(progress "$2" "$1.log" "$self" 9>&-)
	"${@:3}" "$1.part" </dev/null >>"$1.log" 2>&1 8>&- || status=$?
	exec 8>&-
	wait $!
	return "$status"
}

# cached [--watch 'PATH...'] DIR TITLE COMMAND...
#
# Unless DIR is intact, run "COMMAND... DIR.part" and rename the result to DIR.
# DIR is therefore either whole or absent, however the step ends. Of several
# callers one runs the step and the others wait. With --watch, only these paths
# in DIR have to stay as they were.
cached()
{
	local dir title watched=(.)

	if [[ $1 == --watch ]]; then
		read -ra watched <<<"$2"
		shift 2
	fi
	dir=$1 title=$2
	shift 2

	[[ -d $dir ]] && intact "$dir" && return
	need_writable "${dir%/*}"
	(
		# The step inherits the lock: one that outlives a killed caller
		# keeps the next caller out of DIR.part.
		if ! flock -n 9; then
			say "$title: waiting for another build"
			flock 9
		fi
		[[ -d $dir ]] && intact "$dir" 2>/dev/null && exit

		say "$title (log: $dir.log)"
		remove "$dir.part"
		[[ ! -e $dir ]] || { mv -T "$dir" "$dir.part" && remove "$dir.part"; }
		mkdir "$dir.part" && : >"$dir.log" &&
			run_logged "$dir" "$title" "$@" &&
			inventory "$dir.part" "${watched[@]}" >"$dir.files" &&
			mv -T "$dir.part" "$dir" && exit
		explain_failure "$title" "$dir.log" "$dir.part"
	) 9>"$dir.lock"
}
