/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Calling jitframe's API as another module would, through the test module jf_api.  A region is a
 * registered range of code, and each of its rows gives the frame's layout from some offset on.
 */
#ifndef _JFT_API_H
#define _JFT_API_H

#include "../modules/api_uapi.h"
#include "system.h"

/* Copies of the values in enum jitframe_flags, whose header builds only in the kernel. */
#define REPLACE		1
#define LISTED		2
#define HARDENED	4

/* A row that starts at offset @at, and in which the CFA is the stack pointer plus @size. */
#define SP_ROW(at, size) { .offset = at, .base = JITFRAME_SP, .cfa = size, .flags = LEAF_FLAGS }

#define WITH_CODE(bytes) with_code(bytes, sizeof(bytes) - 1)

struct bad_rows {
	struct jitframe_row rows[3];
	int err;
	const char *cause;
};

/* The address of memory that jf_api provides for regions.  Each @offset below is relative to it. */
extern uint64_t arena;

void open_api(void);
void close_api(void);
int api(unsigned long command, void *call);
struct jfa_call with_rows(uint64_t offset, const struct jitframe_row *rows, unsigned int nr);
struct jfa_call with_code(const char *code, size_t size);
struct jfa_call valid(uint64_t offset);
int cfa_at(uint64_t offset);
bool refuses(unsigned long command, struct jfa_call call, int err, const char *cause);
bool refuses_rows(const struct bad_rows *bad, unsigned int count);

#endif /* _JFT_API_H */
