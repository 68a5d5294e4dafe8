// SPDX-License-Identifier: GPL-2.0
/*
 * Make __kernel_text_address() accept generated code that the kernel doesn't know, such as classic
 * BPF filters.  A stack walk stops at the first address which that function rejects.  The handlers
 * in gates.c and gates_64.S call these functions.  A "region" is a registered range of generated
 * code.
 */
#include <arch/hook.h>

#include "compat/ftrace.h"
#include "hook/trust.h"
#include "registry/registry.h"
#include "unwinder.h"
#include "watch/watch.h"

/*
 * Return true if @addr is in a region or an ITS thunk, and our hook in the unwinder will run to get
 * the walk out of that code again.
 */
bool jf_is_our_text(unsigned long addr)
{
	/* If a region ends in a call, the return address is just outside it. */
	bool known = (jf_registry_may_hold(addr) &&
		      (jf_is_registered(addr) || jf_is_registered(addr - 1))) ||
		     jf_is_its_thunk(addr);

	return known && jf_hook_will_run();
}

/*
 * This runs in place of __kernel_text_address() when jf_is_our_text(@addr) is true.  If somebody
 * traces the kernel's function or its callees, run that function too, so that they get their
 * events.
 */
int jf_accept_as_text(unsigned long addr)
{
	if (jf_must_run_original(JF_TEXT))
		jf_original(IS_TEXT)(addr);
	return 1;
}

/*
 * On x86, a name never makes code patchable: bpf_arch_text_poke() decides with
 * is_bpf_text_address(), whose answer we don't change.
 */
bool jf_name_enables_patching(const struct jf_region *region, unsigned long addr)
{
	return false;
}
