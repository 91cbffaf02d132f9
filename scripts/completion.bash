# SPDX-License-Identifier: GPL-2.0-or-later OR BSD-2-Clause
# shellcheck shell=bash
#
# Bash completion for ronic-vm, ronic-trace and ronic-ctl. All that it knows,
# it reads from their --help.

# _ronic_offer WORD CHOICE...
_ronic_offer()
{
	mapfile -t COMPREPLY < <(compgen -W "${*:2}" -- "$1")
}

# _ronic_value WORD LINE: the value of the option that LINE of the help is about.
_ronic_value()
{
	local choices='[= ]([a-z0-9-]+(\|[a-z0-9-]+)+)'

	if [[ $2 =~ $choices ]]; then
		_ronic_offer "$1" "${BASH_REMATCH[1]//|/ }"
	elif [[ $2 =~ ^[^=]*=[^\ ]*(FILE|PROGRAM) ]]; then
		compopt -o default
	elif [[ $2 =~ ^[^=]*=[^\ ]*DIR ]]; then
		compopt -o dirnames
	fi 2>/dev/null
}

# _ronic_operand PROGRAM WORD HELP N: the Nth word that is no option, from 0.
_ronic_operand()
{
	case ${1##*/}:$4 in
	ronic-vm:0)
		mapfile -t COMPREPLY < <(compgen -c -- "$2")
		compopt -o filenames
		;;
	ronic-trace:0)
		_ronic_offer "$2" "$(sed -n 's/^  \([a-z]*\) FILE .*/\1/p' <<<"$3")"
		;;
	ronic-ctl:0)
		_ronic_offer "$2" "$(sed -n 2p <<<"$3" | grep -oE ' [a-z]+( |$)')"
		;;
	ronic-ctl:*)
		_ronic_offer "$2" "$(sed -n 's/^  \([a-z][a-z-]*\)=.*/\1/p' <<<"$3")"
		;;
	*) compopt -o default ;;
	esac 2>/dev/null
}

_ronic()
{
	local word=${2#=} help i line='' operands=0 ended=false

	COMPREPLY=()
	help=$("${1/#\~\//"$HOME"/}" --help 2>/dev/null) || return

	# $line describes an option that still lacks its value. Bash makes three
	# words of --name=value.
	for ((i = 1; i < COMP_CWORD; i++)); do
		case $ended:${line:+value}:${COMP_WORDS[i]} in
		*:=) ;;
		*:value:*) line= ;;
		false::--) ended=true ;;
		false::-*)
			line=$(grep -E '^  (-., )?--[a-z-]+=' <<<"$help" |
				grep -F -e " ${COMP_WORDS[i]}=" -e " ${COMP_WORDS[i]}, --")
			;;
		*)
			# ronic-vm's options end at its command.
			[[ ${1##*/} != ronic-vm ]] || ended=true
			operands=$((operands + 1))
			;;
		esac
	done

	if [[ -n $line ]]; then
		_ronic_value "$word" "$line"
	elif [[ $word == -* ]] && ! $ended; then
		_ronic_offer "$word" \
			"$(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")"
	else
		_ronic_operand "$1" "$word" "$help" "$operands"
	fi
}

complete -F _ronic ronic-vm ronic-trace ronic-ctl
