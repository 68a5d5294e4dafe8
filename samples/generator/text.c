// SPDX-License-Identifier: GPL-2.0
/*
 * One page of executable memory.  The kernel exports no way to get it, so find
 * the functions with a kprobe, and call them directly, as IBT requires.
 */
#include <linux/cacheflush.h>
#include <linux/kprobes.h>
#include <linux/static_call.h>
#include <linux/vmalloc.h>

#include "text.h"

DEFINE_STATIC_CALL_NULL(sample_set_memory, *(int (*)(unsigned long, int))NULL);

static int protect(void *page, const char *function)
{
	struct kprobe probe = { .symbol_name = function, .flags = KPROBE_FLAG_DISABLED };
	int err = register_kprobe(&probe);

	if (err)
		return err;
	unregister_kprobe(&probe);
	/* The probe lies after any ENDBR; functions are aligned. */
	if (IS_ENABLED(CONFIG_X86))
		probe.addr = (void *)((long)probe.addr & ~4L);
	static_call_update(sample_set_memory, (void *)probe.addr);
	return static_call(sample_set_memory)((unsigned long)page, 1);
}

void *text_new(const void *code, size_t size)
{
	void *text = size <= PAGE_SIZE ? vmalloc(PAGE_SIZE) : NULL;

	if (!text)
		return NULL;
	memcpy(text, code, size);
	flush_icache_range((unsigned long)text, (unsigned long)text + size);
	if (protect(text, "set_memory_ro") || protect(text, "set_memory_x")) {
		text_free(text);
		return NULL;
	}
	return text;
}

void text_free(void *text)
{
	/* Better to leak the page than to free it read-only. */
	if (!protect(text, "set_memory_nx") && !protect(text, "set_memory_rw"))
		vfree(text);
}
