# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # guest.sh reads the table, and sets "logs"
#
# The table of cases, and what they share. The host reads it for the names, and
# a guest to run them. A case fails at its first command that does.

readonly NIC0=192.0.2.1 NIC1=192.0.2.2
readonly ROUNDS=100
readonly ALLREDUCE=build/interop/allreduce

declare -A commands limits
declare -A baseline
cases=()

# add NAME COMMAND...: a case, which may take "limit" seconds.
add()
{
	cases+=("$1")
	commands[$1]=${*:2}
	limits[$1]=${limit:-20}
}

fail()
{
	echo "$*"
	exit 1
}

# await COMMAND...: the case's time limit bounds this.
await()
{
	until "$@"; do
		sleep 0.05
	done
}

# Start the counts that "counted" checks.
mark()
{
	local file

	for file in /sys/class/infiniband/*/ports/1/hw_counters/{rx_bytes,rx_packets,tlps_relaxed}; do
		read -r "baseline[$file]" <"$file"
	done
}

# counted DEVICE COUNTER MINIMUM
counted()
{
	local file=/sys/class/infiniband/$1/ports/1/hw_counters/$2 now

	read -r now <"$file"
	now=$((now - ${baseline[$file]}))
	((now >= $3)) || fail "$1 counted $now $2, not $3 or more"
}

# carried BYTES [DEVICE]: the NIC received at least this much RDMA payload.
carried()
{
	counted "${2:-ronic0}" rx_bytes "$1"
}

tcp_listens()
{
	local pattern

	printf -v pattern ':%04X [0:]+ 0A ' "$1"
	[[ $(</proc/net/tcp)$(</proc/net/tcp6) =~ $pattern ]]
}

cm_listens()
{
	[[ $(rdma resource show cm_id) =~ LISTEN.*:$1\  ]]
}

server_is_ready()
{
	[[ -e /proc/$server ]] || fail "the server has ended"
	"$@"
}

# serve 'TEST' COMMAND...: start a server, and wait until TEST says it is ready.
serve()
{
	echo "server: ${*:2}"
	"${@:2}" &>"$logs/server" &
	server=$!
	# shellcheck disable=SC2086 # a command and its arguments
	await server_is_ready $1
}

run()
{
	echo "client: $*"
	"$@" &>"$logs/client" || fail "the client exited with $?"
}

# client COMMAND...: run it, and see the server end well too.
client()
{
	run "$@"
	wait "$server" || fail "the server exited with $?"
}

# printed client|server REGEX
printed()
{
	[[ $(<"$logs/$1") =~ $2 ]] || fail "the $1 did not print /$2/"
}

# shellcheck source=selftests/interop/rdma_core.sh
. selftests/interop/rdma_core.sh
# shellcheck source=selftests/interop/perftest.sh
. selftests/interop/perftest.sh
# shellcheck source=selftests/interop/middleware.sh
. selftests/interop/middleware.sh
# shellcheck source=selftests/interop/storage.sh
. selftests/interop/storage.sh

# Correct programs, of which the hazard checker must have nothing to say.
for name in "${cases[@]}"; do
	case $name in
	rdma_core.pingpong_* | rdma_core.rping* | storage.nvme_short)
		add "check.${name#*.}" "${commands[$name]}"
		;;
	esac
done
