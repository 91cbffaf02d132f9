#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# clang.sh DIR: clang with libFuzzer and the sanitizers, and the programs that
# read its coverage and name the frames of its reports, in DIR/bin.

set -euo pipefail
# shellcheck source=scripts/steps/apt.sh
. "$(dirname "$0")/apt.sh"

out=$1

open_archive "$out/apt"
unpack_packages "$out" clang-19 libclang-rt-19-dev llvm-19
cd "$out"
rm -r apt usr/share usr/lib32
find usr -name '*i386*' -delete
ln -s usr/lib/llvm-19/bin bin
ln -s usr/lib/x86_64-linux-gnu lib
