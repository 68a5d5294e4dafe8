// SPDX-License-Identifier: GPL-2.0
/*
 * The arm64 part of jf_sampler.ko.  Debian's arm64 kernel runs without NMIs, so the functions for
 * NMIs do nothing, and all samples come from the timer.
 */
#include <linux/module.h>

#include "sampler.h"

IMPORT(__module_address);

static unsigned long text_start, text_end;

bool jfs_is_generated(unsigned long ip)
{
	return (ip < text_start || ip >= text_end) && !CALL(__module_address)(ip);
}

void jfs_send_nmis(void)
{
}

int jfs_start(void (*sample)(struct pt_regs *regs))
{
	text_start = (unsigned long)lookup("_stext");
	text_end = (unsigned long)lookup("_etext");
	return text_start && text_end && BIND(__module_address) ? 0 : -ENOENT;
}

void jfs_stop(void)
{
}
