// SPDX-License-Identifier: GPL-2.0
/*
 * stress SECONDS SEED HOOK [deaf]
 *
 * Look for races by doing everything at once.  Threads create and free every kind of generated
 * code, sample and check stacks, load and unload a module that has kprobes, add and remove return
 * hooks, read debugfs, take CPUs off and on line, and disarm kprobes.  Meanwhile the main thread
 * loads and unloads jitframe, with hook=HOOK, or with a random hook if HOOK is "any".
 *
 * The argument "deaf" tests this test: it makes jitframe miss the creation and freeing of BPF code,
 * and the run should then fail.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "lib/calls.h"
#include "lib/faults.h"
#include "lib/hooks.h"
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
static long births, deaths, loads, leaves_loads, hooks_added, refused, faults;

/*
 * Held while jf_leaves is loaded, while churn_hooks() has hooks, and while kprobes are disarmed.  A
 * kprobe that is unregistered while all kprobes are disarmed may be left half removed, and the
 * kernel then warns.
 */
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

/*
 * Load a program of nested subprograms.  Their sizes are random, so that new code at a reused
 * address differs from the old code, and a stale region would give wrong stacks.
 */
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

/* Sample stacks in jf_leaves while it keeps moving a kprobe, and then during its rmmod. */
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

/* Like add_function(), for a module's function.  @symbols is from read_added_symbols(). */
static void add_module_function(struct jfs_run *run, const char *symbols, const char *name)
{
	const char *line;
	uint64_t start = 0, end = UINT64_MAX;
	char ending[64];

	snprintf(ending, sizeof(ending), " %s\t", name);
	line = strstr(symbols, ending);
	must(line);
	start = strtoull(line - strlen("ffffffff00000000 t"), NULL, 16);
	for (line = symbols; *line; line = strchr(line, '\n') + 1) {
		const uint64_t addr = strtoull(line, NULL, 16);

		end = addr > start && addr < end ? addr : end;
	}
	run->chain[run->length].start = start;
	run->chain[run->length++].end = end;
}

static struct jfs_run hooked_run = { .nr = SYS_pwrite64, .milliseconds = 300, .is_hooked = true };

static void prepare_hooked_run(void)
{
	const char *symbols;

	load("jf_hooked", "");
	symbols = read_added_symbols();
	add_module_function(&hooked_run, symbols, "jfh_recursive");
	add_module_function(&hooked_run, symbols, "jfh_outer");
	add_module_function(&hooked_run, symbols, "jfh_run");
	hooked_run.args[0] = open(HOOKED_RUN, O_WRONLY);
	hooked_run.args[1] = (uintptr_t)"50";
	hooked_run.args[2] = 2;
}

static void sample_hooked(void)
{
	must(!ioctl(sampler, JFS_RUN, &hooked_run));
}

/*
 * Put one or two kinds of return hook on the functions that sample_hooked() runs, and take them off
 * again.  ksys_read() is hooked too, for the tasks whose stacks read_debugfs() has jitframe walk.
 */
static void churn_hooks(void)
{
	static const char *const functions[] = {
		HOOKED_FUNCTIONS, HOOKED_FUNCTIONS " ksys_read", "jfh_outer jfh_tail",
		"jfh_recursive jfh_inner",
	};
	enum hook kinds[] = { 1 + pick(NR_HOOKS - 1), pick(NR_HOOKS) };
	unsigned int i;

	if (kinds[1] == kinds[0] && kinds[0] != HOOK_KRETPROBE)
		kinds[1] = NO_HOOK;
	pthread_mutex_lock(&kprobes_armed);
	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!kinds[i] || why_no_hook(kinds[i]))
			continue;
		add_hook(kinds[i], functions[pick(ARRAY_SIZE(functions))]);
		hooks_added++;
	}
	pause_for_up_to(3000);
	remove_hooks();
	pthread_mutex_unlock(&kprobes_armed);
	pause_for_up_to(300);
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

/*
 * Install the filter in a thread and not in a child process.  A child would inherit the other
 * threads' file descriptors, and so keep their BPF links attached.
 */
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
	/*
	 * Disarm kprobes here and not in another thread: the workloads above need theirs to fire.
	 */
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
	/*
	 * Reading FEATURES, the last file, runs an audit.  With detach_sites, leave it out, because
	 * the audit would repair the regions that are meant to be wrong.
	 */
	int fd = open(files[pick(ARRAY_SIZE(files) - detach_sites)], O_RDONLY);
	char text[4096];

	while (fd >= 0 && read(fd, text, 1 + pick(sizeof(text))) > 0)
		continue;
	close(fd);
	pause_for_up_to(500);
}

/* Take a CPU off line and back.  The kernel may refuse while it is busy, which is no failure. */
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
	{ churn_tracers }, { read_debugfs }, { toggle_cpu }, { sample_leaves }, { sample_hooked },
	{ churn_hooks },
};

static void *keep_acting(void *data)
{
	const struct actor *actor = data;

	random_state = actor->seed;
	while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
		actor->act();
		/*
		 * Sleep, or a sampler that never sleeps in the kernel would stall Tasks RCU for
		 * ever.
		 */
		usleep(1000);
	}
	return NULL;
}

#ifdef __x86_64__
#define HOOK_CHOICES	{ "auto", "auto", "ftrace", "kprobe" }
#else
#define HOOK_CHOICES	{ "auto" }
#endif

/*
 * With hook=kprobe, the kernel skips jitframe inside another kprobe's handler and while kprobes are
 * disarmed.  A walk is then the stock kernel's.
 */
#define MAY_BE_SKIPPED(type)	(!strcmp(type, "kprobe"))

/*
 * Tell jf_sampler which load of jitframe is in effect, or 0 for none.  Without ORC no sampled walk
 * is marked reliable, so this is how the sampler knows when a stack must be exact.
 */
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
	/*
	 * Detach from births and deaths in one step.  Otherwise the programs that jitframe knows
	 * could all be freed before it starts to miss deaths, and no region would go stale.
	 */
	if (detach_sites)
		detach_from_sites(BPF_BIRTHS " %s", bpf_death_sites());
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
	faults += count_faults_noticed() +
		  (detach_sites ? 0 : count_of(read_file(FEATURES), " off "));
	tell_sampler(0);
	/* During rmmod the files are gone, so a missed birth or death shows only in the log. */
	log_mark();
	unload("jitframe");
	faults += count_of(log_since_mark(), "went unreported");
}

/*
 * Call this once the other threads have stopped.  Returns whether the regions agree with kallsyms,
 * and there are as many classic filters as a fresh load of jitframe finds.
 */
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

/*
 * Print kmemleak's report, and count its leaks.  kmemleak reports an object only when it is five
 * seconds old and two scans agree.
 */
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

/*
 * Return whether some stacks in generated code were required to be exact, and fewer than half of
 * the stacks in jfl_leaf() lost their caller.
 */
static bool callers_were_found(const struct jfs_counts *counts)
{
	/*
	 * With frame pointers and hook=kprobe, any step may be the stock kernel's and no walk shows
	 * that, so the sampler requires no stack to be exact.
	 */
	const bool some_are_exact = !has_frame_pointers() || !MAY_BE_SKIPPED(hook);

	return (counts->generated || !some_are_exact) && 2 * counts->lacking < counts->in_leaf;
}

static bool has_nmis(void)
{
	return SENDS_NMIS || contains(read_file("/proc/cmdline"), "irqchip.gicv3_pseudo_nmi=1");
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
	prepare_hooked_run();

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
	close(hooked_run.args[0]);
	restore_system();

	printf("stress: %ld births, %ld deaths, %ld load cycles, %ld refused, %ld faults noticed\n",
	       births, deaths, loads, refused, faults);
	printf("stress: %llu stacks compared, %llu from NMIs, %llu in generated code\n",
	       counts.checked, counts.from_nmi, counts.generated);
	printf("stress: jf_leaves was loaded %ld times; %llu of %llu leaf stacks lost the caller\n",
	       leaves_loads, counts.lacking, counts.in_leaf);
	printf("stress: return hooks were added %ld times; %llu stacks were in their code\n",
	       hooks_added, counts.hooked);
	printf("stress: %llu wrong stacks; the regions at the end were %s\n", counts.wrong,
	       regions_right ? "right" : "WRONG");
	if (!access(KMEMLEAK, F_OK)) {
		leaks = count_leaks();
		printf("stress: %u leaks\n", leaks);
	}
	return counts.wrong || refused || faults || leaks || !regions_right ||
	       !callers_were_found(&counts) || (has_nmis() && !counts.from_nmi);
}
