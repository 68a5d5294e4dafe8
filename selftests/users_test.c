// SPDX-License-Identifier: GPL-2.0
/*
 * With jitframe loaded, an unprivileged user learns no address that the stock kernel hides, is
 * charged for the memory of their regions, and can't push other users' code out of the history.
 */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/command.h"
#include "lib/harness.h"
#include "lib/programs.h"
#include "lib/regions.h"

#define SOMEBODY	(NOBODY - 1)
#define PRIVATE		"/run/"
#define PAGE		getpagesize()
#define RING_SIZE	(8 * PAGE)
#define HISTORY_SIZE	4096

struct ksymbol {
	struct perf_event_header header;
	__u64 start;
	__u32 size;
	__u16 type, flags;
	char name[];
};

/* Open a perf event for @pid and @cpu that receives only PERF_RECORD_KSYMBOL records. */
static int open_listener(pid_t pid, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.ksymbol = 1,
		.inherit = cpu >= 0 && pid >= 0,
	};

	return syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);
}

static const struct perf_event_mmap_page *map_ring(int event)
{
	void *ring = mmap(NULL, PAGE + RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);

	must(ring != MAP_FAILED);
	return ring;
}

/* Return whether @ring holds a PERF_RECORD_KSYMBOL that registers @region. */
static bool announces(const struct perf_event_mmap_page *ring, struct region region)
{
	const char *at = (const char *)ring + PAGE, *end = at + ring->data_head;
	const struct ksymbol *symbol;

	for (; at < end; at += symbol->header.size) {
		symbol = (const void *)at;
		if (symbol->header.type == PERF_RECORD_KSYMBOL && symbol->start == region.start &&
		    symbol->size == region.end - region.start && !symbol->flags &&
		    symbol->type == PERF_RECORD_KSYMBOL_TYPE_OOL &&
		    !strcmp(symbol->name, region.name))
			return true;
	}
	return false;
}

static void stay_on_cpu_0(void)
{
	cpu_set_t set = {};

	CPU_SET(0, &set);
	must(!sched_setaffinity(0, sizeof(set), &set));
}

/*
 * A user attaches a filter, and the user's own event must get no record of it.  Root's two events
 * must get one: the first watches the CPU, and the second watches child processes, as "perf record
 * COMMAND" does.
 */
CASE(perf_names_a_filter_to_root_alone)
{
	const struct perf_event_mmap_page *of_cpu, *of_children, *own;
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0), strict;
	pid_t pid;

	load("jitframe", "");
	stay_on_cpu_0();
	swap_number(PARANOID, 2);
	of_cpu = map_ring(open_listener(-1, 0));
	of_children = map_ring(open_listener(0, 0));

	for (strict = 0; strict <= 2; strict += 2) {
		swap_number(HARDEN, strict);
		swap_number(KPTR_RESTRICT, strict);
		pid = must_fork();
		if (!pid) {
			become(NOBODY);
			own = map_ring(open_listener(0, -1));
			must(!attach_classic_filter(fd));
			_exit(own->data_head != 0);
		}
		reap(pid);
		swap_number(KPTR_RESTRICT, 0);
		EXPECT_TRUE(announces(of_cpu, youngest_region("bpf-classic")));
		EXPECT_TRUE(announces(of_children, youngest_region("bpf-classic")));
	}
}

static void mount_privately(const char *type)
{
	must(!unshare(CLONE_NEWNS) && !mount(NULL, PRIVATE, NULL, MS_PRIVATE, NULL));
	must(!mount("none", PRIVATE, type, 0, NULL));
}

/*
 * A user's process opens an event on another process of that user, and then executes a set-user-ID
 * root program.  The event's owner is now privileged, but the event must still get no record.
 */
CASE(perf_lends_no_privilege_to_an_event)
{
	const struct perf_event_mmap_page *ring;
	char status[64];
	pid_t pid, owner;
	int event;

	load("jitframe", "");
	swap_number(PARANOID, 2);
	mount_privately("tmpfs");
	ASSERT_EQ(shell("install -m 4755 /bin/sleep " PRIVATE), 0);
	pid = must_fork();
	if (!pid) {
		become(NOBODY);
		must(!prctl(PR_SET_DUMPABLE, 1));
		event = dup(0);
		owner = syscall(SYS_clone, CLONE_FILES | CLONE_VFORK | SIGCHLD, 0, 0, 0, 0);
		if (!owner) {
			must(dup2(open_listener(getppid(), -1), event) == event);
			_exit(execl(PRIVATE "sleep", "sleep", "600", NULL));
		}
		snprintf(status, sizeof(status), "/proc/%d/status", owner);
		must(eventually(PATIENCE, contains(read_file(status), "Uid:\t65534\t0\t")));
		ring = map_ring(event);
		open_filtered_socket();
		kill(owner, SIGKILL);
		_exit(ring->data_head != 0);
	}
	reap(pid);
}

CASE_OF(unhardened, no_file_shows_a_user_an_address)
{
	const char *as_nobody = "setpriv --reuid=65534 --regid=65534 --clear-groups";

	log_mark();
	load("jitframe", "");
	open_filtered_socket();
	swap_number(PARANOID, 2);
	EXPECT_EQ(shell("%s grep bpf_classic_filter /proc/kallsyms", as_nobody), 0);
	EXPECT_TRUE(printed("^0{16} t bpf_classic_filter"));
	EXPECT_FALSE(contains(output, "ffff"));

	shell("%s grep -r '' /sys/module/jitframe " DEBUGFS "jitframe", as_nobody);
	EXPECT_TRUE(printed("parameters/hook:(auto|ftrace)$"));
	EXPECT_TRUE(printed(DEBUGFS "jitframe.*: Permission denied$"));
	EXPECT_FALSE(has_an_address(output));

	unload("jitframe");
	EXPECT_FALSE(has_an_address(log_since_mark()));
}

/* As @user, create and close @count socket filters, and wait until jitframe has seen them freed. */
static void make_and_close(uid_t user, unsigned int count)
{
	long deaths = read_stat("deaths");
	pid_t pid = must_fork();
	unsigned int i;

	if (!pid) {
		become(user);
		for (i = 0; i < count; i++)
			close(open_filtered_socket());
		_exit(0);
	}
	reap(pid);
	must(eventually(PATIENCE, read_stat("deaths") >= deaths + count));
}

static bool is_in_order(char *history)
{
	double died, last = 0;
	char *line;

	strsep(&history, "\n");
	while (*(line = strsep(&history, "\n"))) {
		must(sscanf(line, "%*s %*s %*s %*s %lf", &died) == 1);
		if (died < last)
			return false;
		last = died;
	}
	return true;
}

CASE_OF(unhardened, history_keeps_others_deaths_in_a_flood)
{
	char *before, *after;
	double flood;
	int i;

	load("jitframe", "");
	for (i = 0; i < 3; i++)
		close(load_long_program(10));
	ASSERT_TRUE(eventually(PATIENCE, count_of(read_file(HISTORY), "_long\n") == 3));
	make_and_close(SOMEBODY, 3);
	before = read_file(HISTORY);

	flood = now();
	make_and_close(NOBODY, 5000);
	after = read_file(HISTORY);
	EXPECT_EQ(strncmp(after, before, strlen(before)), 0);
	EXPECT_EQ(count_of(after, "bpf_classic_filter\n"), HISTORY_SIZE);
	EXPECT_TRUE(is_in_order(after));

	/*
	 * The history's oldest line is older than the entries that the flood pushed out.  The
	 * command must not conclude from that line that the history is complete since then.
	 */
	EXPECT_EQ(jitframe("resolve --at %.9f ffffffff00000000", flood), 1);
	EXPECT_TRUE(printed("the history doesn't reach back to that time$"));

	/* Another user's entries must displace those of the user who has the most. */
	make_and_close(SOMEBODY - 1, 100);
	after = read_file(HISTORY);
	EXPECT_EQ(strncmp(after, before, strlen(before)), 0);
	EXPECT_EQ(count_of(after, "bpf_classic_filter\n"), HISTORY_SIZE);
}

#define CGROUP		PRIVATE "jitframe/"
#define NR_FILTERS	400

/*
 * Return the bytes of slab memory charged to a cgroup that holds NR_FILTERS socket filters of
 * @length instructions each.
 */
static long cost_of_filters(unsigned short length)
{
	struct sock_filter code[length];
	const struct sock_fprog filter = { length, code };
	int status, i;
	long cost;
	pid_t pid;

	for (i = 0; i < length; i++)
		code[i] = (struct sock_filter)BPF_STMT(BPF_ALU | BPF_ADD | BPF_K, 0x12345);
	code[length - 1].code = BPF_RET | BPF_K;
	must(!mkdir(CGROUP, 0700));
	pid = must_fork();
	if (!pid) {
		write_file(CGROUP "cgroup.procs", "0");
		become(NOBODY);
		for (i = 0; i < NR_FILTERS; i++)
			must(!setsockopt(socket(AF_UNIX, SOCK_DGRAM, 0), SOL_SOCKET,
					 SO_ATTACH_FILTER, &filter, sizeof(filter)));
		_exit(raise(SIGSTOP));
	}
	must(waitpid(pid, &status, WUNTRACED) == pid && WIFSTOPPED(status));
	/* Reading layouts waits for jitframe's worker.  The sleep lets memory.stat catch up. */
	if (is_loaded("jitframe"))
		must(!contains(read_file(LAYOUTS), "pending"));
	sleep(3);
	cost = atol(strstr(read_file(CGROUP "memory.stat"), "\nslab ") + strlen("\nslab "));
	kill(pid, SIGCONT);
	reap(pid);
	must(eventually(PATIENCE, !rmdir(CGROUP)));
	return cost;
}

/*
 * The longer filters compile to over 8 KiB, so a worker analyses them and allocates their regions
 * again.  That memory must be charged to the user too.
 */
CASE_OF(unhardened, a_user_pays_for_regions)
{
	const unsigned short lengths[] = { 2, 2000 };
	const long smallest_region = 192;
	unsigned int i;
	long stock;

	mount_privately("cgroup2");
	write_file(PRIVATE "cgroup.subtree_control", "+memory");
	for (i = 0; i < ARRAY_SIZE(lengths); i++) {
		stock = cost_of_filters(lengths[i]);
		load("jitframe", "");
		EXPECT_GT(cost_of_filters(lengths[i]) - stock,
			  NR_FILTERS * smallest_region * 3 / 4);
		unload("jitframe");
	}
}

TEST_HARNESS_MAIN
