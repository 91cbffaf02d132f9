# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# Run programs that print TAP, several at a time, and count their cases.

readonly LOGS=build/test-logs
readonly TIMEOUT=900 # seconds, for one program or one guest

# A guest has two CPUs, but seldom keeps both busy.
lanes=${JOBS:-$(($(nproc) / 2 + 1))}
[[ $lanes =~ ^[1-9][0-9]*$ ]] || die "JOBS is a number from 1 up, not '$lanes'"

passed=0 failed=0 skipped=0
failed_logs=()
declare -A running=() # process IDs, by the test's name

log_of()
{
	echo "$LOGS/${1//\//-}.log"
}

begin_run()
{
	rm -rf "$LOGS"
	mkdir -p "$LOGS"
	mkfifo "$LOGS/ended"
	exec {ended}<>"$LOGS/ended"
	rm "$LOGS/ended"
	trap 'kill "${running[@]}" 2>/dev/null; wait; exit 130' INT TERM HUP
}

# timeout(1) puts COMMAND in a process group of its own, so that it can end all
# that COMMAND started. Ctrl-C therefore has to be passed on.
supervise()
{
	local name=$1 start=$SECONDS status=0

	timeout -k 10 "$TIMEOUT" "${@:2}" >"$(log_of "$name")" 2>&1 {ended}>&- &
	trap 'kill $!; wait; exit' TERM
	wait $! || status=$?
	echo "$name $status $((SECONDS - start))" >&"$ended"
}

await_one()
{
	local name status seconds log p f s

	read -ru "$ended" name status seconds
	unset "running[$name]"

	log=$(log_of "$name")
	read -r p f s < <(awk -v status="$status" -f scripts/tap.awk "$log" \
		2>"$LOGS/failures")
	printf '%-36s%5d ok %4d not ok %4d skip %5d s\n' "$name" "$p" "$f" "$s" \
		"$seconds"
	cat "$LOGS/failures"
	rm "$LOGS/failures"

	((f == 0)) || failed_logs+=("$log")
	passed=$((passed + p)) failed=$((failed + f)) skipped=$((skipped + s))
}

await_all()
{
	while ((${#running[@]})); do
		await_one
	done
}

# run NAME COMMAND...: start it as soon as there is room.
run()
{
	((${#running[@]} < lanes)) || await_one
	supervise "$@" </dev/null &
	running[$1]=$!
}

finish_run()
{
	await_all
	((failed == 0)) || echo "The logs of the failures: ${failed_logs[*]}"
	echo "$passed passed, $failed failed, $skipped skipped"
	((failed == 0 && passed > 0))
}
