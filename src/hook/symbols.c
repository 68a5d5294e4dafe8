// SPDX-License-Identifier: GPL-2.0
/*
 * Give a region a name.
 *
 * The kernel asks BPF what an address is called, and ends /proc/kallsyms by asking the
 * architecture for more symbols.  We redirect both calls.  Each replacement runs the kernel's
 * function first, and answers from the registry only if that has nothing to say.  So the kernel's
 * own symbols never depend on the registry, and no name of ours outlives its region.  Nothing goes
 * into BPF's own tree, where a symbol that lingered could hide a program's exception table.
 */
#include <arch/hook.h>

#include "compat/bpf.h"
#include "compat/ftrace.h"
#include "compat/kallsyms.h"
#include "hook/hook.h"
#include "hook/trust.h"
#include "registry/registry.h"
#include "watch/watch.h"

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
 * Our symbols are the last in /proc/kallsyms, so they can't move the kernel's own.
 *
 * To count up to *@index would take quadratic time, and skip symbols when earlier
 * ones die.  Instead we go on from *@value, where the reader keeps our last answer.
 * Each read() first asks for that one again.  The case of *@type, which the file
 * doesn't show, tells such a repetition from a request for the next.
 */
static int list_symbol(unsigned int *index, unsigned long *value, char *type, char *name)
{
	const char mark = *index % 2 ? 'T' : 't';
	const struct jf_region *region;

	/* No architecture that jitframe runs on has any symbols of its own here. */
	if (!jf_original(LIST)(index, value, type, name))
		return 0;
	rcu_read_lock();
	region = jf_registry_next_unlisted(*index ? *value + (*type != mark) : 0);
	if (region) {
		*value = region->start;
		*type = mark;
		jf_region_symbol(region, name);
		jf_kallsyms_label_as_bpf(name);
	}
	rcu_read_unlock();
	/* The end is asked for more than once too. */
	if (!region && *index && *type) {
		*type = '\0';
		jf_tell_recorder();
	}
	return region ? 0 : -ERANGE;
}

static void on_list(struct ftrace_regs *call)
{
	if (!jf_is_redirection_test(JF_SITE_LIST, call) && !jf_bpf_is_hidden())
		jf_redirect(call, list_symbol);
}

void jf_symbols_watch(void)
{
	jf_sites_watch(JF_SITE_LIST, on_list);
	jf_sites_watch(JF_SITE_NAME, on_name);
}

/* For jf_redirection_works().  @site is JF_SITE_NAME or JF_SITE_LIST. */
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
