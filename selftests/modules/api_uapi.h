/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ioctls of /dev/jf_api, through which a test in user space calls jitframe's exported
 * functions.  Most fields of struct jfa_call are passed on as the arguments of the same names.
 */
#ifndef _JFA_UAPI_H
#define _JFA_UAPI_H

#include <linux/ioctl.h>
#include <jitframe/layout.h>

#define JFA_ARENA_SIZE	(1 << 20)
#define JFA_STACK_WORDS	16

struct jfa_call {
	__u64 start;
	__u64 size;
	__u64 rows;		/* user pointer to nr_rows rows, or 0 */
	__u64 text;		/* user pointer to code to copy to start before the call, or 0 */
	__u64 origin;
	__u32 nr_rows;
	__u32 flags;
	__u32 code;		/* enum jitframe_code, for deriving rows */
	__u32 count;		/* output of some ioctls: see below */
	__u32 atomic;		/* if not 0, call with GFP_ATOMIC and interrupts off */
	struct jitframe_row row;	/* output of JFA_QUERY */
	char kind[64];
	char name[1024];
};

/*
 * A frame for jitframe_step(), which JFA_STEP overwrites with the caller's frame.  "stack" is the
 * made-up stack to unwind, and sp and bp are byte offsets into it.
 */
struct jfa_step {
	__u64 stack[JFA_STACK_WORDS];
	__u64 ip;
	__u64 sp;
	__u64 bp;
	__u64 exact;
	__u64 has_registers;
	__u64 registers[31];	/* the first words of a struct pt_regs */
};

/* Set start to the address of JFA_ARENA_SIZE bytes of kernel memory that tests may register. */
#define JFA_ARENA	_IOWR('K', 0, struct jfa_call)
#define JFA_REGISTER	_IOWR('K', 1, struct jfa_call)
#define JFA_UPDATE	_IOWR('K', 2, struct jfa_call)
#define JFA_UNREGISTER	_IOWR('K', 3, struct jfa_call)
#define JFA_QUERY	_IOWR('K', 4, struct jfa_call)
/* Print the address in start with %pS, into name. */
#define JFA_SYMBOL	_IOWR('K', 5, struct jfa_call)
#define JFA_STEP	_IOWR('K', 6, struct jfa_step)

/* Set count to the number of regions removed. */
#define JFA_UNREGISTER_RANGE _IOWR('K', 7, struct jfa_call)
/* Fill rows, and set count to their number. */
#define JFA_DERIVE	_IOWR('K', 8, struct jfa_call)
#define JFA_RACE	_IOWR('K', 9, struct jfa_call)	/* see race() in jf_api.c */

/* Set start to a new page from the allocator that modules use. */
#define JFA_ALLOCATE	_IOWR('K', 10, struct jfa_call)
/* Set start to size bytes from vmalloc(), or to one page if size is 0. */
#define JFA_VMALLOC	_IOWR('K', 11, struct jfa_call)
/* Free the memory at start, from JFA_ALLOCATE or JFA_VMALLOC. */
#define JFA_FREE	_IOWR('K', 12, struct jfa_call)
/* Call bpf_ksym_add() for a symbol with the given start, size and name. */
#define JFA_ADD_KSYM	_IOWR('K', 13, struct jfa_call)
#define JFA_DEL_KSYM	_IOWR('K', 14, struct jfa_call)

#endif /* _JFA_UAPI_H */
