// SPDX-License-Identifier: GPL-2.0
/*
 * Test whether our redirection of a kernel function still takes effect.  A "site" is a kernel
 * function whose entry we trace with ftrace.  At some sites, our handler redirects the call to a
 * replacement function by changing the saved instruction pointer.
 *
 * Unless our ftrace_ops has FTRACE_OPS_FL_IPMODIFY, ftrace lets other users take over the same
 * function.  An fexit program's trampoline then calls the kernel's function in spite of our
 * redirection, and a live patch overwrites our instruction pointer with its own.  The kernel
 * doesn't notify us of either.  So we call the function once, have the site's handler redirect that
 * call to test_target(), and see whether test_target() runs.
 */
#include "hook/hook.h"

/*
 * test_lock allows one test at a time.  jf_redirection_tester is the task that is making the test
 * call, or NULL, and every redirecting handler reads it.  The other variables are used only by the
 * task that holds test_lock.
 */
static DEFINE_MUTEX(test_lock);
struct task_struct *jf_redirection_tester __read_mostly;
static enum jf_site tested_site;
static bool was_redirected, has_arrived;

/* The test call is redirected here, whatever the function's type.  Its result is ignored. */
static long test_target(void)
{
	has_arrived = true;
	return 0;
}

/*
 * The slow path of jf_is_redirection_test().  If @call is the test call, and not one that another
 * task or an interrupt happens to make meanwhile, redirect it to test_target() and return true.
 */
bool __jf_is_redirection_test(enum jf_site site, struct ftrace_regs *call)
{
	if (READ_ONCE(jf_redirection_tester) != current || !in_task() || site != tested_site ||
	    was_redirected)
		return false;
	was_redirected = true;
	jf_redirect(call, test_target);
	return true;
}

/*
 * Return true if calls to the kernel function @site still go where we redirect them.  @call_site
 * must call that function once, with arguments that make it do nothing.  This may sleep.
 *
 * If no handler in C sees the test call, ftrace is calling our assembly trampoline (a "gate")
 * directly.  ftrace does so only while we are the function's only tracer, so that counts as
 * working.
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
