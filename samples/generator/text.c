// SPDX-License-Identifier: GPL-2.0
/*
 * Allocate and free a page of executable memory for the sample.
 *
 * The kernel doesn't export set_memory_x() and its relatives, so their addresses are found by
 * registering a kprobe on them.  With IBT, an indirect call faults if its target has no ENDBR,
 * which an unexported function may lack.  So the call goes through a static call, which is direct.
 */
#include <linux/cacheflush.h>
#include <linux/kprobes.h>
#include <linux/static_call.h>
#include <linux/vmalloc.h>

#include "text.h"

DEFINE_STATIC_CALL_NULL(sample_set_memory, *(int (*)(unsigned long, int))NULL);

/* Call the set_memory_*() function whose name is @function on @page.  Return 0 or -errno. */
static int protect(void *page, const char *function)
{
	struct kprobe probe = { .symbol_name = function, .flags = KPROBE_FLAG_DISABLED };
	int err = register_kprobe(&probe);

	if (err)
		return err;
	unregister_kprobe(&probe);
	/*
	 * On x86, if the function starts with a 4-byte ENDBR, the kprobe is placed after that.
	 * Functions are aligned, so clearing bit 2 gives the function's address in either case.
	 */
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
	/*
	 * If the page can't be made writable again, leak it.  Its next user would fault on a page
	 * that was freed while read-only.
	 */
	if (!protect(text, "set_memory_nx") && !protect(text, "set_memory_rw"))
		vfree(text);
}
