/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The internal side of the exported API: validating a description of generated code, deriving its
 * rows (its unwind table), and removing the regions that other modules leave behind.
 */
#ifndef _JF_API_API_H
#define _JF_API_API_H

#include <arch/layout.h>
#include <jitframe/jitframe.h>

#include "registry/region.h"
#include "registry/registry.h"

int jf_register(const struct jitframe_desc *desc, const struct jf_filter *filter,
		enum jf_existing existing, uid_t creator, gfp_t gfp);

/* check.c */
int jf_refuse(const struct module *owner, int err, const char *cause);
int jf_refuse_overlap(const struct jitframe_desc *desc);
int jf_check_code(const struct module *owner, size_t size, enum jitframe_code code);
int jf_check_rows(const struct module *owner, const struct jitframe_row *rows,
		  unsigned int nr_rows, size_t size, unsigned long origin);
int jf_check_desc(const struct jitframe_desc *desc);

/* derive.c */

/* The result of jf_derive(): the rows, and the memory that holds them. */
struct jf_derived {
	const struct jitframe_row *rows;
	unsigned int nr_rows;
	/*
	 * For a BPF trampoline that is entered by a jump instead of a call, the address of that
	 * jump; otherwise 0.
	 */
	unsigned long origin;
	void *memory;		/* the allocation that holds the rows, for kvfree(); may be NULL */
	/* Holds the rows of a short BPF program, which saves an allocation. */
	struct jitframe_row few[JF_STANDARD_ROWS];
};

int jf_derive(struct jf_derived *result, const struct jitframe_desc *desc, gfp_t gfp);
struct jf_region *jf_derived_region(const struct jitframe_desc *desc,
				    const struct jf_derived *result, const struct jf_filter *filter,
				    uid_t creator, gfp_t gfp);
bool jf_is_deferred(const struct jf_derived *result);
int jf_derive_deferred(struct jf_region *region, gfp_t gfp);

/* owners.c */
void jf_owners_start(void);
void jf_owners_stop(void);
void jf_evict_third_parties(unsigned long start, size_t size, const char *new_kind);
void jf_evict_if_unmapped(struct jf_region *region);

/* worker.c */
void jf_worker_derive(struct jf_region *region, gfp_t gfp);
void jf_worker_flush(void);
void jf_worker_stop(void);

#endif /* _JF_API_API_H */
