/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The internals of jf_oracle.ko, which single-steps kernel code and checks the kernel's stack
 * traces after each instruction.  The expected trace comes from a "shadow stack": the list of calls
 * that the oracle has seen the CPU make and not yet return from.  To "judge" an instruction is to
 * compare the kernel's traces there with the shadow stack.
 */
#ifndef _JFO_H
#define _JFO_H

#include <linux/ptrace.h>

#include "lookup.h"
#include "oracle_uapi.h"

#define JFO_MAX_DEPTH	96

/* One entry of the shadow stack. */
struct jfo_frame {
	enum {
		JFO_CALL,
		JFO_KPROBE,	/* not a call: a kprobe diverted the CPU to its own code */
		JFO_JUMP,	/* not a call: an ftrace site jumped to a BPF trampoline */
	} kind;
	/*
	 * On x86-64, the stack address where the call stored its return address; for JFO_KPROBE and
	 * JFO_JUMP, sp at the time of the diversion.  On arm64, the value of x29 at the call.
	 */
	unsigned long slot;
	/*
	 * The return address; for JFO_KPROBE and JFO_JUMP, the address that the CPU left, plus 1.
	 */
	unsigned long ip;
	/* For JFO_KPROBE, the address of the kprobe's copy of the displaced instructions. */
	unsigned long copy;
	/* A return hook has replaced the return address.  The call is over only when ip runs. */
	bool is_hooked;
};

/* What the CPU has called and not yet returned from, outermost first. */
struct jfo_shadow {
	struct jfo_frame frames[JFO_MAX_DEPTH];
	unsigned int depth;
	bool overflowed;
	unsigned long last_ip;
	unsigned long last_sp;
	bool from_generated;	/* the last instruction outside thunks was generated */
};

extern struct jfo_record jfo_records[JFO_MAX_RECORDS];

int jfo_judge_init(void);
void jfo_judge_reset(void);
bool jfo_walk_is_reliable(void);
bool jfo_judge(const struct jfo_shadow *shadow, struct pt_regs *regs);
struct jfo_record *jfo_record_for(unsigned long ip, enum jfo_place place);

/*
 * Each CPU implements the remaining functions in arch/CPU/.  They must share no code with src/, so
 * that the oracle can't repeat a bug of the module that it checks.
 */

/*
 * step.c: between jfo_start_stepping() and jfo_stop_stepping(), jfo_judge() is called after each
 * instruction.  If stepping fails, jfo_error is set to a negative errno.
 */
extern int jfo_error;

static __always_inline void jfo_start_stepping(void);
static __always_inline void jfo_stop_stepping(void);
int jfo_step_init(void);
void jfo_step_exit(void);
int jfo_watch_slot(unsigned long probed);

/* shadow.c: maintaining the shadow stack. */
int jfo_shadow_init(void);
bool jfo_is_generated(unsigned long ip);
bool jfo_shadow_start(struct jfo_shadow *shadow, struct pt_regs *regs);
void jfo_shadow_step(struct jfo_shadow *shadow, const struct pt_regs *regs);
bool jfo_in_thunk(unsigned long ip);

/* Is @ip the first instruction of the trampoline of the graph tracer or of kretprobes? */
bool jfo_is_return_hook(unsigned long ip);

/*
 * Does the call chain pass through ftrace_regs_caller on a kernel with frame pointers?  That code
 * adds a frame for a traced function that hasn't set up its own, which hides the function's caller.
 * jitframe corrects that only if the task has return hooks.
 */
bool jfo_is_under_bad_code(const struct jfo_shadow *shadow);

/*
 * Return the address that a correct trace shows for @frame while the CPU is at @pc, or 0 if @frame
 * must not appear in the trace.
 */
unsigned long jfo_frame_ip(const struct jfo_frame *frame, unsigned long pc);

/*
 * @frame is the innermost call.  Return true if generated code made that call, and the compiled
 * callee has just reached the first instruction from which the kernel can unwind it unaided.  A
 * trace from there tests jitframe's handling of the return address in the generated code.
 */
bool jfo_is_callee_ready(const struct jfo_frame *frame, const struct pt_regs *regs);

/* survey.c: counting how many of a range's instructions have been stepped. */
int jfo_survey_init(void);
int jfo_survey(struct jfo_survey *survey);

/*
 * cpu.h defines JFO_ADDS_FRAMES, which is true if the kernel unwinds by frame pointers.  jitframe
 * then also adds the callers that such an unwinder loses, so the oracle also checks
 * perf_callchain_kernel(), and also checks in compiled code.  cpu.h also provides jfo_call(),
 * through which a stepped system call is made.
 */
#include "cpu.h"

#endif /* _JFO_H */
