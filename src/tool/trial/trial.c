// SPDX-License-Identifier: GPL-2.0
/*
 * Check the stack traces that the kernel takes in generated code, for jitframe verify.
 *
 * The expected frames don't come from the module under test.  A trial first samples a trace in its
 * "host", the compiled function from which the generated code will be entered.  That trace has only
 * compiled code in it.  A trace from the generated code must then end with the host and the same
 * callers, and must have the same callers at every instruction of one region of code.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/times.h>

#include "tool/input/load.h"
#include "tool/input/namespaces.h"
#include "tool/trial/trial.h"

/* How many bytes at the start of the host are searched for a complete trace. */
#define MAX_PROLOGUE	64
/* After this many bytes without a breakpoint hit, assume that no more of a region runs. */
#define MAX_GAP		96
/* Check at most this many new regions: on a busy machine, other processes create some too. */
#define MAX_REGIONS	16

static bool end_trial(struct trial *trial, enum result result, const char *format, va_list args)
{
	if (trial->result < result) {
		trial->result = result;
		free(trial->why);
		if (vasprintf(&trial->why, format, args) < 0)
			checked(NULL);
	}
	return false;
}

bool skip_trial(struct trial *trial, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	end_trial(trial, SKIPPED, format, args);
	va_end(args);
	return false;
}

bool fail_trial(struct trial *trial, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	end_trial(trial, FAILED, format, args);
	va_end(args);
	return false;
}

void call_times(void)
{
	times(&(struct tms){});
}

static bool ends_in(const struct trace *trace, const struct trace *tail)
{
	return trace->length >= tail->length &&
	       !memcmp(trace->frames + trace->length - tail->length, tail->frames,
		       tail->length * sizeof(*tail->frames));
}

static bool is_same(const struct trace *a, const struct trace *b)
{
	return a->length == b->length && ends_in(a, b);
}

/*
 * Sample the first instructions of the host to set trial->callers and trial->body.  Returns false
 * if no trace has a caller.
 *
 * With frame pointers, a trace lacks one caller until the host has set up its frame, so take the
 * longest trace.  An interrupt may also run the host, with other callers, so accept a trace only if
 * a second sample is identical.
 */
static bool find_callers(struct trial *trial)
{
	struct trace trace, again, longest = {};
	uint64_t offset;

	for (offset = JF_ENTRY_SIZE; offset < MAX_PROLOGUE; offset += JF_INSN_ALIGN) {
		uint64_t address = trial->host->start + offset;

		if (address < function_end(trial->host) && sample_at(address, trial->run, &trace) &&
		    trace.length > longest.length && sample_at(address, trial->run, &again) &&
		    is_same(&trace, &again)) {
			longest = trace;
			trial->body = offset;
		}
	}
	if (longest.length < 2)
		return false;
	trial->callers.length = longest.length - 1;
	memcpy(trial->callers.frames, longest.frames + 1, trial->callers.length * sizeof(offset));
	return true;
}

/*
 * Record the callers of the compiled function @host, which @run must make the kernel call.  Call
 * this before creating the generated code: judge_new_regions() checks only regions born later.
 */
bool begin_trial(struct trial *trial, const char *host, void (*run)(void))
{
	trial->run = run;
	trial->host = function_named(host);
	if (!trial->host)
		return skip_trial(trial, "this kernel has no function %s", host);
	if (!find_callers(trial))
		return fail_trial(trial, "can't take a stack trace in %s to compare with", host);
	trial->since = kernel_monotonic_time();
	return true;
}

/*
 * Find the most recently freed region of the trial's kind that contained the return address
 * @address, and return the offset of @address in it.  Returns @address if there is no such region.
 */
static uint64_t offset_in_dead(const struct trial *trial, uint64_t address)
{
	const struct region *region;
	uint64_t offset = address, died = 0;
	struct table table;

	read_table(&table);
	for (region = table.dead; region < table.dead + table.nr_dead; region++) {
		if (region->start < address && address <= region->end && region->died > died &&
		    !strcmp(region->kind, trial->kind)) {
			offset = address - region->start;
			died = region->died;
		}
	}
	free_table(&table);
	return offset;
}

/*
 * Set @middle to the frames of @trace that lie between the sampled instruction and the host's
 * callers.  Returns false if @trace doesn't end with the host's callers.
 */
static bool find_middle(const struct trial *trial, struct shape shape, const struct trace *trace,
			struct trace *middle)
{
	unsigned int i;

	if (trace->length <= trial->callers.length || !ends_in(trace, &trial->callers))
		return false;
	middle->length = trace->length - trial->callers.length - 1;
	/*
	 * Reduce each frame in compiled code to the start of its function.  In a kprobe's copy of
	 * several instructions, the host's frame advances with each instruction, so the exact
	 * addresses would differ between traces that are both right.
	 */
	for (i = 0; i < middle->length; i++) {
		const uint64_t frame = trace->frames[i + 1];
		const struct function *function = function_at(frame - 1);

		if (function)
			middle->frames[i] = function->start;
		else if (shape.caller_moves)
			middle->frames[i] = offset_in_dead(trial, frame);
		else
			middle->frames[i] = frame;
	}
	return true;
}

/* Fail @trial because @trace, taken at @name+@offset, is wrong.  The message lists its callers. */
static bool fail_at(struct trial *trial, const char *name, uint64_t offset,
		    const struct trace *trace)
{
	unsigned int i;
	size_t size;
	char *text;
	FILE *out;

	out = checked(open_memstream(&text, &size));
	for (i = 1; i < trace->length; i++) {
		const struct function *function = function_at(trace->frames[i] - 1);

		if (function)
			fprintf(out, " %s", function->name);
		else
			fprintf(out, " %" PRIx64, trace->frames[i]);
	}
	fclose(out);
	fail_trial(trial, "the stack is wrong at %s+0x%" PRIx64 ", under %s; its callers are:%s",
		   name, offset, trial->host->name, size ? text : " none");
	free(text);
	return false;
}

/*
 * Check the trace at each instruction in [@start, @end) that trial->run executes.  @name is for
 * messages.  If the traces have more callers in generated code than *@generated_callers, store
 * their number there.
 */
bool judge_range(struct trial *trial, const char *name, uint64_t start, uint64_t end,
		 struct shape shape, unsigned int *generated_callers)
{
	const struct trace host = { { trial->host->start }, 1 };
	struct trace trace, middle, first = {}, shorter;
	uint64_t address, last_hit = start, left_at = 0;
	unsigned int i, generated = 0;

	for (address = start; address < end && address - last_hit < MAX_GAP;
	     address += JF_INSN_ALIGN) {
		if (!sample_at(address, trial->run, &trace))
			continue;
		last_hit = address;
		if (left_at)
			return fail_at(trial, name, left_at - start, &shorter);
		if (!find_middle(trial, shape, &trace, &middle))
			return fail_at(trial, name, address - start, &trace);

		if (shape.leaves_function && middle.length + 1 == first.length &&
		    ends_in(&first, &middle)) {
			left_at = address;
			shorter = trace;
		} else if (!first.length) {
			first = middle;
		}
		if (!left_at && !(is_same(&middle, &first) && ends_in(&middle, &host)))
			return fail_at(trial, name, address - start, &trace);
		trial->instructions++;
	}
	for (i = 0; i < first.length; i++)
		generated += !function_at(first.frames[i]);
	if (generated > *generated_callers)
		*generated_callers = generated;
	return true;
}

/*
 * Call judge_range() for @region, which must be living.  If any of its instructions ran, also
 * require all of its unwind rows to be known, and record the region so that verify can check later
 * that the module removes it.
 */
bool judge_region(struct trial *trial, const struct region *region, struct shape shape,
		  unsigned int *generated_callers)
{
	unsigned int before = trial->instructions;

	if (!judge_range(trial, region->name, region->start, region->end, shape, generated_callers))
		return false;
	if (trial->instructions == before)
		return true;
	*append(trial->tracked, trial->nr_tracked) =
		(struct region_key){ region->start, region->born };
	return !strcmp(region->layout, "exact") ||
	       fail_trial(trial, "the stack layout of %s is %s", region->name, region->layout);
}

static int by_birth(const void *a, const void *b)
{
	const struct region *first = *(struct region *const *)a;
	const struct region *second = *(struct region *const *)b;

	return (first->born > second->born) - (first->born < second->born);
}

/*
 * Call judge_region() for the regions of @kind that were born since begin_trial().  The trial fails
 * unless there is such a region and at least one instruction in those regions runs.
 */
bool judge_new_regions(struct trial *trial, const char *kind, struct shape shape)
{
	unsigned int before = trial->instructions, generated = 0;
	struct region **born = NULL, *region;
	size_t count = 0, i;
	struct table table;
	bool right = true;

	read_table(&table);
	for (region = table.living; region < table.living + table.nr_living; region++)
		if (region->born >= trial->since && !strcmp(region->kind, kind))
			*append(born, count) = region;
	if (count)
		qsort(born, count, sizeof(*born), by_birth);
	for (i = 0; i < count && i < MAX_REGIONS && right; i++)
		right = judge_region(trial, born[i], shape, &generated);
	free(born);
	free_table(&table);

	if (!count)
		return fail_trial(trial, "the module registered no %s region for the test code",
				  kind);
	if (right && trial->instructions == before)
		return fail_trial(trial, "no new %s region ran under %s; %s", kind,
				  trial->host->name,
				  "stop any other tracer of that function, and try again");
	if (right && generated != shape.generated_callers)
		return fail_trial(trial, "the stacks have %u callers in generated code, not %u",
				  generated, shape.generated_callers);
	return right;
}
