/* SPDX-License-Identifier: GPL-2.0 */
/* What the kernel does to a CPU's compiled code.  Plain C.  Only with JF_READS_COMPILED. */
#ifndef _JF_ARCH_COMPILED_H
#define _JF_ARCH_COMPILED_H

#include <arch/layout.h>

#include "compiled/compiled.h"

/*
 * @plain has a copy of the code at @at.  If a kprobe has displaced any of that, put it back.
 * Returns how many bytes that is.  It is safe in any context, with interrupts off.
 */
unsigned int jf_unprobe(const u8 *at, u8 *plain);

/* It defines JF_TRACED_PREFIX: the bytes of data before the symbol of a traceable function. */

/*
 * The rest is for reading ahead.  JF_ENTRY_FINDING is
 * what holds at a function's first instruction, and JF_SITE_SIZE the size of its tracing site.
 */

/* @cursor may start in the middle of what a kprobe has displaced.  Can that be read? */
bool jf_begin_reading(struct jf_cursor *cursor);

/* Move @cursor past the next instruction that isn't simply followed by the one after it. */
enum jf_stop jf_follow(struct jf_cursor *cursor);

/* The code at @cursor has the stack and the registers of a return: give the answer, if any. */
enum jf_stop jf_answer_at_return(struct jf_cursor *cursor);

/* @trail began at a function's entry.  Does JF_ENTRY_FINDING still hold at its end? */
bool jf_path_keeps_entry_state(union jf_path_state state);

/* Is @at in code that only passes a call on, such as a PLT?  @start to @end may be read. */
static inline bool jf_is_in_veneer(const u8 *at, const u8 *start, const u8 *end);

#endif /* _JF_ARCH_COMPILED_H */
