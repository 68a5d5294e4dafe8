/* SPDX-License-Identifier: GPL-2.0 */
/* Every thread's kernel stack, from the module's stacks file or else from /proc. */
#ifndef _JF_TOOL_INPUT_THREADS_H
#define _JF_TOOL_INPUT_THREADS_H

#include "tool/base/util.h"

struct thread_frame {
	const char *symbol;	/* NAME+OFFSET/SIZE */
	const char *module;	/* NULL for vmlinux */
	const char *replaces;	/* in a live patch's function: the function that it replaces */
};

struct thread {
	long pid;
	/*
	 * Why and where livepatch would fail to switch the thread, as in the module's blockers
	 * file.  These three fields are unset if the stacks came from /proc.
	 */
	const char *reason;	/* NULL if livepatch could switch the thread */
	uint64_t frame;		/* the address of the frame at fault; 0 if hidden or none */
	const char *symbol;	/* that frame's symbol, or NULL if it has none */
	struct thread_frame *frames;	/* from the innermost */
	size_t nr_frames;
};

struct threads {
	struct thread *all;
	size_t count;
	/*
	 * True if the module walked the stacks, as livepatch does.  False if they came from
	 * /proc/PID/stack, which omits every __sched function.
	 */
	bool reliable;
};

const struct threads *read_threads_from_module(void);
const struct threads *read_threads_from_proc(void);
char *read_of_thread(long pid, const char *name);

#endif /* _JF_TOOL_INPUT_THREADS_H */
