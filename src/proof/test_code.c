// SPDX-License-Identifier: GPL-2.0
/*
 * The checks that the load-time self-test applies to the generated code that it creates: that
 * jitframe saw its birth (creation), that a stack trace through it is right, and that jitframe saw
 * its death (freeing).  jitframe learns of births and deaths at sites, the kernel functions that it
 * traces.  A check that fails turns features off.
 */
#include "api/api.h"
#include "base/stats.h"
#include "compat/kallsyms.h"
#include "hook/hook.h"
#include "proof/proof.h"
#include "providers/providers.h"

/*
 * How many frames above a test's own function are compared.  The first two callers are in this
 * module, so those frames are there whatever else is on the stack.
 */
#define CALLERS	2

static unsigned int wrong_walks;

/*
 * Store the current stack in @trace, starting at the caller of this function.  The number of frames
 * to skip isn't fixed, because a tracer of stack_trace_save() may add its trampoline to the stack.
 * So search the trace for this function's return address.
 */
noinline void jf_take_trace(struct jf_trace *trace)
{
	unsigned int length = stack_trace_save(trace->frames, JF_MAX_FRAMES, 0), first = 0;

	while (first < length && trace->frames[first] != _RET_IP_)
		first++;
	first = first < length ? first : 0;
	trace->length = length - first;
	memmove(trace->frames, trace->frames + first, trace->length * sizeof(*trace->frames));
}

/*
 * Return how many times the unwinder hook has found a row, the unwind data for an address in
 * generated code.  That includes the rows which it didn't apply because of cautious=1.  Until the
 * hook is enabled for all tasks, only the self-test's own stack traces add to this count.
 */
static unsigned long count_steps(void)
{
	return jf_stat_total(JF_HIT) + jf_stat_total(JF_MISS_CAUTIOUS);
}

/*
 * @code has just been created, so the handler at @site should have registered a region for it.  If
 * there is a region, store its size in @code->size.  If not, turn off @code->feature.  Also start
 * to record which sites report the death of @code, for jf_check_death().  May sleep.
 */
void jf_check_birth(struct jf_test_code *code, enum jf_site site)
{
	struct jitframe_info info;

	jf_track_death(code->watch_index, code->start);
	/* The handler may have left the registration or the analysis to a worker. */
	jf_rescan_flush();
	jf_worker_flush();
	if (jitframe_query(code->start, &info))
		jf_turn_off(code->feature,
			    "load-time self-test created code, but no call of %s() reported it",
			    jf_sites[site].names[0]);
	else
		code->size = info.size;
	code->steps_before = count_steps();
}

static const unsigned long *first_frame_in(const struct jf_test_code *code)
{
	const struct jf_trace *trace = &code->trace;
	unsigned int i;

	for (i = 0; i < trace->length; i++)
		if (trace->frames[i] - code->start < code->size)
			return &trace->frames[i];
	return NULL;
}

bool jf_trace_enters(const struct jf_test_code *code)
{
	return first_frame_in(code);
}

static unsigned long function_at(unsigned long addr)
{
	unsigned long offset;

	return jf_symbol_offset(addr, &offset) ? addr - offset : 0;
}

/*
 * Return true if @code->trace shows the right callers above @code.  @direct is as for
 * jf_check_walk().  The frames after the one in @code must be, in this order:
 *
 * - a frame in the function @code->traced, if that is set;
 * - a frame in the test's function.  @direct starts there too, but at a different call;
 * - CALLERS frames that are identical to those in @direct.
 */
static bool is_exact(const struct jf_test_code *code, const struct jf_trace *direct)
{
	const unsigned long *end = code->trace.frames + code->trace.length;
	const unsigned long *frame = first_frame_in(code);

	if (!frame++ || end - frame < !!code->traced + 1 + CALLERS || direct->length <= CALLERS)
		return false;
	if (code->traced && function_at(*frame++) != function_at((unsigned long)code->traced))
		return false;
	return function_at(*frame) == function_at(*direct->frames) &&
	       !memcmp(frame + 1, direct->frames + 1, CALLERS * sizeof(*frame));
}

/*
 * Check @code->trace, the stack trace that was taken while @code ran, and set @code->exact if it is
 * right.  If it is wrong, turn off @code->feature.  Nothing is checked if @code has no region, or
 * if no trace could be taken.
 *
 * @direct is the trace to compare with.  The test function that ran @code took it directly, so it
 * passes through no generated code.
 */
void jf_check_walk(struct jf_test_code *code, const struct jf_trace *direct)
{
	if (!code->size || !code->trace.length)
		return;
	/*
	 * The kernel's unwinder may get this trace right without any help, which would say nothing
	 * about the hook.  So also require that the hook has found a row since the code's birth.
	 */
	code->exact = is_exact(code, direct) && count_steps() != code->steps_before;
	/*
	 * Somebody may have disarmed all kprobes, or on arm64 live-patched stack_trace_save() or
	 * one of its variants.  The hook then didn't run, so a wrong trace is not a failure.
	 */
	if (code->exact || !jf_hook_sees_traces())
		return;
	wrong_walks++;
	jf_turn_off(code->feature,
		    "load-time self-test got a stack trace that was wrong, or bypassed the hook");
}

/*
 * @code has been freed, and the handler at @site should have reported that.  If it didn't, turn off
 * @features, which rely on @site to remove the regions of freed code.  If it did, and the trace
 * through @code was right too, mark @code->feature as having passed the self-test.
 */
void jf_check_death(const struct jf_test_code *code, enum jf_site site, enum jf_feature features)
{
	if (!jf_death_was_reported(code->watch_index, site))
		jf_turn_off(features,
			    "load-time self-test freed code, but no call of %s() reported it",
			    jf_sites[site].names[0]);
	else if (code->exact)
		jf_feature_set_proven(code->feature);
}

/* Return the number of stack traces that have failed jf_check_walk() so far. */
unsigned int jf_wrong_walks(void)
{
	return wrong_walks;
}
