// SPDX-License-Identifier: GPL-2.0
/*
 * An empty function for the load-time self-test to trace and to probe.  It has a file of its own
 * because Kbuild compiles the rest of the module without ftrace's calls at function entry.
 */
#include <linux/compiler.h>

#include "proof/proof.h"

void jf_traced_at_load(void)
{
	barrier();
}
