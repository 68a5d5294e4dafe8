// SPDX-License-Identifier: GPL-2.0
/* Detect a PID namespace that hides tasks, and undo the clock offsets of a time namespace. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "tool/input/namespaces.h"

/* The fixed inode numbers of the initial namespaces, from the kernel's linux/proc_ns.h. */
#define INITIAL_PID_NAMESPACE	0xeffffffcU
#define INITIAL_TIME_NAMESPACE	0xeffffffaU

struct offsets {
	int64_t monotonic, boot;
};

/* The inode number of the namespace at @path, or 0 if the kernel has no such namespaces. */
static uintmax_t namespace_at(const char *path)
{
	struct stat file;

	return stat(path, &file) ? 0 : file.st_ino;
}

/*
 * If this process is in a PID namespace that hides other tasks from it, return the name that
 * readlink(1) gives that namespace, which the caller frees.  Otherwise return NULL.
 */
char *confining_pid_namespace(void)
{
	uintmax_t own = namespace_at("/proc/self/ns/pid");

	return own && own != INITIAL_PID_NAMESPACE ? format_text("pid:[%ju]", own) : NULL;
}

/* How many nanoseconds this process's @clock, "monotonic" or "boottime", is ahead of the host's. */
static int64_t read_offset(const char *clock)
{
	const uintmax_t own = namespace_at("/proc/self/ns/time");
	int64_t seconds, nanoseconds;
	const char *line = NULL;
	char *offsets = NULL;

	if (!own || own == INITIAL_TIME_NAMESPACE)
		return 0;
	/* timens_offsets describes the namespace of our children, which need not be our own. */
	if (own == namespace_at("/proc/self/ns/time_for_children"))
		offsets = read_text("/proc/self/timens_offsets");
	if (offsets)
		line = strstr(offsets, clock);
	if (!line || sscanf(line, "%*s %" SCNd64 " %" SCNd64, &seconds, &nanoseconds) != 2)
		fail(STATUS_FAILED, "can't read the offsets of the time namespace time:[%ju]: %s",
		     own, "run this in the initial one, with 'nsenter --time --target 1'");
	free(offsets);
	return seconds * (int64_t)NSEC_PER_SEC + nanoseconds;
}

static const struct offsets *offsets(void)
{
	static struct offsets cached;
	static bool known;

	if (!known)
		cached = (struct offsets){ read_offset("monotonic"), read_offset("boottime") };
	known = true;
	return &cached;
}

/*
 * CLOCK_MONOTONIC in the initial time namespace, in nanoseconds.  The module's times are of that
 * clock, so compare them with this function's result and never with monotonic_time()'s.
 */
uint64_t kernel_monotonic_time(void)
{
	return monotonic_time() - offsets()->monotonic;
}

/* CLOCK_BOOTTIME in the initial time namespace, in nanoseconds. */
uint64_t kernel_boot_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec - offsets()->boot;
}
