// SPDX-License-Identifier: GPL-2.0
/*
 * Watch the entry of kernel functions, through one permanent ftrace_ops:
 * unlike a kprobe it can't be skipped or switched off.
 */
#include "compat/ftrace.h"
#include "watch/sites.h"

static jf_handler_t handlers[JF_NR_SITES] __ro_after_init;
static unsigned long addresses[JF_NR_SITES] __ro_after_init;

/* A dead ftrace can't remove its calls to us.  Take a reference, so that rmmod fails. */
static void on_rmmod(struct ftrace_regs *call)
{
	static int pinned;

	if (jf_ftrace_is_dead() && !xchg(&pinned, 1) && try_module_get(THIS_MODULE))
		pr_err("ftrace has shut itself down: the module is idle, and stays until reboot\n");
}

static void dispatch(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *call)
{
	unsigned int site;

	if (unlikely(jf_ftrace_is_dead()) && ip != addresses[JF_SITE_RMMOD])
		return;
	for (site = 0; site < JF_NR_SITES; site++) {
		if (addresses[site] == ip) {
			handlers[site](call);
			return;
		}
	}
}

static struct ftrace_ops sites_ops = { .func = dispatch };

static int trace(struct ftrace_ops *ops, unsigned long *ips, unsigned int nr)
{
	int err;

	/* A failed attempt may have left @ops on ftrace's lists. */
	if (jf_ftrace_is_dead())
		return -ENODEV;

	/* After ftrace_free_filter(), an ops may still point to its hashes. */
	*ops = (struct ftrace_ops){ .func = ops->func, .flags = FTRACE_OPS_FL_PERMANENT };
	err = ftrace_set_filter_ips(ops, ips, nr, 0, 1) ?: register_ftrace_function(ops);
	if (err) {
		if (!jf_ftrace_is_dead())
			ftrace_free_filter(ops);
		pr_err("ftrace refused us: %pe%s\n", ERR_PTR(err),
		       err == -EBUSY ? "; is kernel.ftrace_enabled 0?" : "");
	}
	return err;
}

int jf_trace_start(struct ftrace_ops *ops, enum jf_site site)
{
	unsigned long ip = jf_find_tracing_site(&jf_sites[site]);

	return ip ? trace(ops, &ip, 1) : -ENOENT;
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

/* Only before jf_sites_start().  A site has one handler. */
void jf_sites_watch(enum jf_site site, jf_handler_t handler)
{
	handlers[site] = handler;
}

int jf_sites_start(void)
{
	unsigned long ips[JF_NR_SITES];
	unsigned int site, nr = 0;
	int err;

	if (jf_ftrace_is_dead()) {
		pr_err("ftrace has shut itself down after an error, until the next boot\n");
		return -ENODEV;
	}
	jf_sites_watch(JF_SITE_RMMOD, on_rmmod);
	for (site = 0; site < JF_NR_SITES; site++) {
		if (!handlers[site])
			continue;
		addresses[site] = jf_find_tracing_site(&jf_sites[site]);
		if (addresses[site])
			ips[nr++] = addresses[site];
		else if (!jf_sites[site].optional)
			return -ENOENT;
	}
	err = trace(&sites_ops, ips, nr);
	if (err && jf_ftrace_is_dead())
		wait_forever();
	return err;
}

/* This is the module's last use of ftrace, and returns only if all its calls to us are gone. */
void jf_sites_stop(void)
{
	if (jf_trace_stop(&sites_ops) || jf_ftrace_is_dead())
		wait_forever();
}
