#compdef prec prep
# Completes prec and prep in zsh. prec/candidates decides what to offer.

local finder=${functions_source[_prec]:h}/../../prec/candidates
local -a answer=("${(@f)$($finder "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")}")
local kind=$answer[1] kept=$answer[2]

if [[ $kind == command ]]; then
	shift $((CURRENT - kept)) words
	CURRENT=$kept
	_normal
	return
fi

# Unless the word is in quotes, PREFIX has backslashes that `kept` lacks.
compset -P "(${(b)kept}|${(b)${(q)kept}})"
local -a described=("${(@)${(@)answer[3,-1]//:/\\:}/$'\t'/:}")
described=("${(@)described%:}")
case $kind in
files) _files ;;
folders) _files -/ ;;
words) _describe value described ;;
items) _describe value described -q -S , -r ', \t\n\->}:' ;;
esac
