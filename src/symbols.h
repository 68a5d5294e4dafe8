/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_SYMBOLS_H
#define _JF_SYMBOLS_H

#include "region.h"

void jf_symbols_watch(void);
void jf_symbol_announce(const struct jf_region *region, bool gone);

#endif /* _JF_SYMBOLS_H */
