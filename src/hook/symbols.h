/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_HOOK_SYMBOLS_H
#define _JF_HOOK_SYMBOLS_H

void jf_symbols_watch(void);

#endif /* _JF_HOOK_SYMBOLS_H */
