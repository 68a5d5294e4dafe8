// SPDX-License-Identifier: GPL-2.0
/*
 * The ways into the unwinder: a kprobe, and an ftrace_ops on the same site.
 *
 * The kernel skips a kprobe inside another's handler, and while kprobes are
 * disarmed.  With hook=auto the ftrace_ops stands in from before either can
 * happen.  One way is enough, and both at once are slow, so they take turns.
 */
#include <linux/delay.h>
#include <linux/seq_file.h>
#include <linux/wait_bit.h>

#include "watch/sites.h"
#include "hook/hook.h"
#include "hook/unwinder.h"

#define SITE		"unwind_next_frame"

/* A change of way patches code, so the stand-in stays this long after it was last called for. */
#define REVIEW_PERIOD	(5 * HZ)

enum mode { MODE_AUTO, MODE_KPROBE, MODE_FTRACE };

static const char *const mode_names[] = { "auto", "kprobe", "ftrace" };
static enum mode mode;

static int set_mode(const char *value, const struct kernel_param *param)
{
	int index = sysfs_match_string(mode_names, value);

	if (index < 0) {
		pr_err("hook= takes auto, kprobe or ftrace\n");
		return index;
	}
	mode = index;
	return 0;
}

static int get_mode(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", jf_hook_mode());
}

static const struct kernel_param_ops mode_ops = { .set = set_mode, .get = get_mode };
module_param_cb(hook, &mode_ops, NULL, 0444);
MODULE_PARM_DESC(hook, "The way into the unwinder: auto (default), kprobe or ftrace");

bool jf_cautious __read_mostly;
module_param_named(cautious, jf_cautious, bool, 0644);
MODULE_PARM_DESC(cautious, "Fix frames, but make no walk reliable that wasn't");

bool jf_hook_enabled __read_mostly;

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	struct unwind_state *state = (void *)jf_arg(regs, 0);

	if (jf_may_concern_us(state))
		jf_unwinder_prepare(state);
	return 0;
}

static void on_ftrace(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *fregs)
{
	struct unwind_state *state = (void *)jf_arg(jf_traced_regs(fregs), 0);

	if (jf_may_concern_us(state))
		jf_unwinder_prepare(state);
}

static struct kprobe kprobe = { .symbol_name = SITE, .pre_handler = on_kprobe };
static struct ftrace_ops ftrace_ops = { .func = on_ftrace };

/* Serialises changes of way with each other, and with the calls that need them. */
static DEFINE_MUTEX(switch_lock);
static struct task_struct *switcher;	/* its holder, whose calls aren't diverted */
static bool kprobe_on, ftrace_on;
static atomic_t diverted;		/* tasks that may sleep in our code */

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

static void lock_ways(void)
{
	mutex_lock(&switch_lock);
	WRITE_ONCE(switcher, current);
}

static void unlock_ways(void)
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
	err = on ? jf_trace_start(&ftrace_ops, SITE) : jf_trace_stop(&ftrace_ops);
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

/* A probe that shares our address is represented by a third. */
static bool is_foreign(const struct kprobe *probe)
{
	return probe != &kprobe && !(probe->addr == kprobe.addr && list_is_singular(&probe->list));
}

/* The new way is in place before the old one goes. */
static int stand_in(void)
{
	return use_ftrace(true) ?: use_kprobe(false);
}

static int choose_way(void)
{
	if (mode == MODE_KPROBE)
		return use_kprobe(true);
	if (mode == MODE_FTRACE)
		return use_ftrace(true);
	if (!jf_kprobes_are_disarmed() && !jf_any_kprobe(is_foreign) && !use_kprobe(true))
		return use_ftrace(false);

	queue_delayed_work(JF_WORKQUEUE, &review_work, REVIEW_PERIOD);
	return stand_in();
}

static void review(struct work_struct *work)
{
	lock_ways();
	if (jf_hook_enabled && !jf_ftrace_is_dead())
		choose_way();
	unlock_ways();
}

/* Until a task sleeps, unregistering the sites waits for it; from then on, this does. */
static void enter_diversion(void)
{
	atomic_inc(&diverted);
	lock_ways();
	if (jf_hook_enabled)
		stand_in();
}

static void leave_diversion(void)
{
	unlock_ways();
	if (atomic_dec_and_test(&diverted))
		wake_up_var(&diverted);
}

static int register_with_stand_in(struct kprobe *probe)
{
	int err;

	enter_diversion();
	err = register_kprobe(probe);
	leave_diversion();
	return err;
}

static ssize_t switch_with_stand_in(struct file *file, const char __user *text, size_t size,
				    loff_t *pos)
{
	ssize_t ret;

	enter_diversion();
	ret = jf_kprobes_switch(file, text, size, pos);
	leave_diversion();
	return ret;
}

/*
 * A handler can't sleep, so the call goes on in @function, which can.  If a live
 * patch overrides the diversion, the review still brings the stand-in, late.
 */
static void divert(struct pt_regs *regs, const void *function)
{
	if (READ_ONCE(switcher) == current)
		return;
	mod_delayed_work(JF_WORKQUEUE, &review_work, REVIEW_PERIOD);
	jf_divert(regs, function);
}

static void on_register_kprobe(struct pt_regs *regs)
{
	divert(regs, register_with_stand_in);
}

static void on_switch_kprobes(struct pt_regs *regs)
{
	divert(regs, switch_with_stand_in);
}

void jf_hook_watch(void)
{
	jf_unwinder_watch();
	if (mode == MODE_AUTO) {
		jf_sites_watch(JF_SITE_KPROBE_REGISTER, on_register_kprobe);
		jf_sites_watch(JF_SITE_KPROBES_SWITCH, on_switch_kprobes);
	}
}

/*
 * unregister_kprobe() returns no error, but leaves a probe that it can't disarm, as
 * when memory is short.  So disarm it first.  jf_sites_stop() sees to a dead ftrace.
 */
static void remove_ways(void)
{
	while (!jf_ftrace_is_dead() && (use_ftrace(false) || use_kprobe(false)))
		msleep(100);
	if (kprobe.addr && !kprobe_on)
		unregister_kprobe(&kprobe);
}

int jf_hook_start(void)
{
	int err = 0;

	lock_ways();
	if (mode != MODE_FTRACE) {
		kprobe.flags = KPROBE_FLAG_DISABLED;
		err = register_kprobe(&kprobe);
		if (err)
			kprobe.addr = NULL;
	}
	err = err ?: choose_way();
	if (err) {
		pr_err("can't hook %s: %pe\n", SITE, ERR_PTR(err));
		remove_ways();
	}
	WRITE_ONCE(jf_hook_enabled, !err);
	unlock_ways();
	return err;
}

void jf_hook_stop(void)
{
	lock_ways();
	WRITE_ONCE(jf_hook_enabled, false);
	/* A walk that we have steered may still need us to read a note. */
	synchronize_rcu();
	remove_ways();
	unlock_ways();
}

/* After the sites have stopped: wait until no task is left in a diversion. */
void jf_hook_drain(void)
{
	wait_var_event(&diverted, !atomic_read(&diverted));
	cancel_delayed_work_sync(&review_work);
	/* The last of them may have been preempted on its way out. */
	if (mode == MODE_AUTO)
		synchronize_rcu_tasks();
}

bool jf_hook_is_live(void)
{
	return READ_ONCE(jf_hook_enabled) && !jf_ftrace_is_dead() &&
	       (READ_ONCE(ftrace_on) || !jf_kprobes_are_disarmed());
}

const char *jf_hook_mode(void)
{
	return mode_names[mode];
}

void jf_hook_show(struct seq_file *m)
{
	seq_printf(m, "hook_live %d\n", jf_hook_is_live());
	seq_printf(m, "hook_kprobe %d\n", READ_ONCE(kprobe_on) && !jf_kprobes_are_disarmed());
	seq_printf(m, "hook_ftrace %d\n", READ_ONCE(ftrace_on));
	seq_printf(m, "kprobe_skipped %lu\n", READ_ONCE(kprobe.nmissed));
	seq_printf(m, "cautious %d\n", READ_ONCE(jf_cautious));
}
