/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of /dev/jf_oracle.  Reading it gives struct jfo_record. */
#ifndef _JFO_UAPI_H
#define _JFO_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define JFO_MAX_RECORDS	8192

enum jfo_place {
	JFO_GENERATED,
	JFO_CALLEE,		/* in a function that the generated instruction called */
	JFO_THUNK,		/* in a retpoline or the like, entered from generated code */
	JFO_COMPILED_THUNK,	/* the same, from compiled code; only the first few are judged */
	JFO_COMPILED,		/* elsewhere, where only an invented frame is wrong; see below */
	JFO_HELPER,		/* the same, in a function that generated code called: exact */
};

/*
 * The verdicts on one instruction, as counts of steps.  A compiled instruction is judged once, and
 * all that are right share the record whose ip is 0.
 */
struct jfo_record {
	__u64 ip;
	__u32 place;
	__u32 steps;
	__u32 wrong;		/* the frames differed from the shadow stack */
	__u32 unreliable;	/* the kernel didn't trust its walk */
	__u32 trusted_wrong;	/* it trusted a wrong one */
	__u32 in_kprobe;	/* it was wrong or unreliable while a kprobe was running */
	__u32 lacking;		/* it wasn't wrong, but a caller was missing */
	__u64 paths;		/* a digest of the shadow stacks of all the steps */
};

struct jfo_syscall {
	__u64 nr;		/* or JFO_SECCOMP, to run the caller's filters */
	__u64 args[6];
	__s64 result;
};

#define JFO_SECCOMP	(~0ULL)

/* How much of some code was reached. */
struct jfo_survey {
	__u64 start;
	__u64 end;
	__u32 one_exit;		/* the code ends at its first return */
	__u32 instructions;
	__u32 reached;
	__u32 missed_frame_ops;	/* of those that move sp or the frame pointer, or leave */
	__u64 first_missed;
};

#define JFO_RESET	_IO('J', 0)				/* forget the records */
#define JFO_STEP	_IOWR('J', 1, struct jfo_syscall)	/* step a system call */
#define JFO_STEP_TIMER	_IO('J', 2)	/* step the next BPF timer to expire */
#define JFO_AWAIT_TIMER	_IO('J', 3)	/* wait until that is done */
#define JFO_WATCH_SLOT	_IO('J', 4)	/* also judge the entry to this address's slot; 0 stops */
#define JFO_SURVEY	_IOWR('J', 5, struct jfo_survey)

#endif /* _JFO_UAPI_H */
