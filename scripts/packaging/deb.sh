#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# deb.sh [DIRECTORY]: build the Debian packages that debian/control describes, into build/deb or a
# new DIRECTORY.  These variables in the environment apply:
#
#   DEBFULLNAME, DEBEMAIL          the maintainer's name and address
#   DEB_BUILD_PROFILES=noinsttest  leave out the package of the selftests
#   CROSS_COMPILE                  build for another CPU, also without the selftests
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

OUT=$(realpath -m "${1:-$TOP/build/deb}")
MAINTAINER="${DEBFULLNAME:-The jitframe project} <${DEBEMAIL:-packages@jitframe.invalid}>"

options=(--build=binary --no-sign)
if [[ ${CROSS_COMPILE:-} ]]; then
	options+=(--host-type "$("${CROSS_COMPILE}gcc" -dumpmachine)")
	export DEB_BUILD_PROFILES="cross noinsttest"
fi
"$TOP/scripts/setup.sh" deb
if [[ ${DEB_BUILD_PROFILES:-} != *noinsttest* ]]; then
	"$TOP/scripts/setup.sh" deb-selftests
	KSRC=$("$TOP/scripts/source.sh")
	export KSRC
fi

umask 022
(($#)) || rm -rf "$OUT"
[[ ! -e $OUT ]] || die "$OUT exists already: name a new directory"
mkdir -p "$OUT/source"
cd "$OUT/source"
cp -r "$TOP"/{Kbuild,Makefile,README.md,docs,include,samples,scripts,selftests,src} .
cp -r scripts/packaging/debian .
control=$(<debian/control)
echo "${control/@MAINTAINER@/"$MAINTAINER"}" >debian/control
printf '%s\n' "jitframe ($VERSION) unstable; urgency=medium" '' "  * Version $VERSION." '' \
	" -- $MAINTAINER  $(date -R -d "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")" >debian/changelog
MAKEFLAGS='' dpkg-buildpackage "${options[@]}"
rm -r "$OUT/source"
