// SPDX-License-Identifier: GPL-2.0
/* Kbuild gives this one file of the module a tracing site. */
#include <linux/compiler.h>

#include "proof/proof.h"

void jf_traced_at_load(void)
{
	barrier();
}
