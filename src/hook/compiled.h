/* SPDX-License-Identifier: GPL-2.0 */
/* When compiled code may be read for a lost caller, and what came of it. */
#ifndef _JF_HOOK_COMPILED_H
#define _JF_HOOK_COMPILED_H

#include "hook/trust.h"
#include "layout/ahead.h"

static inline bool jf_may_read_ahead(void)
{
	return READ_ONCE(jf_mends_compiled) && jf_has(JF_COMPILED) && jf_hook_is_live() &&
	       rcu_is_watching();
}

static inline void jf_count_finding(enum jf_finding finding)
{
	static const u8 stats[] = {
		[JF_WHOLE]	= JF_COMPILED_WHOLE,
		[JF_IN_LINK]	= JF_COMPILED_MENDED,
		[JF_ON_STACK]	= JF_COMPILED_MENDED,
		[JF_OUTSIDE]	= JF_COMPILED_OUTSIDE,
		[JF_UNSETTLED]	= JF_COMPILED_UNSETTLED,
		[JF_TOO_LONG]	= JF_COMPILED_TOO_LONG,
	};

	jf_count(stats[finding]);
}

#endif /* _JF_HOOK_COMPILED_H */
