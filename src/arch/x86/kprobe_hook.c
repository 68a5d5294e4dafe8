// SPDX-License-Identifier: GPL-2.0
/*
 * The kprobe at the entry of unwind_next_frame(), which hook=kprobe and hook=auto use.
 *
 * While any kprobe's handler runs, the kernel sets current_kprobe, and skips every other kprobe on
 * that CPU.  That does harm in both directions.  Our kprobe is skipped for a stack walk made inside
 * somebody else's handler.  And if an interrupt arrives during our handler, other people's kprobes
 * miss their events in that interrupt.  So with hook=auto, we also trace the kernel's dispatcher,
 * kprobe_ftrace_handler(), with a "gate" (see gates.c).  The gate does the work of our handler, and
 * keeps the kernel from running our kprobe at all.
 */
#include "compat/kprobes.h"
#include "unwinder.h"
#include "watch/watch.h"

static __always_inline void prepare_step(struct pt_regs *regs)
{
	struct unwind_state *state = (void *)regs_get_kernel_argument(regs, 0);

	if (jf_needs_lookup(state))
		jf_unwinder_prepare(state);
}

static int on_hit(struct kprobe *probe, struct pt_regs *regs)
{
	prepare_step(regs);
	return 0;
}

struct kprobe jf_kprobe = { .pre_handler = on_hit };
static bool on;

/*
 * Return true if somebody else has an enabled kprobe at our kprobe's address.  When two kprobes
 * share an address, the kernel links them into a list with an aggregate kprobe, and the aggregate
 * stays after the other kprobe has gone.  So one enabled entry besides ours is just the aggregate.
 */
static noinline bool shares_its_address(void)
{
	unsigned int enabled = 0;
	struct kprobe *other;

	preempt_disable_notrace();
	list_for_each_entry_lockless(other, &jf_kprobe.list, list)
		enabled += !kprobe_disabled(other);
	preempt_enable_notrace();
	return enabled > 1;
}

/*
 * The gate calls this when kprobe_ftrace_handler() is entered for our kprobe's address.  @regs are
 * the registers at the entry of unwind_next_frame().  Do the work of our kprobe's handler.  Returns
 * true if nobody else has a kprobe there, in which case the gate skips kprobe_ftrace_handler().
 */
bool jf_kprobe_handle(struct pt_regs *regs)
{
	if (unlikely(jf_kprobe_is_running()))
		jf_count(JF_RESCUED);
	prepare_step(regs);
	return likely(list_empty(&jf_kprobe.list)) || !shares_its_address();
}

int jf_kprobe_start(void)
{
	int err;

	jf_kprobe.symbol_name = jf_sites[JF_SITE_UNWINDER].names[0];
	err = register_kprobe(&jf_kprobe);
	if (err)
		pr_err("can't put a kprobe on %s: %pe; try loading with hook=ftrace\n",
		       jf_kprobe.symbol_name, ERR_PTR(err));
	WRITE_ONCE(on, !err);
	return err;
}

/*
 * Remove our kprobe.  If unregister_kprobe() fails to disarm a probe, it leaves the probe in place
 * and doesn't say so.  So disarm the probe first with disable_kprobe(), which does return an error.
 * After an error the probe is still registered, and the caller must try again.
 */
int jf_kprobe_stop(void)
{
	int err = on ? disable_kprobe(&jf_kprobe) : 0;

	if (on && !err) {
		WRITE_ONCE(on, false);
		unregister_kprobe(&jf_kprobe);
	}
	return err;
}

bool jf_kprobe_is_on(void)
{
	return READ_ONCE(on) && !jf_kprobes_are_disarmed();
}
