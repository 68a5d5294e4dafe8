# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# bash's completion for jitframe(8).

# _jitframe_offer WORD...: add to COMPREPLY each WORD that starts with the text at the cursor.
# Other users choose the names of programs, so this avoids "compgen -W", which would expand them.
_jitframe_offer()
{
	local word

	for word; do
		[[ $word != "$current"* ]] || COMPREPLY+=("$word")
	done
}

# _jitframe_column COMMAND TITLE: run "jitframe COMMAND" and offer the values in its column TITLE.
# There is no TAG column, so tags are cut out of the bpf_prog_TAG_NAME symbols in the NAME column.
_jitframe_column()
{
	local values

	mapfile -t values < <("${COMP_WORDS[0]}" "${from[@]}" "$1" 2>/dev/null | awk -v title="$2" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == (title == "TAG" ? "NAME" : title)) at = i }
		NR == 1 || !at { next }
		title == "TAG" { if ($at ~ /^bpf_prog_/) print substr($at, 10, 16); next }
		$at ~ /^[A-Za-z0-9_][A-Za-z0-9_.-]*$/ { print $at }
		title == "NAME" && sub(/^bpf_prog_[0-9a-f]+_/, "", $at) && $at ~ /^[A-Za-z0-9_.]+$/ {
			print $at }' | sort -u)
	_jitframe_offer "${values[@]}"
}

_jitframe()
{
	local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command='' from=() i

	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		-f | --from)		from=(--from "${COMP_WORDS[++i]}") ;;
		-a | --at | --assume)	((i++)) ;;
		-*)			;;
		*)			command=${command:-${COMP_WORDS[i]}} ;;
		esac
	done

	COMPREPLY=()
	case $command:$previous:$current in
	*:-f:* | *:--from:*)
		compopt -o default 2>/dev/null ;;
	*:-a:* | *:--at:*)
		;;
	*:--assume:*)
		_jitframe_offer exact return ;;
	*:*:-*)
		_jitframe_offer --json --from --at --assume --help --version ;;
	:* | help:*)
		_jitframe_offer list show history resolve export stats doctor verify ;;
	*:id:* | *:name:* | *:tag:* | *:kind:* | *:pid:*)
		_jitframe_column "${command/show/list}" "${previous^^}" ;;
	list:* | history:*)
		_jitframe_offer id name tag kind pid ;;
	show:*)
		_jitframe_offer id name tag kind pid
		_jitframe_column list NAME ;;
	resolve:*)
		_jitframe_column list NAME ;;
	export:* | doctor:*)
		compopt -o default 2>/dev/null ;;
	esac
}

complete -F _jitframe jitframe
