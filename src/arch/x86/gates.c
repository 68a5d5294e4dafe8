// SPDX-License-Identifier: GPL-2.0
/*
 * The ftrace_ops of gates_64.S.  Each brings its own trampoline, but is otherwise ordinary:
 * when somebody else traces the same function, ftrace calls its handler instead.
 */
#include <asm/cpufeature.h>

#include "compat/kprobes.h"
#include "hook/hook.h"
#include "unwinder.h"
#include "watch/watch.h"

/* The kernel's asm-offsets.h has none of these, so the linker carries them to gates_64.S. */
#define SHARE(name, value) asm(".globl jf_asm_" name "; .set jf_asm_" name ", %c0" : : "i" (value))

static void __used share_constants(void)
{
	SHARE("state_ip", offsetof(struct unwind_state, ip));
	SHARE("state_regs", offsetof(struct unwind_state, regs));
	SHARE("state_hint_and_rethook", JF_HINT_FLAG_OFFSET);
	SHARE("regs_di", offsetof(struct pt_regs, di));
	SHARE("regs_ip", offsetof(struct pt_regs, ip));
	SHARE("kprobe_addr", offsetof(struct kprobe, addr));
	SHARE("kprobe_list", offsetof(struct kprobe, list));
	SHARE("feature_text", JF_TEXT);
	SHARE("page_mask", JF_PAGE_COUNTS - 1);
	BUILD_BUG_ON(sizeof(*jf_registry_page_counts) != 4);
	/* The gates take a page's number from its offset from vmlinux. */
	BUILD_BUG_ON(KERNEL_IMAGE_SIZE % (JF_PAGE_COUNTS * PAGE_SIZE));
}

static void on_step(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *call)
{
	struct unwind_state *state = (void *)jf_arg(call, 0);

	if (jf_needs_lookup(state))
		jf_unwinder_prepare(state);
}

static void on_any_kprobe(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call;

	/*
	 * The kernel does nothing for an address that has no kprobe.  Unlike a redirection, a changed
	 * argument also reaches a live patch, and an fexit program's call of the function.  This call
	 * is made only because of our kprobe, so no tracer has any use for its true argument.
	 */
	if (regs->di == (unsigned long)READ_ONCE(jf_kprobe.addr) &&
	    jf_kprobe_handle((struct pt_regs *)regs->cx))
		regs->di = 0;
}

static void on_text(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *call)
{
	const unsigned long addr = jf_arg(call, 0);

	if (!jf_is_redirection_test(JF_SITE_IS_TEXT, call) && !jf_in_vmlinux(addr) &&
	    jf_is_our_text(addr))
		jf_redirect(call, jf_accept_as_text);
}

#ifdef CONFIG_UNWINDER_FRAME_POINTER
static void on_start(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *call)
{
	const void *function;

	if (jf_is_redirection_test(JF_SITE_UNWIND_START, call))
		return;
	function = jf_start_replacement((void *)jf_arg(call, 0), (void *)jf_arg(call, 1),
					(void *)jf_arg(call, 2));
	if (function)
		jf_redirect(call, function);
}
#endif

static struct gate {
	enum jf_site site;
	ftrace_func_t handler;
	const char *entry, *counted_entry;
	unsigned long flags;
	bool on;
	struct ftrace_ops ops;
} gates[JF_NR_GATES] = {
	[JF_GATE_STEP]	 = { JF_SITE_UNWINDER, on_step, jf_step_gate, jf_step_gate_counted },
	[JF_GATE_KPROBE] = { JF_SITE_KPROBE_HIT, on_any_kprobe, jf_kprobe_gate,
			     jf_kprobe_gate_counted },
	[JF_GATE_TEXT]	 = { JF_SITE_IS_TEXT, on_text, jf_text_gate, jf_text_gate_counted },
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	[JF_GATE_START]	 = { JF_SITE_UNWIND_START, on_start, jf_start_gate, jf_start_gate_counted,
			     JF_REDIRECTS },
#endif
};

static const char *entry_of(const struct gate *gate)
{
#ifdef X86_FEATURE_CALL_DEPTH
	if (boot_cpu_has(X86_FEATURE_CALL_DEPTH))
		return gate->counted_entry;
#endif
	return gate->entry;
}

/* It sleeps.  Calls for one gate must not overlap. */
int jf_gate_use(enum jf_gate which, bool on)
{
	struct gate *gate = &gates[which];
	int err;

	if (on == gate->on)
		return 0;
	err = on ? jf_trace_start(&gate->ops, gate->site, gate->handler, entry_of(gate),
				  gate->flags) :
		   jf_trace_stop(&gate->ops);
	if (!err)
		WRITE_ONCE(gate->on, on);
	return err;
}

bool jf_gate_is_on(enum jf_gate gate)
{
	return READ_ONCE(gates[gate].on);
}
