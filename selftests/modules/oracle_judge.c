// SPDX-License-Identifier: GPL-2.0
/*
 * Compare the kernel's three kinds of walk with the shadow stack: from
 * registers, as perf does; through an exception, as an oops does; and the
 * reliable one of livepatch.
 */
#include <linux/hash.h>
#include <linux/stacktrace.h>

#include "oracle.h"

#define MAX_TRACE	(JFO_MAX_DEPTH + 32)

IMPORT(stack_trace_save_regs);
IMPORT(stack_trace_save_tsk_reliable);

static unsigned int explain;
module_param(explain, uint, 0644);
MODULE_PARM_DESC(explain, "Log the frames of this many faults");

struct jfo_record jfo_records[JFO_MAX_RECORDS];

static unsigned long trace[MAX_TRACE];

int jfo_judge_init(void)
{
	return BIND(stack_trace_save_regs) && BIND(stack_trace_save_tsk_reliable) ? 0 : -ENOENT;
}

/* The record for @ip, or the free one where it belongs; NULL if they are full. */
struct jfo_record *jfo_record_for(unsigned long ip, bool in_callee)
{
	unsigned int i, first = hash_long(ip, ilog2(JFO_MAX_RECORDS));

	for (i = 0; i < JFO_MAX_RECORDS; i++) {
		struct jfo_record *record = &jfo_records[(first + i) % JFO_MAX_RECORDS];

		if (!record->steps || (record->ip == ip && record->in_callee == in_callee))
			return record;
	}
	return NULL;
}

static bool has_detour(const struct jfo_shadow *shadow)
{
	unsigned int i;

	for (i = 0; i < shadow->depth; i++)
		if (shadow->frames[i].detour)
			return true;
	return false;
}

/*
 * Is the trace, from @ip on, the shadow stack?  If the kernel doesn't trust it,
 * it may leave out the function that a kprobe diverted.
 */
static bool matches(const struct jfo_shadow *shadow, unsigned long ip, unsigned int nr,
		    bool trusted)
{
	unsigned int at = 0, depth = shadow->depth;

	while (at < nr && trace[at] != ip)
		at++;
	if (at++ == nr)
		return false;

	while (depth--) {
		const struct jfo_frame *frame = &shadow->frames[depth];

		/* A kprobe's handler sees the probed address plus one. */
		if (at < nr && trace[at] == jfo_frame_ip(frame) + frame->detour)
			at++;
		else if (!frame->detour || trusted)
			return false;
	}
	return at == nr;
}

static bool check(const char *walk, const struct jfo_shadow *shadow, unsigned long ip,
		  unsigned int nr, bool trusted)
{
	unsigned int i;

	if (matches(shadow, ip, nr, trusted))
		return true;
	if (!explain)
		return false;

	explain--;
	pr_info("jf_oracle: wrong walk %s at %pS\n", walk, (void *)ip);
	for (i = 0; i < nr; i++)
		pr_info("  kernel: %pS\n", (void *)trace[i]);
	for (i = shadow->depth; i--;)
		pr_info("  shadow: %pS\n", (void *)jfo_frame_ip(&shadow->frames[i]));
	return false;
}

bool jfo_walk_is_reliable(void)
{
	return CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE) >= 0;
}

/*
 * Is this the moment to judge a compiled function that generated code called?
 * The kernel's own data is no good in a thunk, nor before a frame pointer is set.
 */
static bool is_callee_ready(const struct jfo_frame *frame, const struct pt_regs *regs)
{
	static char name[KSYM_SYMBOL_LEN];

	if (frame->detour || !jfo_is_generated(frame->ip))
		return false;
	if (IS_ENABLED(CONFIG_UNWINDER_FRAME_POINTER))
		return regs->bp == regs->sp && regs->sp + sizeof(long) == frame->slot &&
		       !memcmp((u8 *)regs->ip - 3, "\x48\x89\xe5", 3);
	if (regs->sp != frame->slot)
		return false;
	sprint_symbol_no_offset(name, regs->ip);
	return !strstr(name, "_thunk") && !strstarts(name, "srso_");
}

/* Judge the state in @regs, if it concerns generated code.  False: out of records. */
bool jfo_judge(const struct jfo_shadow *shadow, struct pt_regs *regs)
{
	const struct jfo_frame *top = &shadow->frames[shadow->depth - 1];
	bool in_callee = !jfo_is_generated(regs->ip), trusted, right;
	unsigned long ip = in_callee ? top->ip - 1 : regs->ip;
	struct jfo_record *record;
	int nr;

	if (in_callee && !is_callee_ready(top, regs))
		return true;
	record = jfo_record_for(ip, in_callee);
	if (!record)
		return false;

	nr = CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE);
	trusted = nr >= 0;
	right = !trusted || check("for livepatch", shadow, regs->ip, nr, true);
	record->trusted_wrong += !right;

	nr = CALL(stack_trace_save_regs)(regs, trace, MAX_TRACE, 0);
	right &= check("from registers", shadow, regs->ip, nr, trusted);
	nr = stack_trace_save(trace, MAX_TRACE, 0);
	right &= check("through the exception", shadow, regs->ip, nr, trusted);

	record->ip = ip;
	record->in_callee = in_callee;
	record->in_detour |= has_detour(shadow);
	record->steps++;
	record->wrong += !right;
	record->unreliable += !trusted;
	return true;
}
