# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# For steps that fetch from Debian without changing the tree.

# open_archive DIR [backports]: read the archive's lists into DIR, and go there.
# The caller removes DIR.
open_archive()
{
	mkdir -p "$1"/{lists,archives}/partial
	cd "$1" || return

	sed -n "p; ${2:+s/ trixie main\$/ trixie-$2 main/p}" /etc/apt/sources.list |
		sed -n 'p; s/^deb /deb-src /p' >sources.list
	cat >apt.conf <<-EOF
	Dir::Etc::SourceList "$PWD/sources.list";
	Dir::State::Lists "$PWD/lists";
	Dir::Cache "$PWD";
	Dir::Cache::Archives "$PWD/archives";
	APT::Sandbox::User "root";
	Debug::NoLocking "true";
	EOF
	export APT_CONFIG=$PWD/apt.conf
	apt-get update --error-on=any
}

# unpack_packages DIR PACKAGE...: their files, and those of whatever they need
# that the tree lacks. No maintainer script runs.
unpack_packages()
{
	local deb

	apt-get -y --download-only --no-install-recommends install "${@:2}"
	for deb in archives/*.deb; do
		dpkg-deb -x "$deb" "$1"
		rm "$deb"
	done
}

# linux_source: the source of the tree's kernel, as a tar stream.
linux_source()
{
	apt-get download linux-source-6.12 >&2
	dpkg-deb --fsys-tarfile linux-source-*.deb |
		tar -xO ./usr/src/linux-source-6.12.tar.xz | xz -dT0
}
