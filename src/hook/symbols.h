/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_HOOK_SYMBOLS_H
#define _JF_HOOK_SYMBOLS_H

#include "abi/sites.h"

void jf_symbols_watch(void);
void jf_symbols_call_site(enum jf_site site);

#endif /* _JF_HOOK_SYMBOLS_H */
