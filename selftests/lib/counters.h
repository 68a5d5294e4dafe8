/* SPDX-License-Identifier: GPL-2.0 */
/* Count the calls of a kernel function, or the hits of one of its instructions, with a tracer. */
#ifndef _JFT_COUNTERS_H
#define _JFT_COUNTERS_H

#include "system.h"

enum tracer { KPROBE, KRETPROBE, FENTRY, FEXIT, FMOD_RET, FUNCTION_TRACER };

struct counter {
	enum tracer tracer;
	const char *function;
	unsigned int offset;	/* only for a KPROBE */
	pid_t pid;		/* count only in this thread; 0 for everywhere */
	int map, link;
};

bool try_start_counter(struct counter *counter);
#define start_counter(...)	must(try_start_counter(__VA_ARGS__))
unsigned long take_count(const struct counter *counter);
void stop_counter(const struct counter *counter);

#endif /* _JFT_COUNTERS_H */
