// SPDX-License-Identifier: GPL-2.0
/*
 * The jitframe command tells which process a seccomp filter, a socket filter or a BPF program
 * belongs to.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"

/*
 * Start a process called @name that installs a filter and then stops itself.  The filter is a
 * seccomp filter that lists @listed system calls, or a socket filter if @listed is 0.
 */
static pid_t start_service(const char *name, unsigned int listed)
{
	pid_t pid = must_fork();

	if (pid) {
		must(waitpid(pid, NULL, WUNTRACED) == pid);
		return pid;
	}
	must(!prctl(PR_SET_NAME, name) && !prctl(PR_SET_PDEATHSIG, SIGKILL));
	if (listed)
		install_seccomp_filter(listed);
	else
		open_filtered_socket();
	raise(SIGSTOP);
	_exit(0);
}

/*
 * Expect the command to show exactly one filter for the process @pid, called @name: a @use filter
 * of @length instructions.  @verb is "installed" if jitframe saw the filter being made, and "held"
 * if it found the filter during module init.
 */
static void expect_filter(struct __test_metadata *_metadata, pid_t pid, const char *use,
			  unsigned int length, const char *verb, const char *name)
{
	EXPECT_EQ(jitframe("list pid %d", pid), 0);
	EXPECT_EQ(count_of(output, "\n"), 2);
	ASSERT_TRUE(printed(" %s +bpf_classic_filter +- +%u +%d %s$", use, length, pid, name));
	EXPECT_EQ(jitframe("resolve %.16s", strchr(output, '\n') + 1), 0);
	EXPECT_TRUE(printed("bpf_classic_filter\\+0x0; %s filter of %u instructions %s by %s\\[%d]",
			    use, length, verb, name, pid));
}

CASE_OF(unhardened, each_filter_has_its_service)
{
	pid_t services[4];
	unsigned int i;

	services[0] = start_service("old-shop", 10);
	services[1] = start_service("old-dhcp", 0);
	load("jitframe", "");
	services[2] = start_service("new-shop", 20);
	services[3] = start_service("new-dhcp", 0);
	expect_filter(_metadata, services[0], "seccomp", 15, "held", "old-shop");
	expect_filter(_metadata, services[1], "socket", 3, "held", "old-dhcp");
	expect_filter(_metadata, services[2], "seccomp", 25, "installed", "new-shop");
	expect_filter(_metadata, services[3], "socket", 3, "installed", "new-dhcp");

	for (i = 0; i < ARRAY_SIZE(services); i++)
		must(!kill(services[i], SIGKILL) && waitpid(services[i], NULL, 0) > 0);
	ASSERT_TRUE(eventually(PATIENCE, count_of(read_file(HISTORY), "-shop ") == 2));
	EXPECT_EQ(jitframe("history pid %d", services[0]), 0);
	EXPECT_TRUE(printed(" bpf_classic_filter +seccomp +15 +%d old-shop$", services[0]));
}

CASE_OF(unhardened, a_pid_selects_the_programs_that_it_holds)
{
	struct programs plain = load_programs("progs");

	load("jitframe", "");
	EXPECT_EQ(jitframe("list pid %d name calls", getpid()), 0);
	EXPECT_TRUE(printed(" %u sched_cls ", region_of(program_fd(&plain, "calls")).id));
	EXPECT_EQ(jitframe("list pid 1 name calls"), 1);
}

TEST_HARNESS_MAIN
