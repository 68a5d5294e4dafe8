/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_HOOK_HOOK_H
#define _JF_HOOK_HOOK_H

#include <linux/types.h>

#include "abi/features.h"

struct seq_file;

int jf_hook_watch(void);
int jf_hook_start(void);
void jf_hook_enable(void);
void jf_hook_stop(void);
bool jf_hook_is_obstructed(enum jf_feature feature, char *reason, size_t size);
const char *jf_hook_type_name(void);
void jf_hook_show(struct seq_file *m);

#endif /* _JF_HOOK_HOOK_H */
