/* SPDX-License-Identifier: GPL-2.0 */
/* Executable memory for the sample's generated code.  Both functions may sleep. */
#ifndef _SAMPLE_TEXT_H
#define _SAMPLE_TEXT_H

#include <linux/types.h>

/*
 * Copy @size bytes of @code into a new read-only, executable page, and return the page.  Return
 * NULL if @size is over a page, or if the page can't be allocated or made executable.
 */
void *text_new(const void *code, size_t size);

/* Free a page that text_new() returned. */
void text_free(void *text);

#endif /* _SAMPLE_TEXT_H */
