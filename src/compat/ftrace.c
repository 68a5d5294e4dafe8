// SPDX-License-Identifier: GPL-2.0
#include <linux/types.h>

#include "abi/sites.h"
#include "compat/ftrace.h"

/* The address that ftrace patches for @site, or else 0, with a line in the log unless optional. */
unsigned long jf_find_tracing_site(const struct jf_site_name *site)
{
	unsigned long function = jf_lookup_name(site->name), ip;

	if (!function && site->other)
		function = jf_lookup_name(site->other);
	ip = function ? jf_ftrace_location(function) : 0;
	if (ip || site->optional)
		return ip;
	if (function)
		pr_err("this kernel can't trace the function %s\n", site->name);
	else
		pr_err("this kernel lacks the symbol %s, or has several\n", site->name);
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
