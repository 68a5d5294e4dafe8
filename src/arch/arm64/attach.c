// SPDX-License-Identifier: GPL-2.0
/*
 * Attach jitframe to arm64's stack walks.  arch_stack_walk() can be neither probed nor traced, so
 * we use ftrace to redirect its callers to the replacements in traces.c.  dump.c does the same for
 * dump_backtrace().
 *
 * While we are a function's only tracer, ftrace jumps straight to a "gate", a stub in gates.S.  The
 * gate's address is a field of the ftrace_ops, so each function needs an ftrace_ops of its own.
 */
#include <asm/fixmap.h>
#include <arch/hook.h>

#include "compat/ftrace.h"
#include "hook/hook.h"
#include "hook/trust.h"
#include "unwinder.h"
#include "watch/watch.h"

static struct redirection {
	enum jf_site site;
	const void *function, *gate;
	bool on;
	struct ftrace_ops ops;
} redirections[] = {
	{ JF_SITE_UNWINDER,   jf_stack_trace_save,	jf_gate_stack_trace_save },
	{ JF_SITE_TRACE_TASK, jf_stack_trace_save_tsk,	jf_gate_stack_trace_save_tsk },
	{ JF_SITE_TRACE_REGS, jf_stack_trace_save_regs,	jf_gate_stack_trace_save_regs },
	{ JF_SITE_CALLCHAIN,  jf_perf_callchain_kernel,	jf_gate_perf_callchain_kernel },
};

#define for_each_redirection(each) \
	for (each = redirections; each < redirections + ARRAY_SIZE(redirections); each++)

static noinline void redirect_unless_test(struct ftrace_regs *call, enum jf_site site,
					  const void *function)
{
	if (!jf_is_redirection_test(site, call))
		jf_redirect(call, function);
}

/*
 * Redirect @call, a call of @site, to @function as the gate would.  The path for the test call of
 * jf_redirection_works() is out of line, so that ordinary calls need no stack frame.
 */
static __always_inline void redirect_site(struct ftrace_regs *call, enum jf_site site,
					  const void *function)
{
	if (unlikely(READ_ONCE(jf_redirection_tester)))
		redirect_unless_test(call, site, function);
	else
		jf_redirect(call, function);
}

/*
 * The ftrace callback of a redirection's own ftrace_ops.  ftrace uses it while the function has
 * other tracers too, and always without CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS.
 */
static void redirect(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *call)
{
	const struct redirection *redirection = container_of(ops, struct redirection, ops);

	redirect_site(call, redirection->site, redirection->function);
}

/*
 * With JF_ONE_FTRACE_OPS, a second ftrace_ops would make ftrace search all of them at each call.
 * So these handlers do the work of redirect(), through the ftrace_ops that has jitframe's other
 * sites.
 */
#define DEFINE_HANDLER(id, function)						\
static void on_##function(struct ftrace_regs *call)				\
{										\
	redirect_site(call, JF_SITE_##id, jf_##function);			\
}

DEFINE_HANDLER(UNWINDER, stack_trace_save)
DEFINE_HANDLER(TRACE_TASK, stack_trace_save_tsk)
DEFINE_HANDLER(TRACE_REGS, stack_trace_save_regs)
DEFINE_HANDLER(CALLCHAIN, perf_callchain_kernel)

static void watch_unwinders_callers(void)
{
	jf_sites_watch(JF_SITE_UNWINDER, on_stack_trace_save);
	jf_sites_watch(JF_SITE_TRACE_TASK, on_stack_trace_save_tsk);
	jf_sites_watch(JF_SITE_TRACE_REGS, on_stack_trace_save_regs);
	jf_sites_watch(JF_SITE_CALLCHAIN, on_perf_callchain_kernel);
}

/*
 * The handler on __set_fixmap(), through which we learn that the kernel is patching an instruction.
 * The patching functions themselves can't be traced.  But each of them first maps the instruction
 * writable, by passing FIX_TEXT_POKE0 and the instruction's physical address to __set_fixmap().
 */
static void on_fixmap(struct ftrace_regs *call)
{
	const phys_addr_t place = jf_arg(call, 1);
	const unsigned long addr = __phys_to_kimg(place);

	/*
	 * The BPF JIT also writes each new program through this fixmap slot.  Those writes can be
	 * ignored, because jf_text_is_changing() cares only about the JF_SKIPPED functions of
	 * cpu_needs.h, which are all in vmlinux.
	 */
	if ((u32)jf_arg(call, 0) == FIX_TEXT_POKE0 && place && jf_is_in_vmlinux(addr))
		jf_text_is_changing(addr);
}

int jf_unwinder_watch(enum jf_hook_type type)
{
	if (type == JF_HOOK_KPROBE) {
		pr_err("arm64 has no hook=kprobe: its unwinder can't be probed, and a kprobe on its callers would add an exception to every stack; load jitframe without hook=\n");
		return -EOPNOTSUPP;
	}
	jf_hook_needs_kprobes = false;
	jf_entry_code.size = jf_find_entry_code(&jf_entry_code.start);
	jf_dumps_watch();
	jf_reliable_watch();
	if (JF_ONE_FTRACE_OPS)
		watch_unwinders_callers();
	jf_sites_watch(JF_SITE_FIXMAP, on_fixmap);
	return 0;
}

/*
 * Unregister the ftrace_ops of @redirection.  If that fails because ftrace has been killed,
 * jf_sites_stop() later keeps the module in memory.
 */
static void stop(struct redirection *redirection)
{
	if (redirection->on && !jf_trace_stop(&redirection->ops))
		redirection->on = false;
}

int jf_unwinder_attach(void)
{
	struct redirection *each;
	int err;

	for_each_redirection(each) {
		if (JF_ONE_FTRACE_OPS || !jf_has(jf_sites[each->site].features))
			continue;
		err = jf_trace_start(&each->ops, each->site, redirect, each->gate,
				     jf_redirect_flags());
		each->on = !err;
		if (err && !jf_site_is_taken(each->site)) {
			jf_unwinder_detach();
			return err;
		}
	}
	/*
	 * If somebody else already redirects one of a feature's functions, the loop above has
	 * turned that whole feature off.  Release the feature's other functions, which we may have
	 * claimed.
	 */
	for_each_redirection(each)
		if (!jf_has(jf_sites[each->site].features))
			stop(each);
	return 0;
}

void jf_unwinder_detach(void)
{
	struct redirection *each;

	for_each_redirection(each)
		stop(each);
}

void jf_unwinder_call_site(enum jf_site site)
{
	struct pt_regs in_user_space = { .pstate = PSR_MODE_EL0t };
	struct perf_callchain_entry_ctx no_room = {};
	struct perf_callchain_entry empty = {};

	no_room.entry = &empty;
	/* perf_callchain_kernel() expects its caller to hold RCU. */
	rcu_read_lock();
	if (site == JF_SITE_UNWINDER)
		jf_through_site(UNWINDER)(NULL, 0, 0);
	else if (site == JF_SITE_TRACE_TASK)
		jf_through_site(TRACE_TASK)(current, NULL, 0, 0);
	else if (site == JF_SITE_TRACE_REGS)
		jf_through_site(TRACE_REGS)(&in_user_space, NULL, 0, 0);
	else if (site == JF_SITE_CALLCHAIN)
		jf_through_site(CALLCHAIN)(&no_room, &in_user_space);
	else if (site == JF_SITE_DUMP)
		jf_through_site(DUMP)(&in_user_space, current, KERN_DEBUG);
#ifdef CONFIG_HAVE_RELIABLE_STACKTRACE
	else if (site == JF_SITE_TRACE_RELIABLE)
		jf_through_site(TRACE_RELIABLE)(current, NULL, 0);
#endif
	rcu_read_unlock();
}

void jf_unwinder_get_status(struct jf_hook_status *status)
{
	const struct redirection *each;

	*status = (struct jf_hook_status){ .ftrace = JF_ONE_FTRACE_OPS };
	for_each_redirection(each)
		status->ftrace |= each->on;
}

/*
 * On arm64, bpf_arch_text_poke() patches a BPF program's entry only if the address lookup finds a
 * symbol for it, and an unprivileged program has none.  If we named that program's first byte, the
 * kernel would attach a trampoline to it, and would be unable to detach the trampoline after
 * jitframe is unloaded.  So we give no name to that one address.
 */
bool jf_name_enables_patching(const struct jf_region *region, unsigned long addr)
{
	return addr == region->start && region->owner == THIS_MODULE && region->id &&
	       !(region->flags & JITFRAME_LISTED);
}
