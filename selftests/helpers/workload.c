// SPDX-License-Identifier: GPL-2.0
/*
 * workload [-i INPUT] NAME... -- COMMAND...
 *
 * Keep running the named workloads of lib/workloads.h while COMMAND runs, and exit with COMMAND's
 * status.  The NAME "all" starts every workload that can be loaded beside the others.  INPUT is
 * stored in shared.input for the workloads' BPF programs.
 */
#include <sys/wait.h>

#include "lib/workloads.h"

#define MAX_WORKLOADS	64

static const struct workload *chosen[MAX_WORKLOADS];
static struct running running[MAX_WORKLOADS];
static unsigned int count;

static void choose(const char *name)
{
	const struct workload *workload;
	unsigned int i;

	must(count < MAX_WORKLOADS / 2);
	if (strcmp(name, "all")) {
		chosen[count++] = workload_named(name);
		return;
	}
	for (i = 0; (workload = workload_number(i)); i++)
		if (can_run(workload) && !(workload->flags & ALONE))
			chosen[count++] = workload;
}

int main(int argc, char **argv)
{
	bool repeat = true;
	long input = 0;
	unsigned int i;
	int status;
	pid_t pid;

	if (argc > 2 && !strcmp(argv[1], "-i")) {
		input = atol(argv[2]);
		argv += 2;
	}
	for (argv++; *argv && strcmp(*argv, "--"); argv++) {
		choose(*argv);
		repeat &= strcmp(*argv, "all") != 0;
	}
	if (!count || !*argv || !*++argv)
		give_up("usage: workload [-i INPUT] NAME... -- COMMAND...");

	for (i = 0; i < count; i++) {
		start_workload(chosen[i], &running[i]);
		if (input)
			set_input(&running[i].first, input);
	}
	pid = must_fork();
	if (!pid) {
		execvp(*argv, argv);
		give_up("can't run %s: %m", *argv);
	}
	/*
	 * With "all", only keep the workloads loaded: some would change each other's results if
	 * run.
	 */
	while (!waitpid(pid, &status, repeat ? WNOHANG : 0)) {
		for (i = 0; i < count; i++)
			chosen[i]->run(&running[i]);
		usleep(10000);
	}
	for (i = 0; i < count; i++)
		stop_workload(chosen[i], &running[i]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
