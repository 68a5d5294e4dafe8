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

const char *jf_skipped_function_in_use(enum jf_feature feature);
void jf_text_is_changing(unsigned long addr);
void jf_shortcuts_init(void);
void jf_shortcuts_start(void);
void jf_shortcuts_stop(void);

#endif /* _JF_WATCH_SHORTCUTS_H */
