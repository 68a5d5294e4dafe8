// SPDX-License-Identifier: GPL-2.0
/*
 * The trials of jitframe verify for code that BPF generates.  Each trial names a "host", the
 * compiled function from which that code is entered.  Only file descriptors keep the programs and
 * attachments alive, so the kernel removes them however this process ends.
 */
#include <linux/filter.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <bpf/bpf.h>
#include <bpf/btf.h>

#include "abi/names.h"
#include "tool/input/load.h"
#include "tool/input/namespaces.h"
#include "tool/trial/bpf.h"

#define FILTER_HOST	"sk_filter_trim_cap"
#define DISPATCHER	"bpf_dispatcher_xdp"
/*
 * Each sample of a struct_ops trampoline makes and frees a trampoline, which uses up an entry in
 * the module's history.  So check only this many bytes, which cover the setting up of the frame.
 */
#define STRUCT_OPS_PROLOGUE	32

static const struct bpf_insn return_zero[] = {
	{ BPF_ALU64 | BPF_MOV | BPF_K },
	{ BPF_JMP | BPF_EXIT },
};

static int sockets[2], program;
static unsigned int repeat;

/* Load a BPF program, and store its file descriptor in "program". */
static bool load(struct trial *trial, enum bpf_prog_type type, const struct bpf_insn *insns,
		 size_t count, struct bpf_prog_load_opts load_options)
{
	load_options.sz = sizeof(load_options);
	program = bpf_prog_load(type, "jitframe_verify", "GPL", insns, count, &load_options);
	return program >= 0 || fail_trial(trial, "the kernel refused the test's BPF program: %m");
}

static bool load_trivial(struct trial *trial, enum bpf_prog_type type,
			 struct bpf_prog_load_opts load_options)
{
	return load(trial, type, return_zero, ARRAY_SIZE(return_zero), load_options);
}

/* Return the id of @name in vmlinux's BTF.  If there is none, skip @trial and return 0. */
static int find_type(struct trial *trial, const char *name, int kind)
{
	static struct btf *btf;
	int id;

	btf = btf ?: btf__load_vmlinux_btf();
	id = btf ? btf__find_by_name_kind(btf, name, kind) : 0;
	return id > 0 ? id : skip_trial(trial, "this kernel has no BTF for %s", name);
}

/* Run the filter on sockets[1] by sending it a datagram.  The trials' filters drop the datagram. */
static void send_datagram(void)
{
	char byte = 0;

	send(sockets[0], &byte, 1, MSG_DONTWAIT);
	recv(sockets[1], &byte, 1, MSG_DONTWAIT);
}

/* Attach a filter to sockets[1] with setsockopt(@option, @value, @size). */
static bool put_on_socket(struct trial *trial, int option, const void *value, socklen_t size)
{
	if (!read_number("/proc/sys/net/core/bpf_jit_enable", 1))
		return fail_trial(trial, "the JIT is off: run 'sysctl net.core.bpf_jit_enable=1'");
	return !setsockopt(sockets[1], SOL_SOCKET, option, value, size) ||
	       fail_trial(trial, "can't put a filter on a socket: %m");
}

static void clear_socket(void)
{
	setsockopt(sockets[1], SOL_SOCKET, SO_DETACH_FILTER, &(int){ 0 }, sizeof(int));
}

/* Attach a filter as put_on_socket() does, check its code, and detach it. */
static void try_on_socket(struct trial *trial, int option, const void *value, socklen_t size,
			  struct shape shape)
{
	if (put_on_socket(trial, option, value, size))
		judge_new_regions(trial, trial->kind, shape);
	clear_socket();
}

static bool begin_on_socket(struct trial *trial)
{
	if (!sockets[1] && socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets))
		return fail_trial(trial, "can't make a pair of sockets: %m");
	return begin_trial(trial, FILTER_HOST, send_datagram);
}

void try_program(struct trial *trial)
{
	static const struct bpf_insn calls_subprogram[] = {
		{ BPF_ST | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_10, .off = -8 },
		{ BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = 1 },
		{ BPF_JMP | BPF_EXIT },
		{ BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = BPF_REG_6 },
		{ BPF_ALU64 | BPF_MOV | BPF_K },
		{ BPF_JMP | BPF_EXIT },
	};

	if (!begin_on_socket(trial) ||
	    !load(trial, BPF_PROG_TYPE_SOCKET_FILTER, calls_subprogram,
		  ARRAY_SIZE(calls_subprogram), (struct bpf_prog_load_opts){}))
		return;
	try_on_socket(trial, SO_ATTACH_BPF, &program, sizeof(program),
		      (struct shape){ .generated_callers = 1 });
	close(program);
}

void try_filter(struct trial *trial)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	const struct sock_fprog filter = { 1, &drop };

	if (begin_on_socket(trial))
		try_on_socket(trial, SO_ATTACH_FILTER, &filter, sizeof(filter), (struct shape){});
}

/*
 * Attach a program of @attach_type to the function whose BTF id is @function, and check the
 * trampoline.  The function is the BPF program with the file descriptor @target, or if @target is
 * 0, a function of the kernel.
 */
static bool try_trampoline(struct trial *trial, int attach_type, int target, int function)
{
	const struct shape shape = {
		.generated_callers = !!target,
		.leaves_function = attach_type == BPF_TRACE_FEXIT,
	};
	const struct bpf_prog_load_opts load_options = {
		.expected_attach_type = attach_type,
		.attach_prog_fd = target,
		.attach_btf_id = function,
	};
	bool right;
	int link;

	if (!load_trivial(trial, BPF_PROG_TYPE_TRACING, load_options))
		return false;
	link = bpf_raw_tracepoint_open(NULL, program);
	right = link >= 0 ? judge_new_regions(trial, trial->kind, shape) :
		fail_trial(trial, "can't attach a program to %s: %m",
			   target ? "the test's BPF program" : TIMES_HOST);
	close(link);
	close(program);
	return right;
}

static void try_fentry_and_fexit(struct trial *trial, int target, int function)
{
	if (try_trampoline(trial, BPF_TRACE_FENTRY, target, function))
		try_trampoline(trial, BPF_TRACE_FEXIT, target, function);
}

/*
 * Check the trampolines on a socket filter.  A program can be traced only if it has BTF that
 * describes it as a function, so make some.
 */
static void try_trampolines_on_program(struct trial *trial)
{
	struct btf *btf = checked(btf__new_empty());
	const int prototype = btf__add_func_proto(btf, btf__add_int(btf, "int", 4, BTF_INT_SIGNED));
	const struct bpf_func_info function = {
		.type_id = btf__add_func(btf, "jitframe_verify", BTF_FUNC_STATIC, prototype),
	};
	struct bpf_prog_load_opts load_options = {
		.func_info = &function,
		.func_info_cnt = 1,
		.func_info_rec_size = sizeof(function),
	};

	if (btf__load_into_kernel(btf))
		fail_trial(trial, "the kernel refused the BTF of the test's BPF program: %m");
	load_options.prog_btf_fd = btf__fd(btf);
	if (!trial->result && begin_on_socket(trial) &&
	    load_trivial(trial, BPF_PROG_TYPE_SOCKET_FILTER, load_options)) {
		const int filter = program;

		if (put_on_socket(trial, SO_ATTACH_BPF, &filter, sizeof(filter)))
			try_fentry_and_fexit(trial, filter, function.type_id);
		clear_socket();
		close(filter);
	}
	btf__free(btf);
}

void try_trampolines(struct trial *trial)
{
	int function;

	if (!function_named("tracing_prog_func_proto")) {
		skip_trial(trial, "this kernel has no tracing programs");
		return;
	}
	function = find_type(trial, TIMES_HOST, BTF_KIND_FUNC);
	if (!function)
		return;
	/* Without ftrace's direct calls, the kernel can't trace its own functions. */
	if (!function_named("register_ftrace_direct"))
		try_trampolines_on_program(trial);
	else if (begin_trial(trial, TIMES_HOST, call_times))
		try_fentry_and_fexit(trial, 0, function);
}

/* Test-run the struct_ops program.  The kernel makes a trampoline for each run, and frees it. */
static void run_struct_ops(void)
{
	uint64_t state = 0, argument = (uintptr_t)&state;
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.ctx_in = &argument,
		.ctx_size_in = sizeof(argument),
	};

	bpf_prog_test_run_opts(program, &run);
}

/*
 * Check the struct_ops trampoline.  It exists only during a run, so take its address from the
 * module's history of freed code; the next run's trampoline normally gets the same address.
 */
static void judge_struct_ops(struct trial *trial)
{
	const struct region *region, *last = NULL;
	unsigned int generated = 0;
	struct table table;

	read_table(&table);
	for (region = table.dead; region < table.dead + table.nr_dead; region++)
		if (region->born >= trial->since && !strcmp(region->kind, trial->kind) &&
		    (!last || region->born > last->born))
			last = region;
	if (last)
		judge_range(trial, last->name, last->start, last->start + STRUCT_OPS_PROLOGUE,
			    (struct shape){}, &generated);
	else
		fail_trial(trial, "the test's trampoline is missing from the module's history%s",
			   read_number("/sys/module/jitframe/parameters/history", 1) ? "" :
			   ": load the module without history=0");
	free_table(&table);
}

/*
 * This uses bpf_dummy_ops, which the kernel provides for BPF_PROG_TEST_RUN.  No struct_ops map is
 * registered, so the trial doesn't change how any subsystem behaves.
 */
void try_struct_ops(struct trial *trial)
{
	int type = find_type(trial, "bpf_dummy_ops", BTF_KIND_STRUCT);
	const struct bpf_prog_load_opts load_options = { .attach_btf_id = type };
	uint64_t since = kernel_monotonic_time();

	if (!type || !load_trivial(trial, BPF_PROG_TYPE_STRUCT_OPS, load_options))
		return;
	if (begin_trial(trial, "bpf_struct_ops_test_run", run_struct_ops)) {
		trial->since = since;
		judge_struct_ops(trial);
		judge_new_regions(trial, JF_KIND_BPF_PROG,
				  (struct shape){ .generated_callers = 1, .caller_moves = true });
	}
	close(program);
}

/* Test-run the XDP program.  The kernel adds it to the dispatcher only if repeat is above 1. */
static void run_xdp(void)
{
	static const char packet[64];
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.data_in = packet,
		.data_size_in = sizeof(packet),
		.repeat = repeat,
	};

	bpf_prog_test_run_opts(program, &run);
}

/*
 * Check the trace at the dispatcher's entry.  The dispatcher's image has two halves, and the kernel
 * switches to the other half whenever the set of programs changes.  So try the first byte of each
 * half, twice, until the breakpoint is hit.
 */
static void judge_dispatcher(struct trial *trial, const struct region *region)
{
	const uint64_t half = (region->end - region->start) / 2;
	unsigned int generated = 0, round;

	repeat = 2;
	for (round = 0; round < 4 && !trial->instructions; round++) {
		uint64_t entry = region->start + round / 2 * half;

		if (!judge_range(trial, region->name, entry, entry + 1, (struct shape){},
				 &generated))
			return;
	}
	if (!trial->instructions)
		fail_trial(trial, "the test's XDP program didn't run through the dispatcher");
}

void try_dispatcher(struct trial *trial)
{
	struct region **regions;
	struct table table;
	size_t count;

	if (!has_bpf_symbol(DISPATCHER)) {
		skip_trial(trial, "no XDP dispatcher exists, and making one can't be undone");
		return;
	}
	if (!load_trivial(trial, BPF_PROG_TYPE_XDP, (struct bpf_prog_load_opts){}))
		return;
	read_table(&table);
	regions = living_named(&table, DISPATCHER, &count);
	if (!count)
		fail_trial(trial, "the kernel has an XDP dispatcher, but the module has missed it");
	else if (begin_trial(trial, "bpf_prog_test_run_xdp", run_xdp))
		judge_dispatcher(trial, *regions);
	free_table(&table);
	close(program);
}
