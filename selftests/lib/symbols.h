/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's symbols and memory, and what the symbols reveal of its configuration. */
#ifndef _JFT_SYMBOLS_H
#define _JFT_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

char *read_added_symbols(void);

uint64_t symbol_address(const char *name);
bool is_implemented(const char *name);
uint64_t symbol_end(const char *name);
const char *name_below(uint64_t addr, const char *added);
void read_kernel(void *buffer, uint64_t addr, size_t size);
const char *finalizing_site(void);
bool has_frame_pointers(void);
bool is_realtime(void);

#endif /* _JFT_SYMBOLS_H */
