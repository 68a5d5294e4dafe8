/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of /dev/jf_sampler. */
#ifndef _JFS_UAPI_H
#define _JFS_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define JFS_MAX_CHAIN	4

/* Repeat a system call whose call chain is known, and sample it. */
struct jfs_run {
	__u64 nr;
	__u64 args[6];
	__u32 milliseconds;
	__u16 length;
	__u16 begins_with_leaf;		/* and nothing is ever traced in the next two */
	struct {
		__u64 start, end;
	} chain[JFS_MAX_CHAIN];		/* functions; each is called by the next */
};

struct jfs_counts {
	__u64 checked;		/* stacks that were compared with a chain */
	__u64 from_nmi;		/* of those */
	__u64 generated;	/* of those, with generated code, and held to be exact */
	__u64 in_leaf;		/* of the first, in a leaf whose caller should be known */
	__u64 lacking;		/* of those, without its caller */
	__u64 wrong;		/* of the first */
};

#define JFS_RUN		_IOW('S', 0, struct jfs_run)
#define JFS_COUNTS	_IOR('S', 1, struct jfs_counts)

/* A function that the kernel seldom calls.  These two call it as often as their argument says. */
#define JFS_EVENT		clock_t_to_jiffies
#define JFS_EVENTS_IN_IRQS	_IO('S', 2)
#define JFS_EVENTS_IN_NMIS	_IO('S', 3)

#endif /* _JFS_UAPI_H */
