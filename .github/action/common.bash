# What the Action's scripts share.
# shellcheck shell=bash
set -euo pipefail

fail() {
	echo "::error::$*"
	exit 2
}

# split_input NAME TEXT: fills `words` as a shell would, minding quotes but expanding nothing.
split_input() {
	local lines
	lines=$(xargs -r printf '%s\n' <<<"$2") || fail "The input $1 has an unmatched quote."
	# shellcheck disable=SC2034 # the caller reads it
	mapfile -t words < <(printf %s "$lines")
}
