// SPDX-License-Identifier: GPL-2.0
/*
 * Register the "gates": ftrace_ops whose trampolines are hand-written, in gates_64.S, so that they
 * return within a few instructions from the many calls that don't concern us.  In every other way a
 * gate is an ordinary ftrace_ops.  When somebody else traces the same function, ftrace doesn't use
 * our trampoline, and calls the gate's on_*() handler in this file, which does the same work in C.
 */
#include <asm/cpufeature.h>

#include "compat/ftrace.h"
#include "compat/kprobes.h"
#include "compat/return_hooks.h"
#include "hook/hook.h"
#include "unwinder.h"
#include "watch/watch.h"

/*
 * gates_64.S needs offsets and constants that the kernel's asm-offsets.h doesn't have.  Define each
 * as an absolute symbol, jf_asm_<name>, whose value the linker puts into the assembly code.
 */
#define SHARE(name, value) asm(".globl jf_asm_" name "; .set jf_asm_" name ", %c0" : : "i" (value))

static void __used share_constants(void)
{
	SHARE("state_ip", offsetof(struct unwind_state, ip));
	SHARE("state_regs", offsetof(struct unwind_state, regs));
	SHARE("state_task", offsetof(struct unwind_state, task));
	SHARE("state_mode", JF_MODE_OFFSET);
	SHARE("task_rethooks", offsetof(struct task_struct, rethooks.first));
#ifdef CONFIG_FUNCTION_GRAPH_TRACER
	SHARE("task_curr_ret_stack", offsetof(struct task_struct, curr_ret_stack));
	SHARE("least_ret_stack", JF_EMPTY_RET_STACK + 1);
#endif
	SHARE("regs_di", offsetof(struct pt_regs, di));
	SHARE("regs_ip", offsetof(struct pt_regs, ip));
	SHARE("kprobe_addr", offsetof(struct kprobe, addr));
	SHARE("kprobe_list", offsetof(struct kprobe, list));
	SHARE("feature_text", JF_TEXT);
	SHARE("page_mask", JF_PAGE_COUNTS - 1);
	BUILD_BUG_ON(sizeof(*jf_registry_page_counts) != 4);
	/*
	 * To index jf_registry_page_counts, the gates use an address's offset from the start or the
	 * end of vmlinux's mapping, and not the address itself.  Both give the same index only if
	 * those two boundaries are multiples of the range that the table covers.
	 */
	BUILD_BUG_ON(KERNEL_IMAGE_SIZE % (JF_PAGE_COUNTS * PAGE_SIZE));
}

/* At unwind_next_frame(state). */
static void on_step(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *call)
{
	struct unwind_state *state = (void *)jf_arg(call, 0);

	if (jf_needs_lookup(state))
		jf_unwinder_prepare(state);
}

/* At kprobe_ftrace_handler(ip, parent_ip, ops, regs), whose ip is in di and whose regs is in cx. */
static void on_any_kprobe(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call;

	/*
	 * If the call is for our kprobe, do the kprobe's work here.  If nobody else has a kprobe at
	 * that address, then keep the kernel from dispatching it, by changing the ip argument to 0:
	 * kprobe_ftrace_handler() does nothing for an address that has no kprobe.
	 *
	 * Unlike a redirection, a changed argument still works if the function is live-patched or
	 * has an fexit program.  The call is made only because of our kprobe, so no other tracer
	 * has a use for the true argument.
	 */
	if (regs->di == (unsigned long)READ_ONCE(jf_kprobe.addr) &&
	    jf_kprobe_handle((struct pt_regs *)regs->cx))
		regs->di = 0;
}

/* At __kernel_text_address(addr): make it return 1 for generated code that we can unwind. */
static void on_text(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		    struct ftrace_regs *call)
{
	const unsigned long addr = jf_arg(call, 0);

	if (!jf_is_redirection_test(JF_SITE_IS_TEXT, call) && !jf_in_vmlinux(addr) &&
	    jf_is_our_text(addr))
		jf_redirect(call, jf_accept_as_text);
}

#ifdef CONFIG_UNWINDER_FRAME_POINTER
/* At __unwind_start(state, task, regs, first_frame). */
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
	bool on;
	struct ftrace_ops ops;
} gates[JF_NR_GATES] = {
	[JF_GATE_STEP]	 = { JF_SITE_UNWINDER, on_step, jf_step_gate, jf_step_gate_counted },
	[JF_GATE_KPROBE] = { JF_SITE_KPROBE_HIT, on_any_kprobe, jf_kprobe_gate,
			     jf_kprobe_gate_counted },
	[JF_GATE_TEXT]	 = { JF_SITE_IS_TEXT, on_text, jf_text_gate, jf_text_gate_counted },
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	[JF_GATE_START]	 = { JF_SITE_UNWIND_START, on_start, jf_start_gate, jf_start_gate_counted },
#endif
};

/* Choose the trampoline's entry point: call-depth tracking needs the one that counts the call. */
static const char *entry_of(const struct gate *gate)
{
#ifdef X86_FEATURE_CALL_DEPTH
	if (boot_cpu_has(X86_FEATURE_CALL_DEPTH))
		return gate->counted_entry;
#endif
	return gate->entry;
}

/*
 * Register the gate @which with ftrace if @on, and otherwise unregister it.  This may sleep.  The
 * caller must serialise calls for the same gate.
 */
int jf_gate_use(enum jf_gate which, bool on)
{
	struct gate *gate = &gates[which];
	int err;

	if (on == gate->on)
		return 0;
	err = on ? jf_trace_start(&gate->ops, gate->site, gate->handler, entry_of(gate),
				  jf_sites[gate->site].redirected ? jf_redirect_flags() : 0) :
		   jf_trace_stop(&gate->ops);
	if (!err)
		WRITE_ONCE(gate->on, on);
	return err;
}

bool jf_gate_is_on(enum jf_gate gate)
{
	return READ_ONCE(gates[gate].on);
}
