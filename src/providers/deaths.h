/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_DEATHS_H
#define _JF_PROVIDERS_DEATHS_H

#include <linux/string.h>
#include <linux/types.h>

#include "abi/sites.h"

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

#endif /* _JF_PROVIDERS_DEATHS_H */
