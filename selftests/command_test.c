// SPDX-License-Identifier: GPL-2.0
/*
 * The jitframe command on a running kernel: list, show, resolve, export and stats, and its error
 * messages.
 */
#include <inttypes.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/param.h>

#include "lib/api.h"
#include "lib/command.h"
#include "lib/harness.h"
#include "lib/regions.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define TAG	"bpf_prog_[0-9a-f]{16}_"
#define NO_BTF	"no line: the program was loaded without BTF"

CASE_OF(unhardened, list_joins_programs_and_targets)
{
	struct programs fexit = attach_program("tracing", "on_exit", PROBED, 0);
	struct programs plain = load_programs("progs");
	struct region region;

	attach_program("tracing", "on_entry", "replaceable", program_fd(&plain, "calls"));
	attach_program("tracing", "on_kprobe", PROBED_SYSCALL, 0);
	load("jitframe", "");
	region = region_of(program_fd(&fexit, "on_exit"));

	ASSERT_EQ(jitframe("list"), 0);
	EXPECT_TRUE(printed("^%" PRIx64 " +%" PRIu64 " bpf-prog +exact +%u tracing +%s +%s$",
			    region.start, region.end - region.start, region.id, region.name,
			    PROBED));
	EXPECT_TRUE(printed(" bpf-trampoline +exact .* bpf_trampoline_[0-9_]+ +%s$", PROBED));
	EXPECT_TRUE(printed(" kprobe +" TAG "on_kprobe +kprobe:" PROBED_SYSCALL "$"));
	EXPECT_TRUE(printed(" tracing +" TAG "on_entry +prog:%u:replaceable$",
			    region_of(program_fd(&plain, "calls")).id));
	EXPECT_TRUE(printed(" sched_cls +" TAG "divide +-$"));

	ASSERT_EQ(jitframe("--json list"), 0);
	EXPECT_TRUE(printed("\"id\":%u,\"type\":\"tracing\",\"target\":\"%s\"", region.id, PROBED));
}

CASE_OF(unhardened, show_has_rows_and_source_lines)
{
	struct programs plain = load_programs("progs");
	struct region region;

	load("jitframe", "");
	region = region_of(program_fd(&plain, "calls"));
	ASSERT_EQ(jitframe("show calls"), 0);
	EXPECT_TRUE(printed("^  \\+0x0000  " LEAF_SHOWN "$"));
	EXPECT_TRUE(printed(BODY_SHOWN "$"));
	EXPECT_TRUE(printed("progs.bpf.c:19: __u64 before = bpf_ktime_get_ns\\(\\);$"));

	EXPECT_EQ(jitframe("show 0x%" PRIX64, region.end - 1), 0);
	EXPECT_TRUE(printed(" %s -$", region.name));
	EXPECT_EQ(jitframe("show no_such_program"), 1);
	EXPECT_TRUE(printed("no region has the name or the address 'no_such_program'"));
}

CASE_OF(unhardened, resolve_gives_the_line_in_a_real_trace)
{
	struct programs sleepable = attach_program("tracing", "may_sleep", NULL, 0);

	load("jitframe", "");
	load("jf_target", "");
	target("ftrace bpf_copy_from_user");
	target("catch");
	workload_named("sleepable")->run(NULL);

	/*
	 * On x86, the helper call's return address is the first byte of the next source line.
	 * resolve must still give the line of the call.
	 */
	ASSERT_EQ(jitframe("resolve </dev/jf_target"), 0);
	EXPECT_TRUE(printed("^" TAG "may_sleep\\+0x[0-9a-f/x]+ \\(.*tracing.bpf.c:46\\)$"));
	EXPECT_TRUE(printed("^bpf_trampoline_[^ ]+ \\(for bpf_lsm_task_prctl\\)$"));
	EXPECT_EQ(count_of(output, " ("), 2);
	close_programs(&sleepable);
}

CASE(exports_of_each_cpu_open)
{
	EXPECT_EQ(jitframe("--from export-v1.elf show ffffffffc016d93e"), 0);
	EXPECT_TRUE(printed("return address at rbp\\+8, rbp saved at rbp\\+0"));
	EXPECT_EQ(jitframe("--from export-v2.elf show ffff80008014e2c0"), 0);
	EXPECT_TRUE(printed("return address in x30, the traced function's in x9"));
}

CASE_OF(unhardened, resolve_stops_at_a_regions_end)
{
	int program = load_long_program(10);
	struct region region;

	load("jitframe", "");
	region = region_of(program);
	EXPECT_EQ(jitframe("resolve %" PRIx64, region.end - 1), 0);
	EXPECT_TRUE(printed("^%" PRIx64 " %s\\+0x%" PRIx64 "; " NO_BTF, region.end - 1,
			    region.name, region.end - 1 - region.start));
	EXPECT_EQ(jitframe("resolve %" PRIx64 " %" PRIx64, region.end, region.start - 1), 1);
	EXPECT_TRUE(printed("^%" PRIx64 " unknown\n%" PRIx64 " unknown$", region.end,
			    region.start - 1));
}

CASE_OF(unhardened, resolve_settles_a_reused_address_by_time)
{
	struct region freed;
	struct reuse reuse;
	uint64_t address;
	int program;

	load("jitframe", "");
	program = load_long_program(201);
	freed = region_of(program);
	free_program(program);
	address = freed.start + (freed.end - freed.start) / 2;
	EXPECT_EQ(jitframe("resolve %" PRIx64, address), 0);
	EXPECT_TRUE(printed(" %s\\+0x[0-9a-f]+; freed at [0-9.]+;", freed.name));

	reuse = reuse_an_address(200, 199);
	address = MAX(reuse.old.start, reuse.new.start);
	address += (MIN(reuse.old.end, reuse.new.end) - address) / 2;
	ASSERT_STRNE(reuse.old.name, reuse.new.name);

	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, reuse.while_old, address), 0);
	EXPECT_TRUE(printed(" %s\\+0x%" PRIx64 "; freed at", reuse.old.name,
			    address - reuse.old.start));
	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, reuse.between, address), 1);
	EXPECT_TRUE(printed(" unknown$"));
	EXPECT_EQ(jitframe("resolve %" PRIx64, address), 0);
	EXPECT_TRUE(printed(" %s\\+0x%" PRIx64 "; %s was here until [0-9.]+", reuse.new.name,
			    address - reuse.new.start, reuse.old.name));
}

CASE_OF(unhardened, resolve_tells_replaced_code_from_its_successor)
{
	struct jfa_call call;
	double before;

	open_api();
	call = valid(0);
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	/*
	 * An update changes only the rows.  The code is the same, so it must not enter the history.
	 */
	ASSERT_EQ(api(JFA_UPDATE, &call), 0);
	EXPECT_FALSE(contains(read_file(HISTORY), "test_code"));

	before = now();
	call.flags = REPLACE;
	snprintf(call.name, sizeof(call.name), "successor");
	ASSERT_EQ(api(JFA_REGISTER, &call), 0);
	EXPECT_EQ(jitframe("resolve --at %.9f %" PRIx64, before, arena), 0);
	EXPECT_TRUE(printed(" test_code\\+0x0; freed at"));
	EXPECT_EQ(jitframe("resolve --at %.9f %" PRIx64, now(), arena), 0);
	EXPECT_TRUE(printed(" successor\\+0x0$"));
	EXPECT_EQ(api(JFA_UNREGISTER, &call), 0);
}

CASE_OF(unhardened, history_is_bounded_and_says_so)
{
	struct region oldest;
	double sampled;
	int program, i;

	load("jitframe", "history=2");
	program = load_long_program(100);
	oldest = region_of(program);
	sampled = now();
	free_program(program);
	EXPECT_TRUE(contains(read_file(HISTORY), oldest.name));
	for (i = 0; i < 2; i++)
		free_program(load_long_program(2));

	EXPECT_EQ(count_of(read_file(HISTORY), "\n"), 1 + 2);
	EXPECT_GE(read_stat("history_lost"), 1);
	EXPECT_EQ(jitframe("resolve --at %.6f %" PRIx64, sampled, oldest.start), 1);
	EXPECT_TRUE(printed("unknown; the history doesn't reach back to that time$"));
}

CASE_OF(unhardened, resolve_follows_births_while_it_filters)
{
	char path[] = "/tmp/resolved.XXXXXX";
	int file = mkstemp(path);
	struct region region;
	char line[64];
	FILE *pipe;

	load("jitframe", "");
	snprintf(line, sizeof(line), "./jitframe resolve >%s", path);
	pipe = popen(line, "w");
	ASSERT_TRUE(file >= 0 && pipe);
	fputs("ready\n", pipe);
	fflush(pipe);
	ASSERT_TRUE(eventually(PATIENCE, contains(read_file(path), "ready")));

	region = region_of(load_long_program(10));
	fprintf(pipe, "%" PRIx64 "\n", region.start);
	EXPECT_EQ(pclose(pipe), 0);
	EXPECT_TRUE(contains(read_file(path), region.name));
	unlink(path);
}

CASE_OF(unhardened, export_agrees_with_layouts_and_outlives_the_module)
{
	const char *const names[] = {
		"fexit_on_program", "tail_calls", "socket_filter", "struct_ops", PROBE_WORKLOAD,
	};
	struct running running[ARRAY_SIZE(names)];
	char dir[] = "/tmp/export.XXXXXX", *live;
	struct region region;
	unsigned int i;

	ASSERT_NE(mkdtemp(dir), NULL);
	load("jitframe", "");
	load("jitframe_sample", "");
	for (i = 0; i < ARRAY_SIZE(names); i++)
		start_workload(workload_named(names[i]), &running[i]);
	region = region_of(program_fd(&running[0].first, "calls"));
	ASSERT_EQ(jitframe("resolve %" PRIx64, region.end - 1), 0);
	ASSERT_TRUE(printed("progs.bpf.c:[0-9]+"));
	live = output;

	ASSERT_EQ(jitframe("export %s/elf", dir), 0);
	EXPECT_EQ(shell("./frames_agree.sh %s/elf " LAYOUTS, dir), 0);
	EXPECT_TRUE(printed("^[0-9]{3,} rows agree$"));

	for (i = 0; i < ARRAY_SIZE(names); i++)
		stop_workload(workload_named(names[i]), &running[i]);
	unload("jitframe_sample");
	unload("jitframe");
	EXPECT_EQ(jitframe("resolve --from %s/elf %" PRIx64, dir, region.end - 1), 0);
	EXPECT_STREQ(output, live);
	shell("rm -r %s", dir);
}

CASE_OF(unhardened, errors_name_the_cause_and_the_cure)
{
	EXPECT_EQ(jitframe("list"), 4);
	EXPECT_TRUE(printed("the module isn't loaded: run 'modprobe jitframe'"));
	load("jitframe", "");

	/*
	 * Run the command through a file descriptor: other users may not be able to reach its path.
	 */
	EXPECT_EQ(shell("setpriv --reuid=65534 /proc/self/fd/9 list 9<jitframe"), 3);
	EXPECT_TRUE(printed("only root can read .*: run this with sudo"));

	write_file(HARDEN, "2");
	load_long_program(10);
	EXPECT_EQ(jitframe("resolve ffffffffc0000000"), 3);
	EXPECT_TRUE(printed("addresses are hidden: run 'sysctl net.core.bpf_jit_harden=0'"));

	write_file(KPTR_RESTRICT, "2");
	EXPECT_EQ(jitframe("resolve ffffffffc0000000"), 3);
	EXPECT_TRUE(printed("addresses are hidden: run 'sysctl kernel.kptr_restrict=1'"));
	EXPECT_EQ(jitframe("list"), 0);
	EXPECT_TRUE(printed("addresses are hidden"));
	EXPECT_FALSE(has_an_address(output));

	ASSERT_EQ(unshare(CLONE_NEWNS), 0);
	ASSERT_EQ(mount(NULL, "/sys", NULL, MS_REC | MS_PRIVATE, NULL), 0);
	ASSERT_EQ(umount2(DEBUGFS, MNT_DETACH), 0);
	EXPECT_EQ(jitframe("list"), 3);
	EXPECT_TRUE(printed("debugfs isn't mounted: run 'mount -t debugfs"));
}

/* Imitate an older module, by mounting over jitframe's directory a copy that has no stacks file. */
CASE(an_older_module_must_be_reloaded)
{
	const char *const commands[] = {
		"list", "history", "stats", "doctor", "verify", "export /dev/null/file",
	};
	unsigned int i;

	load("jitframe", "");
	ASSERT_EQ(unshare(CLONE_NEWNS), 0);
	ASSERT_EQ(mount(NULL, "/sys", NULL, MS_REC | MS_PRIVATE, NULL), 0);
	ASSERT_EQ(shell("cd " DEBUGFS "jitframe && mount -t tmpfs older $PWD && %s",
			"cp regions layouts history lines blockers disputes features stats $PWD"),
		  0);
	for (i = 0; i < ARRAY_SIZE(commands); i++) {
		EXPECT_EQ(jitframe("%s", commands[i]), 3);
		EXPECT_TRUE(printed("the loaded module is older than this command: reload it"));
	}
	/* When resolve filters standard input, it must copy the input through despite the error. */
	EXPECT_EQ(shell("echo a log | ./jitframe resolve"), 3);
	EXPECT_TRUE(printed("reload it .*\na log$"));
	EXPECT_EQ(umount(DEBUGFS "jitframe"), 0);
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

CASE(stats_counts_each_interval)
{
	load("jitframe", "");
	load_long_program(10);
	EXPECT_EQ(jitframe("stats 0.1 3"), 0);
	EXPECT_TRUE(printed("^ +FIXED +MISSED +BIRTHS +DEATHS +REGIONS MOST-MISSED$"));
	EXPECT_EQ(count_of(output, "\n"), 1 + 3);
	EXPECT_EQ(jitframe("stats"), 0);
	EXPECT_TRUE(printed("^code +%ld regions were added$", read_stat("births")));
	/* The first interval counts from module init.  No code is created during the second. */
	EXPECT_EQ(jitframe("--json stats 0.1 2"), 0);
	EXPECT_TRUE(printed("\"births\":[1-9].*\n.*\"births\":0,"));
	EXPECT_TRUE(printed("^\\{\"hook_live\":true,\"features_off\":\\[],"));
}

TEST_HARNESS_MAIN
