# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# Run mmdebstrap with this host's mirror, keys and privileges.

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
	((EUID != 0)) && grep -qsE "^($(id -un)|$EUID):" /etc/subuid &&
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
