// SPDX-License-Identifier: GPL-2.0
/* The kprobe at the entry of unwind_next_frame(). */
#include "compat/kprobes.h"
#include "hook/kprobe.h"
#include "hook/unwinder.h"
#include "watch/sites.h"

static int on_hit(struct kprobe *probe, struct pt_regs *regs)
{
	struct unwind_state *state = (void *)regs_get_kernel_argument(regs, 0);

	if (jf_needs_lookup(state))
		jf_unwinder_prepare(state);
	return 0;
}

struct kprobe jf_kprobe = { .pre_handler = on_hit };
static bool on;

/*
 * kprobe_ftrace_handler() has been called with these arguments.  If another kprobe is
 * running on this CPU, it will skip the probe at @ip.  If that is ours, do its work.
 */
void jf_kprobe_rescue(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *call)
{
	if (ip != (unsigned long)READ_ONCE(jf_kprobe.addr) || !jf_kprobe_is_running())
		return;
	jf_count(JF_RESCUED);
	on_hit(&jf_kprobe, (struct pt_regs *)call);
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

/* A rescue is counted before its skip, and the kernel's count can lose updates. */
unsigned long jf_kprobe_skips(void)
{
	unsigned long skipped = READ_ONCE(jf_kprobe.nmissed);

	return skipped - min(skipped, jf_stat_total(JF_RESCUED));
}
