// SPDX-License-Identifier: GPL-2.0
/*
 * Find the start, the end and the ftrace site of the compiled function that contains an address.
 * ahead.c needs these bounds when it decodes an interrupted function.
 *
 * kallsyms knows the bounds too, but for an address in a module it searches all of the module's
 * symbols linearly, which is too slow for an NMI.  So this file keeps a sorted list of functions
 * for vmlinux, and another for each module.
 *
 * Init code is not listed.  A module is listed from the end of its init function
 * (MODULE_STATE_LIVE) to the end of its exit function (the MODULE_STATE_GOING notifier).
 */
#include <linux/rbtree_latch.h>
#include <linux/sort.h>
#include <arch/abi.h>
#include <arch/compiled.h>

#include "base/memory.h"
#include "compat/ftrace.h"
#include "compat/kallsyms.h"
#include "compat/modules.h"
#include "compiled/compiled.h"

/*
 * A list consists of marks.  A mark is a u32 that says where a function or a gap starts: its upper
 * bits are the offset into the text, and its low TYPE_BITS bits are the type.  A gap is entry code,
 * or the bytes between functions.  An UNTRACED function has no ftrace site.  For a function that
 * has one, the type is TRACED plus the site's offset in the function, in units of SITE_ALIGN.
 *
 * Where marks have the same offset, the one with the greatest type sorts last and takes effect.  So
 * the start of a function overrides the GAP that ends the function before it.
 */
enum mark_type { GAP, UNTRACED, TRACED };

#define TYPE_BITS	3
#define SITE_ALIGN	4
#define MAX_TEXT	(U32_MAX >> TYPE_BITS)
#define BLOCK_SHIFT	9
#define LEAST_SPACING	32	/* vmlinux's list has room for one symbol per this many bytes */

/* The list of functions for the text of vmlinux, or of one module. */
struct text {
	struct latch_tree_node node;
	struct rcu_head rcu;
	unsigned long start, size;
	size_t bytes;		/* the size of this allocation, including both arrays */
	/*
	 * For each block of 1 << BLOCK_SHIFT bytes of text, the index of the mark that covers the
	 * block's first byte.  A lookup searches forwards from that mark.
	 */
	u32 *blocks;
	u32 marks[];		/* sorted; the last mark is a GAP at the end of the text */
};

static struct text __rcu *vmlinux __read_mostly;
static struct latch_tree_root modules;	/* writers hold module_mutex */
static unsigned long bytes;		/* the memory that all the lists use */

static u32 offset_of(u32 mark)
{
	return mark >> TYPE_BITS;
}

static enum mark_type type_of(u32 mark)
{
	return mark & (BIT(TYPE_BITS) - 1);
}

static struct text *text_of(struct latch_tree_node *node)
{
	return node ? container_of(node, struct text, node) : NULL;
}

static __always_inline bool is_before(struct latch_tree_node *a, struct latch_tree_node *b)
{
	return text_of(a)->start < text_of(b)->start;
}

static __always_inline int compare_address(void *at, struct latch_tree_node *node)
{
	const struct text *text = text_of(node);

	return (unsigned long)at < text->start ? -1 : (unsigned long)at - text->start >= text->size;
}

static const struct latch_tree_ops tree_ops = { is_before, compare_address };

static struct text *module_at(unsigned long addr)
{
	return text_of(latch_tree_find((void *)addr, &modules, &tree_ops));
}

bool jf_find_function(const u8 *at, struct jf_function *function)
{
	/*
	 * Pairs with the rcu_assign_pointer() of vmlinux in jf_functions_start(), so that the
	 * list's marks and blocks are seen complete.
	 */
	const struct text *text = rcu_dereference_raw_check(vmlinux);
	const u32 *mark;
	const u8 *base;

	if (text && (unsigned long)at - text->start >= text->size)
		text = module_at((unsigned long)at);
	if (!text)
		return false;
	base = (const u8 *)text->start;
	for (mark = text->marks + text->blocks[(at - base) >> BLOCK_SHIFT];
	     offset_of(mark[1]) <= at - base;)
		mark++;

	function->start = base + offset_of(mark[0]);
	function->end = base + offset_of(mark[1]);
	if (type_of(mark[1]) >= TRACED)
		function->end -= JF_TRACED_PREFIX;
	function->site = type_of(*mark) < TRACED ? NULL :
			 function->start + SITE_ALIGN * (type_of(*mark) - TRACED);
	function->is_gap = type_of(*mark) == GAP;
	return at < function->end;
}

/*
 * A list under construction.  add_mark() goes on counting when marks[] is full, so count > room
 * means that the list has overflowed.
 */
struct draft {
	unsigned long start, size;
	size_t count, room;
	u32 *marks;
};

static bool begin(struct draft *draft, unsigned long start, unsigned long size, size_t room)
{
	*draft = (struct draft){ start, size, 1, room + 2 };
	if (size && size <= MAX_TEXT)
		draft->marks = jf_alloc(draft->room * sizeof(u32), GFP_KERNEL);
	if (draft->marks)
		draft->marks[0] = GAP;
	return draft->marks;
}

static void add_mark(struct draft *draft, unsigned long addr, enum mark_type type)
{
	if (draft->count++ < draft->room)
		draft->marks[draft->count - 1] = (addr - draft->start) << TYPE_BITS | type;
}

static void add_function(struct draft *draft, unsigned long start, unsigned long size)
{
	const unsigned long entry_size = min_t(unsigned long, size, JF_ENTRY_SIZE);
	const unsigned long site = jf_tracing_site_in(start, start + entry_size - 1);

	if (site >= start && IS_ALIGNED(site - start, SITE_ALIGN) &&
	    site - start + MCOUNT_INSN_SIZE <= JF_ENTRY_SIZE)
		add_mark(draft, start, TRACED + (site - start) / SITE_ALIGN);
	else
		add_mark(draft, start, UNTRACED);
	cond_resched();
}

/*
 * Turn @draft, whose marks must be sorted, into a struct text, and free the draft's marks.  Returns
 * NULL if the draft has overflowed or there is no memory.
 */
static struct text *finish(struct draft *draft)
{
	const size_t nr_blocks = (draft->size >> BLOCK_SHIFT) + 1;
	struct text *text = NULL;
	size_t block, mark = 0;

	add_mark(draft, draft->start + draft->size, GAP);
	if (draft->count <= draft->room)
		text = jf_alloc(struct_size(text, marks, draft->count + nr_blocks), GFP_KERNEL);
	if (text) {
		*text = (struct text){
			.start = draft->start,
			.size = draft->size,
			.bytes = struct_size(text, marks, draft->count + nr_blocks),
			.blocks = text->marks + draft->count,
		};
		memcpy(text->marks, draft->marks, draft->count * sizeof(u32));
		for (block = 0; block < nr_blocks; block++) {
			while (mark + 2 < draft->count &&
			       offset_of(text->marks[mark + 1]) <= block << BLOCK_SHIFT)
				mark++;
			text->blocks[block] = mark;
		}
		WRITE_ONCE(bytes, bytes + text->bytes);
	}
	kvfree(draft->marks);
	return text;
}

/*
 * Build vmlinux's list.  kallsyms stores no sizes for vmlinux, so each function is taken to extend
 * to the next symbol.
 */
static struct text *list_vmlinux(void)
{
	unsigned long start, size = jf_vmlinux_text(&start), at, next;
	struct draft draft;

	if (!begin(&draft, start, size, size / LEAST_SPACING))
		return NULL;
	for (at = start; at < start + size && (next = jf_symbol_end(at)) > at; at = next) {
		if (jf_is_entry_code(at))
			add_mark(&draft, at, GAP);
		else
			add_function(&draft, at, next - at);
	}
	if (at < start + size)
		add_mark(&draft, at, GAP);
	return finish(&draft);
}

static void add_sized_function(unsigned long start, unsigned long size, void *data)
{
	struct draft *draft = data;

	if (size && start - draft->start < draft->size &&
	    size <= draft->start + draft->size - start) {
		add_function(draft, start, size);
		add_mark(draft, start + size, GAP);
	}
}

static int compare_marks(const void *left, const void *right)
{
	const u32 *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

/*
 * Build and publish the list for @module, if it is live and has no list yet.  The caller holds
 * module_mutex.  If there is no memory, the module stays unlisted, and jitframe doesn't read its
 * code to find missing callers.
 */
static void add_module(const struct module *module)
{
	unsigned long start, size = jf_module_text(module, &start);
	struct draft draft;
	struct text *text;

	if (module->state != MODULE_STATE_LIVE || module_at(start) ||
	    !begin(&draft, start, size, 2 * module->core_kallsyms.num_symtab))
		return;
	jf_each_module_function(module, add_sized_function, &draft);
	sort(draft.marks, draft.count, sizeof(u32), compare_marks, NULL);
	text = finish(&draft);
	if (text)
		latch_tree_insert(&text->node, &modules, &tree_ops);
}

/*
 * Unpublish a module's list, and free it after an RCU grace period.  A reader that has just found a
 * function in the list may still be decoding that function.  That is safe, because the kernel also
 * waits for a grace period before it frees a module's code.
 */
static void remove_text(struct text *text)
{
	latch_tree_erase(&text->node, &modules, &tree_ops);
	WRITE_ONCE(bytes, bytes - text->bytes);
	kvfree_rcu(text, rcu);
}

static int on_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct text *text;
	unsigned long start;

	jf_lock_modules();
	text = jf_module_text(module, &start) ? module_at(start) : NULL;
	if (state == MODULE_STATE_LIVE)
		add_module(module);
	else if (state == MODULE_STATE_GOING && text)
		remove_text(text);
	jf_unlock_modules();
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

/*
 * Build the lists.  Called during module init, before jitframe's hook in the unwinder is enabled.
 * The notifier is registered before the existing modules are scanned, so that a module which loads
 * in the meantime is not missed.
 */
void jf_functions_start(void)
{
	struct text *text;

	if (!jf_has(JF_COMPILED))
		return;
	text = list_vmlinux();
	if (!text) {
		jf_turn_off(JF_COMPILED,
			    "can't list vmlinux's functions: no memory, or too many symbols");
		return;
	}
	rcu_assign_pointer(vmlinux, text);
	register_module_notifier(&module_notifier);
	jf_lock_modules();
	jf_each_module(add_module);
	jf_unlock_modules();
}

/* Free all the lists.  Called after jitframe's hook in the unwinder has stopped using them. */
void jf_functions_stop(void)
{
	struct text *text = rcu_replace_pointer(vmlinux, NULL, true);

	if (!text)
		return;
	unregister_module_notifier(&module_notifier);
	while (modules.tree[0].rb_node)
		remove_text(container_of(modules.tree[0].rb_node, struct text, node.node[0]));
	kvfree_rcu(text, rcu);
}

unsigned long jf_functions_bytes(void)
{
	return READ_ONCE(bytes);
}
