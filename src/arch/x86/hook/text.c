// SPDX-License-Identifier: GPL-2.0
/* A walk stops at an address that __kernel_text_address() doesn't know. */
#include <asm/unwind.h>
#include <arch/hook.h>

#include "hook/text.h"
#include "hook/thunks.h"
#include "hook/trust.h"
#include "registry/registry.h"

/*
 * What that function is to be asked, in place of @addr: an address in vmlinux, if the hook
 * will get a walk out of the code.  Unlike a redirection, a changed argument also reaches
 * a live patch of the function, and a BPF trampoline's call of the original.
 */
unsigned long jf_text_argument(unsigned long addr)
{
	/* If a region ends in a call, the return address is just outside it. */
	bool known = (jf_registry_may_hold(addr) &&
		      (jf_is_registered(addr) || jf_is_registered(addr - 1))) ||
		     jf_is_its_thunk(addr);

	return known && jf_hook_will_run() ? (unsigned long)unwind_next_frame : addr;
}

/* Here the JIT asks is_bpf_text_address(), whose answer we leave alone. */
bool jf_name_enables_patching(const struct jf_region *region, unsigned long addr)
{
	return false;
}
