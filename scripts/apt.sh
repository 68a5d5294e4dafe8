# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Functions that download and unpack Debian packages without installing them.  They keep apt's lists
# in ./apt, so they need no root and leave the machine's own sources and lists alone.  Call
# use_suite() before depends_on(), newest() or unpack().

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# mirror_of SUITE: print the URL of the mirror from which this machine's apt gets SUITE.
mirror_of()
{
	# shellcheck disable=SC2016 # these are apt's variables
	apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' |
		awk -v suite="$1" '$1 == suite && !seen++ { print $2 }'
}

# sources_of bullseye|bookworm|trixie: print a sources.list for that release, with this machine's
# mirrors.
# The first line is the main archive.  The second is the archive that has the test kernels:
# backports for trixie, and security for bookworm.  bullseye has only the first line.
sources_of()
{
	local mirror security

	[[ $DEBIAN ]] || die "this needs packages that can be fetched only on Debian 12 or 13:" \
		"see \"Other hosts\" in docs/testing.md"
	mirror=$(mirror_of "$DEBIAN")
	[[ $mirror ]] || die "apt has no source for $DEBIAN, or hasn't read it: run apt-get update"
	echo "deb [signed-by=$KEYRING] $mirror $1 main"
	[[ $1 != bullseye ]] || return 0
	if [[ $1 == trixie ]]; then
		echo "deb [signed-by=$KEYRING] $mirror trixie-backports main"
		return
	fi
	security=$(mirror_of "$DEBIAN-security")
	[[ $security ]] || die "apt has no source for $DEBIAN-security, and Debian 12's Linux" \
		"6.12 is only in that archive: add one, and run apt-get update"
	echo "deb [signed-by=$KEYRING] $security $1-security main"
}

# use_suite RELEASE [ARCHITECTURE]: fetch that Debian release's package lists into ./apt, and set
# APT_OPTS so that the functions below use those lists.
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

# depends_on PACKAGE PATTERN: print the dependencies of PACKAGE whose names match PATTERN.
depends_on()
{
	apt-cache "${APT_OPTS[@]}" depends "$1" |
		awk '$1 == "Depends:" { print $2 }' | grep -E "$2" ||
		die "Debian's $1 is missing, or has no dependency that matches '$2'"
}

# newest PATTERN: of the packages whose names match PATTERN, print the name with the highest version
# number in it.
newest()
{
	apt-cache "${APT_OPTS[@]}" pkgnames | grep -E "$1" | sort -V | tail -n 1 | grep . ||
		die "Debian has no package whose name matches '$1'"
}

# unpack DIR PACKAGE...: download the PACKAGEs, and extract their files into DIR.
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

# unpack_source DIR [PART...]: extract Debian's Linux source into DIR.  If PARTs are given, extract
# only the paths that match those patterns.  The version is SOURCE_VERSION, or by default 6.12.
unpack_source()
{
	local dir=$1 name=linux-source-${SOURCE_VERSION:-6.12}

	shift
	if [[ $name == linux-source-6.* ]]; then use_suite bookworm; else use_suite trixie; fi
	unpack deb "$name"
	mkdir -p "$dir"
	tar -x -I 'xz -T0' -f "deb/usr/src/$name.tar.xz" -C "$dir" \
		--strip-components=1 --wildcards "${@/#/$name/}"
	rm -rf deb apt
}
