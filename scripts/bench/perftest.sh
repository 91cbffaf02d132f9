# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# Stock perftest as functions that print one figure. For use in a guest.

export RXE_ADDRESS=198.51.100.1
export SIW_ADDRESS=203.0.113.1

# These can be set for one call: the guest that runs the server, the server's
# device if it is not the client's, and how many times shorter to make a run.
SERVER=localhost SERVER_DEVICE='' SHORTER=1

on_server()
{
	if [[ $SERVER == localhost ]]; then
		exec "$@"
	else
		exec ronic-rsh -n "$SERVER" "${*@Q}"
	fi
}

# await_listener PID PORT. siw listens with a TCP socket too.
await_listener()
{
	until (on_server ss -Hltn "sport = $2") | grep . >/dev/null; do
		kill -0 "$1" 2>/dev/null || return
		sleep 0.05
	done
}

# pair DEVICE TOOL [ARG...]: run a server and a client; print the client's output.
pair()
{
	local device=$1 address=$SERVER port=$((10000 + BASHPID % 20000))
	local command=(timeout 120 "${@:2}" -p "$port") log=/tmp/server.$port server

	case $device:$2 in
	siw*) command+=(-R) address=$SIW_ADDRESS ;;
	*pingpong) command+=(-g 1) ;;
	*) command+=(-x 1) ;;
	esac

	on_server "${command[@]}" -d "${SERVER_DEVICE:-$device}" &>"$log" &
	server=$!
	if await_listener "$server" "$port" &&
		"${command[@]}" -d "$device" "$address" 2>>"$log" &&
		wait "$server"; then
		return
	fi
	kill "$server" 2>/dev/null || true
	cat "$log" >&2
	die "${*:2} failed on $device"
}

# messages DEVICE TOOL BYTES: enough for a run of some tenths of a second.
messages()
{
	local ns=$((60000 + $3 * 25)) count

	[[ $1 != ronic* ]] || ns=$((2000 + $3 / 8))
	[[ $2 != *_lat ]] || ((ns *= 8))
	count=$((400000000 / ns / SHORTER))
	echo $((count > 20 ? count : 20))
}

# perftest COLUMNS DEVICE TOOL BYTES [ARG...]: those columns of its result.
perftest()
{
	local size=(-s "$4") output

	[[ $3 != ib_atomic_* ]] || size=()
	output=$(pair "$2" "$3" -F "${size[@]}" -n "$(messages "${@:2:3}")" "${@:5}") ||
		return
	awk "found { print $1; exit } /#bytes/ { found = 1 } END { exit !found }" \
		<<<"$output"
}

# Each of these takes DEVICE write|read|send|atomic BYTES [ARG...].

mib_per_s()
{
	perftest "int(\$4 + 0.5)" "$1" "ib_$2_bw" "$3" -N "${@:4}"
}

k_per_s()
{
	perftest "int(\$5 * 1e4) / 10" "$1" "ib_$2_bw" "$3" -N "${@:4}"
}

typical_us()
{
	perftest "\$5" "$1" "ib_$2_lat" "${@:3}"
}

typical_and_p99_us()
{
	perftest "\$5, \$8" "$1" "ib_$2_lat" "${@:3}"
}
