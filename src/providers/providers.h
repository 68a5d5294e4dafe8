/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The built-in providers.  A provider keeps the registry's regions in step with one family of code
 * that the kernel generates: BPF programs, BPF trampolines, ftrace's trampolines, or kprobes'
 * out-of-line code.
 *
 * It learns of new code (a birth) and of code that is about to be freed (a death) by tracing the
 * entry of certain kernel functions, which we call sites.  It finds code that already exists by a
 * scan of the kernel's own lists.
 */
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

/* The context in which a provider has found some code.  This decides how it may allocate. */
enum jf_context {
	JF_AT_BIRTH,		/* in a site's handler, which must not sleep */
	JF_IN_SCAN,		/* in a scan, which may sleep */
	JF_IN_ATOMIC_SCAN,	/* in a scan, under a spinlock */
};

struct jf_provider {
	/* Call jf_sites_watch() for each site at which this code is born or dies. */
	void (*watch)(void);
	/*
	 * Add a region for all existing code that has none.  This may sleep.  It runs at module
	 * init and again in each rescan and audit, always while the sites' handlers can run too.
	 */
	void (*scan)(void);
};

extern const struct jf_provider jf_bpf_prog_provider, jf_bpf_trampoline_provider;
extern const struct jf_provider jf_ftrace_provider;

/* provider.c */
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
 * Is @name the symbol of a BPF program's FineIBT preamble?  A preamble is freed with its program,
 * so its region belongs to the feature JF_PROGRAMS, and is removed if that feature is turned off
 * because programs' deaths aren't reported.
 */
static inline bool jf_is_preamble(const char *name)
{
	return strstarts(name, "__cfi_bpf_prog_");
}

void jf_report_death(enum jf_site site, unsigned long start, size_t size);

/*
 * The load-time self-test checks which sites report the death of its test code.  It can track this
 * many addresses at once.
 */
#define JF_NR_TRACKERS	2

void jf_track_death(unsigned int index, unsigned long addr);
bool jf_death_was_reported(unsigned int index, enum jf_site site);

bool jf_is_freed(unsigned long addr);
void jf_evict(unsigned long start, size_t size, const char *new_kind);
void jf_evict_freed(void);
void jf_drop_disabled_kinds(void);
void jf_deaths_start(void);
void jf_deaths_stop(void);

/* filters.c */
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

/* Each CPU supplies the rest, in src/arch/CPU/bpf_images.c and src/arch/CPU/kprobe_code.c. */
struct bpf_binary_header;

/* The provider for the memory in which kprobes run probed instructions out of line. */
extern const struct jf_provider jf_kprobes_provider;

/* The unwind row for code that has been called, and has not changed the stack since. */
extern const struct jitframe_row jf_frameless_row;

/*
 * @header starts an image in one of BPF's packs.  If the image holds a classic filter, return the
 * filter's entry point and set *@size to the size of its region.  Otherwise return NULL.
 */
const u8 *jf_classic_code(const struct bpf_binary_header *header, size_t *size);

/*
 * Given a @call of JF_SITE_PACK_FREE, return how many bytes are being freed.  The site is a
 * different function on each CPU, but its first argument is always the address of those bytes.
 */
size_t jf_freed_size(struct ftrace_regs *call);

#endif /* _JF_PROVIDERS_PROVIDERS_H */
