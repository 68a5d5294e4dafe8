// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads of BPF programs that attach to something: fentry, fexit, LSM and struct_ops programs,
 * which run from a trampoline, and freplace programs.
 */
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "stepper.h"
#include "tracers.h"
#include "workloads.h"

#define CONTROL	"jitframe_test"

static void start_fentry(struct running *r)
{
	r->first = attach_program("tracing", "on_entry", PROBED_SYSCALL, 0);
}

static void start_fexit(struct running *r)
{
	r->first = attach_program("tracing", "on_exit", PROBED, 0);
}

/*
 * When the oracle steps this workload, the traced function's caller is the oracle's own assembly
 * code, which has unwind data only for the call instruction itself.
 */
static void start_fexit_on_syscall(struct running *r)
{
	r->first = attach_program("tracing", "on_exit", PROBED_SYSCALL, 0);
}

static void start_fmod_ret(struct running *r)
{
	r->first = attach_program("tracing", "modifies", "security_task_getpgid", 0);
}

static void run_fmod_ret(struct running *r)
{
	set_input(&r->first, 1);
	must(step(SYS_getpgid, getpid()) == -1);
	set_input(&r->first, 0);
	run_getpgid(r);
}

static void start_lsm(struct running *r)
{
	r->first = attach_program("tracing", "on_lsm", NULL, 0);
}

static void start_sleepable(struct running *r)
{
	r->first = attach_program("tracing", "may_sleep", NULL, 0);
	set_input(&r->first, (uintptr_t)r);
}

static void run_sleepable(struct running *r)
{
	step(SYS_prctl, PR_GET_DUMPABLE);
}

static void start_on_program(struct running *r, const char *name, const char *function)
{
	r->first = load_programs("progs");
	r->second = attach_program("tracing", name, function, program_fd(&r->first, "calls"));
}

static void start_fentry_on_program(struct running *r)
{
	start_on_program(r, "on_entry", "replaceable");
}

static void start_fexit_on_program(struct running *r)
{
	start_on_program(r, "on_exit", "calls");
}

static void start_freplace(struct running *r)
{
	start_on_program(r, "replaces", "replaceable");
}

void run_attached(struct running *r)
{
	step_program(program_fd(&r->first, "calls"));
	must(get_shared(&r->second).runs);
}

/*
 * Run the program with r->second attached.  Then detach r->second and run the program again, with
 * its entry patched back, so that the code which was replaced runs too.
 */
void run_and_detach(struct running *r)
{
	run_attached(r);
	bpf_link__destroy(r->second.link);
	r->second.link = NULL;
	run_attached(r);
}

/*
 * With both on one function, ftrace's trampoline calls the function tracer and then returns into
 * the BPF trampoline.
 */
static void start_fexit_and_tracer(struct running *r)
{
	start_fexit(r);
	start_tracer("function", PROBED);
}

static void stop_tracer(struct running *r)
{
	stop_tracers();
}

static void start_fexit_under_graph(struct running *r)
{
	start_fexit(r);
	start_graph_tracer(PROBED_SYSCALL " find_task_by_vpid");
}

static void stop_graph(struct running *r)
{
	stop_graph_tracer();
}

static void start_retired(struct running *r)
{
	r->first = attach_program("tracing", "on_exit", SYSCALL("readv"), 0);
	must(!pipe(r->fds));
}

static bool main_thread_is_reading(void)
{
	char path[64], *stat;
	bool reading;

	snprintf(path, sizeof(path), "/proc/%d/stat", getpid());
	stat = read_file(path);
	reading = strstr(stat, ") S ");
	free(stat);
	return reading;
}

/* Once the main thread sleeps in readv(), detach the fexit program, and then wake the thread. */
static void *retire(void *running)
{
	struct running *r = running;

	must(eventually(PATIENCE, main_thread_is_reading()));
	close_programs(&r->first);
	must(write(r->fds[1], "", 1) == 1);
	return NULL;
}

/*
 * Sleep in readv() under an fexit trampoline.  Meanwhile another thread detaches the program, which
 * makes the kernel patch the trampoline.  Then return through the patched trampoline.
 */
static void run_retired(struct running *r)
{
	char byte;
	struct iovec vector = { &byte, 1 };
	pthread_t thread;

	must(!pthread_create(&thread, NULL, retire, r));
	must(step(SYS_readv, r->fds[0], (uintptr_t)&vector, 1) == 1);
	must(!pthread_join(thread, NULL));
}

static void start_struct_ops(struct running *r)
{
	struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
	socklen_t size = sizeof(address);

	r->first = load_programs("congestion");
	r->first.link = bpf_map__attach_struct_ops(bpf_object__find_map_by_name(r->first.object,
										"control"));
	must(r->first.link);

	r->fds[2] = socket(AF_INET, SOCK_STREAM, 0);
	must(!bind(r->fds[2], (void *)&address, size) && !listen(r->fds[2], 1));
	must(!getsockname(r->fds[2], (void *)&address, &size));
	r->fds[0] = socket(AF_INET, SOCK_STREAM, 0);
	must(!connect(r->fds[0], (void *)&address, size));
	r->fds[1] = accept(r->fds[2], NULL, NULL);
	must(!setsockopt(r->fds[0], IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	/* Reset the connection on close: a lingering socket would keep the BPF programs loaded. */
	must(!setsockopt(r->fds[0], SOL_SOCKET, SO_LINGER, &(struct linger){ 1, 0 },
			 sizeof(struct linger)));
}

/*
 * Switch the socket to the BPF congestion control, and exchange a byte.  The reply carries the ACK,
 * so the pkts_acked program runs during the stepped write(), on the interrupt stack.
 */
static void run_struct_ops(struct running *r)
{
	char byte = 0;

	must(!setsockopt(r->fds[0], IPPROTO_TCP, TCP_CONGESTION, "reno", 4));
	must(!step(SYS_setsockopt, r->fds[0], IPPROTO_TCP, TCP_CONGESTION, (uintptr_t)CONTROL,
		   strlen(CONTROL)));
	must(!setsockopt(r->fds[1], IPPROTO_TCP, TCP_QUICKACK, &(int){ 0 }, sizeof(int)));
	must(write(r->fds[0], &byte, 1) == 1 && read(r->fds[1], &byte, 1) == 1);
	must(step(SYS_write, r->fds[1], (uintptr_t)&byte, 1) == 1);
	must(read(r->fds[0], &byte, 1) == 1);
}

const struct workload attached_workloads[] = {
	{ "fentry", "bpf-trampoline", start_fentry, run_getpgid, .needs = FENTRY_SYMBOL },
	{ "fexit", "bpf-trampoline", start_fexit, run_getpgid, .needs = FENTRY_SYMBOL },
	{ "fexit_on_syscall", "bpf-trampoline", start_fexit_on_syscall, run_getpgid,
	  .flags = ALONE, .needs = FENTRY_SYMBOL },
	{ "fmod_ret", "bpf-trampoline", start_fmod_ret, run_fmod_ret, .needs = FENTRY_SYMBOL },
	{ "lsm", "bpf-trampoline", start_lsm, run_getpgid, .needs = FENTRY_SYMBOL },
	{ "sleepable", "bpf-trampoline", start_sleepable, run_sleepable, .needs = FENTRY_SYMBOL },
	{ "fentry_on_program", "bpf-trampoline", start_fentry_on_program, run_attached },
	{ "fexit_on_program", "bpf-trampoline", start_fexit_on_program, run_attached },
	{ "freplace", "bpf-prog", start_freplace, run_and_detach, .flags = ONCE },
	{ "fexit_and_tracer", "bpf-trampoline", start_fexit_and_tracer, run_getpgid, stop_tracer,
	  ALONE, FENTRY_SYMBOL },
	{ "fexit_under_graph", "bpf-trampoline", start_fexit_under_graph, run_getpgid, stop_graph,
	  ALONE, FENTRY_SYMBOL },
	{ "retired_trampoline", "bpf-trampoline", start_retired, run_retired, .flags = ONCE,
	  .needs = FENTRY_SYMBOL },
	{ "struct_ops", "bpf-struct-ops", start_struct_ops, run_struct_ops },
	{}
};
