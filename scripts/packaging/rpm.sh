#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Build the source RPM and the binary packages that jitframe.spec.in describes, into build/rpm.
# The jitframe command is linked against this machine's libraries, so for another distribution, run
# "rpmbuild --rebuild" on the source RPM there.  These variables in the environment apply:
#
#   RPM_PACKAGER       the packager, as "NAME <ADDRESS>"
#   SOURCE_DATE_EPOCH  the date of the changelog's entry, and of the files in the source archive
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

OUT=$TOP/build/rpm
PACKAGER=${RPM_PACKAGER:-The jitframe project <packages@jitframe.invalid>}
DATE=@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}

[[ ! ${CROSS_COMPILE:-} ]] ||
	die "RPM packages can't be cross-built: rebuild the source RPM on the other CPU"

# Build outside the checkout, because rpmbuild can't work in a directory whose path has a space.
umask 022
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
options=(--define "_topdir $work" --define "_tmppath $work" --define "packager $PACKAGER")

# rpmbuild looks for the spec's BuildRequires in rpm's database.  A distribution that doesn't use
# rpm has no such database, so there setup.sh checks for the same tools and libraries instead.
# Without --dbpath, Debian's rpmbuild would create an empty database in the user's home directory.
if [[ $DEBIAN ]] || ! rpm -q rpm &>/dev/null; then
	"$TOP/scripts/setup.sh" rpm
	options+=(--nodeps --dbpath "$work/database")
fi
command -v rpmbuild >/dev/null || die "rpmbuild is missing: install the package rpm-build"

rm -rf "$OUT"
mkdir "$work/SOURCES"

# The patterns in .gitignore keep the files of an earlier build out of the archive.
tar -czf "$work/SOURCES/jitframe-$VERSION.tar.gz" -C "$TOP" --exclude-from="$TOP/.gitignore" \
	--transform="s|^|jitframe-$VERSION/|S" --sort=name --mtime="$DATE" \
	--owner=0 --group=0 --numeric-owner --mode=go=u-w \
	Kbuild LICENSE Makefile README.md docs include samples scripts src
{
	sed "s/@VERSION@/$VERSION/" "$TOP/scripts/packaging/jitframe.spec.in"
	echo "* $(LC_ALL=C date -u -d "$DATE" '+%a %b %d %Y') $PACKAGER - $VERSION-1"
	echo "- Version $VERSION."
} >"$work/jitframe.spec"

# Build the binary packages from the source RPM, as a user would, so that a file which is missing
# from the source RPM fails the build here too.
rpmbuild "${options[@]}" -bs "$work/jitframe.spec"
MAKEFLAGS='' rpmbuild "${options[@]}" --rebuild "$work"/SRPMS/*.rpm
mkdir -p "$OUT"
mv "$work"/SRPMS/*.rpm "$work"/RPMS/*/*.rpm "$OUT"
say "the packages are in $OUT"
