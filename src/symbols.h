/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _JF_SYMBOLS_H
#define _JF_SYMBOLS_H

#include "region.h"

void jf_symbols_watch(void);
struct jf_symbol *jf_symbol_publish(const struct jf_region *region);
size_t jf_symbol_bytes(void);
void jf_symbol_withdraw(struct jf_symbol *symbol);

#endif /* _JF_SYMBOLS_H */
