// SPDX-License-Identifier: GPL-2.0
/*
 * Decide when jitframe may skip kernel code.
 *
 * To keep stack traces cheap, the hook answers some calls without running the kernel's function.
 * A kprobe inside that function, or a tracer of a function that it calls, would then lose events.
 * abi/needs.h lists all such functions as JF_SKIPPED.  While somebody traces one of them, the hook
 * runs the kernel's code as well as its own.
 *
 * A tracer must not lose even its first event.  So when the kernel patches one of those functions,
 * all shortcuts are forbidden at once.  A little later, review() looks at who is tracing what, and
 * allows the shortcuts that nobody would notice.
 */
#include <linux/workqueue.h>

#include "compat/ftrace.h"
#include "compat/kallsyms.h"
#include "compat/kprobes.h"
#include "watch/watch.h"

#define REVIEW_DELAY	(HZ / 10)

static struct skipped {
	const char *name;
	enum jf_feature feature;
	unsigned long start, end;	/* both 0 if this kernel has no such symbol */
	const void *tracing_site;	/* NULL if there is none, or if it is one of our sites */
} skipped[] __ro_after_init = {
#define JF_SKIPPED(function, its_feature)	{ #function, its_feature }
#include "abi/needs.h"
};

#define for_each_skipped(each) for (each = skipped; each < skipped + ARRAY_SIZE(skipped); each++)

unsigned int jf_shortcuts_forbidden __read_mostly = UINT_MAX;

static bool is_traced(const struct skipped *function)
{
	return (function->tracing_site && jf_site_calls(function->tracing_site)) ||
	       (function->start && jf_has_kprobe_between(function->start, function->end));
}

/* The name of a function that @feature would skip and that somebody traces now, or NULL. */
const char *jf_skipped_function_in_use(enum jf_feature feature)
{
	const struct skipped *function;

	for_each_skipped(function)
		if (function->feature == feature && is_traced(function))
			return function->name;
	return NULL;
}

static void review(struct work_struct *work)
{
	const struct skipped *function;
	unsigned int forbidden = 0;

	if (!jf_has(JF_SHORTCUTS))
		return;
	/* The locks keep out a patch that jf_text_is_changing() has announced, but not yet seen. */
	jf_lock_tracers();
	for_each_skipped(function)
		if (is_traced(function))
			forbidden |= function->feature;
	WRITE_ONCE(jf_shortcuts_forbidden, forbidden);
	jf_unlock_tracers();
}

static DECLARE_DELAYED_WORK(review_work, review);

/* A site's handler calls this when the kernel patches the code at @addr.  Any context but NMI. */
void jf_text_is_changing(unsigned long addr)
{
	const struct skipped *function;

	for_each_skipped(function)
		if (addr - function->start < function->end - function->start)
			WRITE_ONCE(jf_shortcuts_forbidden, UINT_MAX);
	/* Any patch may be the one that removes a tracer. */
	if (READ_ONCE(jf_shortcuts_forbidden))
		queue_delayed_work(JF_WORKQUEUE, &review_work, REVIEW_DELAY);
}

/* After jf_sites_find(), and before the sites start. */
void jf_shortcuts_init(void)
{
	struct skipped *function;
	unsigned long site;

	for_each_skipped(function) {
		function->start = jf_symbol_start(function->name);
		if (!function->start)
			continue;
		function->end = jf_symbol_end(function->start);
		site = jf_ftrace_location(function->start);
		/* At one of our own sites, whatever comes up to the site still runs. */
		if (site && jf_is_our_site(site))
			function->start = site + MCOUNT_INSN_SIZE;
		else
			function->tracing_site = (const void *)site;
	}
}

/* After module init has patched the kernel for the last time. */
void jf_shortcuts_start(void)
{
	review(NULL);
}

/* After the sites have stopped. */
void jf_shortcuts_stop(void)
{
	cancel_delayed_work_sync(&review_work);
}
