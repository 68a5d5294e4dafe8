// SPDX-License-Identifier: GPL-2.0
/*
 * Give names to regions (ranges of generated code) that have no kernel symbol, both in printed
 * stack traces and in /proc/kallsyms.
 *
 * To name an address, kallsyms calls bpf_address_lookup(), among others.  To finish /proc/kallsyms,
 * it calls arch_kprobe_get_kallsym().  We redirect both calls with ftrace.  Each replacement runs
 * the kernel's function first, and answers from our registry of regions only if that function finds
 * nothing.  So the kernel's own symbols never depend on the registry, and none of our names
 * outlives its region.  We add nothing to BPF's own tree of symbols: search_bpf_extables() uses
 * that tree, so a stale symbol there could hide a later program's exception table.
 */
#include <arch/hook.h>

#include "compat/bpf.h"
#include "compat/ftrace.h"
#include "compat/kallsyms.h"
#include "hook/hook.h"
#include "hook/trust.h"
#include "registry/registry.h"
#include "watch/watch.h"

/* The replacement for bpf_address_lookup(), or __bpf_address_lookup().  Any context. */
static unsigned long look_up_name(unsigned long addr, unsigned long *size, unsigned long *offset,
				  char *name)
{
	const unsigned long found = (unsigned long)jf_original(NAME)(addr, size, offset, name);
	const struct jf_region *region;

	if (found)
		return found;
	preempt_disable_notrace();
	region = jf_registry_find(addr);
	if (region && jf_name_enables_patching(region, addr))
		region = NULL;
	if (region) {
		jf_region_symbol(region, name);
		if (size)
			*size = region->size;
		if (offset)
			*offset = addr - region->start;
	}
	preempt_enable_notrace();
	return region ? jf_name_found(name) : 0;
}

static void on_name(struct ftrace_regs *call)
{
	if (!jf_is_redirection_test(JF_SITE_NAME, call) && jf_is_registered(jf_arg(call, 0)))
		jf_redirect(call, look_up_name);
}

/*
 * The replacement for arch_kprobe_get_kallsym(): give the address, type and name of our symbol
 * number *@index, or return -ERANGE after the last.  These symbols come last in /proc/kallsyms, so
 * they can't shift the positions of the kernel's own.
 *
 * Counting regions up to *@index on every call would take quadratic time, and would skip symbols
 * when earlier regions are freed in between.  Instead we continue from *@value, in which the
 * kallsyms iterator still holds the address that we returned last.
 *
 * But each read() starts by asking for the previous symbol again, so we must tell a repeated
 * request from a request for the next symbol.  For that, *@type is 't' for an even index and 'T'
 * for an odd one; /proc/kallsyms doesn't show this difference.  If *@type already matches *@index,
 * the request is a repeat, and the search starts at *@value instead of just after it.
 */
static int list_symbol(unsigned int *index, unsigned long *value, char *type, char *name)
{
	const char mark = *index % 2 ? 'T' : 't';
	const struct jf_region *region = NULL;

	/* Run the kernel's function first, though on x86-64 and arm64 it has no symbols to list. */
	if (!jf_original(LIST)(index, value, type, name))
		return 0;
	rcu_read_lock();
	if (!jf_bpf_is_hidden())
		region = jf_registry_next_unlisted(*index ? *value + (*type != mark) : 0);
	if (region) {
		*value = region->start;
		*type = mark;
		jf_region_symbol(region, name);
		jf_kallsyms_label_as_bpf(name);
	}
	rcu_read_unlock();
	if (region)
		return 0;
	/* The reader has reached the end of the file, as a starting "perf record" does. */
	jf_prepare_recorder();
	return -ERANGE;
}

static void on_list(struct ftrace_regs *call)
{
	if (!jf_is_redirection_test(JF_SITE_LIST, call))
		jf_redirect(call, list_symbol);
}

void jf_symbols_watch(void)
{
	jf_sites_watch(JF_SITE_LIST, on_list);
	jf_sites_watch(JF_SITE_NAME, on_name);
}

/*
 * Make the harmless test call for jf_redirection_works(): call the kernel function at @site, which
 * is JF_SITE_NAME or JF_SITE_LIST.
 */
void jf_symbols_call_site(enum jf_site site)
{
	unsigned long value = 0;
	char name[KSYM_NAME_LEN];
	unsigned int index = 0;
	char type = '\0';

	if (site == JF_SITE_NAME)
		jf_through_site(NAME)(0, NULL, NULL, name);
	else
		jf_through_site(LIST)(&index, &value, &type, name);
}
