/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_LAYOUT_AHEAD_H
#define _JF_LAYOUT_AHEAD_H

#include "compiled/functions.h"
#include "layout/trail.h"

/* The budget for one answer. */
#define JF_AHEAD_BYTES	1024
#define JF_AHEAD_PATHS	48

struct jf_answer jf_read_ahead(const u8 *pc, const struct jf_function *function,
			       enum jf_proof proof);

#endif /* _JF_LAYOUT_AHEAD_H */
