# What the scripts here share.
# shellcheck shell=bash

# The Debian mirror that this machine's apt uses, unless DEBIAN_MIRROR names one.
debian_mirror() {
	local mirror=${DEBIAN_MIRROR:-}
	# shellcheck disable=SC2016 # apt expands it
	[[ $mirror ]] || read -r mirror < <(apt-get indextargets --no-release-info \
		--format '$(REPO_URI)' 'Identifier: Packages' | grep -m 1 '/debian/$') || true
	[[ $mirror ]] || fail "apt knows no Debian mirror; name one in DEBIAN_MIRROR"
	echo "$mirror"
}

step() {
	printf '\n== %s\n' "$*" >&2
}

fail() {
	echo "${0##*/}: $*" >&2
	exit 1
}
