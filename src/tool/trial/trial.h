/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trial is the test that jitframe verify runs for one kind of generated code.  It makes the
 * kernel generate such code, and checks the kernel's stack traces at the instructions in that code.
 *
 * The "host" of a trial is the compiled kernel function from which the generated code is entered:
 * for example, the function that runs a socket filter, or the function that a kprobe is in.
 */
#ifndef _JF_TOOL_TRIAL_TRIAL_H
#define _JF_TOOL_TRIAL_TRIAL_H

#include "tool/input/symbols.h"
#include "tool/table/table.h"
#include "tool/trial/sampler.h"

enum result { PROVEN, SKIPPED, FAILED };

/* Identifies a region that the trial made.  The module must remove it after the trial. */
struct region_key {
	uint64_t start, born;
};

struct trial {
	const char *kind;
	enum result result;
	char *why;			/* why it failed or was skipped; NULL if PROVEN */
	unsigned int instructions;	/* how many had the right stack trace */
	struct region_key *tracked;	/* the regions whose removal verify waits for */
	size_t nr_tracked;

	/* begin_trial() sets these for the judge_*() functions. */
	void (*run)(void);		/* makes the kernel run the host */
	const struct function *host;	/* the compiled function that runs the code */
	struct trace callers;		/* the host's callers, sampled in the host itself */
	uint64_t body;			/* first offset in the host whose trace has them all */
	uint64_t since;			/* the trial's regions are born after this time */
};

/* What a trial expects in a trace between the sampled instruction and the host's callers. */
struct shape {
	/* The largest number of callers in generated code that any of the regions has. */
	unsigned int generated_callers;
	/* The last instruction returns straight to the traced function's caller. */
	bool leaves_function;
	/* The kernel generates the calling code again for each run, perhaps at a new address. */
	bool caller_moves;
};

/*
 * Mark @trial as skipped or failed, with a message.  A failure overrides a skip; otherwise the
 * first message is kept.  Both return false, so that a caller can return their result.
 */
bool skip_trial(struct trial *trial, const char *format, ...) CHECKED_FORMAT(2);
bool fail_trial(struct trial *trial, const char *format, ...) CHECKED_FORMAT(2);

/* These return false if they have failed or skipped @trial, and true if it can go on. */
bool begin_trial(struct trial *trial, const char *host, void (*run)(void));
bool judge_range(struct trial *trial, const char *name, uint64_t start, uint64_t end,
		 struct shape shape, unsigned int *generated_callers);
bool judge_region(struct trial *trial, const struct region *region, struct shape shape,
		  unsigned int *generated_callers);
bool judge_new_regions(struct trial *trial, const char *kind, struct shape shape);

void call_times(void);

/*
 * The host for trampolines and kprobes.  The times() system call calls this function from another
 * source file, so the call isn't inlined.  Little else calls it, and it always sets up a stack
 * frame.
 */
#define TIMES_HOST	"thread_group_cputime_adjusted"

#endif /* _JF_TOOL_TRIAL_TRIAL_H */
