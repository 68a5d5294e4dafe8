// SPDX-License-Identifier: GPL-2.0
#include <linux/security.h>

#include "compat/kallsyms.h"

/* Does the range touch vmlinux or a loaded module? */
bool jf_is_compiled(unsigned long start, unsigned long last)
{
	unsigned long page;
	bool found = false;

	if (jf_touches_vmlinux(start, last))
		return true;

	/* A module owns whole pages. */
	for (page = PFN_DOWN(start); page <= PFN_DOWN(last) && !found; page++) {
		/* Not rcu_read_lock(): lockdep takes stack traces, and the unwinder asks this. */
		preempt_disable_notrace();
		found = jf_call(__module_address)(PFN_PHYS(page));
		preempt_enable_notrace();
	}
	return found;
}

/* Would /proc/kallsyms show addresses to @cred, and is the kernel not locked down? */
bool jf_shows_addresses(const struct cred *cred)
{
	return jf_call(kallsyms_show_value)(cred) && !security_locked_down(LOCKDOWN_KCORE);
}

/* In struct kallsym_iter, which is private, the module's name follows the symbol's @name. */
void jf_kallsyms_label_as_bpf(char *name)
{
	static const char label[] = "__builtin__kprobes";
	char *module = name + KSYM_NAME_LEN;

	if (!memcmp(module, label, sizeof(label)))
		strscpy(module, "bpf", sizeof(label));
}
