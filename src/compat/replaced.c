// SPDX-License-Identifier: GPL-2.0
#include "compat/replaced.h"

#define JF_REPLACED(id, declaration)		\
	JF_DEFINE_JUMP(jf_original_##id);	\
	JF_DEFINE_JUMP(jf_through_site_##id)
#include "abi/needs.h"

/* During module init.  This does nothing for a @site that is not a JF_REPLACED one. */
void jf_bind_replaced(enum jf_site site, unsigned long function, unsigned long tracing_site)
{
	void *const body = (void *)tracing_site + MCOUNT_INSN_SIZE;

#define JF_REPLACED(id, declaration)						\
	do {									\
		if (site == JF_SITE_##id) {					\
			JF_BIND_JUMP(jf_original_##id, body);			\
			JF_BIND_JUMP(jf_through_site_##id, (void *)function);	\
		}								\
	} while (0)
#include "abi/needs.h"
}
