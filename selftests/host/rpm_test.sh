#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Tests of the RPM packages.  Build them in a copy of the source tree, check their contents, and let
# rpm install, upgrade and erase them in a temporary root.  That root has only busybox, some empty
# directories for kernels, and fake_dkms.sh as its dkms, so no module is built or loaded.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

"$TOP/scripts/setup.sh" rpm rpmlint || exit
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
umask 022
root=$work/root
# Debian's rpm keeps its database in the home directory, and creates it even for a query.
export HOME=$work MAKEFLAGS=''

NEXT=$VERSION.1
KERNEL_A=6.12.0-1.el10.x86_64
KERNEL_B=6.12.0-2.el10.x86_64

# build_packages DIRECTORY VERSION [CFLAGS]: run "make rpm" in a copy of the tree whose version.h
# says VERSION, and move the packages to DIRECTORY.  The copy's path has a space, and the copy has
# an object file, as if the module had been built in it.
build_packages()
{
	local tree="$work/source tree"

	rm -rf "$tree"
	mkdir "$tree"
	cp -r "$TOP"/{.gitignore,Kbuild,LICENSE,Makefile,README.md} \
		"$TOP"/{docs,include,samples,scripts,src} "$tree"
	sed -i "s/\"$VERSION\"/\"$2\"/" "$tree/src/abi/version.h"
	touch "$tree/src/main.o"
	quietly build.log env ${3:+"CFLAGS=$3"} make -C "$tree" rpm
	mv "$tree/build/rpm" "$1"
}

# Reset $root to a system with two kernels that have headers, and without jitframe.
fresh_root()
{
	local applet

	rm -rf "$root"
	mkdir -p "$root"/{bin,etc/dkms,var/tmp,dkms/{added,installed,fail}} \
		"$root"/lib/modules/{$KERNEL_A,$KERNEL_B}/build/include
	cp "$(type -P busybox)" "$root/bin"
	for applet in sh cat grep rm tee touch xargs; do
		ln -s busybox "$root/bin/$applet"
	done
	install "$TOP/selftests/host/fake_dkms.sh" "$root/bin/dkms"
}

# in_root ARGUMENT...: run rpm on $root, as the root user of a new user namespace.  rpm runs the
# scriptlets chrooted into $root.  Its plugins would talk to this machine's D-Bus, so they are off.
in_root()
{
	unshare --map-root-user rpm --root "$root" --dbpath /rpmdb --noplugins "$@"
}

# transact ARGUMENT...: run one transaction, with its messages in the file "output".  Fail if rpm
# fails, or says that a scriptlet did, which for some scriptlets doesn't change rpm's exit status.
transact()
{
	: >"$root/dkms/log"
	in_root --nodeps -v "$@" &>output || { cat output; return 1; }
	lacks 'scriptlet failed|^refused' output
}

# dkms_ran COMMAND...: check that the last transaction gave dkms exactly these COMMANDs, in order.
dkms_ran()
{
	diff -u <(printf '%s\n' "$@") "$root/dkms/log"
}

# dkms_replaced OLD NEW: check that the last transaction removed version OLD from DKMS, and then
# added version NEW and installed it for both kernels.  OLD is empty for a first installation.
dkms_replaced()
{
	dkms_ran ${1:+"remove jitframe/$1 --all"} "add jitframe/$2" \
		{build,install}" jitframe/$2 -k $KERNEL_A" \
		{build,install}" jitframe/$2 -k $KERNEL_B"
	[[ $(ls "$root/dkms/added") == "$2" ]]
	[[ $(cat "$root"/dkms/installed/{$KERNEL_A,$KERNEL_B}) == "$2"$'\n'"$2" ]]
	lacks '^jitframe-dkms: ' output
}

# Erase both packages, and check that neither $root nor DKMS has anything left of them.
erase_leaves_nothing()
{
	transact -e jitframe jitframe-dkms
	find "$root" -name '*jitframe*' -o -path "$root/dkms/added/*" \
		-o -path "$root/dkms/installed/*" >left
	[[ ! -s left ]] || { cat left; return 1; }
}

# binaries DIRECTORY: print the paths of the two binary packages in DIRECTORY.  On Fedora and RHEL,
# the directory also has packages of debug information.
binaries()
{
	echo "$1"/jitframe-[0-9]*."$(uname -m)".rpm "$1"/jitframe-dkms-*.noarch.rpm
}

rpmlint_finds_nothing()
{
	rpmlint --strict --ignore-unused-rpmlintrc -r "$TOP/scripts/packaging/jitframe.rpmlintrc" \
		"${this[@]}" this/*.src.rpm >linted 2>&1 || { cat linted; return 1; }
	has '^ *3 packages .* 0 errors, 0 warnings' linted
}

the_packages_have_the_version_and_need_dkms()
{
	rpm -qp --qf '%{NAME} %{VERSION} %{ARCH}\n' "${next[@]}" >names
	diff -u <(printf '%s\n' "jitframe $NEXT $(uname -m)" "jitframe-dkms $NEXT noarch") names
	rpm -qpv --requires "${this[1]}" >required
	has '^manual: dkms >= ' required
	has '^preun: dkms' required
	has '^posttrans: dkms' required
}

the_source_rpm_has_no_object_files()
{
	rpm2cpio this/*.src.rpm | cpio -i --quiet --to-stdout '*.tar.gz' | tar -tz >archived
	has "^jitframe-$VERSION/src/main\.c$" archived
	lacks '\.o$' archived
}

# compare_payload PACKAGE PART...: check that the file PACKAGE holds the files that install.sh
# installs for the PARTs, with the same modes and contents.  rpmbuild adds documents, the licence
# and links for build IDs, and on some distributions compresses the manual and rewrites "#!/bin/sh".
compare_payload()
{
	rm -rf packaged installed
	mkdir packaged
	rpm2cpio "$1" | cpio -idm --quiet -D packaged
	cmp packaged/usr/share/licenses/jitframe*/LICENSE "$TOP/LICENSE"
	rm -rf packaged/usr/{share/doc,share/licenses,lib/.build-id}
	find packaged -name '*.8.gz' -exec gunzip {} +
	find packaged -name '*.sh' -exec sed -i '1s|^#!/usr/bin/sh|#!/bin/sh|' {} +
	find packaged -type d -empty -delete

	# install.sh needs a built command.  Give it the packaged one, rather than build another.
	[[ ! -e packaged/usr/bin/jitframe ]] ||
		install -D packaged/usr/bin/jitframe 'source tree/build/jitframe'
	DESTDIR=$PWD/installed PREFIX=/usr 'source tree/scripts/packaging/install.sh' "${@:2}"
	diff -ru installed packaged
	diff -u <(find installed -printf '%P %M\n' | sort) <(find packaged -printf '%P %M\n' | sort)
}

the_payload_is_what_install_sh_installs()
{
	local document

	compare_payload "${this[0]}" tool
	has "^jitframe $VERSION$" <(packaged/usr/bin/jitframe --version)
	compare_payload "${this[1]}" dkms header
	rpm -qpd "${this[1]}" >documents
	for document in "$TOP"/README.md "$TOP"/docs/*.{md,png}; do
		has "/${document##*/}$" documents
	done

	# A package must not own a directory of the system, such as /usr/bin.
	rpm -qpl "${this[@]}" >owned
	diff -u <(grep -E 'jitframe|\.build-id' owned) owned
}

install_upgrade_and_erase()
{
	fresh_root
	transact -i "${this[@]}"
	dkms_replaced '' "$VERSION"
	transact -U "${next[@]}"
	dkms_replaced "$VERSION" "$NEXT"
	[[ ! -e $root/usr/src/jitframe-$VERSION ]]
	transact -U --oldpackage "${this[@]}"
	dkms_replaced "$NEXT" "$VERSION"
	erase_leaves_nothing
	dkms_ran "remove jitframe/$VERSION --all"
}

# DKMS knows only the version, so here the old package's removal could undo the new one's work.
the_same_version_can_be_installed_again()
{
	fresh_root
	transact -i "${this[@]}"
	transact --reinstall "${this[@]}"
	dkms_replaced "$VERSION" "$VERSION"
	transact -U --replacepkgs "${this[@]}"
	dkms_replaced "$VERSION" "$VERSION"

	# Rebuild the source RPM as a user does, which gives the packages a later release.
	CFLAGS=-O0 quietly build.log rpmbuild --rebuild --nodeps --define "_topdir $work/rebuilt" \
		--define "_tmppath $work" --define 'dist .rebuilt' this/*.src.rpm
	transact -U rebuilt/RPMS/noarch/*.rpm
	dkms_replaced "$VERSION" "$VERSION"
	erase_leaves_nothing
}

# The four kernels with a problem sort before the two good ones, which must still get the module.
a_skipped_or_failed_kernel_is_reported()
{
	fresh_root
	mkdir -p "$root"/lib/modules/{5.14.0-old,6.1.0-build,6.1.0-install}/build/include \
		"$root/lib/modules/6.1.0-headerless"
	ln -s /usr/src/kernels/missing "$root/lib/modules/6.1.0-headerless/build"
	echo 77 >"$root/dkms/fail/build-5.14.0-old"
	echo 10 >"$root/dkms/fail/build-6.1.0-build"
	echo 6 >"$root/dkms/fail/install-6.1.0-install"
	transact -i "${this[@]}"
	has 'skipped kernel 5.14.0-old, which is too old' output
	has 'skipped kernel 6.1.0-headerless, which has no headers' output
	has "error: .* 'dkms install jitframe/$VERSION -k 6.1.0-build'" output
	has "error: .* 'dkms install jitframe/$VERSION -k 6.1.0-install'" output
	lacks 'no kernel has the module' output
	lacks 'headerless|^install .*(old|build)$' "$root/dkms/log"
	[[ $(ls "$root/dkms/installed") == "$KERNEL_A"$'\n'"$KERNEL_B" ]]
	erase_leaves_nothing
}

# The sources must stay in DKMS's tree, so that DKMS builds the module when a kernel is installed.
an_installation_without_a_module_is_reported()
{
	fresh_root
	rm -r "$root"/lib/modules/*
	transact -i "${this[@]}"
	dkms_ran "add jitframe/$VERSION"
	has 'warning: no kernel has the module' output
	lacks 'skipped' output

	fresh_root
	touch "$root/etc/dkms/no-autoinstall"
	transact -i "${this[@]}"
	dkms_ran "add jitframe/$VERSION"
	has 'no-autoinstall exists' output
}

a_failure_to_add_or_remove_is_reported()
{
	fresh_root
	echo 1 >"$root/dkms/fail/add"
	transact -i "${this[@]}"
	dkms_ran "add jitframe/$VERSION"
	has 'error: DKMS could not add' output
	erase_leaves_nothing

	fresh_root
	transact -i "${this[@]}"
	echo 1 >"$root/dkms/fail/remove"
	transact -U --replacepkgs "${this[@]}"
	has 'error: DKMS could not remove its earlier build' output
	transact -e jitframe jitframe-dkms
	has "error: DKMS could not remove jitframe/$VERSION" output
	[[ -z $(in_root -qa) ]]
}

# The next version is only installed, so it is built without optimisation, to save time.  This
# version is built last, so that the copy of the tree is of this version when the tests run.
build_packages next "$NEXT" -O0
build_packages this "$VERSION"
read -ra next < <(binaries next)
read -ra this < <(binaries this)
run_tests rpmlint_finds_nothing the_packages_have_the_version_and_need_dkms \
	the_source_rpm_has_no_object_files the_payload_is_what_install_sh_installs \
	install_upgrade_and_erase the_same_version_can_be_installed_again \
	a_skipped_or_failed_kernel_is_reported an_installation_without_a_module_is_reported \
	a_failure_to_add_or_remove_is_reported
