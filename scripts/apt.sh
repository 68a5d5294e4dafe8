# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Download Debian packages through a private apt state.  It needs no root and
# leaves the machine's own sources and lists alone.

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# mirror_of SUITE: the mirror from which this machine gets SUITE.
mirror_of()
{
	# shellcheck disable=SC2016 # these are apt's variables
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v suite="$1" '$1 == suite && !seen++ { print $2 }'
}

sources_of()
{
	local mirror security

	[[ $DEBIAN ]] || die "only Debian 12 and 13 can fetch that: see docs/testing.md"
	mirror=$(mirror_of "$DEBIAN")
	[[ $mirror ]] || die "apt has no source for $DEBIAN, or hasn't read it: run apt-get update"
	echo "deb [signed-by=$KEYRING] $mirror $1 main"
	if [[ $1 == trixie ]]; then
		echo "deb [signed-by=$KEYRING] $mirror trixie-backports main"
		return
	fi
	security=$(mirror_of "$DEBIAN-security")
	[[ $security ]] || die "apt has no source for $DEBIAN-security, and Debian 12's Linux" \
		"6.12 is only in that archive: add one, and run apt-get update"
	echo "deb [signed-by=$KEYRING] $security $1-security main"
}

# use_suite bookworm|trixie [ARCHITECTURE]: fetch SUITE's lists into ./apt, and select them.
use_suite()
{
	mkdir -p apt/lists/partial apt/archives/partial
	: >apt/status
	sources_of "$1" >apt/sources.list
	APT_OPTS=(-q -o "Dir::State=$PWD/apt" -o "Dir::State::status=$PWD/apt/status"
		  -o "Dir::Cache=$PWD/apt" -o "Dir::Etc::sourcelist=$PWD/apt/sources.list"
		  -o Dir::Etc::sourceparts=/dev/null -o "APT::Sandbox::User=$(id -un)"
		  -o APT::Architecture="${2:-amd64}" -o APT::Architectures="${2:-amd64}")
	quietly apt/log apt-get "${APT_OPTS[@]}" update
}

# depends_on PACKAGE PATTERN: those dependencies of PACKAGE that match PATTERN.
depends_on()
{
	apt-cache "${APT_OPTS[@]}" depends "$1" |
		awk '$1 == "Depends:" { print $2 }' | grep -E "$2" ||
		die "Debian's $1 is missing, or depends on nothing like $2"
}

# newest PATTERN: the package with the highest name that matches PATTERN.
newest()
{
	apt-cache "${APT_OPTS[@]}" pkgnames | grep -E "$1" | sort -V | tail -n 1 | grep . ||
		die "Debian has no package like $1"
}

# unpack DIR PACKAGE...
unpack()
{
	local dir=$1 deb

	shift
	say "downloading $* into $PWD (not installed)"
	quietly apt/log apt-get "${APT_OPTS[@]}" download "$@"
	for deb in ./*.deb; do
		dpkg -x "$deb" "$dir"
		rm "$deb"
	done
}

# unpack_source DIR [PART...]: Debian's Linux 6.12 source, or the parts that match the patterns.
unpack_source()
{
	local dir=$1

	shift
	use_suite bookworm
	unpack deb linux-source-6.12
	mkdir -p "$dir"
	tar -x -I 'xz -T0' -f deb/usr/src/linux-source-6.12.tar.xz -C "$dir" \
		--strip-components=1 --wildcards "${@/#/linux-source-6.12/}"
	rm -rf deb apt
}
