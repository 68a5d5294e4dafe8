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

/* From the best to the worst. */
enum verdict { RIGHT, OMITS_PROBED, WRONG };

/* Compare the trace, from @ip on, with the shadow stack. */
static enum verdict compare(const struct jfo_shadow *shadow, unsigned long ip, unsigned int nr)
{
	unsigned int at = 0, depth = shadow->depth;
	enum verdict verdict = RIGHT;

	while (at < nr && trace[at] != ip)
		at++;
	if (at++ == nr)
		return WRONG;

	while (depth--) {
		const struct jfo_frame *frame = &shadow->frames[depth];

		/* A kprobe's handler sees the probed address plus one. */
		if (at < nr && trace[at] == jfo_frame_ip(frame) + frame->detour)
			at++;
		else if (frame->detour)
			verdict = OMITS_PROBED;
		else
			return WRONG;
	}
	return at == nr ? verdict : WRONG;
}

static enum verdict check(const char *walk, const struct jfo_shadow *shadow, unsigned long ip,
			  unsigned int nr)
{
	enum verdict verdict = compare(shadow, ip, nr);
	unsigned int i;

	if (verdict != WRONG || !explain)
		return verdict;

	explain--;
	pr_info("jf_oracle: wrong walk %s at %pS\n", walk, (void *)ip);
	for (i = 0; i < nr; i++)
		pr_info("  kernel: %pS\n", (void *)trace[i]);
	for (i = shadow->depth; i--;)
		pr_info("  shadow: %pS\n", (void *)jfo_frame_ip(&shadow->frames[i]));
	return verdict;
}

bool jfo_walk_is_reliable(void)
{
	return CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE) >= 0;
}

/* Judge the state in @regs, if it concerns generated code.  False: out of records. */
bool jfo_judge(const struct jfo_shadow *shadow, struct pt_regs *regs)
{
	const struct jfo_frame *top = &shadow->frames[shadow->depth - 1];
	const unsigned long pc = instruction_pointer(regs);
	bool in_callee = !jfo_is_generated(pc), trusted;
	enum verdict verdict = RIGHT;
	unsigned long ip = in_callee ? top->ip - 1 : pc;
	struct jfo_record *record;
	int nr;

	if (in_callee && !jfo_is_callee_ready(top, regs))
		return true;
	record = jfo_record_for(ip, in_callee);
	if (!record)
		return false;

	nr = CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE);
	trusted = nr >= 0;
	if (trusted && check("for livepatch", shadow, pc, nr) != RIGHT) {
		record->trusted_wrong++;
		verdict = WRONG;
	}

	nr = CALL(stack_trace_save_regs)(regs, trace, MAX_TRACE, 0);
	verdict = max(verdict, check("from registers", shadow, pc, nr));
	nr = stack_trace_save(trace, MAX_TRACE, 0);
	verdict = max(verdict, check("through the exception", shadow, pc, nr));

	record->ip = ip;
	record->in_callee = in_callee;
	record->steps++;
	record->wrong += verdict != RIGHT;
	record->omits_probed += verdict == OMITS_PROBED && !trusted;
	record->unreliable += !trusted;
	return true;
}
