/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The load-time self-test, which proof.c describes.  A feature that passes it is shown as "proven"
 * in the debugfs file "features".  The rest of the module calls only jf_prove(); everything else
 * here is shared among the self-test's own files.
 *
 * The birth of generated code is its creation, and its death is its being freed.  jitframe learns
 * of both at sites, which are kernel functions that it traces.  In between, the code has a region
 * in jitframe's registry, whose rows tell the unwinder how to find the code's caller.
 */
#ifndef _JF_PROOF_PROOF_H
#define _JF_PROOF_PROOF_H

#include <linux/stacktrace.h>

#include "base/features.h"
#include "providers/providers.h"

int jf_prove(void);

/* The greatest number of frames that the self-test records in one stack trace. */
#define JF_MAX_FRAMES	24

struct jf_trace {
	unsigned long frames[JF_MAX_FRAMES];
	unsigned int length;
};

/* Some generated code that a self-test has created, and what the test has found out about it. */
struct jf_test_code {
	/* The feature that is responsible for this kind of code. */
	enum jf_feature feature;
	/*
	 * The index to pass to jf_track_death(), which records the sites that report the code's
	 * death.  Test code that exists at the same time must use different indexes.
	 */
	unsigned int watch_index;
	unsigned long start;
	/* An address in the traced or probed function that enters the code; NULL for a filter. */
	const void *traced;
	/* The size of the code's region, or 0 if jitframe has registered none. */
	size_t size;
	/* A stack trace from inside the code or from its callee.  Empty if none could be taken. */
	struct jf_trace trace;
	/* How many rows the unwinder hook had found before the code ran. */
	unsigned long steps_before;
	/* Set by jf_check_walk() if the trace is right, and the hook took part in it. */
	bool exact;
};

/* Store the current stack in @trace.  The first frame is in the caller of jf_take_trace(). */
void jf_take_trace(struct jf_trace *trace);

/* test_code.c: the checks that a test applies to its code, in the order in which it does so. */
void jf_check_birth(struct jf_test_code *code, enum jf_site site);
bool jf_trace_enters(const struct jf_test_code *code);
void jf_check_walk(struct jf_test_code *code, const struct jf_trace *direct);
void jf_check_death(const struct jf_test_code *code, enum jf_site site, enum jf_feature features);
unsigned int jf_wrong_walks(void);

/* bpf.c */
int jf_prove_filter(void);
int jf_prove_trampoline_memory(void);

/* ftrace.c */
int jf_prove_ftrace(void);

/* traced.c */
void jf_traced_at_load(void);

/* Each CPU implements the following two functions in src/arch/CPU/selftest_kprobe.c. */

/*
 * Store in @code->trace a stack trace that passes through @code, and that the unwinder hook must
 * use one of @code's rows for.  If the hook can't act at the moment, leave the trace empty.
 *
 * Call this from a function that @code has called directly, and pass that function's
 * __builtin_frame_address(0) as @frame.
 */
void jf_trace_through(struct jf_test_code *code, const void *frame);

/*
 * The self-test for kprobes: put a kprobe on a function of this module, and apply the checks above
 * to the code that the kernel generates for the kprobe.  A check that fails turns features off, but
 * is not an error.  An error is returned only if the kprobe couldn't be registered.  May sleep.
 */
int jf_prove_kprobe(void);

#endif /* _JF_PROOF_PROOF_H */
