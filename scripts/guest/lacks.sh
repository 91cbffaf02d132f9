#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# lacks.sh CONFIG FRAGMENT...: print the lines of the fragments that a kernel's
# configuration does not meet, and fail if there is one. y meets m.

awk -F = '
	FILENAME == ARGV[1] {
		value[$1] = $2
		next
	}
	/^CONFIG_/ && value[$1] != $2 && !($2 == "m" && value[$1] == "y") ||
	/^# CONFIG_.* is not set$/ && split($0, word, " ") && word[2] in value {
		print "  " $0
		status = 1
	}
	END { exit status }
' "$@"
