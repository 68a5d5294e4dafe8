// SPDX-License-Identifier: GPL-2.0
/* Loading, attaching and running BPF programs and classic filters. */
#include <bpf/btf.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "programs.h"
#include "symbols.h"
#include "tracers.h"

/*
 * load_long_program() uses no stack in a program of more instructions than this, because some
 * kernels' verifiers would run out of memory tracking the stack slots.
 */
#define STACK_LIMIT	100000

#define LOAD_SECCOMP(field) \
	((struct sock_filter)BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, field)))
#define SKIP_IF_EQUAL(value, skip) \
	((struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, skip, 0))

static struct bpf_object *open_object(const char *file)
{
	struct bpf_object *object;
	char path[64];

	snprintf(path, sizeof(path), "%s.bpf.o", file);
	object = bpf_object__open_file(path, NULL);
	must(object);
	return object;
}

/* Load all the programs of bpf/@file.bpf.c. */
struct programs load_programs(const char *file)
{
	struct programs programs = { .object = open_object(file) };

	must(!bpf_object__load(programs.object));
	return programs;
}

/* Load a program as attach_program() does, with the same arguments, but don't attach it. */
struct programs load_to_attach(const char *file, const char *name, const char *function,
			       int target_fd)
{
	struct programs programs = { .object = open_object(file) };
	struct bpf_program *program;

	bpf_object__for_each_program(program, programs.object)
		bpf_program__set_autoload(program, !strcmp(bpf_program__name(program), name));
	program = bpf_object__find_program_by_name(programs.object, name);
	must(program);
	if (!target_fd && (bpf_program__type(program) == BPF_PROG_TYPE_LSM ||
			   bpf_program__type(program) == BPF_PROG_TYPE_TRACING))
		need_fentry();
	if (function && bpf_program__type(program) != BPF_PROG_TYPE_KPROBE)
		must(!bpf_program__set_attach_target(program, target_fd, function));
	must(!bpf_object__load(programs.object));
	return programs;
}

/*
 * Load the program @name of bpf/@file.bpf.c, and attach it to @function.  If @function is NULL, the
 * program's section name says where it attaches.
 *
 * If @target_fd is 0, @function is a kernel function.  Otherwise @function is part of the BPF
 * program @target_fd.  For a kprobe program, a non-zero @target_fd asks for a kretprobe instead.
 */
struct programs attach_program(const char *file, const char *name, const char *function,
			       int target_fd)
{
	struct programs programs = load_to_attach(file, name, function, target_fd);
	const struct bpf_program *program = bpf_object__find_program_by_name(programs.object, name);
	const bool probe = bpf_program__type(program) == BPF_PROG_TYPE_KPROBE;

	programs.link = probe ? bpf_program__attach_kprobe(program, target_fd, function) :
				bpf_program__attach(program);
	must(programs.link);
	return programs;
}

bool has_fentry(void)
{
	return symbol_address(FENTRY_SYMBOL);
}

void need_fentry(void)
{
	if (!has_fentry())
		skip_case("the kernel can't attach BPF trampolines to its own functions");
}

/*
 * Attach the program @name of tracing.bpf.c, for a test that needs a trampoline and doesn't care
 * where.  The target is PROBED if the kernel allows that, and otherwise a BPF program, which is
 * loaded once and then stays.
 */
struct programs attach_anywhere(const char *name)
{
	static struct programs target;

	if (has_fentry())
		return attach_program("tracing", name, PROBED, 0);
	if (!target.object)
		target = load_programs("progs");
	return attach_program("tracing", name, "calls", program_fd(&target, "calls"));
}

void close_programs(struct programs *programs)
{
	bpf_link__destroy(programs->link);
	bpf_object__close(programs->object);
	*programs = (struct programs){};
}

int program_fd(const struct programs *programs, const char *name)
{
	const struct bpf_program *program;

	program = bpf_object__find_program_by_name(programs->object, name);
	must(program);
	return bpf_program__fd(program);
}

int map_fd(const struct programs *programs, const char *name)
{
	int fd = bpf_object__find_map_fd_by_name(programs->object, name);

	must(fd >= 0);
	return fd;
}

struct shared get_shared(const struct programs *programs)
{
	struct shared shared;

	must(!bpf_map_lookup_elem(map_fd(programs, ".bss"), &(int){ 0 }, &shared));
	return shared;
}

/* Set shared.input, which the BPF programs read, to @input.  This also resets shared.runs to 0. */
void set_input(const struct programs *programs, __u64 input)
{
	must(!bpf_map_update_elem(map_fd(programs, ".bss"), &(int){ 0 },
				  &(struct shared){ .input = input }, 0));
}

/* Fill @attr for a BPF_PROG_TEST_RUN of the program @fd on a packet of zeros. */
void prepare_test_run(union bpf_attr *attr, int fd)
{
	static const char packet[64];

	memset(attr, 0, sizeof(*attr));
	attr->test.prog_fd = fd;
	attr->test.data_in = (uintptr_t)packet;
	attr->test.data_size_in = sizeof(packet);
}

/* Run a program on a packet, and return its result. */
__u32 test_run(int fd)
{
	union bpf_attr attr;

	prepare_test_run(&attr, fd);
	must(!syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)));
	return attr.test.retval;
}

/*
 * Load a socket filter program called "long", of @length instructions: a mixture of stores, loads
 * and arithmetic.  Returns its file descriptor, or a negative errno.
 */
int load_long_program(unsigned int length)
{
	struct bpf_insn *insns = calloc(length, sizeof(*insns));
	unsigned int i;
	int fd;

	must(insns && length >= 2);
	insns[0] = INSN(BPF_LDX | BPF_MEM | BPF_W, 0, 1, 0, 0);
	for (i = 1; i < length - 1; i++) {
		const struct bpf_insn mixture[] = {
			INSN(BPF_ALU64 | BPF_XOR | BPF_X, 0, 2, 0, 0),
			INSN(BPF_STX | BPF_MEM | BPF_DW, 10, 0, -8 - 8 * (i / 4 % 32), 0),
			INSN(BPF_LDX | BPF_MEM | BPF_DW, 2, 10, -8 - 8 * (i / 4 % 32), 0),
			INSN(BPF_ALU64 | BPF_ADD | BPF_K, 0, 0, 0, i),
		};

		insns[i] = mixture[length > STACK_LIMIT ? 3 : i % 4];
	}
	insns[i] = INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
	fd = bpf_prog_load(BPF_PROG_TYPE_SOCKET_FILTER, "long", "GPL", insns, length, NULL);
	free(insns);
	return fd;
}

/*
 * Attach a classic filter to @socket, and return the result of setsockopt().  The filter accepts
 * every packet, but first makes the kernel call skb_get_poff(), where a test can take a stack.
 */
int attach_classic_filter(int socket)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_PAY_OFFSET),
		BPF_STMT(BPF_ST, 0),
		BPF_STMT(BPF_RET | BPF_K, 0xffff),
	};
	const struct sock_fprog filter = { ARRAY_SIZE(code), code };

	return setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter));
}

int open_filtered_socket(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM, 0);

	must(!attach_classic_filter(fd));
	return fd;
}

/*
 * Install a seccomp filter in the calling thread.  As a sandbox would, the filter has one
 * comparison for each of the first @listed system calls.  It allows all other calls too, but first
 * reads an argument, so that the kernel can't cache the verdict and must run the filter.
 */
void install_seccomp_filter(unsigned int listed)
{
	const struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	struct sock_filter code[listed + 5];
	struct sock_fprog filter = { .filter = code };
	unsigned int call;

	if (listed)
		code[filter.len++] = LOAD_SECCOMP(nr);
	for (call = 0; call < listed; call++)
		code[filter.len++] = SKIP_IF_EQUAL(call, listed - call + 1);
	code[filter.len++] = LOAD_SECCOMP(args);
	code[filter.len++] = SKIP_IF_EQUAL(12345, 1);
	code[filter.len++] = allow;
	code[filter.len++] = allow;
	must(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

/*
 * Return whether the kernel, without jitframe, can unwind from every call in a BPF program.  On
 * x86-64, Linux 7.2 can do so only up to the program's first exit.  Kernels that handle the rest of
 * the program also record where it returns, in the member fp_ret of struct bpf_ksym.
 */
bool stock_knows_programs(void)
{
	struct btf *btf = btf__load_vmlinux_btf();
	const struct btf_type *type;
	bool knows = !STOCK_NEEDS_SYMBOLS;
	unsigned int i;

	must(btf);
	type = btf__type_by_id(btf, btf__find_by_name_kind(btf, "bpf_ksym", BTF_KIND_STRUCT));
	must(type);
	for (i = 0; i < btf_vlen(type); i++)
		knows |= !strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), "fp_ret");
	btf__free(btf);
	return knows;
}
