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

static struct kprobe kprobe = { .pre_handler = on_hit };
static bool on;

unsigned long jf_running_kprobe __ro_after_init;	/* for the rescue's gate */

/*
 * kprobe_ftrace_handler() has been called with these arguments while another kprobe is
 * running on this CPU, so it will skip the probe at @ip.  If that is ours, do its work.
 */
void jf_kprobe_rescue(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		      struct ftrace_regs *call)
{
	if (ip != (unsigned long)READ_ONCE(kprobe.addr))
		return;
	jf_count(JF_RESCUED);
	on_hit(&kprobe, (struct pt_regs *)call);
}

int jf_kprobe_start(void)
{
	int err;

	jf_running_kprobe = jf_running_kprobe_address();
	kprobe.symbol_name = jf_sites[JF_SITE_UNWIND_STEP].name;
	err = register_kprobe(&kprobe);
	if (err)
		pr_err("can't put a kprobe on %s: %pe\n", kprobe.symbol_name, ERR_PTR(err));
	WRITE_ONCE(on, !err);
	return err;
}

/* unregister_kprobe() returns no error, but leaves a probe that it can't disarm.  So do that. */
int jf_kprobe_stop(void)
{
	int err = on ? disable_kprobe(&kprobe) : 0;

	if (on && !err) {
		WRITE_ONCE(on, false);
		unregister_kprobe(&kprobe);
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
	unsigned long skipped = READ_ONCE(kprobe.nmissed);

	return skipped - min(skipped, jf_stat_total(JF_RESCUED));
}
