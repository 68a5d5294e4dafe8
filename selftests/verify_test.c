// SPDX-License-Identifier: GPL-2.0
/*
 * "jitframe verify" makes each kind of generated code and checks the stacks through it.  It must
 * pass on a healthy system, fail when jitframe misses code, and clean up after itself.
 */
#include <signal.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/faults.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"

#define VERIFY_INSTANCE	TRACEFS "instances/jitframe-verify"
/* The kernel function to which "jitframe verify" attaches its tracers and kprobes. */
#define VERIFY_TARGET	"thread_group_cputime_adjusted"

#ifdef __x86_64__
#define NEVER_STEPPED	"false"
#else
#define NEVER_STEPPED	".kind == \"kprobe-slot\""
#endif

static const char *const kinds[] = {
	"bpf-prog", "bpf-classic", "bpf-trampoline", "bpf-struct-ops",
#ifdef __x86_64__
	"ftrace-trampoline", "kprobe-buffer", "kprobe-slot",
#endif
};

static bool verify_left_nothing(unsigned int regions)
{
	char *kprobes = read_file(DEBUGFS "kprobes/list");
	struct regions now = read_regions();

	free_regions(now);
	return access(VERIFY_INSTANCE, F_OK) && !contains(kprobes, VERIFY_TARGET) &&
	       !contains(read_file(TRACEFS "enabled_functions"), VERIFY_TARGET) &&
	       now.count <= regions;
}

CASE_OF(unhardened, verify_proves_each_kind)
{
	unsigned int regions, i;

	EXPECT_EQ(jitframe("verify"), 4);
	load("jitframe", "");
	shell("./workload xdp -- true");
	regions = read_regions().count;
	EXPECT_EQ(jitframe("verify"), 0);
	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		EXPECT_TRUE(printed("^proven +%s +stack correct at [0-9]+ instructions?; %s",
				    kinds[i], "regions were added and removed"));
#ifdef __x86_64__
	EXPECT_TRUE(printed("^proven +bpf-dispatcher "));
#else
	EXPECT_TRUE(printed("^proven +kprobe-slot +stack correct in the load-time self-test"));
#endif
	EXPECT_EQ(count_of(output, "\n"), ARRAY_SIZE(kinds) + 1);
	EXPECT_TRUE(verify_left_nothing(regions));
	EXPECT_EQ(count_faults_noticed(), 0);

	unload("jitframe");
	load("jitframe", "hook=ftrace cautious=1");
	jitframe("verify --json | jq -c '[.proven, (.kinds[] | select(%s | not))]'",
		 "(.result == \"proven\" and (.instructions > 0 or " NEVER_STEPPED "))");
	EXPECT_TRUE(printed("^\\[true\\]$"));
}

/*
 * The module's timestamps are those of the initial time namespace, whose clock is far behind the
 * clock that the command sees here.
 */
CASE_OF(unhardened, verify_proves_each_kind_in_a_time_namespace)
{
	unsigned int i;

	load("jitframe", "");
	EXPECT_EQ(shell("unshare --time --monotonic 100000 --fork ./jitframe verify"), 0);
	for (i = 0; i < ARRAY_SIZE(kinds); i++)
		EXPECT_TRUE(printed("^proven +%s ", kinds[i]));
}

CASE_OF(unhardened, verify_fails_where_a_stack_is_wrong_or_a_region_is_missing)
{
	load("jitframe", "");
	detach_from_sites("%s perf_event_bpf_event", finalizing_site());
	EXPECT_EQ(jitframe("verify"), 1);
	EXPECT_TRUE(printed("^failed +bpf-prog +the module registered no bpf-prog region"));
	EXPECT_TRUE(printed("^failed +bpf-trampoline +the stack is wrong at bpf_trampoline_"));
	EXPECT_TRUE(printed("^proven +bpf-classic "));
}

/*
 * Each of verify's runs has a struct_ops trampoline of its own.  Another process keeps loading
 * programs, which take the place of the last trampoline, so the next is at a new address.
 */
CASE_OF(unhardened, verify_follows_a_struct_ops_trampoline_that_moves)
{
	pid_t pid;

	load("jitframe", "");
	pid = must_fork();
	while (!pid)
		must(!close(load_long_program(100)));
	jitframe("verify");
	must(!kill(pid, SIGKILL) && waitpid(pid, NULL, 0) == pid);
	EXPECT_TRUE(printed("^proven +bpf-struct-ops "));
}

/*
 * Start "jitframe verify", and send it @signal as soon as the file @path contains @sign, or as soon
 * as @path exists if @sign is NULL.  The command must die of that signal.
 */
static void interrupt_verify_when(const char *path, const char *sign, int signal)
{
	pid_t pid = must_fork();
	int status;

	if (!pid) {
		must(freopen("/dev/null", "w", stdout));
		execl("./jitframe", "jitframe", "verify", NULL);
	}
	while (sign ? !contains(read_file(path), sign) : access(path, F_OK))
		must(!waitpid(pid, NULL, WNOHANG));
	must(!kill(pid, signal) && waitpid(pid, &status, 0) == pid);
	must(WIFSIGNALED(status) && WTERMSIG(status) == signal);
}

CASE_OF(unhardened, verify_leaves_nothing_when_interrupted)
{
	unsigned int regions;

	load("jitframe", "");
	regions = read_regions().count;
#ifdef __x86_64__
	interrupt_verify_when(VERIFY_INSTANCE, NULL, SIGINT);
	EXPECT_NE(access(VERIFY_INSTANCE, F_OK), 0);
	EXPECT_TRUE(eventually(PATIENCE, verify_left_nothing(regions)));
#endif
	interrupt_verify_when(DEBUGFS "kprobes/list", VERIFY_TARGET, SIGINT);
	EXPECT_TRUE(eventually(PATIENCE, verify_left_nothing(regions)));
}

TEST_HARNESS_MAIN
