// SPDX-License-Identifier: GPL-2.0
/* Workloads of the code that ftrace and kprobes make on x86-64. */
#include <sys/ioctl.h>

#include "lib/stepper.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

static void start_function_tracer(struct running *r)
{
	start_tracer("function", "find_task_by_vpid");
}

static void start_ftrace_regs(struct running *r)
{
	load("jf_target", "");
	target("ftrace-regs %s", PROBED);
}

static void stop_all(struct running *r)
{
	stop_tracers();
	if (is_loaded("jf_target"))
		target("untrace");
}

/*
 * Run the traced function while the tracer is half unregistered: ftrace has taken its ftrace_ops
 * off the list, but the function still calls the trampoline.
 */
static void run_teardown(struct running *r)
{
	target("half-untrace");
	run_getpgid(r);
	target("wake");
}

static void start_kprobe_program(struct running *r)
{
	r->first = attach_program("tracing", "on_kprobe", PROBED, 0);
}

static void start_optimized(struct running *r)
{
	r->probed = start_inner_probe();
}

static void start_single_step(struct running *r)
{
	start_optimized(r);
	write_file(OPTIMIZE, "0");
}

static void run_single_step(struct running *r)
{
	must(oracle < 0 || !ioctl(oracle, JFO_WATCH_SLOT, r->probed));
	run_getpgid(r);
	must(oracle < 0 || !ioctl(oracle, JFO_WATCH_SLOT, 0));
}

static void stop_single_step(struct running *r)
{
	stop_tracers();
	write_file(OPTIMIZE, "1");
}

const struct workload cpu_workloads[] = {
	{ "function_tracer", "ftrace-trampoline", start_function_tracer, run_getpgid, stop_all,
	  STOCK_IS_RIGHT },
	{ "ftrace_regs", "ftrace-trampoline", start_ftrace_regs, run_getpgid, stop_all,
	  STOCK_IS_RIGHT },
	{ "ftrace_teardown", "ftrace-trampoline", start_ftrace_regs, run_teardown, stop_all,
	  ONCE | ALONE },
	{ "kprobe_program", "bpf-prog", start_kprobe_program, run_getpgid },
	{ "optimized_kprobe", "kprobe-buffer", start_optimized, run_getpgid, stop_all },
	{ "single_step", "kprobe-slot", start_single_step, run_single_step, stop_single_step,
	  ALONE },
	{}
};
