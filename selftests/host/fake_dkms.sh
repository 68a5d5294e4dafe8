#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# A stand-in for dkms, which rpm_test.sh installs into its temporary root.  It builds nothing.  It
# appends each command that changes something to /dkms/log, and keeps enough state to refuse what
# the real dkms refuses, such as adding a version twice, or removing one whose sources are gone.
#
#   /dkms/added/VERSION         exists while VERSION is in DKMS's tree
#   /dkms/installed/KERNEL      holds the version that is installed for KERNEL
#   /dkms/fail/ACTION[-KERNEL]  if the test creates this file, ACTION exits with the status in it
set -eu

action=$1
version=${2#jitframe/}
kernel=${4:-}
added=/dkms/added/$version

refuse()
{
	echo "refused: $1" | tee -a /dkms/log >&2
	exit 3
}

if [ "$action" = status ]; then
	[ ! -e "$added" ] || echo "$2: added"
	exit 0
fi

echo "$*" >>/dkms/log
failure=/dkms/fail/$action${kernel:+-$kernel}
[ ! -e "$failure" ] || exit "$(cat "$failure")"
[ -f "/usr/src/jitframe-$version/dkms.conf" ] || refuse "$2 has no sources"
[ "$action" = add ] || [ -e "$added" ] || refuse "$2 has not been added"

case $action in
add)	[ ! -e "$added" ] || refuse "$2 has already been added"
	touch "$added" ;;
build)	;;
install) echo "$version" >"/dkms/installed/$kernel" ;;
remove)	rm "$added"
	grep -rlxF "$version" /dkms/installed | xargs rm -f ;;
*)	refuse "there is no action '$action'" ;;
esac
