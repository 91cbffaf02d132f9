# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
#
# Count the cases in the TAP or KTAP output of a program that exited with
# "status". Prints "PASSED FAILED SKIPPED", and on standard error each failure
# after the lines that led up to it.
#
# A stream nests in another by a prefix of "# " or spaces. The result that
# follows a nested stream sums it up, so it counts only if it tells of a
# failure that the stream did not: a crash, a time-out or a broken plan.

function fail(why,    i, level)
{
	for (i = (kept > 40 ? kept - 39 : 1); i <= kept; i++)
		print "    " context[i % 40] >"/dev/stderr"
	print "  FAILED: " why >"/dev/stderr"
	kept = 0
	failed++
	for (level in results)
		failures[level]++
}

function open_stream(level)
{
	if (!(level in results))
		results[level] = failures[level] = 0
}

# End the streams deeper than "level". Sets "cases" and "known" to the number
# of results and of failures in them, and returns what is wrong with them.
function close_streams(level,    n, problem, deeper)
{
	cases = known = 0
	for (n in results)
		if (n + 0 > level)
			deeper[n]
	for (n in deeper) {
		cases += results[n]
		known += failures[n]
		if (!(n in plan))
			problem = "no plan"
		else if (plan[n] != results[n])
			problem = "planned " plan[n] ", ran " results[n]
		delete results[n]
		delete plan[n]
	}
	return problem
}

function result(level, text,    problem)
{
	open_stream(level)
	results[level]++
	problem = close_streams(level)

	if (known && problem == "")
		;
	else if (text ~ /^not /)
		fail(text (problem == "" ? "" : " (" problem ")"))
	else if (problem != "")
		fail(text " (" problem ")")
	else if (cases)
		;
	else if (toupper(text) ~ /# *SKIP/)
		skipped++
	else
		passed++

	# A crash is explained by what came after the last case.
	kept = 0
}

{
	sub(/\r$/, "")
	match($0, /^(# |  )*/)
	level = RLENGTH
	text = substr($0, level + 1)

	if (text ~ /^(not )?ok( |$)/ && (!level || level in results ||
					 text ~ /ok [0-9]/)) {
		result(level, text)
	} else if (text ~ /^1\.\.[0-9]+( |$)/) {
		open_stream(level)
		plan[level] = substr(text, 4) + 0
	} else if (text ~ /^Bail out!/ && !level) {
		bailed = text
	} else {
		context[++kept % 40] = $0
	}
}

END {
	open_stream(0)
	problem = close_streams(-1)
	if (status == 124)
		problem = "timed out"
	else if (bailed != "")
		problem = failed ? "" : bailed
	else if (status && (!failed || problem != "" || status > 1))
		problem = "exit status " status (problem == "" ? "" : ", " problem)

	if (problem != "")
		fail(problem)
	else if (!cases && !failed)
		skipped++
	print passed + 0, failed + 0, skipped + 0
}
