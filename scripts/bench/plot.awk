# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Draw the output of "make bench B=basics": a row for each measure, and on it a
# dot for each device, by how many times better it is than rxe.

function x(ratio)
{
	return left + (log(ratio) / log(10) + 0.5) * decade
}

function text(at, y, anchor, colour, words)
{
	printf "<text x='%d' y='%d' text-anchor='%s' fill='%s'>%s</text>\n",
		at, y, anchor, colour, words
}

function draw_row(r, y,    d, at)
{
	text(left - 10, y + 4, "end", "#222", label[r])
	for (d = 1; d <= 3; d++) {
		at = x(label[r] ~ /latency/ ? value[r, 2] / value[r, d] \
					    : value[r, d] / value[r, 2])
		printf "<circle cx='%d' cy='%d' r='5' fill='%s'/>\n", at, y, colour[d]
		if (d == 1)
			text(at + 10, y + 4, "start", colour[d], value[r, d])
	}
}

BEGIN {
	left = 220; decade = 180; top = 56; step = 24
	split("ronic rxe siw", name)
	split("#d55e00 #666 #0072b2", colour)
}

/ ronic +rxe +siw +lead$/ { unit = /MiB/ ? ", MiB/s" : ""; inside = 1; next }
/^$/ { inside = 0 }
inside && /x$/ {
	label[++rows] = substr($0, 1, 38)
	sub(/ +$/, unit, label[rows])
	for (d = 1; d <= 3; d++)
		value[rows, d] = $(NF - 4 + d)
}

END {
	bottom = top + rows * step
	print "<!-- SPDX-License-" "Identifier: GPL-2.0-or-later OR BSD-2-Clause -->"
	printf "<svg xmlns='http://www.w3.org/2000/svg' width='880' height='%d'", bottom + 20
	print " font-family='sans-serif' font-size='13'>"
	print "<rect width='100%' height='100%' fill='white'/>"
	text(left, 22, "start", "#222", "Times better than rxe, under TCG")
	for (d = 1; d <= 3; d++)
		text(left + 260 + 70 * d, 22, "start", colour[d], "&#9679; " name[d])
	for (ratio = 1; ratio <= 1000; ratio *= 10) {
		printf "<path d='M%d %d V%d' stroke='#ddd'/>\n", x(ratio), top - 16, bottom - 8
		text(x(ratio), bottom + 8, "middle", "#666", ratio "x")
	}
	for (r = 1; r <= rows; r++)
		draw_row(r, top + (r - 1) * step)
	print "</svg>"
}
