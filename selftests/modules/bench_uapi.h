/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of /dev/jf_bench.  All times are in nanoseconds. */
#ifndef _JFB_UAPI_H
#define _JFB_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Where traces are taken. */
enum jfb_place {
	JFB_IN_SYSCALL,		/* at a tracepoint, in the caller's next write to a socket */
	JFB_IN_KPROBE,		/* in a kprobe's handler, in the caller's next write to a socket */
	JFB_IN_THREAD,		/* in a kernel thread */
	JFB_IN_MODULE,		/* under eight frames of a module */
	JFB_IN_INTERRUPT,	/* in an interrupt that arrives during a system call */
	JFB_OF_TASK,		/* of a sleeping task */
	/*
	 * perf's walk, as if a sample had hit the first instruction of the code at
	 * jfb_call.addresses.
	 */
	JFB_AT_ENTRY,
	/*
	 * Like JFB_AT_ENTRY, but in compiled code so long that jitframe, which reads the following
	 * instructions to work out the frame, uses up its whole budget.
	 */
	JFB_AT_LONGEST,
	/* perf's walk, on real timer samples of the calling task, until JFB_COLLECT. */
	JFB_SAMPLED,
};

struct jfb_call {
	/*
	 * For JFB_LOOK_UP, a user pointer to an array of addresses; for JFB_AT_ENTRY, the address
	 * of the code.
	 */
	__u64 addresses;
	__u32 count;		/* how many traces or lookups to time; JFB_SAMPLED sets it */
	__u32 place;		/* enum jfb_place */
	__u32 pid;		/* the task whose stack JFB_OF_TASK takes */
	__u32 frames;		/* output: frames in one trace; for JFB_SAMPLED, in all traces */
	__u64 time;		/* output: the total time */
	__u64 longest;		/* output of JFB_SAMPLED: the time of the slowest trace */
};

/* Set time to the total time for which the CPUs have not been idle. */
#define JFB_BUSY	_IOWR('B', 0, struct jfb_call)
#define JFB_TRACE	_IOWR('B', 1, struct jfb_call)
#define JFB_COLLECT	_IOWR('B', 2, struct jfb_call)	/* get the result of JFB_TRACE */
#define JFB_LOOK_UP	_IOWR('B', 3, struct jfb_call)
#define JFB_LOCK	_IOWR('B', 4, struct jfb_call)	/* time a wait for the tracers' mutexes */

#endif /* _JFB_UAPI_H */
