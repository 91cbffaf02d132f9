# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# What the build scripts share: messages, places and privileges.

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

# shellcheck source=scripts/cache.sh
. "$TOP/scripts/cache.sh"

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

remove()
{
	[[ -e $1 ]] || return 0
	chmod -R u+rwX "$1" 2>/dev/null || true
	rm -rf --one-file-system "$1"
}

# expand_home PATH: not every shell expands the tilde in "make NAME=~/dir".
expand_home()
{
	local home=~

	printf '%s\n' "${1/#\~\//"$home"/}"
}

# shellcheck disable=SC2088 # expand_home does
RONIC_CACHE=${RONIC_CACHE:-${XDG_CACHE_HOME:-"~/.cache"}/ronic}
RONIC_CACHE=$(realpath -m -- "$(expand_home "$RONIC_CACHE")")
export RONIC_CACHE

# The Debian tree. Everything else that is cached was built by the tree's
# tools, so it lives inside, and goes when the tree goes.
TREE=$RONIC_CACHE/tree-$(key "$TOP"/scripts/steps/tree.{sh,packages})

# A prefix that runs one of the tree's programs on the host.
# shellcheck disable=SC2034 # for the scripts that source this
TREE_LOADER=("$TREE/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2"
	--library-path "$TREE/usr/lib/x86_64-linux-gnu")

# step_path STEP: where the tree has the result of a step that was set up.
step_path()
{
	local link

	link=$(readlink "$TOP/build/cache/${1/@/-}") && echo "${link#../tree}"
}

# kernel_kind NAME|DIR: what "ronic-vm --kernel" takes that for.
kernel_kind()
{
	case ${1,,} in
	6.12) echo default ;;
	7.3) echo backport ;;
	debug) echo debug ;;
	*) echo own ;;
	esac
}

# kernel_id TREE: differs wherever a module would not load.
kernel_id()
{
	key "$1"/usr/src/linux-headers-*-amd64/{Module.symvers,include/generated/utsrelease.h}
}

# as_root WHY COMMAND...
as_root()
{
	if ((EUID == 0)); then
		"${@:2}"
	else
		sudo --preserve-env=http_proxy,https_proxy,no_proxy,TMPDIR \
			-p "[sudo] password for %p, to $1: " "${@:2}"
	fi
}

# need_root WHY [OTHER-CURE]: ask for any password now, or say what to do.
need_root()
{
	local cure="run as root or as a user who may use sudo${2:+, or $2}"

	((EUID != 0)) || return 0
	command -v sudo >/dev/null ||
		die "root is needed to $1, and there is no sudo: $cure"
	as_root "$1" true || die "root is needed to $1, and sudo refused: $cure"
}

# For a long run that enters the tree where nobody could type a password. If
# that takes sudo, ask now, and keep its time stamp fresh while this shell lives.
keep_privileges()
{
	((EUID != 0)) || return 0
	! bwrap --ro-bind / / --dev /dev true 2>/dev/null || return 0

	"$TOP/scripts/in-tree" true || exit
	(while sudo -nv && kill -0 $$; do sleep 30; done &) &>/dev/null
}
