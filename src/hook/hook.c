// SPDX-License-Identifier: GPL-2.0
/* Start and stop the hook, of the type that hook= asks for. */
#include <linux/seq_file.h>
#include <arch/hook.h>

#include "hook/hook.h"
#include "hook/trust.h"

static const char *const type_names[] = {
	[JF_HOOK_AUTO]		= "auto",
	[JF_HOOK_KPROBE]	= "kprobe",
	[JF_HOOK_FTRACE]	= "ftrace",
};

static enum jf_hook_type type;

static int set_type(const char *value, const struct kernel_param *param)
{
	int index = sysfs_match_string(type_names, value);

	if (index < 0) {
		pr_err("hook= takes auto, kprobe or ftrace\n");
		return index;
	}
	type = index;
	return 0;
}

static int get_type(char *buffer, const struct kernel_param *param)
{
	return sysfs_emit(buffer, "%s\n", jf_hook_type_name());
}

static const struct kernel_param_ops type_ops = { .set = set_type, .get = get_type };
module_param_cb(hook, &type_ops, NULL, 0444);
MODULE_PARM_DESC(hook, "How to hook the unwinder: auto (default), kprobe or ftrace");

const char *jf_hook_type_name(void)
{
	return type_names[type];
}

void jf_hook_watch(void)
{
	jf_unwinder_watch(type);
}

int jf_hook_start(void)
{
	int err = jf_unwinder_attach();

	WRITE_ONCE(jf_hook_enabled, !err);
	return err;
}

void jf_hook_stop(void)
{
	WRITE_ONCE(jf_hook_enabled, false);
	/* A walk that we have already corrected may need the hook for its next step. */
	synchronize_rcu();
	jf_unwinder_detach();
}

void jf_hook_drain(void)
{
	jf_unwinder_drain();
}

/* Will a walk that enters a region now be helped out of it? */
bool jf_hook_is_live(void)
{
	return READ_ONCE(jf_hook_enabled) && !jf_ftrace_is_dead() &&
	       (jf_unwinder_has_ftrace() || jf_unwinder_has_kprobe());
}

void jf_hook_show(struct seq_file *m)
{
	seq_printf(m, "hook_live %d\n", jf_hook_is_live());
	seq_printf(m, "hook_kprobe %d\n", jf_unwinder_has_kprobe());
	seq_printf(m, "hook_ftrace %d\n", jf_unwinder_has_ftrace());
	seq_printf(m, "kprobe_skipped %lu\n", jf_unwinder_kprobe_skips());
	seq_printf(m, "cautious %d\n", READ_ONCE(jf_cautious));
}
