// SPDX-License-Identifier: GPL-2.0
/*
 * The part of the arm64 stack walk in unwinder.h that deals with return hooks.  See
 * compat/return_hooks.h for return hooks, and docs/return-hooks.md for the design.
 *
 * On arm64 a hook's key is the value that x29 had when the hooked function was entered, and
 * arch_stack_walk() doesn't tell its callback that value.  So if a task has graph hooks, we follow
 * its frame records in step with the kernel's walk.  Whenever an address is stored, walk->record is
 * then the value of x29 at that address, and so the key.
 */
#include <linux/uaccess.h>

#include "compat/kallsyms.h"
#include "decode.h"
#include "hook/trust.h"
#include "unwinder.h"

static bool may_fix(const struct jf_walk *walk)
{
	return jf_has(walk->feature) && jf_hook_is_live();
}

/* Return the true address for the hook @ip, or 0.  Count the outcome. */
static unsigned long undo_hook(struct jf_walk *walk, unsigned long ip)
{
	ip = jf_true_return(walk->task, ip, walk->record);
	if (ip)
		jf_count(JF_HIT_RETURN_HOOK);
	else if (!walk->hooks.gave_up)
		jf_count(JF_MISS_RETURN_HOOK);
	walk->hooks.gave_up |= !ip;
	return ip;
}

/* Store @ip, unless it is 0, as a frame that the kernel's walk lacks. */
static bool insert(struct jf_walk *walk, unsigned long ip)
{
	walk->source = JF_INSERTED;
	return !ip || walk->store(walk, ip);
}

/*
 * @ip has just been stored.  If it is in return_to_handler, which has no frame record, store the
 * address at which that code is going to continue.  Returns false to end the walk.
 */
bool jf_insert_continuation(struct jf_walk *walk, unsigned long ip)
{
	const struct jf_return_code *code = jf_return_code_at(ip);
	unsigned long next;

	if (!code || code->role != JF_GRAPH_TRAMPOLINE || ip == code->start || !may_fix(walk))
		return true;
	/*
	 * If no register has the return address, use the trampoline's own address, which makes
	 * jf_true_return() search the task's lists.  But don't search if the walk has passed
	 * through function_graph_enter().  Our entry may have just been popped, and an interrupt
	 * may be pushing a new entry in its place.  The new entry keeps our key until its own key
	 * is written, so the search could return another call's address.
	 */
	next = walk->hooks.pending ?: walk->hooks.is_pushing ? 0 : code->start;
	walk->hooks.pending = 0;
	return insert(walk, undo_hook(walk, next));
}

/*
 * The kernel's walk reports @ip for a frame record that holds the return hook @hook.  Return the
 * address to store for that record.
 *
 * If a kretprobe has replaced a graph hook, the kernel reports return_to_handler.  While a graph
 * hook is being pushed, the kernel may take the half-written entry for this record's.
 */
static noinline unsigned long correct(struct jf_walk *walk, unsigned long ip, unsigned long hook)
{
	unsigned long real;

	if ((!jf_is_return_hook(ip) && !walk->hooks.is_pushing) || !may_fix(walk))
		return ip;
	real = undo_hook(walk, hook) ?: ip;
	if (real != ip)
		walk->source = JF_CORRECTED;
	return real;
}

/*
 * The kernel's walk reports @ip, which it has read from the frame record at walk->record.  Store
 * the right address for that record, and advance to the next record.
 */
bool jf_follow_record(struct jf_walk *walk, unsigned long ip)
{
	const struct jf_record *record = (const void *)walk->record;
	unsigned long word = 0;
	bool more;

	if (likely(jf_is_on_stack(walk->task, walk->record, sizeof(*record)))) {
		word = jf_strip_pac(READ_ONCE_NOCHECK(record->lr));
		walk->record = READ_ONCE_NOCHECK(record->fp);
	}
	if (unlikely(word != ip || jf_is_graph_hook(ip))) {
		if (!jf_is_return_hook(word)) {
			/* We have lost track of the records.  Leave the rest to the kernel. */
			walk->nr_watched = 0;
			return walk->store(walk, ip);
		}
		ip = correct(walk, ip, word);
	}
	more = jf_store_return(walk, ip);
	walk->source = JF_FROM_RECORD;
	return more;
}

/*
 * A hooked function had just returned to the trampoline @hook when an exception arrived, or a
 * tracer has made up registers that say so.  The kernel's walk reports @pc, which is its attempt to
 * undo the hook.  Store both the trampoline and the real caller.
 */
static bool leave_fresh_trampoline(struct jf_walk *walk, unsigned long hook, unsigned long pc)
{
	return walk->store(walk, hook) &&
	       insert(walk, undo_hook(walk, hook) ?: (jf_is_return_hook(pc) ? 0 : pc));
}

static unsigned long read_origin(const struct jf_walk *walk, struct jf_origin origin)
{
	unsigned long value = 0;

	if (origin.reg == JF_SP)
		jf_read_stack(walk->task, READ_ONCE_NOCHECK(walk->regs->sp) + origin.offset,
			      &value);
	else
		value = READ_ONCE_NOCHECK(walk->regs->regs[origin.reg]);
	return value ? jf_strip_pac(value) : 0;
}

/*
 * The exception interrupted ftrace_caller, at @row.  Store the return addresses that are in no
 * frame record.  A live patch may have changed the first of them to the start of another function.
 * That address follows no call, and a symboliser would name the wrong function, so leave it out.
 */
static bool leave_ftrace_caller(struct jf_walk *walk, const struct jf_return_row *row)
{
	const unsigned long site = read_origin(walk, row->origins[0]);
	unsigned long parent;
	u32 call;

	jf_count(JF_COMPILED_FIXED);
	if (jf_is_compiled(site, site) &&
	    !get_kernel_nofault(call, (const u32 *)(site - JF_INSN_SIZE)) && jf_site_calls(&call) &&
	    !insert(walk, site))
		return false;
	parent = row->nr_origins > 1 ? read_origin(walk, row->origins[1]) : 0;
	return insert(walk, jf_is_return_hook(parent) ? undo_hook(walk, parent) : parent);
}

/*
 * The kernel's walk reports @pc for the registers of an exception or of a tracer.  If that is in
 * the code for return hooks, prepare the walk for the frames that follow.  Returns true if this
 * function has also stored @pc and its missing callers; *@more then says whether the walk goes on.
 */
bool jf_leave_return_code(struct jf_walk *walk, unsigned long pc, bool *more)
{
	const unsigned long real_pc = walk->regs ? READ_ONCE_NOCHECK(walk->regs->pc) : pc;
	const struct jf_return_code *code = walk->regs ? jf_return_code_at(pc) : NULL;
	const struct jf_return_row *row = code ? jf_return_row_at(pc) : NULL;

	if ((!code && !jf_is_return_hook(real_pc)) || !may_fix(walk))
		return false;
	if (jf_is_return_hook(real_pc)) {
		*more = leave_fresh_trampoline(walk, real_pc, pc);
		return true;
	}
	if (code->role == JF_CALLS_TRACERS) {
		if (row)
			*more = walk->store(walk, pc) && leave_ftrace_caller(walk, row);
		return row;
	}
	if (code->role == JF_RETHOOK_TRAMPOLINE) {
		if (row)
			*more = walk->store(walk, pc) &&
				insert(walk, undo_hook(walk, read_origin(walk, row->origins[0])));
		return row;
	}

	walk->hooks.is_followed = true;
	walk->hooks.is_pushing |= code->role == JF_PUSHES_GRAPH_HOOK;
	walk->hooks.pending = row ? read_origin(walk, row->origins[0]) : 0;
	if (code->role != JF_GRAPH_TRAMPOLINE)
		return false;
	*more = jf_store_return(walk, pc);
	return true;
}
