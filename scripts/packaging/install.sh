#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install.sh PART...: install what has been built, under DESTDIR and PREFIX.
#
# A PART is module, dkms, header or tool.  The PART "remove" uninstalls all four.  The PART
# "selftests" is only for building the Debian package, and "remove" doesn't undo it.  If DESTDIR is
# set, neither depmod nor dkms is run.
# shellcheck disable=SC2317 # the parts are called by name
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

DESTDIR=${DESTDIR:-}
prefix=$DESTDIR${PREFIX:-/usr/local}
umask 022
cd "$TOP"

# need_writable DIRECTORY: exit with a message unless DIRECTORY can be written to, or created.  This
# is called for every PART before any file is written, so that no installation is left half done.
need_writable()
{
	local dir=$1

	while [[ ! -e $dir ]]; do
		dir=$(dirname "$dir")
	done
	[[ -w $dir ]] || die "can't write to $dir: run this as root, or set DESTDIR="
}

run_depmod()
{
	[[ $DESTDIR ]] || depmod "$1"
}

part_module()
{
	local release

	release=$(cut -d '"' -f 2 "$KDIR/include/generated/utsrelease.h")
	install -D -m 644 -t "$DESTDIR/lib/modules/$release/updates" jitframe.ko
	install -D -m 644 -t "$prefix/lib/jitframe/$release" Module.symvers
	run_depmod "$release"
}

# for_dkms CPU C-TEXT: run C-TEXT through the C preprocessor, and print the result on one line
# without quotes or semicolons.  C-TEXT may include headers from src and from CPU, a folder in
# src/arch.  This is how dkms.conf gets its values from the headers that the module itself uses.
for_dkms()
{
	cpp -P -I src -I "$1" - <<<"$2" | tr -d '";' | xargs
}

# dkms_limits CPU: print the block of dkms.conf for CPU, a folder in src/arch.  On that CPU, the
# block makes DKMS build the module only for kernels that have the declarations and the
# configuration options that src/abi/needs.h requires.
dkms_limits()
{
	local machines options tests

	machines=$(for_dkms "$1" $'#include "properties.h"\nJF_CPU_MACHINE|JF_CPU_PACKAGE')
	options=$(for_dkms "$1" '#define JF_OPTION(name) name
		#define JF_NO_OPTION(name, why) !name
		#include "abi/needs.h"')
	tests=$(for_dkms "$1" '#define JF_DECLARED(header, name) && jitframe_declared header name
		#define JF_EITHER_OPTION(first, second) && jitframe_either_option first second
		#include "abi/needs.h"')
	printf '%s\n' "if [[ \$arch =~ ^($machines)\$ ]]; then" "	BUILD_EXCLUSIVE_ARCH=." \
		"	BUILD_EXCLUSIVE_CONFIG='$options'" \
		"	true $tests || BUILD_EXCLUSIVE_KERNEL='^\$'" "fi"
}

fill_dkms_conf()
{
	local cpu

	sed "s/@VERSION@/$VERSION/" scripts/packaging/dkms.conf.in
	for cpu in src/arch/*/; do
		dkms_limits "$cpu"
	done
}

# copy_sources DIRECTORY DESTINATION: copy the C and assembly sources and the makefiles under
# DIRECTORY.  Leave out the tool's sources, and the files that a build has generated.
copy_sources()
{
	local file

	find "$1" -path src/tool -prune -o -type f ! -name '*.mod.c' \
		\( -name '*.[chS]' -o -name Kbuild -o -name Makefile \) -printf '%P\n' |
		while read -r file; do
			install -D -m 644 "$1/$file" "$2/$file"
		done
}

part_dkms()
{
	local source=$DESTDIR/usr/src/jitframe-$VERSION

	[[ $DESTDIR ]] || remove_dkms
	copy_sources include "$source/include"
	copy_sources src "$source/src"
	install -m 644 Kbuild "$source"
	fill_dkms_conf >"$source/dkms.conf"
	install scripts/packaging/keep-symvers.sh "$source"
	[[ $DESTDIR ]] || /usr/lib/dkms/common.postinst jitframe "$VERSION"
}

part_header()
{
	install -D -m 644 -t "$prefix/include/jitframe" include/jitframe/*.h
	copy_sources samples/generator "$prefix/share/jitframe/sample"
	sed -i "s|^PREFIX ?= .*|PREFIX ?= ${prefix#"$DESTDIR"}|" \
		"$prefix/share/jitframe/sample/Makefile"
}

part_tool()
{
	install -D build/jitframe "$prefix/bin/jitframe"
	install -D -m 644 -t "$prefix/share/man/man8" docs/jitframe.8
	sed -i "s|/usr/share/jitframe|${prefix#"$DESTDIR"}/share/jitframe|" \
		"$prefix/share/man/man8/jitframe.8"
	install -D -m 644 -t "$prefix/share/jitframe" src/tool/jitframe_drgn.py
	install -D -m 644 src/tool/jitframe.bash \
		"$prefix/share/bash-completion/completions/jitframe"
}

part_selftests()
{
	mkdir -p "$prefix"/{libexec/jitframe,sbin}
	cp -r build/kselftest "$prefix/libexec/jitframe"
	copy_sources selftests/modules "$prefix/share/jitframe/selftests/selftests/modules"
	install -m 644 Makefile "$prefix/share/jitframe/selftests"
	sed "s/@VERSION@/$VERSION/" scripts/packaging/run-selftests.sh \
		>"$prefix/sbin/jitframe-selftests"
	chmod +x "$prefix/sbin/jitframe-selftests"
}

remove_dkms()
{
	[[ ! -d /var/lib/dkms/jitframe/$VERSION ]] || dkms remove "jitframe/$VERSION" --all
}

# Uninstall what the other parts installed.  If a package owns the DKMS sources, leave them for the
# package manager to remove.
part_remove()
{
	local source=$DESTDIR/usr/src/jitframe-$VERSION module

	for module in "$DESTDIR"/lib/modules/*/updates/jitframe.ko; do
		[[ -e $module ]] || continue
		rm "$module"
		rmdir --ignore-fail-on-non-empty "${module%/*}"
		run_depmod "$(basename "${module%/updates/*}")"
	done
	if [[ -d $source ]] && ! { dpkg-query -S "$source" || rpm -qf "$source"; } &>/dev/null; then
		[[ $DESTDIR ]] || remove_dkms
		rm -r "$source"
	fi
	rm -rf "$prefix"/{bin,include,lib,share,share/bash-completion/completions}/jitframe \
		"$prefix/share/man/man8/jitframe.8"
}

for part; do
	[[ $(type -t "part_$part") == function ]] || die "there is no part '$part' to install"
	case $part in
	module)	need_writable "$DESTDIR/lib/modules" ;;
	dkms)	need_writable "$DESTDIR/usr/src"
		[[ $DESTDIR || -x /usr/lib/dkms/common.postinst ]] || die "install dkms first" ;;
	*)	need_writable "$prefix" ;;
	esac
done
for part; do
	"part_$part"
done
