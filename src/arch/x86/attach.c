// SPDX-License-Identifier: GPL-2.0
/*
 * Attach the hook to x86's unwinder: get control at the entry of unwind_next_frame(), so that
 * jf_unwinder_prepare() can correct each step of a stack walk.  The hook= parameter chooses how.  A
 * "gate" is an ftrace_ops with a hand-written trampoline: see gates.c.
 *
 * hook=kprobe  A plain kprobe on unwind_next_frame().
 * hook=ftrace  A gate on unwind_next_frame(), JF_GATE_STEP.
 * hook=auto    The kprobe, and a gate on kprobe_ftrace_handler() that does the kprobe's work: see
 *              kprobe_hook.c.  While kprobes are disarmed, JF_GATE_STEP is used as well.
 */
#include <linux/delay.h>
#include <arch/hook.h>

#include "compat/ftrace.h"
#include "compat/kprobes.h"
#include "return_hooks.h"
#include "watch/watch.h"

static enum jf_hook_type type;

/*
 * switch_lock serialises module init, rmmod and writes to kprobes/enabled.  It protects the
 * variable attached, and which gates are on.
 */
static DEFINE_MUTEX(switch_lock);
static bool attached;

/*
 * Turn the gate on unwind_next_frame() on or off.  jf_hook_needs_kprobes must be true whenever the
 * gate may be absent, so set it before removing the gate, and clear it only after adding the gate.
 */
static int use_step_gate(bool on)
{
	int err;

	if (!on)
		WRITE_ONCE(jf_hook_needs_kprobes, true);
	err = jf_gate_use(JF_GATE_STEP, on);
	WRITE_ONCE(jf_hook_needs_kprobes, !jf_gate_is_on(JF_GATE_STEP));
	return err;
}

/*
 * With hook=auto, turn the gate on unwind_next_frame() on if kprobes are disarmed through
 * kprobes/enabled, and off if they are armed.
 */
static int follow_kprobes_switch(void)
{
	lockdep_assert_held(&switch_lock);
	if (type != JF_HOOK_AUTO || !attached || jf_ftrace_is_dead())
		return 0;
	return use_step_gate(!jf_kprobes_are_all_armed());
}

/*
 * Prepare for a write to kprobes/enabled in debugfs, and take switch_lock, which end_switch()
 * releases.  Returns true if this function has called jf_hook_pause().
 *
 * When the hook changes one step of a walk, it may leave the unwind_state in a form that only the
 * hook understands, for its next step.  If our kprobe were disarmed between the two steps, the
 * kernel would make the second step from that state.  So before the kernel disarms anything, turn
 * on the gate on unwind_next_frame().  If we can't use the gate, as with hook=kprobe, pause the
 * hook, which waits for the walks that it has changed to end.
 */
static bool begin_switch(void)
{
	mutex_lock(&switch_lock);
	if (type == JF_HOOK_AUTO && attached && !use_step_gate(true))
		return false;
	jf_hook_pause();
	return true;
}

/*
 * After the kernel has handled a write to kprobes/enabled, leave JF_GATE_STEP on only where it is
 * needed, and release switch_lock.  @paused is the result of begin_switch(): if it is true, resume
 * the hook.
 */
static void end_switch(bool paused)
{
	follow_kprobes_switch();
	if (paused)
		jf_hook_resume();
	mutex_unlock(&switch_lock);
}

/* This replaces write_enabled_file_bool(), the handler of kprobes/enabled in most kernels. */
static ssize_t write_enabled(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	const int cookie = jf_sleeping_begin();
	const bool paused = begin_switch();
	const ssize_t result = jf_original(KPROBES_WRITE)(file, text, size, pos);

	end_switch(paused);
	jf_sleeping_end(cookie);
	return result;
}

/* This replaces kprobes_enabled_set(), the handler of kprobes/enabled in Linux 7.3.11. */
static int set_enabled(void *data, u64 value)
{
	const int cookie = jf_sleeping_begin();
	const bool paused = begin_switch();
	const int result = jf_original(KPROBES_SET)(data, value);

	end_switch(paused);
	jf_sleeping_end(cookie);
	return result;
}

static void on_write_enabled(struct ftrace_regs *call)
{
	jf_redirect(call, write_enabled);
}

static void on_set_enabled(struct ftrace_regs *call)
{
	jf_redirect(call, set_enabled);
}

int jf_unwinder_watch(enum jf_hook_type wanted)
{
	if (wanted == JF_HOOK_KPROBE && !jf_has(JF_KPROBE_HOOK))
		return -ENOENT;
	type = wanted;
	/*
	 * If this kernel has neither write_enabled_file_bool() nor kprobes_enabled_set(), we can't
	 * intercept a write to kprobes/enabled, and such a write could disarm our kprobe in the
	 * middle of a walk.  So hook=auto then uses JF_GATE_STEP alone, as hook=ftrace does.
	 */
	if (type == JF_HOOK_AUTO && !jf_site_address(JF_SITE_KPROBES_WRITE) &&
	    !jf_site_address(JF_SITE_KPROBES_SET))
		type = JF_HOOK_FTRACE;
	jf_hook_is_skipped_in_kprobes = type == JF_HOOK_KPROBE;
	jf_hook_kprobe_site = (const void *)jf_site_address(JF_SITE_UNWINDER);
	jf_thunks_init();
	jf_dumps_watch();
	if (type != JF_HOOK_FTRACE) {
		jf_sites_watch(JF_SITE_KPROBES_WRITE, on_write_enabled);
		jf_sites_watch(JF_SITE_KPROBES_SET, on_set_enabled);
	}
	return 0;
}

/*
 * Remove all gates and our kprobe.  Disarming a kprobe fails when memory is short, so retry until
 * it works.  If ftrace has been killed, give up: jf_sites_stop() then keeps the module in memory.
 */
static void remove_all(void)
{
	enum jf_gate gate;

	/*
	 * Remove the gates first.  JF_GATE_KPROBE skips kprobe_ftrace_handler() for our kprobe's
	 * address.  If that gate outlasted our kprobe, a kprobe that somebody else then put on
	 * unwind_next_frame() would miss its events.
	 */
	for (gate = 0; gate < JF_NR_GATES; gate++)
		jf_gate_use(gate, false);
	while (!jf_ftrace_is_dead() && jf_kprobe_stop())
		msleep(100);
}

/*
 * With frame pointers, add the gate on __unwind_start().  If another ftrace user already redirects
 * that function, the feature JF_START has been turned off, and module init goes on without it.
 */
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
	return jf_gate_use(JF_GATE_KPROBE, true) ?: follow_kprobes_switch();
}

int jf_unwinder_attach(void)
{
	int err;

	mutex_lock(&switch_lock);
	attached = true;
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

void jf_unwinder_call_site(enum jf_site site)
{
	struct pt_regs in_user_space = { .cs = __USER_CS };
	struct unwind_state state;

	if (site == JF_SITE_IS_TEXT)
		jf_through_site(IS_TEXT)(0);
	else if (site == JF_SITE_UNWIND_START)
		jf_through_site(UNWIND_START)(&state, current, &in_user_space, NULL);
}

void jf_unwinder_get_status(struct jf_hook_status *status)
{
	/*
	 * A live patch or an fexit program on write_enabled_file_bool() or kprobes_enabled_set()
	 * overrides our redirection, so kprobes/enabled may have changed without end_switch()
	 * running.  Catch up now.
	 */
	if (mutex_trylock(&switch_lock)) {
		follow_kprobes_switch();
		mutex_unlock(&switch_lock);
	}
	*status = (struct jf_hook_status){
		.kprobe = jf_kprobe_is_on(),
		.ftrace = jf_gate_is_on(JF_GATE_STEP),
		.kprobe_skips = type == JF_HOOK_KPROBE ? READ_ONCE(jf_kprobe.nmissed) : 0,
	};
}
