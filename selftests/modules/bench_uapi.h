/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of /dev/jf_bench.  All times are in nanoseconds. */
#ifndef _JFB_UAPI_H
#define _JFB_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

/* Where traces are taken. */
enum jfb_place {
	JFB_IN_SYSCALL,		/* at a tracepoint, in the caller's next write to a socket */
	JFB_IN_KPROBE,		/* in a kprobe's handler, likewise */
	JFB_IN_THREAD,		/* in a kernel thread */
	JFB_IN_MODULE,		/* under eight frames of a module */
	JFB_IN_INTERRUPT,	/* in an interrupt of a system call */
	JFB_OF_TASK,		/* of a sleeping task */
	JFB_AT_ENTRY,		/* perf's, of a sample at some code's first instruction */
	JFB_AT_LONGEST,		/* the same, in code that takes all the budget for reading ahead */
	JFB_SAMPLED,		/* perf's, of a timer's samples of the caller, until it collects */
};

struct jfb_call {
	__u64 addresses;	/* pointer to those to look up; or that code */
	__u32 count;		/* of traces or lookups */
	__u32 place;		/* of traces */
	__u32 pid;		/* for JFB_OF_TASK */
	__u32 frames;		/* the result: in each trace */
	__u64 time;		/* the result */
	__u64 longest;		/* the result, for JFB_SAMPLED: of one trace */
};

#define JFB_BUSY	_IOWR('B', 0, struct jfb_call)	/* all CPUs' time, less their idle time */
#define JFB_TRACE	_IOWR('B', 1, struct jfb_call)
#define JFB_COLLECT	_IOWR('B', 2, struct jfb_call)	/* the result of that */
#define JFB_LOOK_UP	_IOWR('B', 3, struct jfb_call)

#endif /* _JFB_UAPI_H */
