/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of /dev/jf_sampler, which checks sampled stack traces against a known call chain.
 */
#ifndef _JFS_UAPI_H
#define _JFS_UAPI_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define JFS_MAX_CHAIN	4

/*
 * For JFS_RUN: repeat the system call "nr" for some milliseconds, and sample the task's stack.
 * "chain" has the address ranges of "length" functions that the system call is known to go through.
 */
struct jfs_run {
	__u64 nr;
	__u64 args[6];
	__u32 milliseconds;
	__u16 length;
	/*
	 * Set if chain[0] is a leaf function, and no tracer is ever attached to chain[1] or
	 * chain[2].
	 */
	__u8 begins_with_leaf;
	/*
	 * Set if chain[0] calls itself, and if the functions' returns may be hooked.  The stock
	 * kernel gets such stacks wrong, so they are checked only while jitframe is sure to act.
	 */
	__u8 is_hooked;
	struct {
		__u64 start, end;
	} chain[JFS_MAX_CHAIN];		/* innermost first: each is called by the next */
};

struct jfs_counts {
	__u64 checked;		/* stacks that were compared with a chain */
	__u64 from_nmi;		/* checked stacks that were sampled in an NMI */
	__u64 generated;	/* checked stacks that had generated code and had to be exact */
	__u64 in_leaf;		/* checked stacks in a leaf function whose caller should be known */
	__u64 lacking;		/* stacks counted in in_leaf that lacked the leaf's caller */
	__u64 wrong;		/* checked stacks that didn't match the chain */
	__u64 hooked;		/* checked stacks of a run that has is_hooked set */
};

#define JFS_RUN		_IOW('S', 0, struct jfs_run)
#define JFS_COUNTS	_IOR('S', 1, struct jfs_counts)

/*
 * JFS_EVENT is a function that the kernel seldom calls by itself.  The two ioctls below call it on
 * CPU 0, from interrupts or from NMIs, as many times as their argument says.
 */
#define JFS_EVENT		clock_t_to_jiffies
#define JFS_EVENTS_IN_IRQS	_IO('S', 2)
#define JFS_EVENTS_IN_NMIS	_IO('S', 3)

#endif /* _JFS_UAPI_H */
