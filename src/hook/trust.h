/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the unwinder may be given rows now, and how far it may trust them. */
#ifndef _JF_HOOK_TRUST_H
#define _JF_HOOK_TRUST_H

#include <arch/watch.h>

#include "compat/ftrace.h"
#include "compat/kprobes.h"
#include "registry/registry.h"

extern bool jf_cautious;	/* the parameter: make no walk reliable that wasn't */
extern bool jf_fixes_compiled;	/* the parameter */
extern atomic_t jf_hook_pauses;	/* the hook changes walks only while this is 0 */
extern struct task_struct *jf_hook_tester;
extern bool jf_hook_needs_kprobes;	/* there is no other way into the unwinder now */
extern const void *jf_hook_kprobe_site;	/* set before that */
extern bool jf_hook_is_skipped_in_kprobes;	/* hook=kprobe */

/* Before the hook is enabled, let it act on this task's walks alone, or stop that. */
static inline void jf_hook_test(bool on)
{
	WRITE_ONCE(jf_hook_tester, on ? current : NULL);
}

/*
 * Stop changing walks, until jf_hook_resume().  A walk that the hook has already changed may need
 * the hook for its next step too, so wait until those have ended.
 */
static inline void jf_hook_pause(void)
{
	atomic_inc(&jf_hook_pauses);
	synchronize_rcu();
}

/* The hook starts out paused.  The full barrier orders all that module init has set up before. */
static inline void jf_hook_resume(void)
{
	atomic_fetch_dec(&jf_hook_pauses);
}

static inline bool jf_hook_is_enabled(void)
{
	return likely(!atomic_read(&jf_hook_pauses)) || READ_ONCE(jf_hook_tester) == current;
}

static inline bool jf_hook_is_live(void)
{
	return jf_hook_is_enabled() && !jf_ftrace_is_dead() &&
	       !(READ_ONCE(jf_hook_needs_kprobes) && jf_kprobes_are_disarmed());
}

/* The kernel says that kprobes are armed before it has armed any, so meanwhile look at ours. */
static inline bool jf_hook_is_armed(void)
{
	return !READ_ONCE(jf_hook_needs_kprobes) ||
	       (!jf_kprobes_are_disarmed() &&
		(jf_site_calls(jf_hook_kprobe_site) || !jf_kprobes_are_changing()));
}

/* Will a walk that enters a region here be helped out of it?  Not for use in the hook itself. */
static inline bool jf_hook_will_run(void)
{
	return jf_hook_is_enabled() && !jf_ftrace_is_dead() && jf_hook_is_armed() &&
	       !(jf_hook_is_skipped_in_kprobes && jf_kprobe_is_running());
}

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
 * Find the rule for @ip, if the registry can be read and trusted now.  A walk may have
 * entered a region just before rmmod, and then still needs the region's flags.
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

static inline bool jf_may_read_ahead(void)
{
	return READ_ONCE(jf_fixes_compiled) && jf_has(JF_COMPILED) && jf_hook_is_live() &&
	       rcu_is_watching();
}

#endif /* _JF_HOOK_TRUST_H */
