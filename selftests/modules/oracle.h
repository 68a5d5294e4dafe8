/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JFO_H
#define _JFO_H

#include <linux/ptrace.h>

#include "lookup.h"
#include "oracle_uapi.h"

#define JFO_MAX_DEPTH	96

struct jfo_frame {
	enum {
		JFO_CALL,
		JFO_KPROBE,	/* no call: a kprobe redirected the CPU, with sp at slot */
		JFO_JUMP,	/* likewise: a tracing site jumped to a BPF trampoline */
	} kind;
	unsigned long slot;	/* where the call put its return address; or x29 at the call */
	unsigned long ip;	/* what it put there; with no call, the place left, plus 1 */
	unsigned long copy;	/* where a kprobe runs the instructions that it displaced */
};

/* What the CPU has called and not yet returned from, outermost first. */
struct jfo_shadow {
	struct jfo_frame frames[JFO_MAX_DEPTH];
	unsigned int depth;
	bool overflowed;
	unsigned long last_ip;
	unsigned long last_sp;
	bool from_generated;	/* the last instruction outside thunks was generated */
	unsigned long hook_sp;	/* while the graph tracer's return hook runs, sp at its entry */
};

extern struct jfo_record jfo_records[JFO_MAX_RECORDS];

int jfo_judge_init(void);
void jfo_judge_reset(void);
bool jfo_walk_is_reliable(void);
bool jfo_judge(const struct jfo_shadow *shadow, struct pt_regs *regs);
struct jfo_record *jfo_record_for(unsigned long ip, enum jfo_place place);

/* The rest is each CPU's part, in arch/.  It may share no code with src/. */

/* Stepping: call jfo_judge() after each instruction, and leave any failure in jfo_error. */
extern int jfo_error;

static __always_inline void jfo_start_stepping(void);
static __always_inline void jfo_stop_stepping(void);
int jfo_step_init(void);
void jfo_step_exit(void);
int jfo_watch_slot(unsigned long probed);

/* The shadow stack. */
int jfo_shadow_init(void);
bool jfo_is_generated(unsigned long ip);
bool jfo_shadow_start(struct jfo_shadow *shadow, struct pt_regs *regs);
void jfo_shadow_step(struct jfo_shadow *shadow, const struct pt_regs *regs);
bool jfo_in_thunk(unsigned long ip);

/* Is the CPU under compiled code that the kernel can't unwind, thunk or no thunk? */
bool jfo_is_under_bad_code(const struct jfo_shadow *shadow);

/* What a trace must have for @frame, when the CPU is at @pc; 0 for nothing. */
unsigned long jfo_frame_ip(const struct jfo_frame *frame, unsigned long pc);

/* Is this the moment to judge a compiled function that generated code called? */
bool jfo_is_callee_ready(const struct jfo_frame *frame, const struct pt_regs *regs);

/* Counting the instructions that were reached. */
int jfo_survey_init(void);
int jfo_survey(struct jfo_survey *survey);

/*
 * It defines JFO_ADDS_FRAMES: whether the kernel follows frame pointers, and jitframe adds to that.
 * Then perf's walk is judged too, and so is compiled code.  It also has jfo_call(), through which
 * a stepped system call is made.
 */
#include "cpu.h"

#endif /* _JFO_H */
