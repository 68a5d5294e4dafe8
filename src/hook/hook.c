// SPDX-License-Identifier: GPL-2.0
/*
 * The "hook" is the code that gets control inside the kernel's stack unwinder and corrects its
 * walks through generated code.  This file has the hook= module parameter, starts and stops the
 * hook, and reports its state to debugfs.  The work that depends on the CPU is behind
 * <arch/hook.h>.
 */
#include <linux/seq_file.h>
#include <arch/hook.h>

#include "hook/hook.h"
#include "hook/return_code.h"
#include "hook/trust.h"
#include "watch/watch.h"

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

/*
 * Settle the hook's type, and set the handlers for the kernel functions that this type has to
 * trace.  Module init calls this before jf_sites_start().
 */
int jf_hook_watch(void)
{
	if (type == JF_HOOK_AUTO && !jf_has(JF_KPROBE_HOOK))
		type = JF_HOOK_FTRACE;
	jf_read_return_code();
	jf_finish_return_code();
	return jf_unwinder_watch(type);
}

/*
 * Attach the hook to the unwinder.  Until jf_hook_enable(), the hook changes only the walks of a
 * task that has called jf_hook_test(true), which is how the load-time self-test tries it out.
 */
int jf_hook_start(void)
{
	return jf_unwinder_attach();
}

/* Let the hook change every task's walks.  First reset the counts of the self-test's steps. */
void jf_hook_enable(void)
{
	jf_stats_forget_steps();
	jf_hook_resume();
}

void jf_hook_stop(void)
{
	jf_hook_pause();
	jf_unwinder_detach();
}

/* Return true if a live patch or an fexit program now defeats our redirection of @site. */
static bool is_overridden(enum jf_site site)
{
	const bool is_for_symbols = site == JF_SITE_NAME || site == JF_SITE_LIST;

	return jf_site_address(site) &&
	       !jf_redirection_works(site, is_for_symbols ? jf_symbols_call_site :
							    jf_unwinder_call_site);
}

/*
 * If another tracer keeps @feature from working at the moment, write the explanation to the buffer
 * @reason, of @size bytes, and return true.  Such a feature works again when the other tracer has
 * gone.  This serves the debugfs file "features", and may sleep.
 */
bool jf_hook_is_obstructed(enum jf_feature feature, char *reason, size_t size)
{
	/*
	 * When somebody traces a kernel function that we replace, our replacement normally runs
	 * that function too, and the feature keeps working.  arm64's dump_backtrace() is the
	 * exception: running both versions would print the stack twice, so only the kernel's runs.
	 */
	const char *traced = feature == JF_DUMPS ? jf_skipped_function_in_use(feature) : NULL;

	if (traced) {
		snprintf(reason, size,
			 "somebody is tracing %s, so the kernel prints dumps until that ends",
			 traced);
		return true;
	}
/* Including abi/needs.h expands this test once for each kernel function that we replace. */
#define JF_REPLACED(id, ...)									\
	do {											\
		if (jf_sites[JF_SITE_##id].features == feature && is_overridden(JF_SITE_##id))	\
			traced = jf_sites[JF_SITE_##id].names[0];				\
	} while (0)
#include "abi/needs.h"
	if (traced)
		snprintf(reason, size,
			 "a live patch or an fexit program is on %s and overrides jitframe",
			 traced);
	return traced;
}

/*
 * Do the calls of stack_trace_save() and its variants reach the hook now?  They don't if the hook
 * depends on a kprobe that is disarmed, or if the hook is a redirection of those functions and a
 * live patch has replaced one of them.  This may sleep.
 */
bool jf_hook_sees_traces(void)
{
	if (!jf_sites[JF_SITE_UNWINDER].redirected)
		return jf_hook_is_armed();
	return jf_has(JF_TRACES) && !jf_hook_is_obstructed(JF_TRACES, NULL, 0);
}

/* Print the hook's lines of the debugfs file "stats". */
void jf_hook_show(struct seq_file *m)
{
	unsigned long redirecting = 0, taken = 0;
	struct jf_hook_status status;
	unsigned int index;
	enum jf_site site;

	jf_unwinder_get_status(&status);
	seq_printf(m, "hook_live %d\n", jf_hook_is_live());
	seq_printf(m, "hook_kprobe %d\n", status.kprobe);
	seq_printf(m, "hook_ftrace %d\n", status.ftrace);
	seq_printf(m, "kprobe_skipped %lu\n", status.kprobe_skips);
	seq_printf(m, "cautious %d\n", READ_ONCE(jf_cautious));

	/*
	 * Print one taken_* line for each feature that redirects kernel functions.  A feature may
	 * redirect several functions, and its line says 1 if another ftrace user holds any of them.
	 */
	for (site = 0; site < JF_NR_SITES; site++) {
		redirecting |= jf_sites[site].redirected ? jf_sites[site].features : 0;
		taken |= jf_site_is_taken(site) ? jf_sites[site].features : 0;
	}
	for_each_set_bit(index, &redirecting, JF_NR_FEATURES)
		seq_printf(m, "taken_%s %d\n", jf_features[index].name, !!(taken & BIT(index)));
}
