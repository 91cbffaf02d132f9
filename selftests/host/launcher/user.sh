#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# In a guest of --user --cpus 1 --memory 512M --share ../rw --share ../ro:ro.

# shellcheck source=selftests/host/launcher/facts.sh
. ./facts.sh

fact "--user is not root" test "$UID" != 0
fact "--user has no capability" prints '^CapEff:\s+0+$' cat /proc/self/status
fact "--user has a name and a home" touch ~/"$(id -un)"
fact "--user writes to the shared directory" mkdir -p by/user
fact "--user can use the NIC" pingpong ronic0 ronic0 1
fact "--cpus" prints '^1$' nproc
fact "--memory" prints '^MemTotal: +4[0-9]{5} ' cat /proc/meminfo
fact "--share is writable" cp ../ro/file ../rw
fact "--share DIR:ro is not" prints Read-only touch ../ro/new
fact "nothing else of the host is shared" test ! -e ../private
: >/dev/stdout && : >/dev/stderr
fact "--user can open /dev/stdout" test $? = 0
