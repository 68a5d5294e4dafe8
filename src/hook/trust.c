// SPDX-License-Identifier: GPL-2.0
/* The cautious= and compiled= parameters, and the other variables that trust.h describes. */
#include <linux/moduleparam.h>

#include "hook/trust.h"

bool jf_cautious __read_mostly;
module_param_named(cautious, jf_cautious, bool, 0644);
MODULE_PARM_DESC(cautious,
		 "Correct stacks, but mark none reliable that the stock kernel wouldn't (off)");

bool jf_fixes_compiled __read_mostly = true;
module_param_named(compiled, jf_fixes_compiled, bool, 0644);
MODULE_PARM_DESC(compiled,
		 "Without ORC, find the callers of compiled code that has no frame record (on)");

atomic_t jf_hook_pauses __read_mostly = ATOMIC_INIT(1);
struct task_struct *jf_hook_tester __read_mostly;
bool jf_hook_needs_kprobes __read_mostly = true;
const void *jf_hook_kprobe_site __ro_after_init;
bool jf_hook_is_skipped_in_kprobes __read_mostly;
