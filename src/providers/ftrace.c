// SPDX-License-Identifier: GPL-2.0
/*
 * The provider for ftrace's trampolines.
 *
 * ftrace calls perf_event_ksymbol() before a trampoline first runs, and again after it last runs,
 * so that one site reports both.  The region therefore also covers the time in ftrace_shutdown()
 * when the trampoline can still run, but its ftrace_ops has left ftrace_ops_list, where the stock
 * unwinder looks for it.
 */
#include "abi/names.h"
#include "compat/ftrace.h"
#include "providers/providers.h"
#include "watch/watch.h"

#define NAME	"ftrace_trampoline"

static void add(unsigned long start, size_t size, enum jf_context context)
{
	struct jitframe_desc desc = {
		.kind = JF_KIND_FTRACE_TRAMPOLINE,
		.name = NAME,
		.start = start,
		.size = size,
		.code = JITFRAME_CODE_THEN_DATA,
		.flags = JITFRAME_LISTED | JITFRAME_AT_ENTRY,
	};

	jf_provide(&desc, JF_FTRACE, context);
}

/* At the entry of perf_event_ksymbol(ksym_type, addr, len, unregister, sym). */
static void on_ksymbol(struct ftrace_regs *call)
{
	unsigned long start = jf_arg(call, 1);
	u32 size = jf_arg(call, 2);

	if ((u16)jf_arg(call, 0) != PERF_RECORD_KSYMBOL_TYPE_OOL ||
	    strcmp((const char *)jf_arg(call, 4), NAME))
		return;
	if ((u8)jf_arg(call, 3))
		jf_report_death(JF_SITE_KSYMBOL, start, size);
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
