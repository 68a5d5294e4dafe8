/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_PROVIDERS_SCANS_H
#define _JF_PROVIDERS_SCANS_H

#include <jitframe/jitframe.h>

#include "abi/features.h"

void jf_scans_init(void (*scan)(void));
void jf_scans_stop(void);

void jf_rescan_later(void);
void jf_rescan_flush(void);

void jf_audit_start(void);
void jf_audit_now(void);
void jf_audit_if_unfinished(unsigned long start);
bool jf_audit_finds_stuck(const struct jitframe_info *info);
void jf_audit_mended(enum jf_feature feature);
void jf_audit_suspect(unsigned long start, enum jf_feature feature);

extern unsigned int jf_nr_suspects;
void jf_audit_acquit(unsigned long start);

#endif /* _JF_PROVIDERS_SCANS_H */
