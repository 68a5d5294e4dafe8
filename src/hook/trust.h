/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tests that decide whether the hook, our code inside the kernel's unwinder, may change a stack
 * walk now.  The hook works from the registry of regions (ranges of generated code), whose rows
 * give the stack layout at each instruction.  It must not use them while it is paused, after
 * ftrace_kill(), or where RCU isn't watching.
 */
#ifndef _JF_HOOK_TRUST_H
#define _JF_HOOK_TRUST_H

#include <arch/watch.h>

#include "compat/ftrace.h"
#include "compat/kprobes.h"
#include "registry/registry.h"

/* cautious=: correct frames, but never mark a walk reliable that the stock kernel wouldn't. */
extern bool jf_cautious;
/* compiled=: also find the missing callers of compiled code that has no frame record. */
extern bool jf_fixes_compiled;
/* The number of jf_hook_pause() calls in force.  The hook is enabled only while this is 0. */
extern atomic_t jf_hook_pauses;
/* The task whose walks the hook changes even while paused, or NULL: see jf_hook_test(). */
extern struct task_struct *jf_hook_tester;
/* True while our kprobe is the only way into the unwinder, so disarming kprobes stops the hook. */
extern bool jf_hook_needs_kprobes;
/* The ftrace call site at which that kprobe sits.  It is set before the hook is attached. */
extern const void *jf_hook_kprobe_site;
/* True with hook=kprobe: the kernel skips our kprobe while another kprobe's handler runs. */
extern bool jf_hook_is_skipped_in_kprobes;

/*
 * For the load-time self-test, which runs while the hook is still paused: if @on, let the hook
 * change the current task's walks, and no others.  Call this again with false to end that.
 */
static inline void jf_hook_test(bool on)
{
	WRITE_ONCE(jf_hook_tester, on ? current : NULL);
}

/*
 * Stop changing walks, until jf_hook_resume().  A walk that the hook has already changed may need
 * the hook for its next step too, so wait an RCU grace period for such walks to end.
 */
static inline void jf_hook_pause(void)
{
	atomic_inc(&jf_hook_pauses);
	synchronize_rcu();
}

/*
 * Undo one jf_hook_pause().  The hook starts out paused, so module init calls this too.
 * atomic_fetch_dec() is a full barrier: everything that module init has set up is written before
 * the store to jf_hook_pauses, which jf_hook_is_enabled() reads.
 */
static inline void jf_hook_resume(void)
{
	atomic_fetch_dec(&jf_hook_pauses);
}

static inline bool jf_hook_is_enabled(void)
{
	return likely(!atomic_read(&jf_hook_pauses)) || READ_ONCE(jf_hook_tester) == current;
}

/* Is the hook enabled, with ftrace still working, and kprobes armed if the hook needs them? */
static inline bool jf_hook_is_live(void)
{
	return jf_hook_is_enabled() && !jf_ftrace_is_dead() &&
	       !(READ_ONCE(jf_hook_needs_kprobes) && jf_kprobes_are_disarmed());
}

/*
 * Will a call to the unwinder reach the hook?  That is in doubt only if the hook depends on our
 * kprobe.  arm_all_kprobes() clears kprobes_all_disarmed before it has armed any probe.  So while
 * kprobe_mutex is held, also require that our kprobe's ftrace call site has been patched in.
 */
static inline bool jf_hook_is_armed(void)
{
	return !READ_ONCE(jf_hook_needs_kprobes) ||
	       (!jf_kprobes_are_disarmed() &&
		(jf_site_calls(jf_hook_kprobe_site) || !jf_kprobes_are_changing()));
}

/*
 * Before a walk is let into a region: will the hook run at the next step, to unwind out of the
 * region again?  Don't call this from the hook's step itself.  With hook=kprobe, our own kprobe is
 * running there, and the answer would always be false.
 */
static inline bool jf_hook_will_run(void)
{
	return jf_hook_is_enabled() && !jf_ftrace_is_dead() && jf_hook_is_armed() &&
	       !(jf_hook_is_skipped_in_kprobes && jf_kprobe_is_running());
}

/* Is @addr in a region?  Any context, but the answer is false where RCU isn't watching. */
static inline bool jf_is_registered(unsigned long addr)
{
	bool found;

	if (!rcu_is_watching())
		return false;
	preempt_disable_notrace();
	found = jf_registry_find(addr);
	preempt_enable_notrace();
	return found;
}

/*
 * Copy the stack layout at @ip from the registry into @rule.  @exact says that @ip is the next
 * instruction to run, and not a return address.  Returns JF_HIT, or the JF_MISS_* reason why the
 * hook must leave this frame to the kernel.
 *
 * The lookup is made even while the hook is paused.  A walk may have entered a region just before
 * rmmod paused the hook, and the caller then needs @rule->flags to decide whether that walk must be
 * marked unreliable.
 */
static inline enum jf_stat jf_hook_find_rule(unsigned long ip, bool exact, struct jf_rule *rule)
{
	enum jf_stat outcome;

	if (jf_ftrace_is_dead())
		return JF_MISS_STOPPED;
	if (!rcu_is_watching())
		return JF_MISS_RCU_IDLE;
	outcome = jf_find_rule(ip, exact, rule);
	return jf_hook_is_enabled() ? outcome : JF_MISS_STOPPED;
}

/*
 * May the hook decode the instructions that follow an interrupted address in compiled code, to find
 * a return address that is in no frame record?
 */
static inline bool jf_may_read_ahead(void)
{
	return READ_ONCE(jf_fixes_compiled) && jf_has(JF_COMPILED) && jf_hook_is_live() &&
	       rcu_is_watching();
}

#endif /* _JF_HOOK_TRUST_H */
