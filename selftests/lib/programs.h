/* SPDX-License-Identifier: GPL-2.0 */
/* Loading and attaching the BPF programs in bpf/. */
#ifndef _JFT_PROGRAMS_H
#define _JFT_PROGRAMS_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "system.h"

/* The global variables of the BPF programs.  This must match struct shared in bpf/common.h. */
struct shared {
	__u64 input;
	__u64 runs;
};

struct programs {
	struct bpf_object *object;
	struct bpf_link *link;
};

#define INSN(opcode, dst, src, offset, immediate) \
	((struct bpf_insn){ opcode, dst, src, offset, immediate })

/*
 * A kernel without this function can attach BPF trampolines only to BPF programs, and not to its
 * own functions.  That is so on arm64 before Linux 6.4.
 */
#define FENTRY_SYMBOL	"register_ftrace_direct"

struct programs load_programs(const char *file);
struct programs load_to_attach(const char *file, const char *name, const char *function,
			       int target_fd);
struct programs attach_program(const char *file, const char *name, const char *function,
			       int target_fd);
bool has_fentry(void);
void need_fentry(void);
struct programs attach_anywhere(const char *name);
void close_programs(struct programs *programs);
int program_fd(const struct programs *programs, const char *name);
int map_fd(const struct programs *programs, const char *name);
struct shared get_shared(const struct programs *programs);
void set_input(const struct programs *programs, __u64 input);
void prepare_test_run(union bpf_attr *attr, int fd);
__u32 test_run(int fd);
int load_long_program(unsigned int length);
int attach_classic_filter(int socket);
int open_filtered_socket(void);
void install_seccomp_filter(unsigned int listed);
bool stock_knows_programs(void);

#endif /* _JFT_PROGRAMS_H */
