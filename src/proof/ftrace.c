// SPDX-License-Identifier: GPL-2.0
/* Trace a function of our own, so that ftrace makes a trampoline and frees it again. */
#include "hook/trust.h"
#include "proof/proof.h"
#include "watch/watch.h"

static struct jf_piece trampoline;
static struct ftrace_ops ops;

static void under_trampoline(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *unused,
			     struct ftrace_regs *call)
{
	if (jf_hook_will_run())
		jf_take_trace(&trampoline.through);
	barrier();
}

int jf_prove_ftrace(void)
{
	int err = jf_trace_function(&ops, jf_traced_at_load, under_trampoline);
	struct jf_trace direct;

	if (err)
		return err;
	if (!ops.trampoline)
		return jf_trace_stop(&ops) ?: -ENOMEM;
	trampoline = (struct jf_piece){
		.feature = JF_FTRACE,
		.start = ops.trampoline,
		.traced = jf_traced_at_load,
	};
	jf_check_birth(&trampoline, JF_SITE_KSYMBOL);

	jf_hook_test(true);
	jf_traced_at_load();
	jf_hook_test(false);
	jf_take_trace(&direct);
	/* If somebody traces every function, ftrace doesn't use the trampoline. */
	if (jf_trace_enters(&trampoline))
		jf_check_walk(&trampoline, &direct);

	err = jf_trace_stop(&ops);
	if (!err)
		jf_check_death(&trampoline, JF_SITE_KSYMBOL, JF_FTRACE);
	return err;
}
