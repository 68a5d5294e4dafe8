// SPDX-License-Identifier: GPL-2.0
/*
 * ftrace's trampolines.  They are announced to perf before they go live and
 * after their last run, so a region also covers the time in which the kernel
 * has already forgotten a trampoline that still runs.
 */
#include "compat/kernel.h"
#include "watch/sites.h"
#include "providers/provider.h"

#define NAME	"ftrace_trampoline"

static void add(unsigned long start, size_t size, enum jf_occasion occasion)
{
	struct jitframe_desc desc = {
		.kind = "ftrace-trampoline",
		.name = NAME,
		.start = start,
		.size = size,
		.code = JITFRAME_CODE_THEN_DATA,
		.flags = JITFRAME_LISTED | JITFRAME_AT_ENTRY,
	};

	jf_provide(&desc, occasion);
}

static void on_ksymbol(struct pt_regs *regs)
{
	unsigned long start = jf_arg(regs, 1);
	u32 size = jf_arg(regs, 2);

	if ((u16)jf_arg(regs, 0) != PERF_RECORD_KSYMBOL_TYPE_OOL ||
	    strcmp((const char *)jf_arg(regs, 4), NAME))
		return;
	if ((u8)jf_arg(regs, 3))
		jitframe_unregister_range(THIS_MODULE, start, size);
	else
		add(start, size, JF_AT_BIRTH);
}

static void watch(void)
{
	jf_sites_watch(JF_SITE_KSYMBOL, on_ksymbol);
}

static void scan_trampoline(unsigned long start, size_t size)
{
	add(start, size, JF_IN_SCAN);
}

static void scan(void)
{
	jf_each_ftrace_trampoline(scan_trampoline);
}

const struct jf_provider jf_ftrace_provider = { .watch = watch, .scan = scan };
