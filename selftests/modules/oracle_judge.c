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

/* With return thunks, compiled code enters one every few dozen instructions. */
#define COMPILED_THUNK_STEPS	16

IMPORT(stack_trace_save_regs);
IMPORT(stack_trace_save_tsk_reliable);

static unsigned int explain;
module_param(explain, uint, 0644);
MODULE_PARM_DESC(explain, "Log the frames of this many faults");

struct jfo_record jfo_records[JFO_MAX_RECORDS];

static unsigned long trace[MAX_TRACE];
static struct kprobe * __percpu *running_kprobe;

int jfo_judge_init(void)
{
	running_kprobe = (void __percpu *)(unsigned long)lookup("current_kprobe");
	return running_kprobe && BIND(stack_trace_save_regs) &&
	       BIND(stack_trace_save_tsk_reliable) ? 0 : -ENOENT;
}

/* The record for @ip, or the free one where it belongs; NULL if they are full. */
struct jfo_record *jfo_record_for(unsigned long ip, enum jfo_place place)
{
	unsigned int i, first = hash_long(ip, ilog2(JFO_MAX_RECORDS));

	for (i = 0; i < JFO_MAX_RECORDS; i++) {
		struct jfo_record *record = &jfo_records[(first + i) % JFO_MAX_RECORDS];

		if (!record->steps || (record->ip == ip && record->place == place))
			return record;
	}
	return NULL;
}

/* Compare the trace, from @pc on, with the shadow stack. */
static bool compare(const struct jfo_shadow *shadow, unsigned long pc, unsigned int nr)
{
	unsigned int at = 0, depth = shadow->depth;

	while (at < nr && trace[at] != pc)
		at++;
	if (at++ == nr)
		return false;

	while (depth--) {
		unsigned long ip = jfo_frame_ip(&shadow->frames[depth], pc);

		if (ip && (at == nr || trace[at++] != ip))
			return false;
	}
	return at == nr;
}

static bool is_right(const char *walk, const struct jfo_shadow *shadow, unsigned long pc,
		     unsigned int nr)
{
	bool right = compare(shadow, pc, nr);
	unsigned int i;

	if (right || !explain)
		return right;

	explain--;
	pr_info("jf_oracle: wrong walk %s at %pS\n", walk, (void *)pc);
	for (i = 0; i < nr; i++)
		pr_info("  kernel: %pS\n", (void *)trace[i]);
	for (i = shadow->depth; i--;)
		pr_info("  shadow: %pS\n", (void *)jfo_frame_ip(&shadow->frames[i], pc));
	return false;
}

static u64 digest(const struct jfo_shadow *shadow, unsigned long pc)
{
	unsigned int i;
	u64 sum = 0;

	for (i = 0; i < shadow->depth; i++)
		sum = (sum + jfo_frame_ip(&shadow->frames[i], pc)) * GOLDEN_RATIO_64;
	return sum;
}

bool jfo_walk_is_reliable(void)
{
	return CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE) >= 0;
}

/* Judge the state in @regs, if it concerns generated code or a thunk.  False: out of records. */
bool jfo_judge(const struct jfo_shadow *shadow, struct pt_regs *regs)
{
	const struct jfo_frame *top = &shadow->frames[shadow->depth - 1];
	const unsigned long pc = instruction_pointer(regs);
	enum jfo_place place = JFO_GENERATED;
	struct jfo_record *record;
	unsigned long ip = pc;
	bool trusted, right;
	int nr;

	if (jfo_in_thunk(pc)) {
		place = shadow->from_generated ? JFO_THUNK : JFO_COMPILED_THUNK;
		if (place == JFO_COMPILED_THUNK && jfo_is_under_bad_code(shadow))
			return true;
	} else if (!jfo_is_generated(pc)) {
		if (!jfo_is_callee_ready(top, regs))
			return true;
		place = JFO_CALLEE;
		ip = top->ip - 1;
	}
	record = jfo_record_for(ip, place);
	if (!record)
		return false;
	if (place == JFO_COMPILED_THUNK && record->steps >= COMPILED_THUNK_STEPS)
		return true;

	nr = CALL(stack_trace_save_tsk_reliable)(current, trace, MAX_TRACE);
	trusted = nr >= 0;
	right = !trusted || is_right("for livepatch", shadow, pc, nr);
	record->trusted_wrong += !right;

	nr = CALL(stack_trace_save_regs)(regs, trace, MAX_TRACE, 0);
	right &= is_right("from registers", shadow, pc, nr);
	nr = stack_trace_save(trace, MAX_TRACE, 0);
	right &= is_right("through the exception", shadow, pc, nr);

	record->ip = ip;
	record->place = place;
	record->steps++;
	record->paths += digest(shadow, pc);
	record->wrong += !right;
	record->unreliable += !trusted;
	record->in_kprobe += !(right && trusted) && *raw_cpu_ptr(running_kprobe);
	return true;
}
