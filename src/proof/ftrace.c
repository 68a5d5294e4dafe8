// SPDX-License-Identifier: GPL-2.0
/*
 * The load-time self-test for ftrace's trampolines.  It traces a function of this module, which
 * makes ftrace generate a trampoline, and takes a stack trace from inside the tracer's callback.
 * Then it stops tracing, which makes ftrace free the trampoline.
 */
#include "hook/trust.h"
#include "proof/proof.h"
#include "watch/watch.h"

static struct jf_test_code trampoline;
static struct ftrace_ops ops;

static void called_by_trampoline(unsigned long ip, unsigned long parent_ip,
				 struct ftrace_ops *unused, struct ftrace_regs *call)
{
	if (jf_hook_will_run())
		jf_take_trace(&trampoline.trace);
	barrier();
}

int jf_prove_ftrace(void)
{
	int err = jf_trace_function(&ops, jf_traced_at_load, called_by_trampoline);
	struct jf_trace direct;

	if (err)
		return err;
	if (!ops.trampoline)
		return jf_trace_stop(&ops) ?: -ENOMEM;
	trampoline = (struct jf_test_code){
		.feature = JF_FTRACE,
		.start = ops.trampoline,
		.traced = jf_traced_at_load,
	};
	jf_check_birth(&trampoline, JF_SITE_KSYMBOL);

	jf_hook_test(true);
	jf_traced_at_load();
	jf_hook_test(false);
	jf_take_trace(&direct);
	/*
	 * If another tracer is tracing every function, ftrace calls all callbacks through its
	 * shared entry code, and not through this trampoline.  Then there is no trace to check.
	 */
	if (jf_trace_enters(&trampoline))
		jf_check_walk(&trampoline, &direct);

	err = jf_trace_stop(&ops);
	if (!err)
		jf_check_death(&trampoline, JF_SITE_KSYMBOL, JF_FTRACE);
	return err;
}
