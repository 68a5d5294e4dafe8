// SPDX-License-Identifier: GPL-2.0
/* A walk stops at an address that __kernel_text_address() doesn't know. */
#include <arch/hook.h>

#include "compat/ftrace.h"
#include "hook/trust.h"
#include "registry/registry.h"
#include "unwinder.h"
#include "watch/watch.h"

/* Is @addr in generated code out of which the hook will get a walk? */
bool jf_is_our_text(unsigned long addr)
{
	/* If a region ends in a call, the return address is just outside it. */
	bool known = (jf_registry_may_hold(addr) &&
		      (jf_is_registered(addr) || jf_is_registered(addr - 1))) ||
		     jf_is_its_thunk(addr);

	return known && jf_hook_will_run();
}

/* This replaces __kernel_text_address() for such an address. */
int jf_accept_as_text(unsigned long addr)
{
	if (jf_must_run_original(JF_TEXT))
		jf_original(IS_TEXT)(addr);
	return 1;
}

/* Here the JIT asks is_bpf_text_address(), whose answer we leave alone. */
bool jf_name_enables_patching(const struct jf_region *region, unsigned long addr)
{
	return false;
}
