#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Make the packages jitframe-dkms and jitframe in build/deb.  DEBFULLNAME and
# DEBEMAIL name the maintainer.  CROSS_COMPILE builds for another CPU.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

OUT=$TOP/build/deb
MAINTAINER="${DEBFULLNAME:-The jitframe project} <${DEBEMAIL:-jitframe@localhost}>"

# fill NAME PART...
fill()
{
	local root=$OUT/$1

	DESTDIR=$root PREFIX=/usr TOOL=$OUT/tool "$TOP/scripts/packaging/install.sh" "${@:2}"
	mkdir -p "$root/DEBIAN" "$root/usr/share/doc/$1"
	echo "Licensed under the GPL, version 2: /usr/share/common-licenses/GPL-2" \
		>"$root/usr/share/doc/$1/copyright"
}

# pack NAME ARCHITECTURE: the rest of its control file is on standard input.
pack()
{
	local root=$OUT/$1

	{
		printf '%s\n' "Package: $1" "Version: $VERSION" "Architecture: $2" \
			"Maintainer: $MAINTAINER" "Section: kernel" "Priority: optional" \
			"Installed-Size: $(du -sk "$root/usr" | cut -f 1)"
		cat
	} >"$root/DEBIAN/control"
	dpkg-deb --root-owner-group --build "$root" "$OUT"
	rm -r "$root"
}

"$TOP/scripts/setup.sh" deb
umask 022
rm -rf "$OUT"
mkdir -p "$OUT/debian"
cd "$OUT"

eval "$(dpkg-architecture -t "$("${CROSS_COMPILE:-}gcc" -dumpmachine)" -s 2>/dev/null)"
eval "$(dpkg-buildflags --export=sh)"
make -s -C "$TOP/src/tool" OUTPUT="$OUT/tool"
"${CROSS_COMPILE:-}strip" tool
touch debian/control
libraries=$(dpkg-shlibdeps -O tool)
fill jitframe tool
gzip -9n jitframe/usr/share/man/man8/jitframe.8
pack jitframe "$DEB_HOST_ARCH" <<-EOF
	Depends: ${libraries#*=}
	Recommends: jitframe-dkms
	Suggests: gdb, python3-drgn
	Description: names and source lines for the kernel's generated code
	 It lists the regions that the jitframe module knows, resolves addresses in
	 them, exports them for debuggers, and says what would stall a live patch.
EOF

fill jitframe-dkms dkms header
cp "$TOP/README.md" "$TOP"/docs/*.md jitframe-dkms/usr/share/doc/jitframe-dkms
cat >jitframe-dkms/DEBIAN/postinst <<-EOF
	#!/bin/sh
	[ "\$1" != configure ] || exec /usr/lib/dkms/common.postinst jitframe $VERSION "" "" "\$2"
EOF
cat >jitframe-dkms/DEBIAN/prerm <<-EOF
	#!/bin/sh
	[ ! -d /var/lib/dkms/jitframe/$VERSION ] || exec dkms remove jitframe/$VERSION --all
EOF
chmod +x jitframe-dkms/DEBIAN/*
pack jitframe-dkms all <<-EOF
	Depends: dkms (>= 3.0.10)
	Recommends: jitframe
	Description: exact kernel stack traces through generated code (DKMS)
	 A module that gives the kernel's unwinders the stack layout of BPF programs,
	 BPF and ftrace trampolines, and kprobe buffers.
EOF
rm -r debian tool
