/* SPDX-License-Identifier: GPL-2.0 */
/* Copies of unloaded BPF programs' source lines, for resolving old stacks: see lines.c. */
#ifndef _JF_REGISTRY_LINES_H
#define _JF_REGISTRY_LINES_H

#include <linux/list.h>
#include <linux/refcount.h>

/*
 * One source line, and the address of its first instruction.  Debuggers read struct jf_line and
 * struct jf_lines from memory dumps, so see root.c before changing either layout.
 */
struct jf_line {
	u64 address;
	u32 line_col;	/* as in struct bpf_line_info */
	u32 file;	/* the offset of the file's name from jf_lines_files() */
};

/* The source lines of one program and its subprograms.  They don't change after jf_lines_add(). */
struct jf_lines {
	struct list_head node;
	u32 id;		/* the BPF program's id */
	u32 count;	/* the number of elements in lines[] */
	u64 number;	/* a sequence number, which jf_lines_add() assigns */
	u32 bytes;	/* the size of this allocation */
	refcount_t refs;
	struct jf_line lines[];	/* followed by the files' names, as C strings */
};

extern struct list_head jf_kept_lines;

static inline char *jf_lines_files(const struct jf_lines *lines)
{
	return (char *)&lines->lines[lines->count];
}

int jf_lines_init(void);
void jf_lines_exit(void);
bool jf_lines_may_fit(u32 count);
struct jf_lines *jf_lines_new(u32 id, u32 count, size_t files_size);
void jf_lines_add(struct jf_lines *lines);
struct jf_lines *jf_lines_get(u64 number);
void jf_lines_put(struct jf_lines *lines);
unsigned long jf_lines_bytes(void);

#endif /* _JF_REGISTRY_LINES_H */
