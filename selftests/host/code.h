/* SPDX-License-Identifier: GPL-2.0 */
/* Each CPU's machine code for the analyser's tests, and what its rows must be like. */
#ifndef _JFT_CODE_H
#define _JFT_CODE_H

#include <stddef.h>
#include <jitframe/layout.h>

#define MAX_PROGRAM	128

struct example {
	const char *what;	/* NULL in the last */
	struct {
		const void *bytes;
		size_t size;
		enum jitframe_code class;
	} code;
	unsigned int offset;
	struct jitframe_row row;	/* expected there */
};

#define ONE_OF(choices)		((choices)[rand() % (sizeof(choices) / sizeof(*(choices)))])

#define PLAIN(...)		CODE(JITFRAME_CODE_PLAIN, __VA_ARGS__)
#define PROG(...)		CODE(JITFRAME_CODE_BPF_PROG, __VA_ARGS__)
#define TRAMPOLINE(...)		CODE(JITFRAME_CODE_BPF_TRAMPOLINE, __VA_ARGS__)
#define UNKNOWN(why)		{ .reason = JITFRAME_##why }

extern const struct example examples[];

/* These two return the size.  The first makes a program like the JIT's, whose branches go wild. */
size_t random_program(char *code);

/* A nop, and then branches to the one before each.  The last loop pushes. */
size_t backward_branches(char *code, size_t count);

/* These two assert. */
void check_known_row(const struct jitframe_row *row);
void check_decoder(const void *text, size_t size);

#endif /* _JFT_CODE_H */
