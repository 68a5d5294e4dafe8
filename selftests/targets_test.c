// SPDX-License-Identifier: GPL-2.0
/*
 * "jitframe list" shows what each BPF program is attached to: a network device, a tc qdisc, a
 * cgroup or a list of functions.  For a classic filter, it shows the installing process's cgroup.
 */
#include <fcntl.h>
#include <linux/if_link.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/hooks.h"
#include "lib/programs.h"

#define TAG		"bpf_prog_[0-9a-f]{16}_"
#define LOOPBACK	1

CASE(devices_are_targets)
{
	struct programs plain = load_programs("progs");
	int link = bpf_link_create(program_fd(&plain, "calls"), LOOPBACK, BPF_TCX_EGRESS, NULL);

	load("jitframe", "");
	/* Attach the XDP program through netlink, as "ip link" does, so that it has no BPF link. */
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

/*
 * Add @qdisc to the loopback device, attach @program as a filter at @point, run "jitframe list",
 * and delete @qdisc again.  The list is left in the variable output.
 */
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

/* The name has a space and a comma, which must not split the cell that shows it. */
#define CGROUP_ROOT	"/tmp/jitframe-cgroups"
#define CGROUP		CGROUP_ROOT "/web shop,1.service"
#define CGROUP_CELL	"/web\\\\040shop\\\\0541.service"

static void make_cgroup(void)
{
	must(!mkdir(CGROUP_ROOT, 0700) && !mount("none", CGROUP_ROOT, "cgroup2", 0, NULL));
	must(!mkdir(CGROUP, 0700));
}

static void remove_cgroup(void)
{
	must(!rmdir(CGROUP) && !umount2(CGROUP_ROOT, MNT_DETACH) && !rmdir(CGROUP_ROOT));
}

CASE(cgroups_are_targets)
{
	const struct bpf_insn allow[] = {
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 1), INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	int program, cgroup;
	struct stat made;

	if (!symbol_address("cgroup_bpf_prog_attach"))
		SKIP(return, "the kernel has no BPF for cgroups");
	load("jitframe", "");
	program = bpf_prog_load(BPF_PROG_TYPE_CGROUP_SKB, "allows", "GPL", allow, 2, NULL);
	make_cgroup();
	cgroup = open(CGROUP, O_RDONLY);
	must(!fstat(cgroup, &made));
	EXPECT_EQ(bpf_prog_attach(program, cgroup, BPF_CGROUP_INET_EGRESS, 0), 0);
	EXPECT_EQ(jitframe("list name allows"), 0);
	EXPECT_TRUE(printed(" cgroup_skb +" TAG "allows cgroup:%lu +- +- - +" CGROUP_CELL "$",
			    made.st_ino));
	bpf_prog_detach(cgroup, BPF_CGROUP_INET_EGRESS);
	remove_cgroup();
}

/* As with a daemon that forks, the filter outlives the process that installed it. */
CASE_OF(unhardened, a_filter_has_the_cgroup_in_which_it_was_installed)
{
	int socket_fd = socket(AF_UNIX, SOCK_DGRAM, 0);
	pid_t installer;

	if (!symbol_address("cgroup_mkdir"))
		SKIP(return, "the kernel has no cgroups");
	load("jitframe", "");
	make_cgroup();
	installer = fork();
	if (!installer) {
		write_file(CGROUP "/cgroup.procs", "0");
		_exit(attach_classic_filter(socket_fd));
	}
	must(waitpid(installer, NULL, 0) == installer);

	EXPECT_EQ(jitframe("list pid %d", installer), 0);
	EXPECT_TRUE(printed(" COMM +CGROUP$"));
	EXPECT_TRUE(printed(" socket .* %d targets_test " CGROUP_CELL "$", installer));
	EXPECT_EQ(jitframe("export /tmp/cgroups.elf"), 0);
	remove_cgroup();
	EXPECT_EQ(jitframe("--json list pid %d", installer), 0);
	EXPECT_TRUE(printed("\"cgroups\": ?\\[\\]"));
	EXPECT_EQ(jitframe("--json --from /tmp/cgroups.elf list pid %d", installer), 0);
	EXPECT_TRUE(printed("\"cgroups\": ?\\[\"/web shop,1.service\"\\]"));
	unlink("/tmp/cgroups.elf");
}

CASE(an_fprobe_link_has_its_functions)
{
	/* Before Linux 6.6, the kernel doesn't tell which functions a link traces. */
	const bool told = symbol_address("bpf_kprobe_multi_link_fill_link_info");

	load("jitframe", "");
	load("jf_hooked", "");
	if (why_no_hook(HOOK_MULTI))
		SKIP(return, "%s", why_no_hook(HOOK_MULTI));
	add_hook(HOOK_MULTI, HOOKED_FUNCTIONS " ksys_setsid ksys_sync");
	EXPECT_EQ(jitframe("list name on_exit"), 0);
	EXPECT_TRUE(printed(" link:[0-9]+%s$", told ? "( +-){4} +([a-z_]+,){4}\\+2" : ""));
	EXPECT_EQ(jitframe("--json list name on_exit"), 0);
	EXPECT_EQ(printed("\"functions\".*\"jfh_inner\"") && printed("\"ksys_sync\""), told);
	remove_hooks();
}

TEST_HARNESS_MAIN
