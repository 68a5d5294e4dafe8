/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU must provide so that src/compiled/ can "read ahead": decode an interrupted function
 * of vmlinux or a module, to find a return address that the chain of frame records lacks.  The
 * implementations are follow.c, unprobe.c and analyser.h in src/arch/CPU/.  The functions exist
 * only if JF_READS_COMPILED is 1.  This header is plain C, and also builds in user space.
 */
#ifndef _JF_ARCH_COMPILED_H
#define _JF_ARCH_COMPILED_H

#include <arch/layout.h>

#include "compiled/compiled.h"

/*
 * The caller has copied the code at @at into @plain.  If there is a kprobe at @at, restore in
 * @plain the original bytes that the kprobe overwrote.  Returns the number of overwritten bytes, or
 * 0 if there are none.  Callable in any context, with interrupts off.
 */
unsigned int jf_unprobe(const u8 *at, u8 *plain);

/*
 * The CPU's analyser.h defines these constants:
 *
 *	JF_TRACED_PREFIX	how many bytes of data precede a function with an ftrace site
 *	JF_ENTRY_FINDING	the enum jf_finding that holds at a function's first instruction
 *	JF_SITE_SIZE		the size of an ftrace site, in bytes
 */

/*
 * Prepare @cursor for reading its first instruction, which may lie in the middle of the bytes that
 * a kprobe has overwritten.  Returns false if the original bytes can't be recovered.
 */
bool jf_begin_reading(struct jf_cursor *cursor);

/*
 * Read instructions from cursor->at on, and update cursor->state, until one of them gives an
 * answer, branches, jumps, traps or can't be followed, or until cursor->limit.  Returns the reason
 * for stopping, and leaves cursor->at just after the last instruction that was read.
 */
enum jf_stop jf_follow(struct jf_cursor *cursor);

/*
 * The path has come to a return, or to a tail call, which needs the same stack and registers.
 * Store in cursor->answer where the return address was at the start of the path, and return
 * JF_ANSWERED.  Returns JF_STUCK if the path itself may have replaced that address.
 */
enum jf_stop jf_answer_at_return(struct jf_cursor *cursor);

/*
 * @state describes a path that began at a function's entry.  At the end of that path, is the return
 * address still where JF_ENTRY_FINDING says?
 */
bool jf_path_keeps_entry_state(union jf_path_state state);

/*
 * Is @at in a veneer: a stub that only forwards a call, such as an entry of a module's PLT?  Only
 * the bytes from @start to @end may be read.
 */
static inline bool jf_is_in_veneer(const u8 *at, const u8 *start, const u8 *end);

#endif /* _JF_ARCH_COMPILED_H */
