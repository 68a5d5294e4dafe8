// SPDX-License-Identifier: GPL-2.0
/*
 * Make a region count as kernel text, and give it a name.
 *
 * The kernel asks BPF last about both, and we answer in its place from the
 * registry, so neither answer outlives the region.  Only the line in
 * /proc/kallsyms and perf's event wait for the worker.
 */
#include <linux/ctype.h>

#include "compat/kernel.h"
#include "compat/sites.h"
#include "hook/hook.h"
#include "memory.h"
#include "registry.h"
#include "symbols.h"

struct jf_symbol {
	struct bpf_ksym ksym;
	struct rcu_head rcu;
};

/* Readers of symbols expect one word of printable ASCII. */
static void copy_name(char *to, const struct jf_region *region)
{
	const char *from = jf_region_name(region);

	BUILD_BUG_ON(JITFRAME_MAX_NAME >= KSYM_NAME_LEN);
	for (; *from; from++)
		*to++ = isascii(*from) && isgraph(*from) ? *from : '_';
	*to = '\0';
}

struct jf_symbol *jf_symbol_publish(const struct jf_region *region)
{
	struct jf_symbol *symbol = jf_alloc(sizeof(*symbol), GFP_KERNEL | __GFP_ZERO);

	if (!symbol)
		return NULL;
	symbol->ksym.start = region->start;
	symbol->ksym.end = jf_region_end(region);
	copy_name(symbol->ksym.name, region);
	jf_kallsyms_add(&symbol->ksym);
	return symbol;
}

size_t jf_symbol_bytes(void)
{
	return kmalloc_size_roundup(sizeof(struct jf_symbol));
}

void jf_symbol_withdraw(struct jf_symbol *symbol)
{
	jf_kallsyms_del(&symbol->ksym);
	kvfree_rcu(symbol, rcu);
}

static bool is_registered(unsigned long addr)
{
	bool found;

	if (!jf_registry_may_hold(addr) || !rcu_is_watching())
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
	if (jf_hook_is_live() && (is_registered(addr) || is_registered(addr - 1)))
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

void jf_symbols_watch(void)
{
	jf_sites_watch(JF_SITE_IS_TEXT, on_is_text);
	jf_sites_watch(JF_SITE_NAME, on_name);
}
