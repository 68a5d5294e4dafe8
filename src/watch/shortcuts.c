// SPDX-License-Identifier: GPL-2.0
/*
 * Decide when jitframe may take a "shortcut": answer a call in place of a kernel function, such as
 * __kernel_text_address(), without running that function.
 *
 * Shortcuts keep stack traces cheap.  But a kprobe inside the skipped function, or a tracer of a
 * function that it calls, would lose events.  abi/needs.h lists all those functions as JF_SKIPPED.
 * While somebody traces one of them, our replacement runs the kernel's code as well as its own.
 *
 * A tracer must not lose even its first event.  So as soon as the kernel patches one of those
 * functions, jf_text_is_changing() forbids all shortcuts.  A little later, review() looks at which
 * functions are really traced, and allows the shortcuts that skip none of them.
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
	const void *tracing_site;	/* its ftrace call site; NULL if none, or if we trace it */
} skipped[] __ro_after_init = {
#define JF_SKIPPED(function, its_feature)	{ #function, its_feature }
#include "abi/needs.h"
};

#define for_each_skipped(each) for (each = skipped; each < skipped + ARRAY_SIZE(skipped); each++)

/* All shortcuts are forbidden until jf_shortcuts_start() has looked for tracers. */
unsigned int jf_shortcuts_forbidden __read_mostly = UINT_MAX;

static bool is_traced(const struct skipped *function)
{
	return (function->tracing_site && jf_site_calls(function->tracing_site)) ||
	       (function->start && jf_has_kprobe_between(function->start, function->end));
}

/*
 * Return the name of a kernel function that @feature's shortcuts would skip and that somebody is
 * tracing now.  Returns NULL if there is no such function.
 */
const char *jf_skipped_function_in_use(enum jf_feature feature)
{
	const struct skipped *function;

	for_each_skipped(function)
		if (function->feature == feature && is_traced(function))
			return function->name;
	return NULL;
}

/* Set jf_shortcuts_forbidden to exactly those features that would skip a traced function. */
static void review(struct work_struct *work)
{
	const struct skipped *function;
	unsigned int forbidden = 0;

	if (!jf_has(JF_SHORTCUTS))
		return;
	/*
	 * A tracer that is being attached may have made jf_text_is_changing() forbid the shortcuts
	 * before is_traced() can see that tracer.  Taking kprobe_mutex and ftrace_lock waits for
	 * the attachment to finish, so that we don't allow the shortcuts again by mistake.
	 */
	jf_lock_tracers();
	for_each_skipped(function)
		if (is_traced(function))
			forbidden |= function->feature;
	WRITE_ONCE(jf_shortcuts_forbidden, forbidden);
	jf_unlock_tracers();
}

static DECLARE_DELAYED_WORK(review_work, review);

/*
 * Called when the kernel patches the instruction at @addr, from our ftrace handler on the kernel's
 * patching code.  If @addr is in a function that we may skip, forbid all shortcuts until review()
 * has run.  Any context but NMI.
 */
void jf_text_is_changing(unsigned long addr)
{
	const struct skipped *function;

	for_each_skipped(function)
		if (addr - function->start < function->end - function->start)
			WRITE_ONCE(jf_shortcuts_forbidden, UINT_MAX);
	/* While any shortcut is forbidden, review after every patch: it may remove a tracer. */
	if (READ_ONCE(jf_shortcuts_forbidden))
		queue_delayed_work(JF_WORKQUEUE, &review_work, REVIEW_DELAY);
}

/*
 * Look up where each JF_SKIPPED function lies.  Module init calls this after jf_sites_find() and
 * before jf_sites_start().
 */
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
		/*
		 * If we trace this function ourselves, we skip only what follows its ftrace call
		 * site.  Other tracers of its entry still run, so they don't count.
		 */
		if (site && jf_is_our_site(site))
			function->start = site + MCOUNT_INSN_SIZE;
		else
			function->tracing_site = (const void *)site;
	}
}

/* Allow the first shortcuts.  Module init calls this after it has last patched kernel code. */
void jf_shortcuts_start(void)
{
	review(NULL);
}

/* Call this after jf_sites_stop(), when jf_text_is_changing() can't queue the work again. */
void jf_shortcuts_stop(void)
{
	cancel_delayed_work_sync(&review_work);
}
