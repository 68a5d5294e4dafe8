/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of /dev/jf_oracle, which single-steps kernel code and checks the kernel's stack
 * traces at each instruction.  The expected trace is the "shadow stack" of the calls that the CPU
 * has made.  Reading the device gives an array of JFO_MAX_RECORDS struct jfo_record.
 */
#ifndef _JFO_UAPI_H
#define _JFO_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define JFO_MAX_RECORDS	16384

/* Where the CPU was when a trace was checked. */
enum jfo_place {
	JFO_GENERATED,
	/*
	 * At the start of a compiled function that generated code called.  The record's ip is the
	 * last byte of the call instruction.
	 */
	JFO_CALLEE,
	JFO_THUNK,		/* in a retpoline or the like, entered from generated code */
	/* In a thunk that was entered from compiled code; only the first few visits are checked. */
	JFO_COMPILED_THUNK,
	/* In other compiled code, where a trace may lack a caller but must have no false frame. */
	JFO_COMPILED,
	/*
	 * Further inside a compiled function that generated code called; the trace must be exact.
	 */
	JFO_HELPER,
	/*
	 * In any code, from the moment that a return is hooked until the true caller runs again.
	 * Every visit is checked.  A trace that lacks frames counts as "lacking", and not as
	 * "wrong".
	 */
	JFO_HOOKED,
};

/*
 * The results for one instruction.  "steps" is how often it was checked, and the counters after
 * "steps" say how many of those checks had each outcome.  With JFO_COMPILED and JFO_HELPER, an
 * instruction is checked only once, and all instructions that pass share one record whose ip is 0.
 */
struct jfo_record {
	__u64 ip;
	__u32 place;
	__u32 steps;
	__u32 wrong;		/* the frames differed from the shadow stack */
	__u32 unreliable;	/* livepatch's walk was marked unreliable */
	__u32 trusted_wrong;	/* livepatch's walk was wrong, but marked reliable */
	__u32 in_kprobe;	/* a walk was wrong or unreliable while current_kprobe was set */
	__u32 lacking;		/* the trace had no false frame, but a caller was missing */
	__u64 paths;		/* a digest of the shadow stacks of all the steps */
};

struct jfo_syscall {
	/* The system call's number, or JFO_SECCOMP to run the caller's filters. */
	__u64 nr;
	__u64 args[6];
	__s64 result;
};

#define JFO_SECCOMP	(~0ULL)

/* For JFO_SURVEY: how many of the instructions from start to end have been stepped. */
struct jfo_survey {
	__u64 start;
	__u64 end;
	__u32 one_exit;		/* input: stop at the first return or jump out of the range */
	__u32 instructions;
	__u32 reached;
	/*
	 * Instructions that were never stepped, and that change sp or the frame pointer, or leave
	 * the range.
	 */
	__u32 missed_frame_ops;
	__u64 first_missed;
};

#define JFO_RESET	_IO('J', 0)				/* forget the records */
#define JFO_STEP	_IOWR('J', 1, struct jfo_syscall)	/* step a system call */
#define JFO_STEP_TIMER	_IO('J', 2)	/* step the next BPF timer to expire */
#define JFO_AWAIT_TIMER	_IO('J', 3)	/* wait until that timer has been stepped */
/*
 * The argument is the address of a kprobe.  Also check the first instruction of the slot in which
 * that kprobe runs the probed instruction out of line.  An argument of 0 turns this off.
 */
#define JFO_WATCH_SLOT	_IO('J', 4)
#define JFO_SURVEY	_IOWR('J', 5, struct jfo_survey)

#endif /* _JFO_UAPI_H */
