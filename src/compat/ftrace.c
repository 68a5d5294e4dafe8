// SPDX-License-Identifier: GPL-2.0
/*
 * Find the addresses at which ftrace patches jitframe's sites, which are the kernel functions that
 * jitframe traces, and list the trampolines that ftrace has generated.
 */
#include <linux/types.h>

#include "abi/sites.h"
#include "compat/ftrace.h"

#define JF_REPLACED(id, ...) JF_DEFINE_JUMP(jf_original_##id)
#include "abi/needs.h"

#define JF_REPLACED(id, ...) JF_DEFINE_JUMP(jf_through_site_##id)
#include "abi/needs.h"

/*
 * Set the targets of jf_original() and jf_through_site() for @site, during module init.  @function
 * is the address of the kernel function, and @tracing_site is the address of the call that ftrace
 * patches at its entry.  This does nothing unless abi/needs.h has a JF_REPLACED entry for @site.
 */
void jf_bind_replaced(enum jf_site site, unsigned long function, unsigned long tracing_site)
{
	void *const body = (void *)tracing_site + MCOUNT_INSN_SIZE;

#define JF_REPLACED(id, ...)							\
	do {									\
		if (site == JF_SITE_##id) {					\
			JF_BIND_JUMP(jf_original_##id, body);			\
			JF_BIND_JUMP(jf_through_site_##id, (void *)function);	\
		}								\
	} while (0)
#include "abi/needs.h"
}

/*
 * Some kernels have a bug: if a function has an FTRACE_OPS_FL_IPMODIFY user, they refuse an fexit
 * program on that function, and then every later program there until the next boot.  Return true if
 * this kernel can't have that bug.  Making such a program would trigger the bug, so look for the
 * traces of its fix instead.  May sleep.
 */
static bool shares_redirected_functions(void)
{
	/* The bug came when register_ftrace_direct_multi() was renamed, and needs direct calls. */
#if defined(JF_HAS_DIRECT_MULTI) || !defined(CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS)
	return true;
#else
	/*
	 * The fix gave this function a fourth parameter.  Without BTF there are no fexit programs.
	 */
	return !IS_ENABLED(CONFIG_DEBUG_INFO_BTF) ||
	       jf_count_parameters("__ftrace_hash_update_ipmodify") >= 4;
#endif
}

/*
 * Return the flags for an ftrace_ops of jitframe's that redirects calls to a replacement function.
 * May sleep.
 *
 * The proper flag is FTRACE_OPS_FL_IPMODIFY, with which an fexit program on the same function
 * follows the redirection.  Without the flag, a live patch overrides jitframe's redirection for as
 * long as it is applied, and on x86-64 so does such a program.  With JF_ONE_FTRACE_OPS, the flag
 * would forbid live patches of all the functions that jitframe traces.
 */
unsigned long jf_redirect_flags(void)
{
	static int shares = -1;

	if (shares < 0)
		shares = !JF_ONE_FTRACE_OPS && shares_redirected_functions();
	return shares ? FTRACE_OPS_FL_IPMODIFY : 0;
}

/*
 * Look up the kernel function of site @id, and store in *@ip the address that ftrace patches at its
 * entry.  If the function is missing or can't be traced, store 0, and turn off the features that
 * need the site, unless the site is optional.  Returns 0, or -ENOENT if the module can't work
 * without the site.
 */
int jf_find_tracing_site(enum jf_site id, unsigned long *ip)
{
	const struct jf_site_name *site = &jf_sites[id];
	const char *const *name = site->names;
	unsigned long function;

	while (!(function = jf_lookup_name(*name)) && name[1])
		name++;
	*ip = function ? jf_ftrace_location(function) : 0;
	if (*ip)
		jf_bind_replaced(id, function, *ip);
	if (*ip || site->optional)
		return 0;
	if (!function)
		return jf_lack_symbol(site->features, site->names[0]);
	return jf_turn_off(site->features, "ftrace can't trace %s() in this kernel", *name);
}

/*
 * Call @visit for each trampoline that ftrace has allocated for an ftrace_ops.  ftrace_lock is
 * held, so no trampoline is freed meanwhile.  @visit may sleep.
 */
void jf_each_ftrace_trampoline(void (*visit)(unsigned long start, size_t size))
{
	const struct ftrace_ops *ops;

	if (!jf_has(JF_SCAN_FTRACE))
		return;
	mutex_lock(jf_kernel.ftrace_lock);
	list_for_each_entry(ops, jf_kernel.ftrace_ops_trampoline_list, list)
		visit(ops->trampoline, ops->trampoline_size);
	mutex_unlock(jf_kernel.ftrace_lock);
}
