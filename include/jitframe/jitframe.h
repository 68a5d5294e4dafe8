/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The API through which a module that generates machine code tells the kernel's unwinders how to
 * walk through that code.
 *
 * A region is one contiguous range of generated code.  It is identified by the module that owns it
 * and by its start address.  Its rows, which layout.h defines, say at each instruction where the
 * return address and the caller's frame pointer are.  The owner either supplies the rows, or has
 * jitframe derive them by analysing the code.  A region is born when it is registered, and dies
 * when it is unregistered or replaced.  jitframe keeps a history of the latest dead regions, so
 * that old samples can be resolved.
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
 * @JITFRAME_HARDENED: hide the region's address whenever /proc/kallsyms hides the
 *	addresses of BPF programs, as it does under bpf_jit_harden.  Implied for a
 *	region that isn't %JITFRAME_LISTED
 * @JITFRAME_AT_ENTRY: the code is a trampoline that is called from the ftrace site
 *	at a function's entry.  A tracer may redirect the call, so the code's return
 *	address may be the first byte of another function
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
 * @kind: a word that groups similar regions in listings, such as "bpf-prog".  It is
 *	made of lower-case letters, digits and dashes
 * @name: the region's name in stack traces
 * @start: the address of the code's first byte
 * @size: the code's length in bytes
 * @rows: the code's stack layout, sorted by offset and starting at offset 0; or %NULL
 *	to have jitframe derive the rows from the code
 * @nr_rows: the number of @rows; 0 if @rows is %NULL
 * @code: what jitframe may assume about the code when it derives the rows
 * @flags: &enum jitframe_flags
 * @id: the owner's number for the code, shown in debugfs; 0 for none
 * @origin: if any row has %JITFRAME_ROW_DETOUR, the address from which execution
 *	jumps into the region; otherwise 0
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
 * @size: the region's length in bytes
 * @owner: the module that registered the region.  No reference is taken, so compare
 *	the pointer but don't dereference it
 * @row: the row that applies at the address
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
 * @regs: the saved registers if an exception interrupted this frame; otherwise %NULL
 * @exact: true if @ip is the next instruction to run, as in an interrupted frame;
 *	false if @ip is a return address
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
 * If @desc->rows is %NULL, the rows are normally derived before this returns.  The
 * analysis is left to a workqueue if there is no memory for it, or if the code is
 * over 8 KiB and either is BPF code or is registered with a @gfp that can't block.
 * The region is then registered with one unknown row until the analysis has run.
 *
 * For code that unprivileged users can make, put %__GFP_ACCOUNT in @gfp.  The region
 * is then charged to the current task's memory cgroup.  When it dies, it is kept in
 * that user's share of the history, where it can't displace privileged code.
 *
 * Context: any in which @gfp may be used.
 * Return: 0, or one of the errors below.  After an error nothing has changed, and a
 * rate-limited line in the kernel's log gives the cause.
 *
 * * %-EEXIST		- the range overlaps another region
 * * %-EINVAL		- the range is empty, or another field is invalid
 * * %-EOVERFLOW	- the range wraps round the end of the address space
 * * %-EFBIG		- the range is larger than %JITFRAME_MAX_SIZE
 * * %-EPERM		- the range overlaps vmlinux or a module
 * * %-EFAULT		- the range isn't mapped kernel memory
 * * %-EILSEQ		- the rows aren't sorted
 * * %-ERANGE		- a row's offset is outside the region
 * * %-EDOM		- a row's frame is larger than the stack, or malformed
 * * %-E2BIG		- there are more than %JITFRAME_MAX_ROWS rows
 * * %-ENAMETOOLONG	- the name or the kind is too long
 * * %-ENOMEM		- there is no memory; this is counted in debugfs, but not logged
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
 * A concurrent lookup sees all the old rows or all the new rows, and never finds the
 * region missing.  The registered rows must describe the code correctly at every
 * moment.  So to patch the code in a way that changes its stack layout, first make
 * the affected rows unknown, then patch it, and then install the new rows.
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
 * A lookup that starts after this returns doesn't find the region.  A lookup that is
 * already running is safe too, so the caller needn't wait for a grace period.
 *
 * Context: any, except in an NMI or with a scheduler lock held.  Doesn't sleep.
 * Return: 0, or %-ENOENT if @owner has no such region.
 */
int jitframe_unregister(const struct module *owner, unsigned long start);

/**
 * jitframe_unregister_range() - forget an owner's regions that overlap a range
 * @owner: as registered
 * @start: the range's first byte
 * @size: its length
 *
 * Context: as for jitframe_unregister().
 * Return: the number of regions that were removed.
 */
unsigned int jitframe_unregister_range(const struct module *owner, unsigned long start,
				       size_t size);

/**
 * jitframe_derive() - derive rows from machine code, without registering it
 * @text: the code, which must not change during the call
 * @size: the code's length in bytes
 * @code: what may be assumed about the code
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
 * @info: filled on success.  @info->row may still have the base %JITFRAME_UNKNOWN
 *
 * Context: any in which RCU is watching, NMI included.  No lock, no allocation.
 * Return: 0, or %-ENOENT if no region contains @addr.  After ftrace_kill() the result
 * is always %-ENOENT, because jitframe can no longer see code being freed.
 */
int jitframe_query(unsigned long addr, struct jitframe_info *info);

/**
 * jitframe_step() - unwind one frame of generated code
 * @frame: the frame to unwind.  On success it is overwritten with the caller's frame,
 *	and otherwise it is unchanged
 * @stack_end: the end of the stack that holds @frame->sp.  Only the words from
 *	@frame->sp up to @stack_end are read
 *
 * The new @frame->ip is the word on the stack, so it may be a return hook of
 * the function-graph tracer or of a kretprobe.
 *
 * On arm64, any pointer authentication code is stripped from the new @frame->ip.  If
 * the caller is a traced function whose own return address is still in x9,
 * @frame->regs stays set, so that the next step can read that register.
 *
 * Context: as for jitframe_query().
 * Return:
 *
 * * %0		- success
 * * %-ENOENT	- no region contains the frame's code, or ftrace_kill() has been called
 * * %-ENODATA	- the layout at @frame->ip is unknown, or needs @frame->regs, which is %NULL
 * * %-EFAULT	- following the row would read outside the stack
 */
int jitframe_step(struct jitframe_frame *frame, unsigned long stack_end);

#endif /* _JITFRAME_H */
