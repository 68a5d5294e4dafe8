// SPDX-License-Identifier: GPL-2.0
/*
 * Get control at the entry of unwind_next_frame(): by a kprobe, or by a gate.
 *
 * The kernel skips a kprobe inside another kprobe's handler, and while kprobes are
 * disarmed.  hook=auto adds a gate that rescues the skipped calls, and falls back to
 * hook=ftrace's gate for as long as kprobes are disarmed.
 */
#include <linux/delay.h>
#include <arch/hook.h>

#include "compat/kprobes.h"
#include "hook/gates.h"
#include "hook/kprobe.h"
#include "hook/thunks.h"
#include "hook/unwinder.h"
#include "watch/sites.h"

#define LAST_REVIEW	(60 * HZ)

static enum jf_hook_type type;

static DEFINE_MUTEX(switch_lock);
static bool attached;
static unsigned long review_delay;

static void review(struct work_struct *work);
static DECLARE_DELAYED_WORK(review_work, review);

static int use_step_gate(bool on)
{
	int err;

	if (!on)
		WRITE_ONCE(jf_hook_needs_kprobes, true);
	err = jf_gate_use(JF_GATE_STEP, on);
	WRITE_ONCE(jf_hook_needs_kprobes, !jf_gate_is_on(JF_GATE_STEP));
	return err;
}

/* The fallback comes as soon as disarming begins, and goes only when arming is done. */
static int follow_kprobes_switch(void)
{
	lockdep_assert_held(&switch_lock);
	return use_step_gate(jf_kprobes_are_disarmed() || !jf_kprobes_are_all_armed());
}

/* We see a write to the switch begin, but not end.  So look again, at growing intervals. */
static void review(struct work_struct *work)
{
	unsigned long delay = READ_ONCE(review_delay);

	mutex_lock(&switch_lock);
	if (attached && !jf_ftrace_is_dead()) {
		follow_kprobes_switch();
		if (delay < LAST_REVIEW) {
			cmpxchg(&review_delay, delay, 2 * delay);
			queue_delayed_work(JF_WORKQUEUE, &review_work, delay);
		}
	}
	mutex_unlock(&switch_lock);
}

static void on_kprobes_switch(struct ftrace_regs *call)
{
	WRITE_ONCE(review_delay, 1);
	mod_delayed_work(JF_WORKQUEUE, &review_work, 1);
}

static void on_dump(struct ftrace_regs *call)
{
	struct unwind_state *state = (void *)jf_arg(call, 0);

	if (jf_is_inserted(state) && state->ip)
		jf_unwinder_dump_inserted(state);
}

int jf_unwinder_watch(enum jf_hook_type wanted)
{
	if (wanted == JF_HOOK_KPROBE && !jf_has(JF_KPROBE_HOOK))
		return -ENOENT;
	type = wanted;
	jf_hook_is_skipped_in_kprobes = type == JF_HOOK_KPROBE;
	jf_hook_kprobe_site = (const void *)jf_site_address(JF_SITE_UNWINDER);
	jf_thunks_init();
	jf_sites_watch(JF_SITE_UNWIND_SLOT, on_dump);
	if (type == JF_HOOK_AUTO)
		jf_sites_watch(JF_SITE_KPROBES_SWITCH, on_kprobes_switch);
	return 0;
}

/* Disarming fails when memory is short.  jf_sites_stop() sees to a dead ftrace. */
static void remove_all(void)
{
	enum jf_gate gate;

	/* The rescue's gate goes first, or it would hide steps from the next kprobe there. */
	for (gate = 0; gate < JF_NR_GATES; gate++)
		jf_gate_use(gate, false);
	while (!jf_ftrace_is_dead() && jf_kprobe_stop())
		msleep(100);
}

static int add_start_gate(void)
{
#ifdef CONFIG_UNWINDER_FRAME_POINTER
	int err = jf_gate_use(JF_GATE_START, jf_has(JF_START));

	return jf_site_is_taken(JF_SITE_UNWIND_START) ? 0 : err;
#else
	return 0;
#endif
}

static int add_step_hook(void)
{
	int err = type == JF_HOOK_FTRACE ? use_step_gate(true) : jf_kprobe_start();

	if (err || type != JF_HOOK_AUTO)
		return err;
	return jf_gate_use(JF_GATE_RESCUE, true) ?: follow_kprobes_switch();
}

int jf_unwinder_attach(void)
{
	int err;

	mutex_lock(&switch_lock);
	err = add_step_hook() ?: jf_gate_use(JF_GATE_TEXT, jf_has(JF_TEXT)) ?: add_start_gate();
	if (err)
		remove_all();
	attached = !err;
	mutex_unlock(&switch_lock);
	return err;
}

void jf_unwinder_detach(void)
{
	mutex_lock(&switch_lock);
	attached = false;
	remove_all();
	mutex_unlock(&switch_lock);
}

void jf_unwinder_drain(void)
{
	cancel_delayed_work_sync(&review_work);
}

void jf_unwinder_get_status(struct jf_hook_status *status)
{
	/* Whoever has just written to the switch expects to see the result. */
	flush_delayed_work(&review_work);
	*status = (struct jf_hook_status){
		.kprobe = jf_kprobe_is_on(),
		.ftrace = jf_gate_is_on(JF_GATE_STEP),
		.kprobe_skips = jf_kprobe_skips(),
	};
}
