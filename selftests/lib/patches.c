// SPDX-License-Identifier: GPL-2.0
#include <glob.h>

#include "patches.h"

/* The kernel tries again every second. */
#define SEVERAL_TRIES	2.5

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

bool transition_ends(const char *patch)
{
	if (eventually(PATIENCE, !in_transition(patch)))
		return true;
	show_blockers(patch);
	return false;
}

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

char *read_proc(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return read_file(path);
}

/* Start a process that does @action, and wait until it sleeps with @function on its stack. */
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

/* An action for that, in a function that can be patched. */
void sleep_in_outer(void)
{
	target("sleep");
}
