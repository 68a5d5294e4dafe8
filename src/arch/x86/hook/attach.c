// SPDX-License-Identifier: GPL-2.0
/*
 * Get control at the entry of unwind_next_frame(): by a kprobe, or by an ftrace_ops.
 *
 * The kernel skips a kprobe inside another kprobe's handler, and while kprobes are
 * disarmed.  So hook=auto falls back to the ftrace_ops before either can happen.  Having
 * both at once is slow, so it then disables the kprobe.
 */
#include <linux/delay.h>
#include <linux/wait_bit.h>
#include <arch/hook.h>

#include "compat/kprobes.h"
#include "hook/unwinder.h"
#include "watch/sites.h"

/* A switch patches kernel text, so the fallback stays this long after it was last needed. */
#define REVIEW_PERIOD	(5 * HZ)

static enum jf_hook_type type;

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	struct unwind_state *state = (void *)regs_get_kernel_argument(regs, 0);

	if (jf_needs_lookup(state))
		jf_unwinder_prepare(state);
	return 0;
}

static void on_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *call)
{
	struct unwind_state *state = (void *)jf_arg(call, 0);

	if (jf_needs_lookup(state))
		jf_unwinder_prepare(state);
}

static struct kprobe kprobe = { .pre_handler = on_kprobe };
static struct ftrace_ops ftrace_ops = { .func = on_ftrace };

/* Serialises switches with each other, and with the kprobe calls that need the fallback. */
static DEFINE_MUTEX(switch_lock);
static struct task_struct *switcher;	/* its holder, whose calls aren't redirected */
static bool attached, kprobe_on, ftrace_on;
static atomic_t redirected;		/* tasks that may sleep in our code */

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

static void lock_switch(void)
{
	mutex_lock(&switch_lock);
	WRITE_ONCE(switcher, current);
}

static void unlock_switch(void)
{
	WRITE_ONCE(switcher, NULL);
	mutex_unlock(&switch_lock);
}

static int use_ftrace(bool on)
{
	int err;

	lockdep_assert_held(&switch_lock);
	if (on == ftrace_on)
		return 0;
	err = on ? jf_trace_start(&ftrace_ops, JF_SITE_UNWIND_STEP) : jf_trace_stop(&ftrace_ops);
	if (!err)
		WRITE_ONCE(ftrace_on, on);
	return err;
}

static int use_kprobe(bool on)
{
	int err;

	lockdep_assert_held(&switch_lock);
	if (on == kprobe_on)
		return 0;
	err = on ? enable_kprobe(&kprobe) : disable_kprobe(&kprobe);
	if (!err)
		WRITE_ONCE(kprobe_on, on);
	return err;
}

/* Is it somebody else's?  An aggregate kprobe at our address may hold ours alone. */
static bool is_foreign(const struct kprobe *probe)
{
	return probe != &kprobe && !(probe->addr == kprobe.addr && list_is_singular(&probe->list));
}

/* The ftrace_ops is in place before the kprobe goes. */
static int fall_back(void)
{
	return use_ftrace(true) ?: use_kprobe(false);
}

static int choose_hook(void)
{
	if (type == JF_HOOK_KPROBE)
		return use_kprobe(true);
	if (type == JF_HOOK_FTRACE)
		return use_ftrace(true);
	if (!jf_kprobes_are_disarmed() && !jf_any_kprobe(is_foreign) && !use_kprobe(true))
		return use_ftrace(false);

	queue_delayed_work(JF_WORKQUEUE, &review_work, REVIEW_PERIOD);
	return fall_back();
}

static void review(struct work_struct *work)
{
	lock_switch();
	if (attached && !jf_ftrace_is_dead())
		choose_hook();
	unlock_switch();
}

/*
 * jf_sites_stop() waits for a redirected task only until it sleeps, by RCU Tasks.  So the
 * task counts itself before it can sleep, and jf_unwinder_drain() waits for the count.
 */
static void enter_redirection(void)
{
	atomic_inc(&redirected);
	lock_switch();
	if (attached)
		fall_back();
}

static void leave_redirection(void)
{
	unlock_switch();
	if (atomic_dec_and_test(&redirected))
		wake_up_var(&redirected);
}

static int register_with_fallback(struct kprobe *probe)
{
	int err;

	enter_redirection();
	err = register_kprobe(probe);
	leave_redirection();
	return err;
}

static ssize_t switch_with_fallback(struct file *file, const char __user *text, size_t size,
				    loff_t *pos)
{
	ssize_t ret;

	enter_redirection();
	ret = jf_kprobes_switch(file, text, size, pos);
	leave_redirection();
	return ret;
}

/*
 * A switch sleeps, and ftrace handlers can't.  So redirect the call to @function, which
 * switches and then makes the call itself.  If a live patch overrides the redirection,
 * review() still falls back, late.
 */
static void redirect(struct ftrace_regs *call, const void *function)
{
	if (READ_ONCE(switcher) == current)
		return;
	mod_delayed_work(JF_WORKQUEUE, &review_work, REVIEW_PERIOD);
	jf_redirect(call, function);
}

static void on_register_kprobe(struct ftrace_regs *call)
{
	redirect(call, register_with_fallback);
}

static void on_switch_kprobes(struct ftrace_regs *call)
{
	redirect(call, switch_with_fallback);
}

void jf_unwinder_watch(enum jf_hook_type wanted)
{
	type = wanted;
	jf_unwinder_watch_start();
	if (type == JF_HOOK_AUTO) {
		jf_sites_watch(JF_SITE_KPROBE_REGISTER, on_register_kprobe);
		jf_sites_watch(JF_SITE_KPROBES_SWITCH, on_switch_kprobes);
	}
}

/*
 * unregister_kprobe() returns no error, but leaves a probe that it can't disarm, as
 * when memory is short.  So disarm it first.  jf_sites_stop() sees to a dead ftrace.
 */
static void remove_both(void)
{
	while (!jf_ftrace_is_dead() && (use_ftrace(false) || use_kprobe(false)))
		msleep(100);
	if (kprobe.addr && !kprobe_on)
		unregister_kprobe(&kprobe);
}

int jf_unwinder_attach(void)
{
	int err = 0;

	lock_switch();
	if (type != JF_HOOK_FTRACE) {
		kprobe.symbol_name = jf_sites[JF_SITE_UNWIND_STEP].name;
		kprobe.flags = KPROBE_FLAG_DISABLED;
		err = register_kprobe(&kprobe);
		if (err)
			kprobe.addr = NULL;
	}
	err = err ?: choose_hook();
	if (err) {
		pr_err("can't hook %s: %pe\n", jf_sites[JF_SITE_UNWIND_STEP].name, ERR_PTR(err));
		remove_both();
	}
	attached = !err;
	unlock_switch();
	return err;
}

void jf_unwinder_detach(void)
{
	lock_switch();
	attached = false;
	remove_both();
	unlock_switch();
}

void jf_unwinder_drain(void)
{
	wait_var_event(&redirected, !atomic_read(&redirected));
	cancel_delayed_work_sync(&review_work);
	/* The last task may have been preempted after it left the count, but still in our code. */
	if (type == JF_HOOK_AUTO)
		synchronize_rcu_tasks();
}

bool jf_unwinder_has_kprobe(void)
{
	return READ_ONCE(kprobe_on) && !jf_kprobes_are_disarmed();
}

bool jf_unwinder_has_ftrace(void)
{
	return READ_ONCE(ftrace_on);
}

unsigned long jf_unwinder_kprobe_skips(void)
{
	return READ_ONCE(kprobe.nmissed);
}
