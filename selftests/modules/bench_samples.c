// SPDX-License-Identifier: GPL-2.0
/* Time perf_callchain_kernel(), both on real samples of a timer and on made-up registers. */
#include <linux/module.h>
#include <linux/perf_event.h>

#include "bench_samples.h"
#include "lookup.h"

#define MAX_TRACE	PERF_MAX_STACK_DEPTH
#define PERIOD_NS	49999	/* a prime, so that samples don't synchronise with periodic work */

IMPORT(perf_callchain_kernel);

static struct perf_event *timer;

static __always_inline unsigned int walk(struct pt_regs *regs)
{
	static u64 chain[1 + MAX_TRACE];
	struct perf_callchain_entry_ctx entry = { (void *)chain, MAX_TRACE };

	entry.entry->nr = 0;
	CALL(perf_callchain_kernel)(&entry, regs);
	return entry.nr;
}

/*
 * Time @call->count walks from made-up registers.  They look as if this function's caller had
 * called @code, and an interrupt had arrived at the first instruction of @code.
 */
static noinline void at_entry(struct jfb_call *call, unsigned long code)
{
	struct pt_regs regs = {};
	u64 start;
	u32 i;

	pretend_entry(&regs, code, __builtin_frame_address(0), _RET_IP_);
	start = ktime_get_ns();
	for (i = 0; i < call->count; i++)
		call->frames = walk(&regs);
	call->time = ktime_get_ns() - start;
}

/*
 * Time one walk from a real sample.  The clock is read twice before the walk to measure the cost of
 * reading it, and that cost is subtracted.
 */
static void on_sample(struct perf_event *event, struct perf_sample_data *data, struct pt_regs *regs)
{
	struct jfb_call *call = event->overflow_handler_context;
	const u64 first = ktime_get_mono_fast_ns(), start = ktime_get_mono_fast_ns();
	const unsigned int frames = walk(regs);
	const u64 time = ktime_get_mono_fast_ns() - start - (start - first);

	call->count++;
	call->frames += frames;
	call->time += time;
	call->longest = max(call->longest, time);
}

int jfb_start_samples(struct jfb_call *call)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.size = sizeof(attr),
		.sample_period = PERIOD_NS,
		.exclude_user = true,
	};

	jfb_stop_samples();
	if (!BIND(perf_callchain_kernel))
		return -ENOENT;
	if (call->place != JFB_SAMPLED) {
		/*
		 * jitframe reads ahead in compiled code to find a missing caller, and caches the
		 * answer.  It can't cache one for jfb_longest(), which jumps into another function,
		 * so every walk there pays the full cost.
		 */
		at_entry(call, call->place == JFB_AT_ENTRY ? call->addresses :
							     (unsigned long)jfb_longest);
		return 0;
	}
	*call = (struct jfb_call){ .place = JFB_SAMPLED };
	timer = perf_event_create_kernel_counter(&attr, -1, current, on_sample, call);
	return PTR_ERR_OR_ZERO(timer);
}

void jfb_stop_samples(void)
{
	if (!IS_ERR_OR_NULL(timer))
		perf_event_release_kernel(timer);
	timer = NULL;
}
