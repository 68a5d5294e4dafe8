// SPDX-License-Identifier: GPL-2.0
/* Read every thread's kernel stack for doctor, from the module's stacks file or from /proc. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "abi/names.h"
#include "tool/base/print.h"
#include "tool/input/source.h"
#include "tool/input/threads.h"

#define MAX_FIELDS	32
#define MAX_READINGS	4
#define PAUSE_US	20000

static const char *name_in(char *field)
{
	return strcmp(field, "-") ? unescape(field) : NULL;
}

/*
 * Parse the module's stacks file.  The threads are sorted by pid, and their strings point into the
 * file's text, which is never freed.
 */
static struct threads read_stacks(void)
{
	char *rest = read_debugfs("stacks"), *line, *fields[MAX_FIELDS];
	struct threads threads = { .reliable = true };
	struct thread *thread = NULL;

	while ((line = strsep(&rest, "\n"))) {
		const bool is_frame = *line == '\t';
		const size_t count = split(line, fields, MAX_FIELDS);

		if (count < 4 || count > MAX_FIELDS || *fields[0] == '#')
			continue;
		if (!is_frame) {
			thread = append(threads.all, threads.count);
			thread->pid = atol(fields[0]);
			thread->reason = name_in(fields[1]);
			thread->frame = strtoull(fields[2], NULL, 16);
			thread->symbol = name_in(fields[3]);
		} else if (thread) {
			*append(thread->frames, thread->nr_frames) = (struct thread_frame){
				.symbol = name_in(fields[count - 1]) ?: "",
				.module = name_in(fields[2]),
				.replaces = name_in(fields[1]),
			};
		}
	}
	return threads;
}

static bool was_running(const struct thread *thread)
{
	return thread->reason && (!strcmp(thread->reason, jf_blocked_names[JF_RUNNING]) ||
				  !strcmp(thread->reason, jf_blocked_names[JF_INTERRUPTED]));
}

/*
 * If any of @threads was running or preempted, pause, read the stacks file again and replace the
 * entries of those threads.  Returns false if there was no such thread.
 */
static bool read_running_again(struct threads *threads)
{
	struct threads later = {};
	size_t i, at;

	for (i = 0; i < threads->count; i++) {
		struct thread *thread = &threads->all[i];

		if (!was_running(thread))
			continue;
		if (!later.reliable) {
			usleep(PAUSE_US);
			later = read_stacks();
		}
		at = count_leading(j, later.count, later.all[j].pid < thread->pid);
		if (at < later.count && later.all[at].pid == thread->pid)
			*thread = later.all[at];
		else	/* it has exited */
			*thread = (struct thread){ thread->pid };
	}
	return later.reliable;
}

/*
 * Read the threads from the module.  The stack of a running thread can't be walked, but most
 * threads soon sleep, so read the file up to MAX_READINGS times to catch them asleep.
 */
const struct threads *read_threads_from_module(void)
{
	static struct threads threads;
	unsigned int readings = 1;

	threads = read_stacks();
	while (readings++ < MAX_READINGS && read_running_again(&threads))
		continue;
	return &threads;
}

/* Return the text of /proc/@pid/@name, which the caller frees, or NULL if it can't be read. */
char *read_of_thread(long pid, const char *name)
{
	char *path = format_text("/proc/%ld/%s", pid, name), *text = read_text(path);

	free(path);
	return text;
}

/*
 * Fill in @thread's frames from /proc/PID/stack.  Each line there is "[<0>] NAME+OFFSET/SIZE",
 * followed by " [MODULE]" if the function is in a module.
 */
static void read_proc_stack(struct thread *thread)
{
	char *rest = read_of_thread(thread->pid, "stack"), *line;

	while ((line = strsep(&rest, "\n"))) {
		char *fields[3] = {};

		if (split(line, fields, ARRAY_SIZE(fields)) < 2)
			continue;
		if (fields[2])
			*strchrnul(fields[2], ']') = '\0';
		*append(thread->frames, thread->nr_frames) = (struct thread_frame){
			.symbol = fields[1],
			.module = fields[2] && *fields[2] ? fields[2] + 1 : NULL,
		};
	}
}

const struct threads *read_threads_from_proc(void)
{
	static struct threads threads;
	glob_t found;
	size_t i;

	if (glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &found))
		return &threads;
	for (i = 0; i < found.gl_pathc; i++) {
		struct thread *thread = append(threads.all, threads.count);

		thread->pid = atol(basename(found.gl_pathv[i]));
		read_proc_stack(thread);
	}
	globfree(&found);
	return &threads;
}
