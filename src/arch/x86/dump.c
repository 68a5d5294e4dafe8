// SPDX-License-Identifier: GPL-2.0
/*
 * Correct the stack dumps that show_trace_log_lvl() prints to the kernel log, as in an oops.
 *
 * That function prints the words that it finds on the stack, and uses the unwinder only to tell
 * which words are real frames.  Before each word, it asks unwind_get_return_address_ptr() where the
 * unwinder's current frame is.  We trace that call, to handle two kinds of frame: an inserted
 * frame, which has no word, and a frame whose word is a return hook that the dump doesn't undo.
 */
#include "compat/kallsyms.h"
#include "return_hooks.h"
#include "watch/watch.h"

/* The bounds of the function that has the dump's loop. */
static unsigned long loop_start __ro_after_init, loop_end __ro_after_init;

/*
 * The dump that @task is printing is about to come to a frame for which it would print the symbol
 * of @shown, although the true return address is @real.  Only @task uses those two fields.  If two
 * dumps need this at the same time, the second prints what the stock kernel would.
 */
static struct {
	struct task_struct *task;
	unsigned long shown, real;
} correction;

/* Was the traced function of @call called from the dump's loop? */
static bool is_called_by_dump(struct ftrace_regs *call)
{
	const unsigned long slot = kernel_stack_pointer((struct pt_regs *)call);
	const unsigned long caller = jf_true_return(current, jf_read_stack(slot), slot);

	return caller > loop_start && caller <= loop_end;
}

/*
 * Return the address that a dump prints for the stack word at @slot.  It undoes only graph hooks.
 */
static unsigned long shown_for(struct task_struct *task, unsigned long slot)
{
	int cursor = 0;

	return jf_undo_graph_hook(task, jf_read_stack(slot), slot, &cursor);
}

/* The handler on unwind_get_return_address_ptr(state). */
static void on_word(struct ftrace_regs *call)
{
	struct unwind_state *state = (void *)jf_arg(call, 0);
	unsigned long slot, shown;

	if (jf_is_inserted(state) && state->ip)
		jf_unwinder_dump_inserted(state);
	if (unlikely(READ_ONCE(correction.task) == current))
		smp_store_release(&correction.task, NULL);	/* pairs with the cmpxchg() below */

	slot = unwind_done(state) || state->regs || !state->ip ? 0 : jf_current_slot(state);
	if (!slot || !on_stack(&state->stack_info, (void *)slot, sizeof(long)) ||
	    jf_read_stack(slot) == state->ip || !is_called_by_dump(call))
		return;
	shown = shown_for(state->task, slot);
	if (shown != state->ip && !cmpxchg(&correction.task, NULL, current)) {
		correction.shown = shown;
		correction.real = state->ip;
	}
}

/* The handler on sprint_backtrace_build_id(buffer, address), which formats a dump's %pBb. */
static void on_print(struct ftrace_regs *call)
{
	struct pt_regs *regs = (struct pt_regs *)call;

	if (READ_ONCE(correction.task) == current && regs->si == correction.shown)
		regs->si = correction.real;
}

void jf_dumps_watch(void)
{
	loop_start = jf_symbol_start("__show_trace_log_lvl") ?:
		     jf_symbol_start("show_trace_log_lvl");
	loop_end = loop_start ? jf_symbol_end(loop_start) : 0;
	jf_sites_watch(JF_SITE_UNWIND_SLOT, on_word);
	jf_sites_watch(JF_SITE_PRINT_FRAME, on_print);
}
