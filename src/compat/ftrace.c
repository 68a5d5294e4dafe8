// SPDX-License-Identifier: GPL-2.0
#include "compat/ftrace.h"

/*
 * The tracing site of the function @name, or else of @other if that isn't NULL.  If there
 * is none, return 0 and log why, unless the function is @optional.
 */
unsigned long jf_find_tracing_site(const char *name, const char *other, bool optional)
{
	unsigned long function = jf_lookup_name(name) ?: other ? jf_lookup_name(other) : 0;
	unsigned long site = function ? jf_ftrace_location(function) : 0;

	if (site || optional)
		return site;
	if (function)
		pr_err("this kernel can't trace the function %s\n", name);
	else
		pr_err("this kernel lacks the symbol %s, or has several\n", name);
	return 0;
}

/* No trampoline is freed meanwhile.  @visit may sleep. */
void jf_each_ftrace_trampoline(void (*visit)(unsigned long start, size_t size))
{
	const struct ftrace_ops *ops;

	mutex_lock(jf_kernel.ftrace_lock);
	list_for_each_entry(ops, jf_kernel.ftrace_ops_trampoline_list, list)
		visit(ops->trampoline, ops->trampoline_size);
	mutex_unlock(jf_kernel.ftrace_lock);
}
