/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_WATCH_SHORTCUTS_H
#define _JF_WATCH_SHORTCUTS_H

#include "base/features.h"

/* The features that may not skip their kernel functions now.  gates_64.S reads this too. */
extern unsigned int jf_shortcuts_forbidden;

/* Must a replacement that belongs to @feature run the kernel's own function too? */
static __always_inline bool jf_must_run_original(enum jf_feature feature)
{
	return unlikely(READ_ONCE(jf_shortcuts_forbidden) & feature);
}

/* What a site's handler can tell of an instruction that the kernel is patching. */
struct jf_text_patch {
	unsigned long addr;
	unsigned long known_bits;	/* the low bits of @addr that are the instruction's own */
	bool may_be_kprobe;		/* if not, only a tracing site at that address matters */
};

const char *jf_skipped_function_in_use(enum jf_feature feature);
void jf_text_is_changing(const struct jf_text_patch *patch);
void jf_shortcuts_init(void);
void jf_shortcuts_start(void);
void jf_shortcuts_stop(void);

#endif /* _JF_WATCH_SHORTCUTS_H */
