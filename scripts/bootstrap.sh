# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# Make Debian trees with this host's mirror, keys and privileges.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

KEYRING=${RONIC_KEYRING:-/usr/share/keyrings/debian-archive-keyring.gpg}

# Nothing, on a host that is not Debian: mmdebstrap has a default.
mirror()
{
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' |
		grep -E '^https?:' | sed -n 1p || true
}

# How the host's apt reaches the network, and how far it trusts the clock.
apt_settings()
{
	echo 'Acquire::Retries "3";'
	apt-config dump --no-empty Acquire::http Acquire::https \
		Acquire::Check-Date Acquire::Check-Valid-Until
}

NO_USERNS="make the Debian tree without user namespaces"

can_unshare()
{
	((EUID != 0)) && grep -qsE "^($(id -un 2>/dev/null)|$EUID):" /etc/subuid &&
		unshare --map-root-user --mount true 2>/dev/null
}

# bootstrap SUITE DIR OPTION...
#
# A release is also signed with the key of the one before, so the keys that
# Debian 12 and Ubuntu 24.04 ship are new enough for Debian 13.
bootstrap()
{
	local suite=$1 dir=$2 url=${RONIC_MIRROR:-$(mirror)} line
	local -a args=("${@:3}" --verbose --format=tar --architectures=amd64)

	while read -r line; do
		args+=(--aptopt="$line")
	done < <(apt_settings)
	# Making an initramfs fails where /proc cannot be mounted, and no guest
	# boots from Debian's.
	# shellcheck disable=SC2016 # mmdebstrap's shell expands it
	args+=(--essential-hook='for tool in mktirfs update-tirfs; do
		chroot "$1" dpkg-divert --local --no-rename /usr/sbin/$tool &&
		ln -s ../bin/true "$1/usr/sbin/$tool" || exit; done')
	args+=(--keyring="$KEYRING" "$suite" - ${url:+"$url"})

	# Through tar, so that the files end up the caller's whoever made them.
	if can_unshare; then
		mmdebstrap --mode=unshare "${args[@]}"
	else
		as_root "$NO_USERNS" mmdebstrap --mode=root "${args[@]}"
	fi | tar -xp -C "$dir" --no-same-owner --exclude='./dev/*'

	# Nobody on the host is to gain a privilege from a file in the cache.
	find "$dir" -type f -perm /6000 -exec chmod ug-s {} +
	find "$dir" ! -type l -perm /002 -exec chmod o-w {} +
	# The tree has its own keys; the host's may be at a path that it lacks.
	sed -i 's/ \[[^]]*\]//' "$dir/etc/apt/sources.list"
}

install_host_packages()
{
	local package missing=()

	for package; do
		[[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == \
			installed ]] || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "installing on this host: ${missing[*]}"
	need_root "install ${missing[*]}" "have them installed"
	# One broken third-party source should not stop us.
	# shellcheck disable=SC2016 # the inner shell expands it
	as_root "install ${missing[*]}" sh -c 'apt-get -qq update
		DEBIAN_FRONTEND=noninteractive apt-get -qq install \
			--no-install-recommends -o DPkg::Lock::Timeout=300 \
			"$@" >/dev/null' sh "${missing[@]}" ||
		die "could not install ${missing[*]}: check the network and" \
			"apt's sources, or restore a saved RONIC_CACHE"
}

# need_space DIR MIB VARIABLE
need_space()
{
	local free

	free=$(free_mib "$1")
	((free >= $2)) || die "the disk is too full: $1 has $free MiB free and" \
		"needs $2; free some, or point $3 at another disk"
}

# All that could stop bootstrap. Any prompt for a password comes here, clear of
# the progress line.
prepare_bootstrap()
{
	local packages=(mmdebstrap debian-archive-keyring)

	[[ $(uname -m) == x86_64 ]] || die "the host must be x86-64"
	command -v apt-get >/dev/null || die "the host must be Debian or Ubuntu"
	need_writable "$RONIC_CACHE"
	need_space "$RONIC_CACHE" 2000 RONIC_CACHE
	need_space "${TMPDIR:-/tmp}" 1000 TMPDIR

	command -v bwrap >/dev/null || packages+=(bubblewrap)
	((EUID == 0)) || packages+=(uidmap)
	install_host_packages "${packages[@]}"
	can_unshare || need_root "$NO_USERNS" \
		"allow user namespaces and add this user to /etc/subuid and /etc/subgid"
}

# Make sure of $TREE. Unlike a step it is not mended unasked, for every step
# would go with it.
make_tree()
{
	if [[ ! -d $TREE ]]; then
		prepare_bootstrap
		cached --watch 'usr boot var/lib/dpkg' "$TREE" \
			"making the Debian 13 tree" "$TOP/scripts/steps/tree.sh"
	elif ! intact "$TREE"; then
		die "remove $TREE, or restore a good copy of the cache"
	elif ((EUID != 0)) && ! command -v bwrap >/dev/null; then
		# A restored cache on a host that may be offline: chroot will do.
		(install_host_packages bubblewrap) || true
	fi
}
