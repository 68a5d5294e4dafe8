/* SPDX-License-Identifier: GPL-2.0 */
/* A trial makes some generated code, and judges the kernel's stack traces in it. */
#ifndef _JF_TOOL_TRIAL_TRIAL_H
#define _JF_TOOL_TRIAL_TRIAL_H

#include "tool/input/symbols.h"
#include "tool/table/table.h"
#include "tool/trial/sampler.h"

enum result { PROVEN, SKIPPED, FAILED };

/* A region that the trial ran through, and that has to die. */
struct mortal {
	uint64_t start, born;
};

struct trial {
	const char *kind;
	enum result result;
	char *why;			/* unless it is proven */
	unsigned int instructions;	/* at which the trace was exact */
	struct mortal *mortals;
	size_t nr_mortals;

	/* For the checks below. */
	void (*run)(void);		/* goes through the host */
	const struct function *host;	/* the compiled function that runs the code */
	struct trace callers;		/* the host's, with no generated code in between */
	uint64_t body;			/* the first offset in it at which it has those */
	uint64_t since;			/* the code is no older than this */
};

/* What may lie between an instruction and the host. */
struct shape {
	unsigned int generated_callers;	/* at least one of the regions has that many */
	bool leaves_host;		/* its last instruction returns to the host's caller */
	bool caller_moves;		/* each run makes the generated caller anew, anywhere */
};

/* These return false, and keep the first cause. */
bool skip_trial(struct trial *trial, const char *format, ...) CHECKED_FORMAT(2);
bool fail_trial(struct trial *trial, const char *format, ...) CHECKED_FORMAT(2);

/* Each of these returns whether the trial can go on. */
bool begin_trial(struct trial *trial, const char *host, void (*run)(void));
bool judge_range(struct trial *trial, const char *name, uint64_t start, uint64_t end,
		 struct shape shape, unsigned int *generated_callers);
bool judge_region(struct trial *trial, const struct region *region, struct shape shape,
		  unsigned int *generated_callers);
bool judge_new_regions(struct trial *trial, const char *kind, struct shape shape);

void call_times(void);

/* times() comes here from another file, and little else does.  It always makes a frame. */
#define TIMES_HOST	"thread_group_cputime_adjusted"

#endif /* _JF_TOOL_TRIAL_TRIAL_H */
