// SPDX-License-Identifier: GPL-2.0
/*
 * Call our handlers at the entry of kernel functions.  Such a function is a "site", and abi/needs.h
 * lists them all.  We use ftrace_ops with FTRACE_OPS_FL_PERMANENT: unlike kprobes, these are not
 * skipped inside another probe's handler, and neither kprobes/enabled nor kernel.ftrace_enabled can
 * turn them off.
 *
 * "ftrace is dead" means that ftrace_kill() has run after an internal error.  ftrace then patches
 * nothing until the next boot, so it can no longer remove its calls to this module.
 */
#include <linux/srcu.h>

#include "compat/ftrace.h"
#include "watch/watch.h"

static jf_handler_t handlers[JF_NR_SITES] __ro_after_init;
static unsigned long addresses[JF_NR_SITES] __ro_after_init;
static bool taken[JF_NR_SITES], redirecting;

/*
 * ftrace may patch the sites in, and out, one at a time.  If a handler recorded new code while the
 * site that reports freed code wasn't traced, the record could outlive the code.  So the handlers
 * run only while this is true, which is while all the sites of watch_ops are traced.
 */
static bool handlers_enabled;

/*
 * unregister_ftrace_function() waits for a task that is preempted in our code, but not for a task
 * that sleeps there.  So a handler or a replacement function that may sleep holds this SRCU read
 * lock, through jf_sleeping_begin(), and jf_sites_stop() waits for it.
 */
DEFINE_STATIC_SRCU(sleepers);
static bool has_had_sleepers;

int jf_sleeping_begin(void)
	__acquires(&sleepers)
{
	WRITE_ONCE(has_had_sleepers, true);
	return srcu_read_lock(&sleepers);
}

void jf_sleeping_end(int cookie)
	__releases(&sleepers)
{
	srcu_read_unlock(&sleepers, cookie);
}

/*
 * Return true if calls to the sites reach their handlers.  Once this turns false after
 * jf_sites_start(), it stays false: the module is being unloaded, or ftrace is dead.
 */
bool jf_sites_are_live(void)
{
	return READ_ONCE(handlers_enabled) && !jf_ftrace_is_dead();
}

/*
 * The handler at the entry of the delete_module system call.  If ftrace is dead, it can't remove
 * its calls to this module, and freeing the module would crash the kernel.  Take a reference to the
 * module, once, so that rmmod fails.
 */
static void on_rmmod(struct ftrace_regs *call)
{
	static int pinned;

	if (jf_ftrace_is_dead() && !xchg(&pinned, 1) && try_module_get(THIS_MODULE))
		pr_err("ftrace has shut itself down after an error, so jitframe has stopped working and can't be unloaded; reboot to recover\n");
}

static __always_inline void call_handler(unsigned long ip, struct ftrace_regs *call)
{
	unsigned int site;

	if (unlikely(!jf_sites_are_live()) && ip != addresses[JF_SITE_RMMOD])
		return;
	/*
	 * With JF_ONE_FTRACE_OPS, every call of stack_trace_save() arrives here.  To keep stack
	 * traces cheap, test for that site before searching all the sites.
	 */
	if (JF_ONE_FTRACE_OPS && ip == addresses[JF_SITE_UNWINDER]) {
		handlers[JF_SITE_UNWINDER](call);
		return;
	}
	for (site = 0; site < JF_NR_SITES; site++) {
		if (addresses[site] == ip) {
			handlers[site](call);
			return;
		}
	}
}

/* The ftrace callback of watch_ops and redirect_ops: run the handler of the site at @ip. */
static void dispatch(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *call)
{
	int cookie;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || !preemptible()) {
		call_handler(ip, call);
		return;
	}
	/*
	 * On PREEMPT_RT a handler can sleep after all: kmalloc() takes a spinlock_t even with
	 * GFP_NOWAIT, and that is a sleeping lock there.  Make rmmod wait for such a handler.
	 */
	cookie = jf_sleeping_begin();
	call_handler(ip, call);
	jf_sleeping_end(cookie);
}

/* redirect_ops has the sites that need FTRACE_OPS_FL_IPMODIFY, and watch_ops has all the others. */
static struct ftrace_ops watch_ops, redirect_ops;

/*
 * Register @ops to call @handler at the @nr ftrace call sites in @ips.  For @gate, see
 * jf_set_gate().
 */
static int trace(struct ftrace_ops *ops, unsigned long *ips, unsigned int nr,
		 ftrace_func_t handler, const void *gate, unsigned long flags)
{
	int err;

	/* If ftrace died during an earlier call, @ops may still be on its lists: don't reset it. */
	if (jf_ftrace_is_dead())
		return -ENODEV;

	/* Reset all of @ops: after ftrace_free_filter() it may still point to its freed hashes. */
	*ops = (struct ftrace_ops){ .func = handler, .flags = FTRACE_OPS_FL_PERMANENT | flags };
	jf_set_gate(ops, gate);
	err = ftrace_set_filter_ips(ops, ips, nr, 0, 1) ?: register_ftrace_function(ops);
	if (err && !jf_ftrace_is_dead())
		ftrace_free_filter(ops);
	/*
	 * With IPMODIFY, -EBUSY means that somebody else already redirects one of the functions.
	 * The callers handle that by turning a feature off, so don't log it as an error.
	 */
	if (err && !(err == -EBUSY && (flags & FTRACE_OPS_FL_IPMODIFY)))
		pr_err("could not register an ftrace_ops: %pe%s\n", ERR_PTR(err),
		       err == -EBUSY ? "; check that sysctl kernel.ftrace_enabled is 1" : "");
	return err;
}

/* Another ftrace user already redirects @site: turn off the features that need to redirect it. */
static void mark_site_taken(enum jf_site site)
{
	taken[site] = true;
	jf_turn_off(jf_sites[site].features,
		    "a live patch or another tracer redirects %s; remove it and reload jitframe",
		    jf_sites[site].names[0]);
}

/* Return the address that ftrace patches for @site, or 0 if this kernel has no such site. */
unsigned long jf_site_address(enum jf_site site)
{
	return addresses[site];
}

/* @ip is an address that ftrace patches.  Return true if it belongs to a site in abi/needs.h. */
bool jf_is_our_site(unsigned long ip)
{
	unsigned int site;

	for (site = 0; site < JF_NR_SITES; site++)
		if (addresses[site] == ip)
			return true;
	return false;
}

/* Return true if we couldn't redirect @site because another ftrace user already did. */
bool jf_site_is_taken(enum jf_site site)
{
	return taken[site];
}

/*
 * Trace @site with @ops, an ftrace_ops that the caller provides, adding @flags to its flags.
 * ftrace calls @handler, unless @gate isn't NULL and we are the site's only tracer: then it enters
 * @gate, an assembly trampoline of ours, instead.  If we are to redirect the site and somebody else
 * already does, this turns the site's features off and returns -EBUSY.
 */
int jf_trace_start(struct ftrace_ops *ops, enum jf_site site, ftrace_func_t handler,
		   const void *gate, unsigned long flags)
{
	unsigned long ip = addresses[site];
	int err = trace(ops, &ip, 1, handler, gate, flags);

	if (err == -EBUSY && (flags & FTRACE_OPS_FL_IPMODIFY))
		mark_site_taken(site);
	return err;
}

/*
 * Trace @function, which is in this module, with @ops and @handler.  The load-time self-test uses
 * this to have ftrace generate a trampoline.
 */
int jf_trace_function(struct ftrace_ops *ops, const void *function, ftrace_func_t handler)
{
	unsigned long ip = jf_ftrace_location((unsigned long)function);

	return ip ? trace(ops, &ip, 1, handler, NULL, 0) : -ENOENT;
}

/*
 * Unregister @ops.  When this returns 0, no task is still in the handler of @ops, and none is
 * preempted in a function to which that handler redirected a call.
 */
int jf_trace_stop(struct ftrace_ops *ops)
{
	int err = unregister_ftrace_function(ops);

	if (!err)
		ftrace_free_filter(ops);
	return err;
}

/*
 * Called from module init or exit if ftrace died while it was adding or removing its calls to us,
 * so that some may remain.  At that point a module can't refuse to be freed.  The only way to keep
 * its code in memory is never to return, so insmod or rmmod sleeps here until reboot.
 */
static void __noreturn wait_forever(void)
{
	pr_err("ftrace has shut itself down and may still call into jitframe, which therefore can't be freed; this insmod or rmmod is waiting until reboot\n");
	for (;;) {
		set_current_state(TASK_IDLE | TASK_FREEZABLE);
		schedule();
	}
}

/*
 * Look up the address of every site.  Module init calls this before any other function in this
 * file.  If the kernel lacks a site, the features that need it are turned off; if the site is
 * essential, this returns an error.
 */
int jf_sites_find(void)
{
	unsigned int site;
	int err = 0;

	if (jf_ftrace_is_dead()) {
		pr_err("ftrace has shut itself down after an error, and jitframe needs it; reboot before loading jitframe\n");
		return -ENODEV;
	}
	for (site = 0; site < JF_NR_SITES; site++)
		err = jf_find_tracing_site(site, &addresses[site]) ?: err;
	return err;
}

/* Set the one handler of @site.  This may be called only before jf_sites_start(). */
void jf_sites_watch(enum jf_site site, jf_handler_t handler)
{
	handlers[site] = handler;
}

static int trace_sites(struct ftrace_ops *ops, unsigned long sites, unsigned long flags)
{
	unsigned long ips[JF_NR_SITES];
	unsigned int site, nr = 0;

	for_each_set_bit(site, &sites, JF_NR_SITES)
		ips[nr++] = addresses[site];
	return trace(ops, ips, nr, dispatch, NULL, flags);
}

/*
 * Register redirect_ops on as many as possible of the sites in the bitmask @wanted.  If somebody
 * else already redirects one of them, ftrace returns -EBUSY without saying which.  So try each
 * subset of @wanted, in falling order of its mask, and turn off the features of the sites that the
 * first successful subset leaves out.
 */
static int start_redirecting(unsigned long wanted)
{
	unsigned long sites;
	unsigned int site;
	int err = 0;

	for (sites = wanted; sites; sites = (sites - 1) & wanted) {
		err = trace_sites(&redirect_ops, sites, jf_redirect_flags());
		if (err != -EBUSY)
			break;
	}
	if (sites && err)
		return err;
	redirecting = sites;
	wanted &= ~sites;
	for_each_set_bit(site, &wanted, JF_NR_SITES)
		mark_site_taken(site);
	return 0;
}

/* Start tracing every site that has been given a handler by jf_sites_watch(). */
int jf_sites_start(void)
{
	unsigned long watched = 0, redirected = 0;
	unsigned int site;
	int err;

	BUILD_BUG_ON(JF_NR_SITES > BITS_PER_LONG);
	jf_sites_watch(JF_SITE_RMMOD, on_rmmod);
	for (site = 0; site < JF_NR_SITES; site++)
		if (handlers[site] && addresses[site] && jf_cpu_needs(jf_sites[site].features))
			__set_bit(site, jf_sites[site].redirected && jf_redirect_flags() ?
					&redirected : &watched);

	err = trace_sites(&watch_ops, watched, 0);
	if (err && jf_ftrace_is_dead())
		wait_forever();
	if (err)
		return err;
	WRITE_ONCE(handlers_enabled, true);
	err = start_redirecting(redirected);
	if (err)
		jf_sites_stop();
	return err;
}

/*
 * Stop tracing the sites.  This is the module's last use of ftrace.  It returns only when ftrace
 * has removed all its calls to the module and no task is left in our code; if ftrace is dead, it
 * never returns.
 */
void jf_sites_stop(void)
{
	WRITE_ONCE(handlers_enabled, false);
	/*
	 * A handler that is asleep will return into ftrace's trampoline, which jf_trace_stop()
	 * frees, so wait for such handlers first.  A call that arrives later finds handlers_enabled
	 * false, and runs no handler that could sleep.
	 */
	synchronize_srcu(&sleepers);
	if ((redirecting && jf_trace_stop(&redirect_ops)) || jf_trace_stop(&watch_ops) ||
	    jf_ftrace_is_dead())
		wait_forever();
	if (!READ_ONCE(has_had_sleepers))
		return;
	/*
	 * A call that was redirected to one of our functions just before we stopped may have called
	 * jf_sleeping_begin() only after the wait above.  Wait for that call too.  Then wait, with
	 * Tasks RCU, for the few instructions of ours that it runs after jf_sleeping_end().
	 */
	synchronize_srcu(&sleepers);
	synchronize_rcu_tasks();
}
