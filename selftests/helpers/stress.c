// SPDX-License-Identifier: GPL-2.0
/*
 * stress SECONDS SEED HOOK [deaf]
 *
 * Everything at once: code of every kind is born and dies, stacks are sampled and checked,
 * another module and its kprobes come and go, debugfs is read, CPUs go off and on line, kprobes are
 * disarmed, and jitframe is loaded and unloaded: with hook=HOOK, or with each if HOOK is "any".
 * With "deaf" the module stops hearing of BPF's births and deaths, and the run should fail.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "lib/calls.h"
#include "lib/faults.h"
#include "lib/regions.h"
#include "lib/symbols.h"
#include "lib/tracers.h"
#include "lib/workloads.h"
#include "modules/sampler_uapi.h"

#define KMEMLEAK	DEBUGFS "kmemleak"
#define SAMPLER		"/sys/module/jf_sampler/parameters/"
#define SUBPROGRAMS	3
#define BPF_BIRTHS \
	"perf_event_bpf_event bpf_prog_fill_jited_linfo bpf_ksym_add arch_prepare_bpf_trampoline"

static bool stopping, detach_sites;
static const char *hook;
static int sampler;
static __thread unsigned int random_state;
static long births, deaths, loads, leaves_loads, refused, faults;

/* A kprobe that goes while all are disarmed may be left half there, and the kernel then warns. */
static pthread_mutex_t kprobes_armed = PTHREAD_MUTEX_INITIALIZER;

static unsigned int pick(unsigned int choices)
{
	return rand_r(&random_state) % choices;
}

static void pause_for_up_to(unsigned int milliseconds)
{
	usleep(1000 * pick(milliseconds));
}

static void add_function(struct jfs_run *run, const char *name)
{
	run->chain[run->length].start = symbol_address(name);
	run->chain[run->length++].end = symbol_end(name);
}

static void sample_getpgid(void)
{
	struct jfs_run run = { .nr = SYS_getpgid, .args = { getpid() }, .milliseconds = 200 };

	add_function(&run, "security_task_getpgid");
	if (symbol_address("do_getpgid"))
		add_function(&run, "do_getpgid");
	add_function(&run, PROBED_SYSCALL);
	must(!ioctl(sampler, JFS_RUN, &run));
}

/* Nested subprograms of random sizes, so that code at a reused address differs. */
static int load_chain(void)
{
	struct bpf_insn insns[SUBPROGRAMS * 64];
	unsigned int nr = 0, level, filler, call;

	for (level = 0; level < SUBPROGRAMS; level++) {
		insns[nr++] = INSN(BPF_ST | BPF_MEM | BPF_DW, 10, 0, -8 - 8 * pick(8), 0);
		for (filler = pick(40); filler; filler--)
			insns[nr++] = INSN(BPF_ALU64 | BPF_MOV | BPF_K, 6 + pick(4), 0, 0, filler);
		for (call = 3; call; call--) {
			if (level + 1 < SUBPROGRAMS)
				insns[nr++] = INSN(BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0,
						   call + 1);
			else
				insns[nr++] = INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_jiffies64);
		}
		insns[nr++] = INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0);
		insns[nr++] = INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
	}
	return bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, "chain", "GPL", insns, nr, NULL);
}

static void sample_chain(void)
{
	union bpf_attr attr;
	struct jfs_run run = {
		.nr = SYS_bpf,
		.args = { BPF_PROG_TEST_RUN, (uintptr_t)&attr, sizeof(attr) },
		.milliseconds = 100,
	};
	__u64 starts[SUBPROGRAMS];
	__u32 sizes[SUBPROGRAMS];
	struct bpf_prog_info info = {
		.nr_jited_ksyms = SUBPROGRAMS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = SUBPROGRAMS,
		.jited_func_lens = (uintptr_t)sizes,
	};
	int fd = load_chain(), level;

	must(fd > 0 && !bpf_prog_get_info_by_fd(fd, &info, &(__u32){ sizeof(info) }));
	for (level = SUBPROGRAMS; level--; run.length++) {
		run.chain[run.length].start = starts[level];
		run.chain[run.length].end = starts[level] + sizes[level];
	}
	add_function(&run, "bpf_test_run");
	prepare_test_run(&attr, fd);
	attr.test.repeat = 2000;
	must(!ioctl(sampler, JFS_RUN, &run));
	close(fd);
}

/* In a module whose kprobe keeps moving, and then during that module's unloading. */
static void sample_leaves(void)
{
	struct jfs_run run = {
		.nr = SYS_pwrite64,
		.milliseconds = 300,
		.length = NR_LEAVES,
		.begins_with_leaf = true,
	};
	struct span functions[NR_LEAVES];
	int fd, i;

	pthread_mutex_lock(&kprobes_armed);
	load("jf_leaves", "churn=1");
	find_leaves(functions);
	for (i = 0; i < NR_LEAVES; i++) {
		run.chain[i].start = functions[i].start;
		run.chain[i].end = functions[i].end;
	}
	fd = open(LEAVES, O_WRONLY);
	memcpy(run.args, (__u64[]){ fd, (uintptr_t)"200", 3 }, 3 * sizeof(__u64));
	must(!ioctl(sampler, JFS_RUN, &run));
	close(fd);

	run.nr = SYS_delete_module;
	run.args[0] = (uintptr_t)"jf_leaves";
	run.args[1] = run.milliseconds = 0;
	must(!ioctl(sampler, JFS_RUN, &run));
	unload("jf_leaves");
	pthread_mutex_unlock(&kprobes_armed);
	__atomic_add_fetch(&leaves_loads, 1, __ATOMIC_RELAXED);
	pause_for_up_to(1000);
}

static void churn_filters(void)
{
	int program = load_long_program(2 + pick(pick(50) ? 200 : 5000));
	int filtered = socket(AF_UNIX, SOCK_DGRAM, 0);

	must(program > 0 && !attach_classic_filter(filtered));
	close(program);
	close(filtered);
	pause_for_up_to(8);
}

static void *filter_thread(void *unused)
{
	install_seccomp_filter(0);
	return NULL;
}

/* Not in a child: its copies of the other threads' descriptors would keep their links attached. */
static void churn_seccomp(void)
{
	pthread_t thread;

	must(!pthread_create(&thread, NULL, filter_thread, NULL) && !pthread_join(thread, NULL));
	pause_for_up_to(300);
}

static void churn_one_of(const char *const *names, unsigned int count)
{
	const struct workload *workload = workload_named(names[pick(count)]);
	struct running running;

	if (!can_run(workload))
		return;
	start_workload(workload, &running);
	/* A run of fmod_ret would make getpgid() fail for everybody. */
	if (strcmp(workload->name, "fmod_ret"))
		workload->run(&running);
	pause_for_up_to(500);
	stop_workload(workload, &running);
}

static void churn_bpf(void)
{
	static const char *const names[] = {
		"fentry", "fexit", "fmod_ret", "lsm", "fexit_on_program", "freplace", "struct_ops",
		"tail_calls", "exceptions", "xdp", "timer",
	};

	churn_one_of(names, ARRAY_SIZE(names));
}

static void churn_tracers(void)
{
	static const char *const names[] = {
		"kprobe_program", PROBE_WORKLOAD,
#ifdef __x86_64__
		"function_tracer", "ftrace_regs", "single_step",
#endif
	};

	churn_one_of(names, ARRAY_SIZE(names));
	pause_for_up_to(200);
	/* Not in a thread of its own, for the workloads above need their kprobes to fire. */
	if (!pick(4)) {
		pthread_mutex_lock(&kprobes_armed);
		write_file(KPROBES_ENABLED, "0");
		pause_for_up_to(2000);
		write_file(KPROBES_ENABLED, "1");
		pthread_mutex_unlock(&kprobes_armed);
	}
}

static void read_debugfs(void)
{
	const char *const files[] = {
		REGIONS, LAYOUTS, STATS, HISTORY, BLOCKERS, STACKS, LINES, DISPUTES, FEATURES,
	};
	/* The last brings an audit, which would mend what a deaf module has missed. */
	int fd = open(files[pick(ARRAY_SIZE(files) - detach_sites)], O_RDONLY);
	char text[4096];

	while (fd >= 0 && read(fd, text, 1 + pick(sizeof(text))) > 0)
		continue;
	close(fd);
	pause_for_up_to(500);
}

/* The kernel may refuse while it is busy; that is no fault of ours. */
static void toggle_cpu(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", 1 + pick(3));
	try_write(path, "0");
	pause_for_up_to(1000);
	must(eventually(PATIENCE, !try_write(path, "1")));
	pause_for_up_to(8000);
}

static struct actor {
	void (*act)(void);
	unsigned int seed;
	pthread_t thread;
} actors[] = {
	{ sample_getpgid }, { sample_chain }, { churn_filters }, { churn_seccomp }, { churn_bpf },
	{ churn_tracers }, { read_debugfs }, { toggle_cpu }, { sample_leaves },
};

static void *keep_acting(void *data)
{
	const struct actor *actor = data;

	random_state = actor->seed;
	while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
		actor->act();
		/* Tasks RCU would wait for ever for a sampler that stays in the kernel, awake. */
		usleep(1000);
	}
	return NULL;
}

#ifdef __x86_64__
#define HOOK_CHOICES	{ "auto", "auto", "ftrace", "kprobe" }
#else
#define HOOK_CHOICES	{ "auto" }
#endif

/* With hook=kprobe, a walk inside another kprobe, or while they are disarmed, is the stock one. */
#define MAY_BE_SKIPPED(type)	(!strcmp(type, "kprobe"))

/* Without ORC no walk claims to be reliable, so the sampler is told when stacks should be exact. */
static void tell_sampler(long load_number)
{
	write_file(SAMPLER "load_number", "%ld", load_number);
}

static void load_jitframe(void)
{
	static const char *const hooks[] = HOOK_CHOICES;
	const char *type = strcmp(hook, "any") ? hook : hooks[pick(ARRAY_SIZE(hooks))];
	char settings[64];

	snprintf(settings, sizeof(settings), "hook=%s cautious=%d", type, !pick(5));
	load("jitframe", settings);
	/* All at once, or the known programs could be gone before deaths go unseen. */
	if (detach_sites)
		detach_from_sites(BPF_BIRTHS " " BPF_DEATHS);
	births -= read_stat("births");
	deaths -= read_stat("deaths");
	loads++;
	write_file(SAMPLER "may_be_skipped", "%d", MAY_BE_SKIPPED(type));
	tell_sampler(loads);
}

static void unload_jitframe(void)
{
	births += read_stat("births");
	deaths += read_stat("deaths");
	refused += read_stat("refused");
	faults += count_faults_noticed() + (detach_sites ? 0 : count_of(read_file(FEATURES), " off "));
	tell_sampler(0);
	/* A fault during rmmod is in no file. */
	log_mark();
	unload("jitframe");
	faults += count_of(log_since_mark(), "went unseen");
}

/* Once all is quiet, the regions must be those that a fresh load finds. */
static bool regions_are_right(void)
{
	bool right = eventually(20, !count_differences_from_kallsyms() &&
				!count_regions("kprobe-buffer") && !count_regions("kprobe-slot"));
	unsigned int filters;

	sleep(3);
	filters = count_regions("bpf-classic");
	unload_jitframe();
	load("jitframe", "");
	return right && filters == count_regions("bpf-classic");
}

/* kmemleak reports an object only when two scans agree, five seconds after its birth. */
static unsigned int count_leaks(void)
{
	char *report;

	sleep(6);
	write_file(KMEMLEAK, "scan");
	write_file(KMEMLEAK, "scan");
	report = read_file(KMEMLEAK);
	fputs(report, stdout);
	return count_of(report, "unreferenced object");
}

static bool callers_were_found(const struct jfs_counts *counts)
{
	/* Where any step may be the stock kernel's, and no walk says so, none must be exact. */
	const bool some_are_exact = !has_frame_pointers() || !MAY_BE_SKIPPED(hook);

	return (counts->generated || !some_are_exact) && 2 * counts->lacking < counts->in_leaf;
}

int main(int argc, char **argv)
{
	unsigned int seed, i, leaks = 0;
	struct jfs_counts counts;
	bool regions_right;
	double end;

	if (argc < 4 || atoi(argv[1]) <= 0)
		give_up("usage: stress SECONDS SEED HOOK [deaf]");
	seed = strtoul(argv[2], NULL, 0);
	hook = argv[3];
	detach_sites = argc > 4;
	setvbuf(stdout, NULL, _IOLBF, 0);
	printf("stress: %s s, seed %u, hook %s\n", argv[1], seed, hook);
	save_system();
	load("jf_sampler", "");
	load("jf_target", "");
	sampler = open("/dev/jf_sampler", O_RDONLY);

	random_state = seed;
	end = now() + atoi(argv[1]);
	for (i = 0; i < ARRAY_SIZE(actors); i++) {
		actors[i].seed = rand_r(&random_state);
		must(!pthread_create(&actors[i].thread, NULL, keep_acting, &actors[i]));
	}
	for (;;) {
		load_jitframe();
		pause_for_up_to(detach_sites || !pick(25) ? 20000 : 1500);
		if (now() >= end)
			break;
		unload_jitframe();
	}
	__atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
	for (i = 0; i < ARRAY_SIZE(actors); i++)
		must(!pthread_join(actors[i].thread, NULL));

	regions_right = regions_are_right();
	must(!ioctl(sampler, JFS_COUNTS, &counts));
	close(sampler);
	restore_system();

	printf("stress: %ld births, %ld deaths, %ld load cycles, %ld refused, %ld faults noticed\n",
	       births, deaths, loads, refused, faults);
	printf("stress: %llu stacks compared, %llu from NMIs, %llu in generated code\n",
	       counts.checked, counts.from_nmi, counts.generated);
	printf("stress: a module came %ld times; %llu of %llu stacks in its leaf lost the caller\n",
	       leaves_loads, counts.lacking, counts.in_leaf);
	printf("stress: %llu wrong stacks; the regions at the end were %s\n", counts.wrong,
	       regions_right ? "right" : "WRONG");
	if (!access(KMEMLEAK, F_OK)) {
		leaks = count_leaks();
		printf("stress: %u leaks\n", leaks);
	}
	return counts.wrong || refused || faults || leaks || !regions_right ||
	       !callers_were_found(&counts) || (HAS_NMIS && !counts.from_nmi);
}
