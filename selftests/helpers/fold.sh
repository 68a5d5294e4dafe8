#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# Fold the output of perf script: one line for each distinct stack, with its count.
# Like FlameGraph's stackcollapse-perf.pl, this drops a frame that isn't "ADDRESS SYMBOL (OBJECT)".
exec awk 'function finish() { if (comm != "") counts[comm stack]++; comm = stack = "" }
	/^[^\t]/ { finish(); comm = $1 }
	/^\t *[0-9a-f]+ [^ (].* \([^ ]*\)$/ { sub(/\+0x[0-9a-f]+$/, "", $2); stack = ";" $2 stack }
	END { finish(); for (stack in counts) print stack, counts[stack] }'
