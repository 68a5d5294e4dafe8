/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocate and free pages with the allocator that the kernel uses for modules' text.  On x86-64 all
 * of the kernel's generated code comes from that allocator too, so a test can arrange for such code
 * to reuse the address of a page that it has freed.
 */
#ifndef _JFT_MODULE_MEMORY_H
#define _JFT_MODULE_MEMORY_H

#include <linux/moduleloader.h>
#include <linux/vmalloc.h>

#include "lookup.h"

/* BIND() @name only the first time: kallsyms lookups are slow, and tests allocate many pages. */
#define BIND_ONCE(name)	(static_call_query(jft_##name) || BIND(name))

#ifdef CONFIG_EXECMEM
#include <linux/execmem.h>

IMPORT(execmem_alloc);
IMPORT(execmem_free);

static inline void *alloc_module_page(void)
{
	if (!BIND_ONCE(execmem_alloc))
		return NULL;
	return CALL(execmem_alloc)(EXECMEM_MODULE_TEXT, PAGE_SIZE);
}

static inline bool release_page(void *page)
{
	if (!BIND_ONCE(execmem_free))
		return false;
	CALL(execmem_free)(page);
	return true;
}
#else
IMPORT(module_alloc);

static inline void *alloc_module_page(void)
{
	return BIND_ONCE(module_alloc) ? CALL(module_alloc)(PAGE_SIZE) : NULL;
}

static inline bool release_page(void *page)
{
	vfree(page);
	return true;
}
#endif

/* Free a page of alloc_module_page() or of vmalloc(), and let its address be reused at once. */
static inline int free_any_page(void *page)
{
	if (!release_page(page))
		return -EBADMSG;
	vm_unmap_aliases();
	return 0;
}

#endif /* _JFT_MODULE_MEMORY_H */
