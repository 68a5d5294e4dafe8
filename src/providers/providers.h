/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_PROVIDER_H
#define _JF_PROVIDERS_PROVIDER_H

#include <linux/kallsyms.h>
#include <jitframe/jitframe.h>

#include "providers/deaths.h"
#include "providers/scans.h"
#include "registry/region.h"

/* Where a provider is when it finds some code. */
enum jf_context {
	JF_AT_BIRTH,		/* in a site's handler */
	JF_IN_SCAN,		/* in a scan, which may sleep */
	JF_IN_ATOMIC_SCAN,	/* in a scan, under a spinlock */
};

struct jf_provider {
	/* Set handlers for the sites where code is born and dies. */
	void (*watch)(void);
	/* Add the code that exists.  The handlers are live, and it may be repeated. */
	void (*scan)(void);
};

extern const struct jf_provider jf_bpf_prog_provider, jf_bpf_trampoline_provider;
extern const struct jf_provider jf_ftrace_provider;

bool jf_provide_with(struct jitframe_desc *desc, const struct jf_filter *filter,
		     enum jf_feature feature, enum jf_context context);

static inline bool jf_provide(struct jitframe_desc *desc, enum jf_feature feature,
			      enum jf_context context)
{
	return jf_provide_with(desc, NULL, feature, context);
}

bool jf_provider_gfp(enum jf_context context, gfp_t *gfp);
void jf_provider_give_up(const struct jitframe_desc *desc, enum jf_context context);
void jf_provider_derive(unsigned long start);

#define JF_PROBE_PREFIX		"kprobe_at_"
#define JF_PROBE_NAME_SIZE	(sizeof(JF_PROBE_PREFIX) + KSYM_SYMBOL_LEN)

void jf_name_probe(char *name, unsigned long probed);

#endif /* _JF_PROVIDERS_PROVIDER_H */
