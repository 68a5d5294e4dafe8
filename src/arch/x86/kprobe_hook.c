// SPDX-License-Identifier: GPL-2.0
/*
 * The kprobe at the entry of unwind_next_frame().
 *
 * While any kprobe's handler runs, the kernel sets current_kprobe, and skips every other kprobe on
 * that CPU.  That would do harm in both directions.  Our kprobe would be skipped for a walk inside
 * somebody else's handler.  And an interrupt that arrived during our handler would lose the events
 * of its own kprobes.  So with hook=auto, a gate on kprobe_ftrace_handler() does the work of our
 * handler, and keeps the kernel from running our kprobe at all.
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
 * Once two kprobes have shared an address, the kernel keeps them on a list with an aggregate probe,
 * which stays after the second has gone.  So one enabled entry besides ours is only the aggregate.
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
 * kprobe_ftrace_handler() has been called for our kprobe's address, with @regs.  Do the work of our
 * handler.  Returns true if nobody else has a kprobe there, so that the kernel need do nothing.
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
		pr_err("can't put a kprobe on %s: %pe\n", jf_kprobe.symbol_name, ERR_PTR(err));
	WRITE_ONCE(on, !err);
	return err;
}

/* unregister_kprobe() returns no error, but leaves a probe that it can't disarm.  So do that. */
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
