/* SPDX-License-Identifier: GPL-2.0 */
/* The interface of /dev/jf_api, which passes a test's calls on to jitframe. */
#ifndef _JFA_UAPI_H
#define _JFA_UAPI_H

#include <linux/ioctl.h>
#include <jitframe/layout.h>

#define JFA_ARENA_SIZE	(1 << 20)
#define JFA_STACK_WORDS	16

struct jfa_call {
	__u64 start;
	__u64 size;
	__u64 rows;		/* pointer, or 0 */
	__u64 text;		/* pointer to code that is first copied to start, or 0 */
	__u64 origin;
	__u32 nr_rows;
	__u32 flags;
	__u32 code;		/* enum jitframe_code, to derive with */
	__u32 count;		/* a result */
	__u32 atomic;		/* call with interrupts off */
	struct jitframe_row row;	/* the result of a query */
	char kind[64];
	char name[1024];
};

/* sp and bp are offsets into the stack. */
struct jfa_step {
	__u64 stack[JFA_STACK_WORDS];
	__u64 ip;
	__u64 sp;
	__u64 bp;
	__u64 exact;
	__u64 has_registers;
	__u64 registers[31];	/* the start of a pt_regs */
};

#define JFA_ARENA	_IOWR('K', 0, struct jfa_call)	/* gives start: memory to register */
#define JFA_REGISTER	_IOWR('K', 1, struct jfa_call)
#define JFA_UPDATE	_IOWR('K', 2, struct jfa_call)
#define JFA_UNREGISTER	_IOWR('K', 3, struct jfa_call)
#define JFA_QUERY	_IOWR('K', 4, struct jfa_call)
#define JFA_SYMBOL	_IOWR('K', 5, struct jfa_call)	/* gives name: start, printed by %pS */
#define JFA_STEP	_IOWR('K', 6, struct jfa_step)

#define JFA_UNREGISTER_RANGE _IOWR('K', 7, struct jfa_call)	/* gives count */
#define JFA_DERIVE	_IOWR('K', 8, struct jfa_call)	/* fills rows, and gives count */
#define JFA_RACE	_IOWR('K', 9, struct jfa_call)	/* see race() */

#define JFA_ALLOCATE	_IOWR('K', 10, struct jfa_call)	/* gives start: a page among modules */
#define JFA_VMALLOC	_IOWR('K', 11, struct jfa_call)	/* gives start: a page of vmalloc() */
#define JFA_FREE	_IOWR('K', 12, struct jfa_call)	/* frees either, at start */
#define JFA_ADD_KSYM	_IOWR('K', 13, struct jfa_call)	/* of start, size and name */
#define JFA_DEL_KSYM	_IOWR('K', 14, struct jfa_call)

#endif /* _JFA_UAPI_H */
