#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Count the lines of the device core that the unit tests and the fuzzers'
# corpora reach, and fail below the bar. Runs in the Debian tree.

set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
cd "$TOP"

readonly BAR=90 # percent
readonly OUT=build/coverage
readonly NOT_CORE='qemu-device/tests/|userspace/'

clang=$(step_path clang)
export LD_LIBRARY_PATH=$clang/lib PATH=$clang/bin:$PATH

rm -rf "$OUT"/{raw,corpus}
# A fuzzer that is running replaces its files, so some may vanish meanwhile.
cp -rl build/fuzz/corpus "$OUT" 2>/dev/null || true
export LLVM_PROFILE_FILE=$OUT/raw/%p-%m.profraw

# quietly PROGRAM [ARG...]
quietly()
{
	"$@" >"$OUT/log" 2>&1 && return
	tail -n 20 "$OUT/log"
	echo "coverage: $* failed" >&2
	exit 1
}

objects=()
for source in qemu-device/tests/test_*.c qemu-device/tests/fuzz/fuzz_*.c; do
	name=$(basename "$source" .c)
	objects+=("--object=$OUT/$name")
	if [[ $name == test_* ]]; then
		quietly "$OUT/$name"
	else
		find "$OUT/corpus/${name#fuzz_}" -type f -print0 |
			quietly xargs -0r "$OUT/$name" "-artifact_prefix=$OUT/"
	fi
done

llvm-profdata merge --sparse -o "$OUT/all.profdata" "$OUT"/raw/*
view=("--instr-profile=$OUT/all.profdata" "${objects[@]}"
	"--ignore-filename-regex=$NOT_CORE")
llvm-cov show "${view[@]}" >"$OUT/lines.txt" 2>"$OUT/log"
llvm-cov report --show-branch-summary=false --show-region-summary=false \
	"${view[@]}" 2>"$OUT/log" | awk -v bar="$BAR" -v lines="$OUT/lines.txt" '
	BEGIN { printf "%-28s %6s %6s %8s\n", "FILE", "LINES", "MISSED", "COVERED" }
	NF == 7 && $5 > 0 { printf "%-28s %6d %6d %8s\n", $1, $5, $6, $7 }
	$1 == "TOTAL" { covered = $7 + 0 }
	END {
		print "The bar is " bar "%. Each line has its count in " lines "."
		exit covered < bar
	}'
