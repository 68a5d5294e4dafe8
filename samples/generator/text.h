/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _SAMPLE_TEXT_H
#define _SAMPLE_TEXT_H

#include <linux/types.h>

void *text_new(const void *code, size_t size);
void text_free(void *text);

#endif /* _SAMPLE_TEXT_H */
