// SPDX-License-Identifier: GPL-2.0
/*
 * Workloads that only arm64 has: BPF code that is too far away for a branch and is reached through
 * a PLT, and kprobes, which are always breakpoints on this CPU.
 */
#include <sys/resource.h>

#include "lib/stepper.h"
#include "lib/tracers.h"
#include "lib/workloads.h"

#define FAR		(132 << 20)	/* a branch reaches 128 MiB */
#define KIB		1024
#define LONGEST		1024
#define MAX_FILLERS	2048

static void start_kprobe_program(struct running *r)
{
	r->first = attach_program("tracing", "on_kprobe", PROBED, 0);
}

static void start_slot(struct running *r)
{
	r->probed = start_inner_probe();
}

static void stop_slot(struct running *r)
{
	stop_tracers();
}

static int fillers[MAX_FILLERS];
static unsigned int nr_fillers;

static int keep(int fd)
{
	must(fd > 0 && nr_fillers < MAX_FILLERS);
	return fillers[nr_fillers++] = fd;
}

/*
 * Load a program of @length instructions that only takes up room.  The JIT turns each modulo into
 * several machine instructions, and the verifier has little to check.
 */
static int load_filler(unsigned int length)
{
	static struct bpf_insn insns[LONGEST];
	unsigned int i;

	insns[0] = INSN(BPF_LDX | BPF_MEM | BPF_W, 0, 1, 0, 0);
	for (i = 1; i < length - 1; i++)
		insns[i] = INSN(BPF_ALU | BPF_MOD | BPF_K, 0, 0, 0, 0x12345679);
	insns[i] = INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
	return bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "filler", "GPL", insns, length, NULL);
}

static int64_t address_of(int program)
{
	__u64 start = 0;
	struct bpf_prog_info info = { .nr_jited_ksyms = 1, .jited_ksyms = (uintptr_t)&start };

	must(!bpf_prog_get_info_by_fd(program, &info, &(__u32){ sizeof(info) }) && start);
	return start;
}

/*
 * Load a program, and attach the program @name to its @function from so far away that a branch
 * can't reach.  To get there, use up the addresses near the first program with maps, and the room
 * in BPF's packs with ever smaller programs.  Once the smallest program lands out of a branch's
 * range, the next code will too.
 */
static void start_far_from(struct running *r, const char *name, const char *function)
{
	long harden = swap_number(HARDEN, 0);
	unsigned int length;
	int64_t near;

	must(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 2 * MAX_FILLERS, 2 * MAX_FILLERS }));
	r->first = load_programs("progs");
	near = address_of(program_fd(&r->first, "calls"));
	for (length = LONGEST; length >= 2; length /= 8) {
		while (llabs(address_of(keep(load_filler(length))) - near) < FAR)
			if (length == LONGEST)
				keep(bpf_map_create(BPF_MAP_TYPE_ARRAY, "gap", 4, KIB, KIB, NULL));
	}
	r->second = attach_program("tracing", name, function, program_fd(&r->first, "calls"));
	while (nr_fillers)
		close(fillers[--nr_fillers]);
	swap_number(HARDEN, harden);
}

static void start_far_trampoline(struct running *r)
{
	start_far_from(r, "on_exit", "calls");
}

static void start_far_replacement(struct running *r)
{
	start_far_from(r, "replaces", "replaceable");
}

const struct workload cpu_workloads[] = {
	{ "far_trampoline", "bpf-trampoline", start_far_trampoline, run_attached,
	  .flags = ALONE | THROUGH_PLT },
	{ "far_replacement", "bpf-prog", start_far_replacement, run_and_detach,
	  .flags = ALONE | THROUGH_PLT | ONCE },
	{ "kprobe_program", "bpf-prog", start_kprobe_program, run_getpgid, .flags = MASKS_STEP },
	{ "kprobe_slot", "kprobe-slot", start_slot, run_getpgid, stop_slot, .flags = MASKS_STEP },
	{}
};
