// SPDX-License-Identifier: GPL-2.0
/* Workloads of BPF programs that need no trampoline. */
#include <bpf/btf.h>
#include <linux/capability.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "stepper.h"
#include "workloads.h"

#define LOOPBACK	1

static void start_progs(struct running *r)
{
	r->first = load_programs("progs");
}

static void start_blinded(struct running *r)
{
	long harden = swap_number(HARDEN, 2);

	start_progs(r);
	swap_number(HARDEN, harden);
}

static void run_calls(struct running *r)
{
	set_input(&r->first, 1);
	must(step_program(program_fd(&r->first, "calls")) == 0x12345);
	set_input(&r->first, 0);
	step_program(program_fd(&r->first, "calls"));
}

static void run_loops(struct running *r)
{
	step_program(program_fd(&r->first, "loops"));
}

static void start_timer(struct running *r)
{
	r->first = load_programs("timer");
}

static void run_timer(struct running *r)
{
	int err, tries = 20;

	/*
	 * The oracle gives up with EAGAIN if the timer interrupts code that the kernel can't
	 * unwind.  Start the timer again in that case.
	 */
	do {
		must(oracle < 0 || !ioctl(oracle, JFO_STEP_TIMER));
		must(!test_run(program_fd(&r->first, "starts_timer")));
		err = oracle < 0 ? 0 : ioctl(oracle, JFO_AWAIT_TIMER);
	} while (err && errno == EAGAIN && --tries);
	must(!err);
}

static void start_xdp(struct running *r)
{
	start_progs(r);
	r->fds[0] = bpf_link_create(program_fd(&r->first, "xdp_attached"), LOOPBACK, BPF_XDP, NULL);
	must(r->fds[0] > 0);
}

static void run_xdp(struct running *r)
{
	must(step_program(program_fd(&r->first, "xdp_attached")) == XDP_PASS);
	must(step_program(program_fd(&r->first, "xdp_other")) == XDP_DROP);
}

static const char *const chain[] = { "direct", "indirect", "nested" };

static void fill_slots(const struct running *r, bool fill)
{
	int slot, fd, slots = map_fd(&r->first, "slots");

	for (slot = 0; slot < ARRAY_SIZE(chain); slot++) {
		fd = program_fd(&r->first, chain[slot]);
		if (fill)
			must(!bpf_map_update_elem(slots, &slot, &fd, 0));
		else
			bpf_map_delete_elem(slots, &slot);
	}
}

static void start_tail_calls(struct running *r)
{
	r->first = load_programs("tail_calls");
}

static void step_chain(const struct running *r)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(chain); i++)
		step_program(program_fd(&r->first, chain[i]));
}

/*
 * Filling or emptying the program array makes the kernel patch the direct tail calls.  Run the
 * programs before that patching, after it, and after the calls have been patched back.
 */
static void run_tail_calls(struct running *r)
{
	step_chain(r);
	fill_slots(r, true);
	step_chain(r);
	fill_slots(r, false);
	step_chain(r);
	fill_slots(r, true);
}

static void *flip_slots(void *running)
{
	unsigned int round;

	for (round = 0; round < 40; round++)
		fill_slots(running, round % 2);
	return NULL;
}

/* Run the programs while another thread keeps making the kernel patch their tail calls. */
static void run_while_patched(struct running *r)
{
	pthread_t flipper;

	must(!pthread_create(&flipper, NULL, flip_slots, r));
	do {
		step_chain(r);
	} while (pthread_tryjoin_np(flipper, NULL));
	run_tail_calls(r);
}

static void start_exceptions(struct running *r)
{
	r->first = load_programs("exceptions");
}

static void run_exceptions(struct running *r)
{
	set_input(&r->first, 0);
	must(step_program(program_fd(&r->first, "throws")) == 7);
	set_input(&r->first, 42);
	must(step_program(program_fd(&r->first, "throws")) == 1042);
}

static void start_classic(struct running *r)
{
	must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, r->fds));
	must(!attach_classic_filter(r->fds[1]));
}

static void run_socket(struct running *r)
{
	char byte = 0;

	must(step(SYS_write, r->fds[0], (uintptr_t)&byte, 1) == 1);
	must(read(r->fds[1], &byte, 1) == 1);
}

static void start_seccomp(struct running *r)
{
	install_seccomp_filter(0);
}

static void run_seccomp(struct running *r)
{
	must(step(JFO_SECCOMP) == 0);
}

/* Load a socket filter program without any capability, so that it gets no kernel symbol. */
static void start_unprivileged(struct running *r)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct saved[2], none[2];
	const struct bpf_insn insns[] = {
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_prandom_u32),
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 0xffff),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	long disabled = swap_number(UNPRIVILEGED, 0);

	must(!syscall(SYS_capget, &header, saved));
	memcpy(none, saved, sizeof(none));
	none[0].effective = 0;
	none[1].effective = 0;
	must(!syscall(SYS_capset, &header, none));
	r->fds[2] = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "unprivileged", "GPL", insns,
				  ARRAY_SIZE(insns), NULL);
	must(r->fds[2] > 0 && !syscall(SYS_capset, &header, saved));
	swap_number(UNPRIVILEGED, disabled);

	must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, r->fds));
	must(!setsockopt(r->fds[1], SOL_SOCKET, SO_ATTACH_BPF, &r->fds[2], sizeof(int)));
}

/* Look up the value of BPF_MAP_TYPE_INSN_ARRAY in the kernel's BTF: our headers are too old. */
static int insn_array_type(void)
{
	struct btf *btf = btf__load_vmlinux_btf();
	const struct btf_type *type;
	int i, value = -1;

	must(btf);
	type = btf__type_by_id(btf, btf__find_by_name_kind(btf, "bpf_map_type", BTF_KIND_ENUM));
	for (i = 0; i < btf_vlen(type); i++)
		if (!strcmp(btf__name_by_offset(btf, btf_enum(type)[i].name_off),
			    "BPF_MAP_TYPE_INSN_ARRAY"))
			value = btf_enum(type)[i].val;
	btf__free(btf);
	return value;
}

/*
 * Load a program that jumps through a table, at random, to one of two exits.  The JIT puts the
 * epilogue at the first exit, so the code of the second exit lies after the epilogue.
 */
static void start_indirect_jump(struct running *r)
{
	int table = bpf_map_create(insn_array_type(), "table", sizeof(int), 16, 2, NULL);
	const struct bpf_insn insns[] = {
		INSN(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_get_prandom_u32),
		INSN(BPF_ALU64 | BPF_AND | BPF_K, 0, 0, 0, 8),
		INSN(BPF_LD | BPF_DW | BPF_IMM, 1, BPF_PSEUDO_MAP_VALUE, 0, table),
		INSN(0, 0, 0, 0, 0),
		INSN(BPF_ALU64 | BPF_ADD | BPF_X, 1, 0, 0, 0),
		INSN(BPF_LDX | BPF_MEM | BPF_DW, 1, 1, 0, 0),
		INSN(BPF_JMP | BPF_JA | BPF_X, 1, 0, 0, 0),
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 1),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
		INSN(BPF_ALU64 | BPF_MOV | BPF_K, 0, 0, 0, 2),
		INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0),
	};
	int key;

	r->fds[0] = table;
	for (key = 0; key < 2; key++) {
		const __u32 target[4] = { 7 + 2 * key };

		must(!bpf_map_update_elem(table, &key, target, 0));
	}
	must(!bpf_map_freeze(table));
	r->fds[1] = bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, "jumps", "GPL", insns,
				  ARRAY_SIZE(insns), NULL);
	must(r->fds[1] > 0);
}

static void run_indirect_jump(struct running *r)
{
	unsigned int seen = 0;

	while (seen != 3)
		seen |= step_program(r->fds[1]);
}

const struct workload bpf_workloads[] = {
	{ "subprograms", "bpf-prog", start_progs, run_calls },
	{ "blinded", "bpf-prog", start_blinded, run_calls },
	{ "bpf_loop", "bpf-prog", start_progs, run_loops },
	{ "timer", "bpf-prog", start_timer, run_timer, .flags = NOT_ON_RT },
	{ "xdp", XDP_KIND, start_xdp, run_xdp },
	{ "tail_calls", "bpf-prog", start_tail_calls, run_tail_calls },
	{ "tail_calls_patched", "bpf-prog", start_tail_calls, run_while_patched },
	{ "exceptions", "bpf-prog", start_exceptions, run_exceptions, .flags = NEEDS_ORC,
	  .needs = "arch_bpf_stack_walk" },
	{ "indirect_jump", "bpf-prog", start_indirect_jump, run_indirect_jump,
	  .needs = "bpf_prog_update_insn_ptrs" },
	{ "socket_filter", "bpf-classic", start_classic, run_socket },
	{ "seccomp", "bpf-classic", start_seccomp, run_seccomp },
	{ "unprivileged", "bpf-prog", start_unprivileged, run_socket },
	{}
};
