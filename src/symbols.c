// SPDX-License-Identifier: GPL-2.0
/*
 * Make a region count as kernel text, and give it a name.
 *
 * The kernel asks BPF whether an address is text, what it is called, and which
 * symbols to list.  We answer in its place, from the registry, so no answer
 * outlives its region.  Nothing goes into BPF's own tree, where a symbol that
 * lingered could hide a program's exception table.
 */
#include <linux/ctype.h>

#include "compat/kernel.h"
#include "compat/sites.h"
#include "hook/hook.h"
#include "registry.h"
#include "symbols.h"

/* Readers of symbols expect one word of printable ASCII. */
static void copy_name(char *to, const struct jf_region *region)
{
	const char *from = jf_region_name(region);

	BUILD_BUG_ON(JITFRAME_MAX_NAME >= KSYM_NAME_LEN);
	for (; *from; from++)
		*to++ = isascii(*from) && isgraph(*from) ? *from : '_';
	*to = '\0';
}

static noinline void tell_perf(const struct jf_region *region, bool gone)
{
	char name[KSYM_NAME_LEN];

	copy_name(name, region);
	jf_call(perf_event_ksymbol)(PERF_RECORD_KSYMBOL_TYPE_OOL, region->start, region->size, gone,
				    name);
}

void jf_symbol_announce(const struct jf_region *region, bool gone)
{
	if (!(region->flags & JITFRAME_LISTED) && atomic_read(jf_kernel.nr_ksymbol_events))
		tell_perf(region, gone);
}

static bool is_registered(unsigned long addr)
{
	bool found;

	if (!rcu_is_watching())
		return false;
	preempt_disable_notrace();
	found = jf_registry_find(addr);
	preempt_enable_notrace();
	return found;
}

static bool yes(void)
{
	return true;
}

static void on_is_text(struct pt_regs *regs)
{
	unsigned long addr = jf_arg(regs, 0);

	/*
	 * A walk must not get into a region unless the hook will get it out.  A
	 * final call to a function that never returns leaves the region's end.
	 */
	if ((is_registered(addr) || is_registered(addr - 1)) && jf_hook_is_live())
		jf_divert(regs, yes);
}

static unsigned long look_up_name(unsigned long addr, unsigned long *size, unsigned long *offset,
				  char *name)
{
	const struct jf_region *region;

	preempt_disable_notrace();
	region = jf_registry_find(addr);
	if (region) {
		copy_name(name, region);
		if (size)
			*size = region->size;
		if (offset)
			*offset = addr - region->start;
	}
	preempt_enable_notrace();
	return region ? jf_name_found(name) : 0;
}

static void on_name(struct pt_regs *regs)
{
	if (is_registered(jf_arg(regs, 0)))
		jf_divert(regs, look_up_name);
}

static int already_listed(void)
{
	return 0;
}

/* Our symbols come first, and BPF's own move up. */
static void on_list(struct pt_regs *regs)
{
	unsigned int index = jf_arg(regs, 0);
	const struct jf_region *region;

	if (jf_bpf_is_hidden())
		return;
	rcu_read_lock();
	region = jf_registry_unlisted(&index);
	if (region) {
		*(unsigned long *)jf_arg(regs, 1) = region->start;
		*(char *)jf_arg(regs, 2) = 't';
		copy_name((char *)jf_arg(regs, 3), region);
		jf_divert(regs, already_listed);
	} else {
		jf_set_first_arg(regs, index);
	}
	rcu_read_unlock();
}

void jf_symbols_watch(void)
{
	jf_sites_watch(JF_SITE_LIST, on_list);
	jf_sites_watch(JF_SITE_IS_TEXT, on_is_text);
	jf_sites_watch(JF_SITE_NAME, on_name);
}
