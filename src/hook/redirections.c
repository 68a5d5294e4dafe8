// SPDX-License-Identifier: GPL-2.0
/*
 * Find out whether a site's calls still go where we redirect them.
 *
 * Unless our ftrace_ops has FTRACE_OPS_FL_IPMODIFY, ftrace lets others take the same calls.  An
 * fexit program's trampoline then calls the kernel's function whatever we asked for, and a live
 * patch overrides us.  The kernel tells nobody of that.  So make one call, have the site's handler
 * redirect it to arrive(), and see whether it gets there.
 */
#include "hook/hook.h"

/* The mutex allows one test at a time.  Only the task that holds it touches the other variables. */
static DEFINE_MUTEX(test_lock);
struct task_struct *jf_redirection_tester __read_mostly;
static enum jf_site tested_site;
static bool was_redirected, has_arrived;

/* It stands in for a function of any type.  The tester ignores the result. */
static long arrive(void)
{
	has_arrived = true;
	return 0;
}

bool __jf_is_redirection_test(enum jf_site site, struct ftrace_regs *call)
{
	if (READ_ONCE(jf_redirection_tester) != current || !in_task() || site != tested_site ||
	    was_redirected)
		return false;
	was_redirected = true;
	jf_redirect(call, arrive);
	return true;
}

/*
 * @call_site must call the function at @site with arguments that make it do nothing.  If no handler
 * hears of the call, the site goes straight to our gate, so nobody else is there.  This sleeps.
 */
bool jf_redirection_works(enum jf_site site, void (*call_site)(enum jf_site site))
{
	bool works;

	mutex_lock(&test_lock);
	tested_site = site;
	was_redirected = false;
	has_arrived = false;
	WRITE_ONCE(jf_redirection_tester, current);
	call_site(site);
	WRITE_ONCE(jf_redirection_tester, NULL);
	works = !was_redirected || has_arrived;
	mutex_unlock(&test_lock);
	return works;
}
