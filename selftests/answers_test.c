// SPDX-License-Identifier: GPL-2.0
/* What people ask the command: of code that has gone, and of whose code it is. */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/if_link.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/workloads.h"

#define TAG		"bpf_prog_[0-9a-f]{16}_"
#define LOOPBACK	1

/* The kernel gives calls()'s first instruction to the line of its name. */
#define FIRST_LINE	"progs.bpf.c:17"

static struct region load_and_free(void)
{
	struct programs plain = load_programs("progs");
	struct region region = region_of(program_fd(&plain, "calls"));
	char died[64];

	close_programs(&plain);
	snprintf(died, sizeof(died), "%" PRIx64 "-%" PRIx64, region.start, region.end);
	must(eventually(PATIENCE, !contains(read_file(REGIONS), died)));
	return region;
}

CASE_OF(unhardened, lines_outlive_their_program)
{
	struct programs plain = load_programs("progs");
	char *while_alive;
	struct region region;

	load("jitframe", "");
	region = region_of(program_fd(&plain, "calls"));
	shell("for i in $(seq 0 %" PRIu64 "); do echo ' %s'+$i; done >/tmp/frames",
	      region.end - region.start - 1, region.name);
	shell("./jitframe resolve </tmp/frames | grep -o 'c:[0-9]*'");
	while_alive = output;
	ASSERT_TRUE(printed("c:19\n(.*\n)*c:23"));

	close_programs(&plain);
	ASSERT_TRUE(eventually(PATIENCE, contains(read_file(HISTORY), region.name)));
	shell("./jitframe resolve </tmp/frames | grep -o 'c:[0-9]*'");
	EXPECT_STREQ(output, while_alive);
	EXPECT_EQ(jitframe("history name calls"), 0);
	EXPECT_TRUE(printed("^%" PRIx64 " .* [1-9][0-9]* %s +-$", region.start, region.name));

	ASSERT_EQ(jitframe("export /tmp/freed.elf"), 0);
	swap_number(HARDEN, 1);
	EXPECT_FALSE(has_an_address(read_file(LINES)));
	unload("jitframe");
	shell("./jitframe --from /tmp/freed.elf resolve </tmp/frames | grep -o 'c:[0-9]*'");
	EXPECT_STREQ(output, while_alive);
	shell("rm /tmp/frames /tmp/freed.elf");
}

CASE_OF(unhardened, kept_lines_are_bounded)
{
	struct region first, last;
	double first_lived;
	int i;

	EXPECT_EQ(try_load("jitframe", "lines=99999999"), -EINVAL);
	load("jitframe", "lines=4");
	first = load_and_free();
	first_lived = first.born + 1e-6;
	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, first_lived, first.start), 0);
	EXPECT_TRUE(printed(FIRST_LINE "; freed at"));

	for (i = 0; i < 8; i++)
		last = load_and_free();
	EXPECT_LE(read_stat("lines_bytes"), 4096);
	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, first_lived, first.start), 0);
	EXPECT_TRUE(printed("no line: none was kept"));
	EXPECT_EQ(jitframe("resolve %" PRIx64, last.start), 0);
	EXPECT_TRUE(printed(FIRST_LINE "; freed at"));
}

CASE_OF(unhardened, a_schedulers_error_gets_its_line)
{
	pid_t pid;

	if (!symbol_address("scx_bpf_error_bstr"))
		SKIP(return, "the kernel has no sched_ext");
	load("jitframe", "");
	log_mark();
	pid = must_fork();
	if (!pid) {
		struct programs loaded = load_programs("scheduler");
		struct bpf_map *map = bpf_object__find_map_by_name(loaded.object, "scheduler");

		bpf_map__attach_struct_ops(map);
		_exit(!eventually(PATIENCE, contains(log_since_mark(), "_gives_up+")));
	}
	reap(pid);
	ASSERT_TRUE(eventually(PATIENCE, contains(read_file(HISTORY), "_gives_up")));
	EXPECT_EQ(shell("dmesg | ./jitframe resolve | grep -a _gives_up"), 0);
	EXPECT_TRUE(printed(TAG "gives_up\\+[0-9a-fx/]+ \\(.*scheduler.bpf.c:20, freed at "));
}

CASE_OF(unhardened, a_symbol_gets_its_line_from_any_number_of_copies)
{
	struct programs copy;
	int i;

	load("jitframe", "");
	for (i = 0; i < 17; i++)
		copy = load_programs("progs");
	shell("echo %s+0 | ./jitframe resolve", region_of(program_fd(&copy, "calls")).name);
	EXPECT_TRUE(printed("_calls\\+0 \\(.*" FIRST_LINE "\\)$"));
	EXPECT_EQ(jitframe("resolve calls+0"), 0);
	EXPECT_TRUE(printed(FIRST_LINE "; one of 17 copies$"));
}

/* With @listed at 0, the filter is a socket's. */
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

CASE(a_log_passes_while_addresses_are_hidden)
{
	static const char line[] = "echo '[<ffffffffc0000000>] the log' | ./jitframe resolve";

	EXPECT_EQ(shell(line), 4);
	EXPECT_TRUE(printed("isn't loaded.*\n.* the log$"));
	load("jitframe", "");
	swap_number(HARDEN, 2);
	load_long_program(10);
	EXPECT_EQ(shell(line), 3);
	EXPECT_TRUE(printed("net.core.bpf_jit_harden=0'\n\\[<ffffffffc0000000>] the log$"));
}

CASE_OF(unhardened, a_time_that_is_yet_to_come_gets_no_answer)
{
	struct region region;

	load("jitframe", "");
	region = region_of(load_long_program(10));
	shell("echo '[%.6f] at %" PRIx64 "' | ./jitframe resolve", now() + 1000, region.start);
	EXPECT_TRUE(printed("%" PRIx64 " \\(unsure: .* another boot\\?\\)$", region.start));
}

#define IN_TIME_NAMESPACE	"unshare --time --monotonic 100000 --boottime 100000 --fork "

CASE_OF(unhardened, a_time_namespace_changes_no_answer)
{
	struct region region;

	load("jitframe", "");
	region = region_of(load_long_program(10));
	shell("echo '[%.6f] at %" PRIx64 "' | " IN_TIME_NAMESPACE "./jitframe resolve",
	      now() + 1000, region.start);
	EXPECT_TRUE(printed("%" PRIx64 " \\(unsure: .* another boot\\?\\)$", region.start));

	ASSERT_EQ(shell(IN_TIME_NAMESPACE "./jitframe export /tmp/shifted.elf"), 0);
	jitframe("--from /tmp/shifted.elf resolve --at %.6f %" PRIx64, now() + 1000, region.start);
	EXPECT_TRUE(printed("that time is after the export"));
	unlink("/tmp/shifted.elf");
}

CASE(devices_are_targets)
{
	struct programs plain = load_programs("progs");
	int link = bpf_link_create(program_fd(&plain, "calls"), LOOPBACK, BPF_TCX_EGRESS, NULL);

	load("jitframe", "");
	/* As ip-link does it, with no BPF link. */
	ASSERT_EQ(bpf_xdp_attach(LOOPBACK, program_fd(&plain, "xdp_attached"), XDP_FLAGS_SKB_MODE,
				 NULL), 0);
	EXPECT_EQ(jitframe("list"), 0);
	EXPECT_EQ(bpf_xdp_detach(LOOPBACK, XDP_FLAGS_SKB_MODE, NULL), 0);
	EXPECT_TRUE(printed("_xdp_attached +xdp:lo$"));
	EXPECT_TRUE(printed("_xdp_other +-$"));
	EXPECT_EQ(link >= 0, !!symbol_address("tcx_link_attach"));
	EXPECT_TRUE(printed("_calls +%s$", link >= 0 ? "tc:lo:egress" : "-"));
}

CASE(tc_filters_are_targets)
{
	struct bpf_tc_hook hook = { sizeof(hook), LOOPBACK, BPF_TC_INGRESS };
	struct programs plain = load_programs("progs");
	struct bpf_tc_opts filter = { sizeof(filter), program_fd(&plain, "loops") };

	if (shell("modprobe -a sch_ingress cls_bpf"))
		SKIP(return, "the kernel's modules for tc aren't there");
	load("jitframe", "");
	ASSERT_EQ(bpf_tc_hook_create(&hook) ?: bpf_tc_attach(&hook, &filter), 0);
	EXPECT_EQ(jitframe("list"), 0);
	hook.attach_point |= BPF_TC_EGRESS;
	EXPECT_EQ(bpf_tc_hook_destroy(&hook), 0);
	EXPECT_TRUE(printed("_loops +tc:lo:ingress$"));
}

/* Add @qdisc to the loopback device, put a filter there, and run "jitframe list". */
static void list_with_filter(const char *qdisc, enum bpf_tc_attach_point point, int program)
{
	struct bpf_tc_hook hook = { sizeof(hook), LOOPBACK, point };
	struct bpf_tc_opts filter = { sizeof(filter), program };
	char *listed;

	hook.parent = point == BPF_TC_CUSTOM ? BPF_TC_PARENT(1, 0) : 0;
	must(!shell("tc qdisc add dev lo %s", qdisc) && !bpf_tc_attach(&hook, &filter));
	must(!jitframe("list"));
	listed = output;
	must(!shell("tc qdisc del dev lo %s", qdisc));
	output = listed;
}

CASE(tc_filters_have_only_the_target_of_their_qdisc)
{
	struct programs plain = load_programs("progs");
	int program = program_fd(&plain, "loops");

	if (shell("modprobe -a sch_ingress sch_prio cls_bpf"))
		SKIP(return, "the kernel's modules for tc aren't there");
	load("jitframe", "");
	list_with_filter("ingress", BPF_TC_INGRESS, program);
	EXPECT_TRUE(printed("_loops +tc:lo:ingress$"));
	list_with_filter("clsact", BPF_TC_EGRESS, program);
	EXPECT_TRUE(printed("_loops +tc:lo:egress$"));
	list_with_filter("root handle 1: prio", BPF_TC_CUSTOM, program);
	EXPECT_TRUE(printed("_loops +tc:lo:root$"));
}

CASE(cgroups_are_targets)
{
	const struct bpf_insn allow[] = {
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 1), INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	char root[] = "/tmp/cgroup.XXXXXX";
	int program, cgroup;
	struct stat made;

	if (!symbol_address("cgroup_bpf_prog_attach"))
		SKIP(return, "the kernel has no BPF for cgroups");
	load("jitframe", "");
	program = bpf_prog_load(BPF_PROG_TYPE_CGROUP_SKB, "allows", "GPL", allow, 2, NULL);
	must(mkdtemp(root) && !mount("none", root, "cgroup2", 0, NULL));
	must(!shell("mkdir %s/jitframe", root));
	cgroup = openat(open(root, O_PATH), "jitframe", O_RDONLY);
	must(!fstat(cgroup, &made));
	EXPECT_EQ(bpf_prog_attach(program, cgroup, BPF_CGROUP_INET_EGRESS, 0), 0);
	EXPECT_EQ(jitframe("list name allows"), 0);
	EXPECT_TRUE(printed(" cgroup_skb +" TAG "allows cgroup:%lu$", made.st_ino));
	bpf_prog_detach(cgroup, BPF_CGROUP_INET_EGRESS);
	EXPECT_EQ(shell("rmdir %s/jitframe && umount -l %s && rmdir %s", root, root, root), 0);
}

CASE(stats_counts_each_interval)
{
	load("jitframe", "");
	load_long_program(10);
	EXPECT_EQ(jitframe("stats 0.1 3"), 0);
	EXPECT_TRUE(printed("^ +FIXED +MISSED +BIRTHS +DEATHS +REGIONS MOST-MISSED$"));
	EXPECT_EQ(count_of(output, "\n"), 1 + 3);
	EXPECT_EQ(jitframe("stats"), 0);
	EXPECT_TRUE(printed("^code +%ld regions were added$", read_stat("births")));
	/* Nothing is born between these two. */
	EXPECT_EQ(jitframe("--json stats 0.1 2"), 0);
	EXPECT_TRUE(printed("\"births\":[1-9].*\n.*\"births\":0,"));
}

TEST_HARNESS_MAIN
