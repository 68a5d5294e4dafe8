// SPDX-License-Identifier: GPL-2.0
/* Waiting for live patches' transitions, and starting tasks that hold them up. */
#include <glob.h>

#include "patches.h"

/* In seconds. livepatch retries a transition once a second, so this covers several tries. */
#define SEVERAL_TRIES	2.5

bool has_livepatch(void)
{
	return !access("/sys/kernel/livepatch", F_OK);
}

void need_livepatch(void)
{
	if (!has_livepatch())
		skip_case("the kernel has no livepatch");
}

static bool in_transition(const char *patch)
{
	char path[128];
	char state = '0';
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/livepatch/%s/transition", patch);
	file = fopen(path, "r");
	if (file) {
		state = fgetc(file);
		fclose(file);
	}
	return state == '1';
}

/* Print the name and the stack of each task that the transition of @patch is waiting for. */
static void show_blockers(const char *patch)
{
	char path[128];
	glob_t found;
	size_t i;
	long goal;

	snprintf(path, sizeof(path), "/sys/kernel/livepatch/%s/enabled", patch);
	goal = read_number(path);
	must(!glob("/proc/[0-9]*/patch_state", 0, NULL, &found));
	for (i = 0; i < found.gl_pathc; i++) {
		pid_t pid = atoi(found.gl_pathv[i] + strlen("/proc/"));

		if (read_number(found.gl_pathv[i]) == !goal)
			printf("# %s waits for %s%s", patch, read_proc(pid, "comm"),
			       read_proc(pid, "stack"));
	}
	globfree(&found);
}

/*
 * Wait for the transition of the live patch module @patch to complete.  If it doesn't complete in
 * time, print the tasks that hold it up, and return false.
 */
bool transition_ends(const char *patch)
{
	if (eventually(PATIENCE, !in_transition(patch)))
		return true;
	show_blockers(patch);
	return false;
}

/* Return true if @patch is still in transition after livepatch has retried several times. */
bool transition_stalls(const char *patch)
{
	return !eventually(SEVERAL_TRIES, !in_transition(patch));
}

void revert(const char *patch)
{
	char path[128];

	snprintf(path, sizeof(path), "/sys/kernel/livepatch/%s/enabled", patch);
	write_file(path, "0");
}

/* Return the contents of /proc/@pid/@name. */
char *read_proc(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return read_file(path);
}

/*
 * Start a process that calls @action, and wait until that process is in uninterruptible sleep with
 * @function in its /proc/PID/stack.  Returns its pid.
 */
pid_t start_sleeper(void (*action)(void), const char *function)
{
	pid_t pid = must_fork();

	if (!pid) {
		action();
		_exit(0);
	}
	must(eventually(PATIENCE, contains(read_proc(pid, "stat"), ") D ") &&
			contains(read_proc(pid, "stack"), function)));
	return pid;
}

/*
 * An action for start_sleeper(): sleep until target("wake") in jf_target's jft_outer(), a function
 * that the tests' live patches can replace.
 */
void sleep_in_outer(void)
{
	target("sleep");
}
