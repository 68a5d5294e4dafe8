// SPDX-License-Identifier: GPL-2.0
/*
 * Watch the entry of kernel functions, through one permanent ftrace_ops:
 * unlike a kprobe it can't be skipped or switched off.
 *
 * Each site is called from another file, or through a pointer, so that the
 * compiler can't have inlined it.
 */
#include "compat/kernel.h"
#include "compat/site_names.h"
#include "watch/sites.h"

static jf_handler_t handlers[JF_NR_SITES] __ro_after_init;
static unsigned long addresses[JF_NR_SITES] __ro_after_init;

DEFINE_STATIC_CALL_NULL(jf_write_enabled_file_bool, jf_kprobes_switch);

/* The function behind debugfs's kprobes/enabled. */
ssize_t jf_kprobes_switch(struct file *file, const char __user *text, size_t size, loff_t *pos)
{
	return jf_call(write_enabled_file_bool)(file, text, size, pos);
}

/* Once ftrace is dead, its calls to us stay for good.  Make rmmod fail. */
static void on_rmmod(struct pt_regs *regs)
{
	static int pinned;

	if (jf_ftrace_is_dead() && !xchg(&pinned, 1) && try_module_get(THIS_MODULE))
		pr_err("ftrace has shut itself down: the module is idle, and stays until reboot\n");
}

static void dispatch(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		     struct ftrace_regs *fregs)
{
	unsigned int site;

	if (unlikely(jf_ftrace_is_dead()) && ip != addresses[JF_SITE_RMMOD])
		return;
	for (site = 0; site < JF_NR_SITES; site++) {
		if (addresses[site] == ip) {
			handlers[site](jf_traced_regs(fregs));
			return;
		}
	}
}

static struct ftrace_ops sites_ops = { .func = dispatch };

static unsigned long tracing_site(unsigned long function, const char *name)
{
	unsigned long site = function ? jf_call(ftrace_location)(function) : 0;

	if (!function)
		pr_err("this kernel lacks the symbol %s, or has several\n", name);
	else if (!site)
		pr_err("this kernel can't trace the function %s\n", name);
	return site;
}

static int trace(struct ftrace_ops *ops, unsigned long *sites, unsigned int nr)
{
	int err;

	/* A failed attempt may have left @ops on ftrace's lists. */
	if (jf_ftrace_is_dead())
		return -ENODEV;

	/* After ftrace_free_filter(), an ops may still point to its hashes. */
	*ops = (struct ftrace_ops){ .func = ops->func, .flags = FTRACE_OPS_FL_PERMANENT };
	err = ftrace_set_filter_ips(ops, sites, nr, 0, 1) ?: register_ftrace_function(ops);
	if (err) {
		if (!jf_ftrace_is_dead())
			ftrace_free_filter(ops);
		pr_err("ftrace refused us: %pe%s\n", ERR_PTR(err),
		       err == -EBUSY ? "; is kernel.ftrace_enabled 0?" : "");
	}
	return err;
}

/* Call @ops at the entry of the function @name. */
int jf_trace_start(struct ftrace_ops *ops, const char *name)
{
	unsigned long site = tracing_site(jf_lookup_name(name), name);

	return site ? trace(ops, &site, 1) : -ENOENT;
}

/* On success, no task is in a callback, or preempted in a diversion. */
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
	unsigned long sites[JF_NR_SITES], function;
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
		function = jf_lookup_name(jf_site_names[site].name);
		if (!function && jf_site_names[site].other)
			function = jf_lookup_name(jf_site_names[site].other);
		if (!function && jf_site_names[site].optional)
			continue;

		addresses[site] = tracing_site(function, jf_site_names[site].name);
		if (!addresses[site])
			return -ENOENT;
		sites[nr++] = addresses[site];
		if (site == JF_SITE_KPROBES_SWITCH)
			static_call_update(jf_write_enabled_file_bool, (void *)function);
	}
	err = trace(&sites_ops, sites, nr);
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
