# What the scripts here and in tests/install share.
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

own_suite() {
	# shellcheck source=/dev/null
	(source /etc/os-release && echo "${UBUNTU_CODENAME:-${VERSION_CODENAME:-}}") 2>/dev/null || true
}

# own_apt FOLDER PROGRAM ARGUMENT...
# Runs one of apt's programs on FOLDER/sources.list, and leaves this machine's state as it is.
own_apt() {
	mkdir -p "$1"/{lists,archives}/partial
	touch "$1/status"
	"$2" -o Dir::Cache="$1" -o Dir::State="$1" -o Dir::State::Status="$1/status" \
		-o Dir::Etc::SourceList="$1/sources.list" -o Dir::Etc::SourceParts=- \
		-o APT::Sandbox::User="$(id -un)" "${@:3}"
}

# index_suite FOLDER SUITE TYPE...
# Has own_apt know a suite and its updates, from this machine's mirrors. TYPE is deb or deb-src.
index_suite() {
	local folder=$1 wanted=$2 own uri release component type
	own=$(own_suite)
	mkdir -p "$folder"
	# shellcheck disable=SC2016 # apt expands it
	apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
		'Identifier: Packages' | grep -E " $own(-updates|-security)? (main|universe)$" |
		while read -r uri release component; do
			for type in "${@:3}"; do
				echo "$type $uri $wanted${release#"$own"} $component"
			done
		done | sort -u >"$folder/sources.list" || fail "apt knows no mirror of '$own'"
	# A third party's archive may lack the suite. What is really missing fails when it is fetched.
	own_apt "$folder" apt-get -qq update || true
}

# Prints the name and the version of the source of an installed package.
source_of() {
	dpkg-query -W -f '${source:Package}=${source:Version}\n' "$1" | head -n 1
}

step() {
	printf '\n== %s\n' "$*" >&2
}

fail() {
	echo "${0##*/}: $*" >&2
	exit 1
}
