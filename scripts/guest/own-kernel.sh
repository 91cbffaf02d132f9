# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034,SC2154 # shared with scripts/guest-kernel
#
# The part of scripts/guest-kernel for a kernel that the user has built.

# option NAME: its value in the kernel's configuration.
option()
{
	sed -n "s/^CONFIG_$1=\"\?\([^\"]*\)\"\?$/\1/p" "$objects/.config"
}

# check_options DIR CONFIG_NAME=VALUE...
check_options()
{
	local fragment=$TOP/scripts/guest/kernel.config lacking

	[[ $(option INFINIBAND_RONIC) != y ]] ||
		die "$1 has ronic built in; set CONFIG_INFINIBAND_RONIC to m or n"
	lacking=$("$TOP/scripts/guest/lacks.sh" "$objects/.config" "$fragment" \
		<(printf '%s\n' "${@:2}")) && return

	say "the kernel in $1 needs these options (y will do for m):"
	echo "$lacking" >&2
	[[ $lacking != *PAGE_POOL* ]] ||
		say "CONFIG_PAGE_POOL has no prompt; CONFIG_VETH selects it"
	die "what every guest needs is in $fragment, for merge_config.sh"
}

check_built()
{
	local file files=(vmlinux Module.symvers modules.order modules.builtin)

	[[ $(option PVH) && ! $(option KASAN) ]] || files+=(arch/x86/boot/bzImage)
	for file in "${files[@]}"; do
		[[ -f $objects/$file ]] ||
			die "$1 has no $file; run make for that kernel"
	done
	[[ ! $objects/.config -nt $objects/include/config/auto.conf ]] ||
		die "$1 was configured after it was built; run make for that kernel"
	[[ -f $source/scripts/Kbuild.include ]] ||
		die "$1 was built from $source, which is not a kernel's source now"
}

# Such as "(Debian 14.2.0-19) 14.2.0".
tree_compiler()
{
	"${TREE_LOADER[@]}" "$TREE/usr/bin/gcc" --version | sed -n '1s/^[^ ]* //p'
}

# Modules must come from the compiler that built the kernel. Sets "toolchain"
# to make's arguments for the host's, or leaves it empty for the tree's.
choose_compiler()
{
	local version compiler

	version=$(option CC_VERSION_TEXT)
	toolchain=()
	[[ $version != *"$(tree_compiler)" ]] || return 0

	if [[ $(option CC_IS_CLANG) ]]; then
		compiler=clang
		[[ ! $(option LD_IS_LLD) ]] || toolchain=(LLVM=1)
	else
		compiler=${version%% *}
	fi
	command -v "$compiler" >/dev/null ||
		die "the kernel was built by $version, and there is no $compiler here"
	[[ $source$objects != *[[:space:]:]* ]] ||
		die "kbuild cannot work in a path with a space or a colon: move $objects"
	toolchain+=("CC=$compiler")
}

find_own()
{
	[[ -d $1 ]] ||
		die "'$1' is not 6.12, 7.3, debug or a kernel's build directory"
	objects=$(realpath -- "$1")
	source=$objects
	[[ ! -L $objects/source ]] || source=$(realpath -m -- "$objects/source")
	[[ -f $objects/.config ]] ||
		die "$1 has no .config; name the directory where the kernel was" \
			"built, which is that of O= if you gave one"
	check_options "$@"
	check_built "$1"
	choose_compiler

	id=own-$(sha256sum <<<"$objects" | cut -c1-10)
	identity=$(
		cd "$objects"
		{
			printf '%s\n' .config vmlinux Module.symvers arch/x86/boot/bzImage
			sed 's/\.k\?o$/.ko/' modules.order
		} | xargs -d '\n' stat -c '%n %s %y' 2>&1 | sha256sum
	) || true
}

own_boot()
{
	in_tree --ro-bind "$objects" /tmp/linux \
		/ronic/scripts/guest/kernel.sh built /tmp/linux "/ronic/$out"
}

own_modules()
{
	local inside=/tmp/linux-source work

	if ((${#toolchain[@]})); then
		# Our own path may be one that kbuild cannot take.
		work=$(mktemp -d)
		# shellcheck disable=SC2064 # work is gone by then
		trap "rm -rf ${work@Q}" EXIT
		"$TOP/scripts/guest/modules.sh" external "$source" "$objects" \
			"$work" "$TOP/$out/ronic" -j"$JOBS" "${toolchain[@]}"
		return
	fi

	[[ $source != "$objects" ]] || inside=/tmp/linux
	in_tree --ro-bind "$objects" /tmp/linux --ro-bind "$source" "$inside" \
		/ronic/scripts/guest/modules.sh external "$inside" /tmp/linux \
		"/ronic/$out/obj" "/ronic/$out/ronic" -j"$JOBS"
}
