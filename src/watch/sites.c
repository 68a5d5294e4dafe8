// SPDX-License-Identifier: GPL-2.0
/*
 * Watch the entry of kernel functions, through a permanent ftrace_ops:
 * unlike a kprobe it can't be skipped or switched off.
 */
#include <linux/srcu.h>

#include "compat/ftrace.h"
#include "watch/watch.h"

static jf_handler_t handlers[JF_NR_SITES] __ro_after_init;
static unsigned long addresses[JF_NR_SITES] __ro_after_init;
static bool taken[JF_NR_SITES], redirecting;

/* ftrace may patch the sites one by one.  A birth mustn't be heard while its death can't be. */
static bool listening;

/*
 * unregister_ftrace_function() waits for a task that is preempted in our code, but not for one
 * that sleeps there.  Code that a site calls or redirects to holds this lock if it may sleep.
 */
DEFINE_STATIC_SRCU(sleepers);
static bool has_had_sleepers;

int jf_sleeping_begin(void)
{
	WRITE_ONCE(has_had_sleepers, true);
	return srcu_read_lock(&sleepers);
}

void jf_sleeping_end(int cookie)
{
	srcu_read_unlock(&sleepers, cookie);
}

/* Do calls to the sites reach their handlers?  After jf_sites_start(), false is for good. */
bool jf_sites_are_live(void)
{
	return READ_ONCE(listening) && !jf_ftrace_is_dead();
}

/* A dead ftrace can't remove its calls to us.  Take a reference, so that rmmod fails. */
static void on_rmmod(struct ftrace_regs *call)
{
	static int pinned;

	if (jf_ftrace_is_dead() && !xchg(&pinned, 1) && try_module_get(THIS_MODULE))
		pr_err("ftrace has shut itself down: the module is idle, and stays until reboot\n");
}

static __always_inline void call_handler(unsigned long ip, struct ftrace_regs *call)
{
	unsigned int site;

	if (unlikely(!jf_sites_are_live()) && ip != addresses[JF_SITE_RMMOD])
		return;
	for (site = 0; site < JF_NR_SITES; site++) {
		if (addresses[site] == ip) {
			handlers[site](call);
			return;
		}
	}
}

static void dispatch(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *call)
{
	int cookie;

	if (!IS_ENABLED(CONFIG_PREEMPT_RT) || !preemptible()) {
		call_handler(ip, call);
		return;
	}
	/* On PREEMPT_RT a spinlock_t sleeps, and kmalloc() takes one even with GFP_NOWAIT. */
	cookie = jf_sleeping_begin();
	call_handler(ip, call);
	jf_sleeping_end(cookie);
}

static struct ftrace_ops watch_ops, redirect_ops;

static int trace(struct ftrace_ops *ops, unsigned long *ips, unsigned int nr,
		 ftrace_func_t handler, const void *gate, unsigned long flags)
{
	int err;

	/* A failed attempt may have left @ops on ftrace's lists. */
	if (jf_ftrace_is_dead())
		return -ENODEV;

	/* After ftrace_free_filter(), an ops may still point to its hashes. */
	*ops = (struct ftrace_ops){ .func = handler, .flags = FTRACE_OPS_FL_PERMANENT | flags };
	jf_set_gate(ops, gate);
	err = ftrace_set_filter_ips(ops, ips, nr, 0, 1) ?: register_ftrace_function(ops);
	if (err && !jf_ftrace_is_dead())
		ftrace_free_filter(ops);
	/* ftrace lets only one user redirect a function's calls. */
	if (err && !(err == -EBUSY && (flags & FTRACE_OPS_FL_IPMODIFY)))
		pr_err("ftrace refused us: %pe%s\n", ERR_PTR(err),
		       err == -EBUSY ? "; is kernel.ftrace_enabled 0?" : "");
	return err;
}

static void stand_down(enum jf_site site)
{
	taken[site] = true;
	jf_turn_off(jf_sites[site].features, "a live patch or another tracer has taken %s",
			 jf_sites[site].names[0]);
}

unsigned long jf_site_address(enum jf_site site)
{
	return addresses[site];
}

/* Is @ip, an address that ftrace patches, that of a site in abi/needs.h? */
bool jf_is_our_site(unsigned long ip)
{
	unsigned int site;

	for (site = 0; site < JF_NR_SITES; site++)
		if (addresses[site] == ip)
			return true;
	return false;
}

/* Does somebody else redirect the site's calls, so that we don't? */
bool jf_site_is_taken(enum jf_site site)
{
	return taken[site];
}

/* If @gate isn't NULL, the site calls that instead of @handler until it is shared. */
int jf_trace_start(struct ftrace_ops *ops, enum jf_site site, ftrace_func_t handler,
		   const void *gate, unsigned long flags)
{
	unsigned long ip = addresses[site];
	int err = trace(ops, &ip, 1, handler, gate, flags);

	if (err == -EBUSY && (flags & FTRACE_OPS_FL_IPMODIFY))
		stand_down(site);
	return err;
}

/* The same for a function of our own.  ftrace makes the trampoline. */
int jf_trace_function(struct ftrace_ops *ops, const void *function, ftrace_func_t handler)
{
	unsigned long ip = jf_ftrace_location((unsigned long)function);

	return ip ? trace(ops, &ip, 1, handler, NULL, 0) : -ENOENT;
}

/* On success, no task is in a handler, or preempted in a function that one redirected to. */
int jf_trace_stop(struct ftrace_ops *ops)
{
	int err = unregister_ftrace_function(ops);

	if (!err)
		ftrace_free_filter(ops);
	return err;
}

/*
 * If ftrace died while it was adding or removing our calls, some may remain.  A
 * module can't refuse to be freed at that point, but it need not return.
 */
static void __noreturn wait_forever(void)
{
	pr_err("ftrace has shut itself down, and may still call the module: waiting until reboot\n");
	for (;;) {
		set_current_state(TASK_IDLE | TASK_FREEZABLE);
		schedule();
	}
}

/* Before anything else here.  A missing site costs its features. */
int jf_sites_find(void)
{
	unsigned int site;
	int err = 0;

	if (jf_ftrace_is_dead()) {
		pr_err("ftrace has shut itself down after an error, until the next boot\n");
		return -ENODEV;
	}
	for (site = 0; site < JF_NR_SITES; site++)
		err = jf_find_tracing_site(site, &addresses[site]) ?: err;
	return err;
}

/* Only before jf_sites_start().  A site has one handler. */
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

/* ftrace doesn't say which of the sites is taken, so try their subsets, from the largest down. */
static int start_redirecting(unsigned long wanted)
{
	unsigned long sites;
	unsigned int site;
	int err = 0;

	for (sites = wanted; sites; sites = (sites - 1) & wanted) {
		err = trace_sites(&redirect_ops, sites, JF_REDIRECTS);
		if (err != -EBUSY)
			break;
	}
	if (sites && err)
		return err;
	redirecting = sites;
	wanted &= ~sites;
	for_each_set_bit(site, &wanted, JF_NR_SITES)
		stand_down(site);
	return 0;
}

int jf_sites_start(void)
{
	unsigned long watched = 0, redirected = 0;
	unsigned int site;
	int err;

	BUILD_BUG_ON(JF_NR_SITES > BITS_PER_LONG);
	jf_sites_watch(JF_SITE_RMMOD, on_rmmod);
	for (site = 0; site < JF_NR_SITES; site++)
		if (handlers[site] && addresses[site] && jf_cpu_needs(jf_sites[site].features))
			__set_bit(site, jf_sites[site].redirected ? &redirected : &watched);

	err = trace_sites(&watch_ops, watched, 0);
	if (err && jf_ftrace_is_dead())
		wait_forever();
	if (err)
		return err;
	WRITE_ONCE(listening, true);
	err = start_redirecting(redirected);
	if (err)
		jf_sites_stop();
	return err;
}

/* This is the module's last use of ftrace, and returns only if all its calls to us are gone. */
void jf_sites_stop(void)
{
	WRITE_ONCE(listening, false);
	/*
	 * A handler that sleeps will return to ftrace's trampoline, which jf_trace_stop() frees, so
	 * wait for it first.  A handler that starts later sees that listening is false.
	 */
	synchronize_srcu(&sleepers);
	if ((redirecting && jf_trace_stop(&redirect_ops)) || jf_trace_stop(&watch_ops) ||
	    jf_ftrace_is_dead())
		wait_forever();
	if (!READ_ONCE(has_had_sleepers))
		return;
	/*
	 * A call that was redirected just before may have begun to sleep only since.  Wait for it,
	 * and then for the few instructions of ours that it runs after jf_sleeping_end().
	 */
	synchronize_srcu(&sleepers);
	synchronize_rcu_tasks();
}
