/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_REGISTRY_LINES_H
#define _JF_REGISTRY_LINES_H

#include <linux/list.h>
#include <linux/refcount.h>

/* A debugger reads these two: see root.c. */
struct jf_line {
	u64 address;
	u32 line_col;	/* as in struct bpf_line_info */
	u32 file;	/* where its name is among the files */
};

/* Those of one program, with its subprograms.  They don't change once they are added. */
struct jf_lines {
	struct list_head node;
	u32 id;
	u32 count;
	u64 number;
	u32 bytes;	/* of memory */
	refcount_t refs;
	struct jf_line lines[];	/* then the files' names, as C strings */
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
