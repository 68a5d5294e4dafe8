/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A registry of generated code and its stack layout, for the kernel's
 * unwinders.  A region is known by its owner and its start address.
 */
#ifndef _JITFRAME_H
#define _JITFRAME_H

#include <linux/types.h>
#include <jitframe/layout.h>

struct module;
struct pt_regs;

#define JITFRAME_MAX_KIND	23	/* characters in a kind */
#define JITFRAME_MAX_NAME	511	/* bytes in a name, as in kallsyms */

/**
 * enum jitframe_flags - properties of a region
 * @JITFRAME_REPLACE: if the owner has a region with the same start, replace it
 *	atomically.  The old region dies as the new one is born
 * @JITFRAME_LISTED: the kernel already counts the code as text and lists it
 *	in /proc/kallsyms, so jitframe adds no symbol
 * @JITFRAME_HARDENED: hide the address whenever those of BPF programs are
 *	hidden.  Implied for a region that isn't %JITFRAME_LISTED
 * @JITFRAME_AT_ENTRY: the code is called from the tracing site at a function's
 *	entry, and may return to the first byte of another function
 */
enum jitframe_flags {
	JITFRAME_REPLACE	= 1 << 0,
	JITFRAME_LISTED		= 1 << 1,
	JITFRAME_HARDENED	= 1 << 2,
	JITFRAME_AT_ENTRY	= 1 << 3,
};

/**
 * struct jitframe_desc - a region to be registered; all of it is copied
 * @owner: %THIS_MODULE
 * @kind: the class of code, in lower-case letters, digits and dashes
 * @name: its name in traces
 * @start: the address of its first byte
 * @size: its length in bytes
 * @rows: its layout, by rising offset from 0; or %NULL to have it derived
 * @nr_rows: the number of @rows
 * @code: what may be assumed when rows are derived
 * @flags: &enum jitframe_flags
 * @id: the owner's number for the code, shown in debugfs; 0 for none
 * @origin: where %JITFRAME_ROW_DETOUR rows were entered from
 */
struct jitframe_desc {
	struct module *owner;
	const char *kind;
	const char *name;
	unsigned long start;
	size_t size;
	const struct jitframe_row *rows;
	unsigned int nr_rows;
	enum jitframe_code code;
	unsigned int flags;
	u32 id;
	unsigned long origin;
};

/**
 * struct jitframe_info - what is known at one address
 * @start: the region's first byte
 * @size: its length
 * @owner: its owner, for comparison only
 * @row: the row that holds at the address
 * @code: as registered
 * @flags: as registered
 * @id: as registered
 */
struct jitframe_info {
	unsigned long start;
	size_t size;
	const struct module *owner;
	struct jitframe_row row;
	enum jitframe_code code;
	unsigned int flags;
	u32 id;
};

/**
 * struct jitframe_frame - the state of a stack walk in one frame
 * @ip: the instruction pointer
 * @sp: the stack pointer
 * @bp: the frame pointer: rbp, or x29
 * @regs: all the registers, where the frame was interrupted; else %NULL
 * @exact: @ip is the next instruction to run, rather than a return address
 */
struct jitframe_frame {
	unsigned long ip;
	unsigned long sp;
	unsigned long bp;
	const struct pt_regs *regs;
	bool exact;
};

/**
 * jitframe_register() - make a region of generated code known
 * @desc: the region
 * @gfp: how to allocate
 *
 * Rows are derived before this returns, unless the code is over 8 KiB and
 * either @gfp can't block or it is BPF code, or memory is short.  The region
 * is then unknown until a worker has analysed it.
 *
 * For code that ordinary users can make, put %__GFP_ACCOUNT in @gfp.  The current
 * task's memory cgroup then pays for the region, and its death takes from that
 * user's share of the history.
 *
 * Context: any in which @gfp may be used.
 * Return: 0, or one of these, with a line in the log and nothing changed:
 *
 * * %-EEXIST		- it overlaps another region
 * * %-EINVAL		- the range is empty, or another field is invalid
 * * %-EOVERFLOW	- the range wraps round
 * * %-EFBIG		- it is larger than %JITFRAME_MAX_SIZE
 * * %-EPERM		- it overlaps vmlinux or a module
 * * %-EFAULT		- it isn't mapped kernel memory
 * * %-EILSEQ		- the rows aren't sorted
 * * %-ERANGE		- a row's offset is outside the region
 * * %-EDOM		- a row's frame is larger than the stack, or malformed
 * * %-E2BIG		- there are more than %JITFRAME_MAX_ROWS rows
 * * %-ENAMETOOLONG	- the name or the kind is too long
 * * %-ENOMEM		- there is no memory; this is only counted, not logged
 */
int jitframe_register(const struct jitframe_desc *desc, gfp_t gfp);

/**
 * jitframe_update() - replace a region's rows atomically
 * @owner: as registered
 * @start: as registered
 * @rows: the new rows, or %NULL to derive them from the code as it is now
 * @nr_rows: the number of @rows
 * @gfp: how to allocate
 *
 * A lookup sees the old rows or the new, never a mixture or a gap.  Rows must
 * be true whenever they are in place: before a patch that changes the layout,
 * make the affected rows unknown.
 *
 * Context: any in which @gfp may be used.
 * Return: 0, %-ENOENT if @owner has no such region, or an error of
 * jitframe_register().  After an error the old rows stay.
 */
int jitframe_update(const struct module *owner, unsigned long start,
		    const struct jitframe_row *rows, unsigned int nr_rows, gfp_t gfp);

/**
 * jitframe_unregister() - forget a region, before its memory is freed or reused
 * @owner: as registered
 * @start: as registered
 *
 * No later lookup finds the region, and one under way stays safe.
 *
 * Context: any but NMI and the scheduler's own locks.  Doesn't sleep.
 * Return: 0, or %-ENOENT if @owner has no such region.
 */
int jitframe_unregister(const struct module *owner, unsigned long start);

/**
 * jitframe_unregister_range() - forget an owner's regions that touch a range
 * @owner: as registered
 * @start: the range's first byte
 * @size: its length
 *
 * Context: as for jitframe_unregister().
 * Return: how many regions there were.
 */
unsigned int jitframe_unregister_range(const struct module *owner, unsigned long start,
				       size_t size);

/**
 * jitframe_derive() - derive rows from machine code, without registering it
 * @text: the code, which nobody may change meanwhile
 * @size: its length
 * @code: what may be assumed of it
 * @rows: filled with the result
 * @max_rows: room in @rows; code that needs more gets one unknown row
 * @gfp: how to allocate
 *
 * Context: any in which @gfp may be used.
 * Return: the number of rows, or %-EINVAL, %-EFBIG or %-ENOMEM.
 */
int jitframe_derive(const void *text, size_t size, enum jitframe_code code,
		    struct jitframe_row *rows, unsigned int max_rows, gfp_t gfp);

/**
 * jitframe_query() - look up the layout at an address
 * @addr: the address of an instruction
 * @info: filled on success; its row may be unknown
 *
 * Context: any in which RCU is watching, NMI included.  No lock, no allocation.
 * Return: 0, or %-ENOENT if no region holds @addr, or ftrace has shut itself down.
 */
int jitframe_query(unsigned long addr, struct jitframe_info *info);

/**
 * jitframe_step() - unwind one frame of generated code
 * @frame: the frame; becomes its caller's on success, and is otherwise unchanged
 * @stack_end: the end of the stack that holds @frame->sp.  Only the words
 *	between the two are read
 *
 * The new @frame->ip is the word on the stack, so it may be a return hook of
 * the function-graph tracer or of a kretprobe.
 *
 * On arm64 it has lost any signature.  If the caller is a traced function whose
 * own return address is still in x9, @frame->regs stays set.
 *
 * Context: as for jitframe_query().
 * Return:
 *
 * * %0		- success
 * * %-ENOENT	- no region holds the frame's code, or ftrace has shut itself down
 * * %-ENODATA	- its layout is unknown there, or needs registers
 * * %-EFAULT	- the layout leads off the stack
 */
int jitframe_step(struct jitframe_frame *frame, unsigned long stack_end);

#endif /* _JITFRAME_H */
