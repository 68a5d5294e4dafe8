// SPDX-License-Identifier: GPL-2.0
/*
 * After each single-stepped instruction, compare the kernel's stack traces with the shadow stack,
 * which lists the calls that the CPU has really made and not yet returned from.  Three kinds of
 * walk are checked: one that starts from saved registers, as perf's does; one that starts in the
 * trap handler and passes through the exception frame, as an oops does; and livepatch's reliable
 * walk.
 */
#include <linux/hash.h>
#include <linux/perf_event.h>

#include "oracle.h"
#include "reliable.h"

#define MAX_TRACE	(JFO_MAX_DEPTH + 32)

/*
 * Check each instruction of a thunk at most this often when compiled code has entered it.  With
 * return thunks, that happens every few dozen instructions, and checking every time would be slow.
 */
#define COMPILED_THUNK_STEPS	16

/*
 * Each compiled instruction is checked only once.  The bitmap "seen" records which have been, by a
 * hash of this many bits of the address.  A collision is rare, and only skips a check.
 */
#define SEEN_BITS		20

IMPORT(stack_trace_save_regs);
IMPORT(perf_callchain_kernel);

static unsigned int explain;
module_param(explain, uint, 0644);
MODULE_PARM_DESC(explain, "Log the trace and the shadow stack for this many wrong walks");

static unsigned int name_lacking;
module_param(name_lacking, uint, 0644);
MODULE_PARM_DESC(name_lacking, "Log this many compiled instructions that lose a caller");

struct jfo_record jfo_records[JFO_MAX_RECORDS];

static DECLARE_BITMAP(seen, JFO_ADDS_FRAMES ? 1 << SEEN_BITS : 1);
static unsigned long callchain[1 + MAX_TRACE], *const trace = callchain + 1;
static struct kprobe * __percpu *running_kprobe;

int jfo_judge_init(void)
{
	running_kprobe = (void __percpu *)(unsigned long)lookup("current_kprobe");
	return running_kprobe && BIND(stack_trace_save_regs) && BIND(perf_callchain_kernel) &&
	       bind_reliable_trace() ? 0 : -ENOENT;
}

void jfo_judge_reset(void)
{
	memset(jfo_records, 0, sizeof(jfo_records));
	memset(seen, 0, sizeof(seen));
}

/*
 * Return the record for @ip and @place.  If there is none yet, return the unused record (steps is
 * 0) that the caller should fill in, or NULL if the table is full.
 */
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

/* Is any return of the stepped task hooked now, or is a hook being put on or taken off? */
static bool has_return_hook(const struct jfo_shadow *shadow)
{
	unsigned int i;

	for (i = 0; i < shadow->depth; i++)
		if (shadow->frames[i].is_hooked)
			return true;
	/* In older kernels ret_stack is an array of entries, and curr_ret_stack an index. */
	return current->ret_stack &&
	       current->curr_ret_stack >= __same_type(current->ret_stack, unsigned long *);
}

/*
 * Do the @nr entries of trace[], from @pc onward, match the shadow stack?  If @may_lack is true,
 * the trace may omit callers, but must still have no frame that the shadow stack lacks.
 */
static bool compare(const struct jfo_shadow *shadow, unsigned long pc, unsigned int nr,
		    bool may_lack)
{
	unsigned int at = 0, depth = shadow->depth;

	while (at < nr && trace[at] != pc)
		at++;
	if (at < nr) {
		at++;
	} else if (jfo_is_return_hook(pc)) {
		/*
		 * No instruction of the trampoline has run yet.  Where x86's unwinders cross an
		 * exception here, they show the caller in place of @pc, as if there were no hook.
		 */
		for (at = 0; at < nr && trace[at] != shadow->frames[depth - 1].ip;)
			at++;
	} else {
		return may_lack && has_return_hook(shadow);
	}

	while (depth--) {
		unsigned long ip = jfo_frame_ip(&shadow->frames[depth], pc);

		if (ip && at < nr && trace[at] == ip)
			at++;
		else if (ip && !may_lack)
			return false;
	}
	return at == nr;
}

static bool is_right(const char *walk, const struct jfo_shadow *shadow, unsigned long pc,
		     unsigned int nr, bool may_lack)
{
	bool right = compare(shadow, pc, nr, may_lack);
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
	return save_reliable_trace(trace, MAX_TRACE) >= 0;
}

static unsigned int save_callchain(struct pt_regs *regs)
{
	struct perf_callchain_entry_ctx entry = { (void *)callchain, MAX_TRACE };

	entry.entry->nr = 0;
	CALL(perf_callchain_kernel)(&entry, regs);
	return entry.nr;
}

/* Check all the walks other than livepatch's reliable one, and return true if all are right. */
static bool are_right(const struct jfo_shadow *shadow, struct pt_regs *regs, bool may_lack)
{
	const unsigned long pc = instruction_pointer(regs);
	bool right = !JFO_ADDS_FRAMES ||
		     is_right("for perf", shadow, pc, save_callchain(regs), may_lack);

	right &= is_right("from registers", shadow, pc,
			  CALL(stack_trace_save_regs)(regs, trace, MAX_TRACE, 0), may_lack);
	return right & is_right("through the exception", shadow, pc,
				stack_trace_save(trace, MAX_TRACE, 0), may_lack);
}

static void name_instruction(unsigned long pc)
{
	if (!name_lacking)
		return;
	name_lacking--;
	pr_info("jf_oracle: a caller is missing at %pS\n", (void *)pc);
}

/*
 * Check the walks at a compiled instruction, the first time that it is stepped.  First require an
 * exact trace.  Only if that fails, walk again and allow callers to be missing; that allowance
 * doesn't apply in a function that generated code called.  Returns false if the table of records is
 * full.
 */
static bool judge_compiled(const struct jfo_shadow *shadow, struct pt_regs *regs)
{
	const struct jfo_frame *top = &shadow->frames[shadow->depth - 1];
	const unsigned long pc = instruction_pointer(regs);
	const unsigned int wanted = explain;
	bool in_helper, exact, right;
	struct jfo_record *record;
	enum jfo_place place;

	if (!JFO_ADDS_FRAMES)
		return true;
	in_helper = top->kind == JFO_CALL && jfo_is_generated(top->ip) &&
		    !jfo_is_under_bad_code(shadow);
	if (__test_and_set_bit(hash_long(in_helper ? ~pc : pc, SEEN_BITS), seen))
		return true;
	place = in_helper ? JFO_HELPER : JFO_COMPILED;

	explain = in_helper ? wanted : 0;
	exact = are_right(shadow, regs, false);
	explain = in_helper ? explain : wanted;
	right = exact || (!in_helper && are_right(shadow, regs, true));
	if (right && !exact)
		name_instruction(pc);

	record = jfo_record_for(right ? 0 : pc, place);
	if (!record)
		return false;
	record->ip = right ? 0 : pc;
	record->place = place;
	record->steps++;
	record->wrong += !right;
	record->lacking += right && !exact;
	record->in_kprobe += !right && *raw_cpu_ptr(running_kprobe);
	return true;
}

/* Check all the walks while a return is hooked.  Returns false if the table of records is full. */
static bool judge_hooked(const struct jfo_shadow *shadow, struct pt_regs *regs)
{
	const unsigned long pc = instruction_pointer(regs);
	struct jfo_record *record = jfo_record_for(pc, JFO_HOOKED);
	const int nr = save_reliable_trace(trace, MAX_TRACE);
	bool exact;

	if (!record)
		return false;
	record->ip = pc;
	record->place = JFO_HOOKED;
	record->steps++;
	record->unreliable += nr < 0;
	record->trusted_wrong += nr >= 0 && !is_right("for livepatch", shadow, pc, nr, false);

	exact = are_right(shadow, regs, false);
	if (!exact && !are_right(shadow, regs, true))
		record->wrong++;
	else if (!exact && !record->lacking++)
		name_instruction(pc);
	return true;
}

/*
 * Check the kernel's walks at the instruction in @regs, and count the outcome in jfo_records.
 * Returns false only if that table is full; a wrong walk still returns true.
 */
bool jfo_judge(const struct jfo_shadow *shadow, struct pt_regs *regs)
{
	const struct jfo_frame *top = &shadow->frames[shadow->depth - 1];
	const unsigned long pc = instruction_pointer(regs);
	enum jfo_place place = JFO_GENERATED;
	struct jfo_record *record;
	unsigned long ip = pc;
	bool trusted, right;
	int nr;

	if (has_return_hook(shadow)) {
		if (!judge_hooked(shadow, regs))
			return false;
		/* Generated code has a record of its own too, for the tests of each region. */
		if (!jfo_is_generated(pc) && !jfo_is_callee_ready(top, regs))
			return true;
	}
	if (jfo_in_thunk(pc)) {
		place = shadow->from_generated ? JFO_THUNK : JFO_COMPILED_THUNK;
		if (place == JFO_COMPILED_THUNK && jfo_is_under_bad_code(shadow))
			return true;
	} else if (!jfo_is_generated(pc)) {
		if (!jfo_is_callee_ready(top, regs))
			return judge_compiled(shadow, regs);
		place = JFO_CALLEE;
		ip = top->ip - 1;
	}
	record = jfo_record_for(ip, place);
	if (!record)
		return false;
	if (place == JFO_COMPILED_THUNK && record->steps >= COMPILED_THUNK_STEPS)
		return true;

	nr = save_reliable_trace(trace, MAX_TRACE);
	trusted = nr >= 0;
	right = !trusted || is_right("for livepatch", shadow, pc, nr, false);
	record->trusted_wrong += !right;
	right &= are_right(shadow, regs, false);

	record->ip = ip;
	record->place = place;
	record->steps++;
	record->paths += digest(shadow, pc);
	record->wrong += !right;
	record->unreliable += !trusted;
	record->in_kprobe += !(right && trusted) && *raw_cpu_ptr(running_kprobe);
	return true;
}
