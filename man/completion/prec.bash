# Completes prec and prep in bash, with bash-completion. prec/candidates decides what to offer.
# shellcheck shell=bash

_prec() {
	# shellcheck disable=SC2034 # _init_completion sets them all
	local cur prev words cword kind kept line
	_init_completion -n =: || return

	local typed=("${words[@]:1:cword-1}" "$cur") candidates=()
	{
		read -r kind
		IFS= read -r kept
		while IFS= read -r line; do
			candidates+=("${line%%$'\t'*}")
		done
	} < <("${BASH_SOURCE[0]%/*}/../../prec/candidates" "$1" "${typed[@]//[\'\"\\]/}")

	case $kind in
	command) _prec_command $((cword + 1 - kept)) ;;
	files) cur=${cur#"$kept"} && _filedir ;;
	folders) cur=${cur#"$kept"} && _filedir -d ;;
	words | items)
		[[ $kind == items ]] && compopt -o nospace
		# Readline replaces only $2, which starts after a quote, = or colon.
		local whole=${typed[-1]//[\'\"\\]/} replaced=${2//[\'\"\\]/}
		local fixed=${whole%"$replaced"} escaped=$kept
		[[ $2 == *\\* ]] && escaped=${cur%"${whole#"$kept"}"}
		for line in "${candidates[@]}"; do
			[[ $kept$line == "$whole"* ]] || continue
			line=$escaped$line
			COMPREPLY+=("${line#"$fixed"}")
		done
		;;
	esac
}

# $1 indexes `words`, but _command_offset counts in COMP_WORDS, which are split at = and : too.
_prec_command() {
	local before offset=0
	printf -v before %s "${words[@]:0:$1}"
	while [[ $before ]] && ((offset < COMP_CWORD)); do
		before=${before#"${COMP_WORDS[offset++]}"}
	done
	_command_offset "$offset"
}

complete -F _prec prec prep
