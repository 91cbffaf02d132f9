#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# man-page.sh NAME PURPOSE PAGE [PROGRAM]: run in the tree, print a manual page
# made of PROGRAM's --help and of PAGE, a file in docs/.

set -euo pipefail

name=$1 purpose=$2 page=$3
if (($# > 3)); then
	help=$("$4" --help)
else
	help=$'Usage:\n  '"$name [OPTION...]"
fi

# Text that Markdown is to leave alone.
literal()
{
	sed -e 's/…/.../g' -e 's/[][*_<>`\\]/\\&/g'
}

options()
{
	sed -nE 's/^  ((-., )?--[^ ]+) +(.*)/\1\n: \3\n/p' <<<"$help" | literal |
		sed -E '/^-/s/^([^=]*)(=(.*))?/**\1**\2/'
}

# A terminal is too narrow for the tables, so each row becomes a paragraph under
# its first cell.
tables_to_lists()
{
	awk '!/^\|/ { row = 0; print; next }
	{
		gsub(/\\\|/, "\001")
		n = split($0, cell, / *\| */) - 1
		if (++row == 1)
			split($0, title, / *\| */)
		if (row <= 2)
			next
		text = cell[2] "\n:"
		for (i = 3; i <= n; i++)
			if (cell[i] != "")
				text = text " " (n > 3 ? "*" title[i] ":* " : "") \
					cell[i] "  \n"
		gsub(/\001/, "|", text)
		print text
	}'
}

# The page, with its headings as sections and its links as their text. Commands
# go by their installed names. The table of options gives way to those above.
body()
{
	sed -E -e '/^(<!--|!\[)/d' -e '1,3{/^# /d}' \
		-e '/^## Options$/,/^## /{/^(\||## Options$)/d}' \
		-e 's/^## (.*)/# \U\1/; s/^### /## /' \
		-e 's/\[([^]]*)\]\([^)]*\)/\1/g' \
		-e 's,build/qemu-system-x86_64,ronic-qemu,g; s,build/ronic-,ronic-,g' |
		tables_to_lists
}

markdown()
{
	local split

	split=$(grep -nm 1 '^## ' "$page" | cut -d : -f 1)
	printf '# NAME\n\n%s - %s\n\n' "$name" "$purpose"
	printf '# SYNOPSIS\n\n%s\n\n' \
		"$(sed -n '2s/^ *//p' <<<"$help" | literal | sed -E 's/^[^ ]+/**&**/')"
	printf '# DESCRIPTION\n\n'
	# A page that opens with a synopsis of its own would repeat that.
	# shellcheck disable=SC2016 # sed's own
	head -n $((split - 1)) "$page" | sed '4{/^```/{:a;N;/\n```$/!ba;d}}' | body
	[[ -z $(options) ]] || printf '# OPTIONS\n\n%s\n\n' "$(options)"
	tail -n "+$split" "$page" | body
	printf '\n# SEE ALSO\n\n'
	printf '**%s**(1), ' ronic-{ctl,qemu,trace,vm} | sed "s/\*\*$name\*\*(1), //"
	echo 'and the pages in share/doc/ronic/ under the same prefix.'
}

markdown | lowdown -s -t man --out-no-smarty --parse-no-super --parse-no-strike \
	-M title="${name^^}" -M section=1 -M source="ronic $(<VERSION)" \
	-M date="$(date -ur "$page" +%F)" | sed '/^\.TH /a .nh\n.ad l'
