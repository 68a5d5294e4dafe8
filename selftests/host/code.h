/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each CPU's code.c provides to the analyser's tests: samples of machine code, and checks of
 * the unwind rows that are derived from them.
 */
#ifndef _JFT_CODE_H
#define _JFT_CODE_H

#include <stddef.h>
#include <jitframe/layout.h>

#define MAX_PROGRAM	128

struct example {
	const char *what;	/* a description; NULL ends the array */
	struct {
		const void *bytes;
		size_t size;
		enum jitframe_code class;
	} code;
	unsigned int offset;
	struct jitframe_row row;	/* the row that is expected at offset */
};

#define ONE_OF(choices)		((choices)[rand() % (sizeof(choices) / sizeof(*(choices)))])

#define PLAIN(...)		CODE(JITFRAME_CODE_PLAIN, __VA_ARGS__)
#define PROG(...)		CODE(JITFRAME_CODE_BPF_PROG, __VA_ARGS__)
#define TRAMPOLINE(...)		CODE(JITFRAME_CODE_BPF_TRAMPOLINE, __VA_ARGS__)
#define UNKNOWN(why)		{ .reason = JITFRAME_##why }

extern const struct example examples[];

/*
 * Write into @code, which has room for MAX_PROGRAM bytes, a random program with the BPF JIT's usual
 * frame.  Its branches have random targets, which may be invalid.  Returns its size.
 */
size_t random_program(char *code);

/*
 * Write into @code a nop and then @count conditional branches, each to the branch before it.  A
 * push and a jump back to the last branch follow, so that the stack depths conflict.  Returns the
 * size.
 */
size_t backward_branches(char *code, size_t count);

/* Assert that @row, whose base isn't JITFRAME_UNKNOWN, is a possible row on this CPU. */
void check_known_row(const struct jitframe_row *row);

/* Assert that the decoder's cache, if this CPU has one, agrees with the decoder on @text. */
void check_decoder(const void *text, size_t size);

#endif /* _JFT_CODE_H */
