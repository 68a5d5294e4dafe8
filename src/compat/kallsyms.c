// SPDX-License-Identifier: GPL-2.0
/* Tell compiled kernel code from generated code, and work with /proc/kallsyms's internals. */
#include <linux/security.h>

#include "compat/kallsyms.h"

/* Return true if any address from @start to @last, inclusive, is in vmlinux or in a module. */
bool jf_is_compiled(unsigned long start, unsigned long last)
{
	unsigned long page;
	bool found = false;

	if (jf_touches_vmlinux(start, last))
		return true;

	/* A module's memory consists of whole pages, so it is enough to test one address a page. */
	for (page = PFN_DOWN(start); page <= PFN_DOWN(last) && !found; page++) {
		/*
		 * Disable preemption instead of calling rcu_read_lock().  The unwinder hook calls
		 * this function, and rcu_read_lock() calls lockdep, which takes stack traces itself
		 * and so could recurse into the hook.
		 */
		preempt_disable_notrace();
		found = jf_call(__module_address)(PFN_PHYS(page));
		preempt_enable_notrace();
	}
	return found;
}

/*
 * Return true if a reader with the credentials @cred may see kernel addresses: /proc/kallsyms would
 * show them to that reader, and lockdown doesn't forbid reading kernel memory.
 */
bool jf_shows_addresses(const struct cred *cred)
{
	return jf_call(kallsyms_show_value)(cred) && !security_locked_down(LOCKDOWN_KCORE);
}

/*
 * Make /proc/kallsyms print "[bpf]" after the symbol that has just been written to @name.  jitframe
 * adds its symbols through the callback for kprobes' symbols, for which the kernel has already set
 * the module name "__builtin__kprobes".
 *
 * @name points into the kernel's private struct kallsym_iter, where the module name directly
 * follows the symbol's name.  In case that layout changes, nothing is written unless the expected
 * module name is there.
 */
void jf_kallsyms_label_as_bpf(char *name)
{
	static const char label[] = "__builtin__kprobes";
	char *module = name + KSYM_NAME_LEN;

	if (!memcmp(module, label, sizeof(label)))
		strscpy(module, "bpf", sizeof(label));
}
