/* SPDX-License-Identifier: GPL-2.0 */
/* The arm64 part of stale.c, which makes each store into live kernel text happen twice. */
#ifndef _JFT_PATCHING_H
#define _JFT_PATCHING_H

#include <linux/mm.h>
#include <asm/fixmap.h>

#include "calls.h"

/*
 * The kernel patches text through the fixmap slot FIX_TEXT_POKE0.  The store itself can't be
 * traced, but the calls of __set_fixmap() that map and unmap the page can.  store_if_patching()
 * copies the page when it is mapped, and stores each changed word again just before it is unmapped.
 * stale.c explains the race in QEMU that the second store works around.
 */
#define PATCHING_FUNCTION	"__set_fixmap"
#define PATCHING_FLAGS		0

static u32 unpatched[PAGE_SIZE / sizeof(u32)];	/* protected by the kernel's patch_lock */

static __always_inline void store_if_patching(struct ftrace_regs *call)
{
	const phys_addr_t mapping = ftrace_regs_get_argument(call, 1) & PAGE_MASK;
	u32 *page = (u32 *)__fix_to_virt(FIX_TEXT_POKE0);
	unsigned int i;

	if ((u32)ftrace_regs_get_argument(call, 0) != FIX_TEXT_POKE0)
		return;
	if (mapping) {
		memcpy(unpatched, phys_to_virt(mapping), PAGE_SIZE);
		return;
	}
	for (i = 0; i < ARRAY_SIZE(unpatched); i++)
		if (page[i] != unpatched[i])
			WRITE_ONCE(page[i], READ_ONCE(page[i]));
}

#endif /* _JFT_PATCHING_H */
