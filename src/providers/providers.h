/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_PROVIDERS_H
#define _JF_PROVIDERS_PROVIDERS_H

#include <linux/kallsyms.h>
#include <linux/string.h>
#include <linux/types.h>
#include <jitframe/jitframe.h>

#include "abi/features.h"
#include "abi/sites.h"
#include "registry/region.h"
#include "watch/watch.h"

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
bool jf_provide(struct jitframe_desc *desc, enum jf_feature feature, enum jf_context context);
bool jf_provider_gfp(enum jf_context context, gfp_t *gfp);
void jf_provider_give_up(const struct jitframe_desc *desc, enum jf_context context);
void jf_provider_derive(unsigned long start);
bool jf_scan_may_skip(unsigned long start, enum jf_feature feature);

#define JF_PROBE_PREFIX		"kprobe_at_"
#define JF_PROBE_NAME_SIZE	(sizeof(JF_PROBE_PREFIX) + KSYM_SYMBOL_LEN)

void jf_name_probe(char *name, unsigned long probed);

/* all.c */
void jf_providers_watch(void);
void jf_providers_scan(void);
void jf_providers_stop(void);

/* bpf_lines.c */
struct bpf_prog;

void jf_keep_lines(const struct bpf_prog *prog);

/* deaths.c */

/*
 * Is @name the symbol of a program's FineIBT preamble?  A preamble is freed with its program, so
 * its region belongs to JF_PROGRAMS: it must be turned off when programs' deaths aren't reported.
 */
static inline bool jf_is_preamble(const char *name)
{
	return strstarts(name, "__cfi_bpf_prog_");
}

void jf_report_death(enum jf_site site, unsigned long start, size_t size);

/* For the load's proof: which sites have reported the death of the code at @addr? */
#define JF_NR_WITNESSES	2

void jf_witness_start(unsigned int witness, unsigned long addr);
bool jf_witness_saw(unsigned int witness, enum jf_site site);

bool jf_is_freed(unsigned long addr);
void jf_evict(unsigned long start, size_t size, const char *new_kind);
void jf_evict_freed(void);
void jf_drop_untrusted(void);
void jf_deaths_start(void);
void jf_deaths_stop(void);

/* filters.c */
struct bpf_prog;

void jf_describe_new_filter(struct jf_filter *filter, const struct bpf_prog *prog);
void jf_describe_old_filters(void);

/* scans.c */
void jf_scans_init(void (*scan)(void));
void jf_scans_stop(void);

void jf_rescan_later(void);
void jf_rescan_flush(void);

void jf_audit_start(void);
void jf_audit_now(void);
void jf_note_site_report(enum jf_feature kind);
bool jf_in_audit(void);
void jf_audit_added(enum jf_feature kind);
void jf_audit_derived(enum jf_feature kind);

/* What the providers need of a CPU's JIT, and the provider for its kprobes. */
struct bpf_binary_header;

/* For the places where the CPU's kprobes run instructions out of line. */
extern const struct jf_provider jf_kprobes_provider;

/* The row of code that has only been called, and has not touched the stack. */
extern const struct jitframe_row jf_frameless_row;

/* If the image of @header is a classic filter's, return its code and give its size; else NULL. */
const u8 *jf_classic_code(const struct bpf_binary_header *header, size_t *size);

/* At JF_SITE_PACK_FREE, whose first argument is the start: the size of what is freed. */
size_t jf_freed_size(struct ftrace_regs *call);

#endif /* _JF_PROVIDERS_PROVIDERS_H */
