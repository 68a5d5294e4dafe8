#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# tool.sh KERNEL FILE [MAKE-ARGUMENT...]: build the jitframe command for KERNEL's CPU, as FILE.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

(($# >= 2)) || die "usage: tool.sh KERNEL FILE [MAKE-ARGUMENT...]"
user_space_for "$1"
MAKEFLAGS='' exec make -s -C "$TOP/src/tool" OUTPUT="$2" "${cross[@]}" "${@:3}"
