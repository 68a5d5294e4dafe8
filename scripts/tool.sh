#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# tool.sh KERNEL FILE [MAKE-ARGUMENT...]: build the command for a test kernel's guests.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

(($# >= 2)) || die "usage: tool.sh KERNEL FILE [MAKE-ARGUMENT...]"
cross=()
! is_arm64 "$1" || cross=(CROSS_COMPILE="$ARM64_PREFIX" SYSROOT="$("$TOP/scripts/arm64-root.sh")")
MAKEFLAGS='' exec make -s -C "$TOP/src/tool" OUTPUT="$2" "${cross[@]}" "${@:3}"
