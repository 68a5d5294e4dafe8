// SPDX-License-Identifier: GPL-2.0
/* Child processes, and the caller's user and CPU.  Each function ends the test if it fails. */
#include <sched.h>
#include <sys/wait.h>

#include "processes.h"

/* Change the caller's user and group ids to @user permanently, which drops all capabilities. */
void become(uid_t user)
{
	must(!setresgid(user, user, user) && !setresuid(user, user, user));
}

void run_on_cpu(unsigned int cpu)
{
	cpu_set_t one = {};

	CPU_SET(cpu, &one);
	must(!sched_setaffinity(0, sizeof(one), &one));
}

pid_t must_fork(void)
{
	pid_t pid = fork();

	must(pid >= 0);
	return pid;
}

/* Wait for the child @pid, and end the test unless the child exits with status 0. */
void reap(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0) == pid && !status);
}
