#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# install_test.sh KERNEL DIRECTORY: install jitframe into a clean Debian 12 root, both from packages
# and from a git clone.  Use it in a guest, remove it, and check that nothing is left.  The clone is
# of the last commit, so it lacks uncommitted changes.
# shellcheck disable=SC2317 # the tests are called by name
set -u
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$TOP/scripts/apt.sh"

kernel=$1
results=$2
home=$CACHE/kernels/$kernel
release=$(<"$home/release")
# The root goes into the cache directory, because guests can see that and it is outside the
# checkout.
root=$(mktemp -d "$CACHE/root.XXXXXX")
trap 'rm -rf "$root"' EXIT
cd "$results" || exit

PACKAGES=base-files,base-passwd,bash,dash,coreutils,diffutils,findutils,grep,sed,gawk,gzip,tar
PACKAGES+=,util-linux,dpkg,libc-bin,dkms,git,gcc,libc6-dev,pkgconf,libbpf-dev,libelf-dev,pahole
PACKAGES+=,libdw-dev

make_root()
{
	say "unpacking a Debian 12 root into $PWD (not installed)"
	sources_of bookworm >sources.list
	quietly log mmdebstrap --mode=chrootless --variant=extract --include="$PACKAGES" \
		bookworm root sources.list
	ln -sf gawk root/usr/bin/awk
	ln -sf gcc root/usr/bin/cc
	cp root/usr/share/base-passwd/passwd.master root/etc/passwd
	cp root/usr/share/base-passwd/group.master root/etc/group
	mkdir -p root/var/lib/dpkg/{info,updates} root/{dev,proc,sys,usr/local}
}

# inside SCRIPT: run SCRIPT chrooted into $root, as the root user of a new user namespace.
inside()
{
	# shellcheck disable=SC2016 # for the inner shell
	unshare --map-root-user --mount sh -ec 'mount --rbind /dev "$0/dev"
		mount --rbind /proc "$0/proc"; exec chroot "$0" "$@"' \
		"$root" env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/tmp \
		"KDIR=/lib/modules/$release/build" bash -ec "$1" >>inside.log 2>&1 ||
		{ tail -n 30 inside.log; return 1; }
}

# Reset $root to a clean Debian 12 with KERNEL's headers, but without any of KERNEL's modules.
fresh_root()
{
	local modules=$root/lib/modules/$release

	find "$root" -mindepth 1 -delete
	cp -a "$CACHE/bookworm/root/." "$root"
	cp -a "$home"/root/usr/src "$home"/root/usr/lib/linux-kbuild-* "$root/usr"
	mv "$root"/usr/linux-kbuild-* "$root/usr/lib"
	sed -i "s|$home/root||" "$root/usr/src/linux-headers-$release/Makefile"
	mkdir -p "$modules"
	ln -s "/usr/src/linux-headers-$release" "$modules/build"
	touch "$modules"/modules.{order,builtin,builtin.modinfo}
	inside "depmod $release"
}

# Fail if $root still has a file named after jitframe, or if depmod's files still list the module.
nothing_is_left()
{
	rm -rf "${root:?}"/tmp/*
	find "$root" -name '*jitframe*' ! -path '*/lib/dpkg/*' >left
	grep -l jitframe "$root"/lib/modules/*/modules.* >>left || true
	[[ ! -s left ]] || { cat left; return 1; }
}

# build_and_use_in_a_guest PREFIX: build the sample that is installed under PREFIX.  Then load the
# installed module and that sample in a guest, and check what the installed command lists.
build_and_use_in_a_guest()
{
	inside "cp -r $1/share/jitframe/sample /tmp; make -C /tmp/sample"
	has " $1/share/jitframe/jitframe_drgn.py " <(zcat -f "$root$1"/share/man/man8/jitframe.8*)
	[[ -f $root$1/share/jitframe/jitframe_drgn.py ]]
	[[ -f $root$1/share/bash-completion/completions/jitframe ]]
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/scripts/guest.sh" -o "$results" "$kernel" sh -ec '
		mount --rbind /sys "$0/sys"; mount --rbind /proc "$0/proc"
		PATH=/usr/local/bin:$PATH exec chroot "$0" sh -ec "modprobe jitframe
			insmod /tmp/sample/jitframe_sample.ko; jitframe list"' "$root" | tee listed
	has ' ftrace-trampoline +exact ' listed
	has ' sample +exact .* sample_generated ' listed
}

lintian_finds_no_error()
{
	quietly deb.log "$TOP/scripts/packaging/deb.sh"
	[[ $(find "$TOP/build/deb" -name '*.deb' | wc -l) == 3 ]]
	lintian --allow-root --fail-on error "$TOP"/build/deb/*.changes
}

# Unpack the packages straight into a guest, whose root is writable.  The selftests are built in the
# guest's /tmp.
the_packaged_selftests_run()
{
	# shellcheck disable=SC2016 # for the guest's shell
	"$TOP/scripts/guest.sh" -t 3600 -o "$results" "$kernel" sh -ec '
		for package in build/deb/*.deb; do
			dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C /
		done
		KDIR=$0 jitframe-selftests -t jitframe:doctor_test' "$home/build" >selftests
	has '^ok 1 selftests: jitframe: doctor_test' selftests
}

# If the git history has the first release, install its packages first, to test the upgrade too.
packages_install_and_purge()
{
	local unsuitable=$root/usr/src/unsuitable

	fresh_root
	if has_release $FIRST_RELEASE; then
		unpack_release $FIRST_RELEASE
		quietly deb.log "$OLD/scripts/packaging/deb.sh"
		cp "$OLD"/build/deb/*.deb "$root/tmp"
		inside 'dpkg --force-depends -i /tmp/*.deb; rm /tmp/*.deb'
		[[ -d $root/var/lib/dkms/jitframe/0.1.0 ]]
	fi
	cp "$TOP"/build/deb/*.deb "$root/tmp"

	# A second kernel, without kprobes, must be skipped and must not stop the first.
	cp -a "$root/usr/src/linux-headers-$release" "$unsuitable"
	sed -i '/^CONFIG_KPROBES=/d' "$unsuitable/.config"
	mkdir "$root/lib/modules/6.12.0-unsuitable"
	ln -s /usr/src/unsuitable "$root/lib/modules/6.12.0-unsuitable/build"
	echo 'autoinstall_all_kernels=yes' >>"$root/etc/dkms/framework.conf"

	# The root's own packages were only unpacked, so dpkg doesn't know of them.
	inside 'dpkg --force-depends -i /tmp/*.deb'
	has 'BUILD_EXCLUSIVE' inside.log
	[[ -z $(find "$root/lib/modules/6.12.0-unsuitable" -name 'jitframe*') ]]
	[[ -z $(find "$root"/{usr/src,var/lib/dkms} -path '*jitframe?0.1.0*') ]]
	has "^version: +$VERSION$" <(modinfo "$root/lib/modules/$release/updates/dkms/jitframe.ko")
	build_and_use_in_a_guest /usr
	inside 'dpkg --force-depends --purge jitframe jitframe-selftests jitframe-dkms'
	nothing_is_left
}

a_clone_installs_and_uninstalls()
{
	fresh_root
	git clone -q "file://$TOP" "$root/tmp/clone"
	inside 'make -j2 -C /tmp/clone install'
	build_and_use_in_a_guest /usr/local

	inside 'make -C /tmp/clone install DESTDIR=/tmp/stage PREFIX=/opt'
	[[ -x $root/tmp/stage/opt/bin/jitframe ]]
	[[ -f $root/tmp/stage/opt/include/jitframe/layout.h ]]
	[[ -f $root/tmp/stage/lib/modules/$release/updates/jitframe.ko ]]
	inside 'make -C /tmp/clone uninstall DESTDIR=/tmp/stage PREFIX=/opt'
	[[ -z $(find "$root/tmp/stage" -type f) && -x $root/usr/local/bin/jitframe ]]

	inside 'make -C /tmp/clone uninstall; make -C /tmp/clone install-dkms'
	[[ -f $root/lib/modules/$release/updates/dkms/jitframe.ko ]]
	[[ ! -e $root/lib/modules/$release/updates/jitframe.ko ]]
	inside 'make -C /tmp/clone uninstall'
	nothing_is_left
}

(set -e; cached bookworm "$PACKAGES" make_root)
run_tests lintian_finds_no_error packages_install_and_purge the_packaged_selftests_run \
	a_clone_installs_and_uninstalls
