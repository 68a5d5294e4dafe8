/* SPDX-License-Identifier: GPL-2.0 */
/* What the providers need of a CPU's JIT, and the provider for its kprobes. */
#ifndef _JF_ARCH_PROVIDERS_H
#define _JF_ARCH_PROVIDERS_H

#include "providers/provider.h"
#include "watch/sites.h"

struct bpf_binary_header;

/* For the places where the CPU's kprobes run instructions out of line. */
extern const struct jf_provider jf_kprobes_provider;

/* The row of code that has only been called, and has not touched the stack. */
extern const struct jitframe_row jf_frameless_row;

/* If the image of @header is a classic filter's, return its code and give its size; else NULL. */
const u8 *jf_classic_code(const struct bpf_binary_header *header, size_t *size);

/* At JF_SITE_PACK_FREE, whose first argument is the start: the size of what is freed. */
size_t jf_freed_size(struct ftrace_regs *call);

#endif /* _JF_ARCH_PROVIDERS_H */
