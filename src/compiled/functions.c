// SPDX-License-Identifier: GPL-2.0
/*
 * kallsyms knows these bounds too, but it goes through all of a module's symbols for each address.
 * That is too slow for an NMI, so we keep a sorted list for each piece of text.
 *
 * Init code is left out.  A module is listed from the end of its init to the end of its exit.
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

/* A mark is the offset at which something starts, above what that is.  The greater one counts. */
enum mark_type { GAP, UNTRACED, TRACED /* plus the offset of the site, in SITE_ALIGNs */ };

#define TYPE_BITS	3
#define SITE_ALIGN	4
#define MAX_TEXT	(U32_MAX >> TYPE_BITS)
#define BLOCK_SHIFT	9
#define LEAST_SPACING	32	/* of vmlinux's symbols, on average */

struct text {
	struct latch_tree_node node;
	struct rcu_head rcu;
	unsigned long start, size;
	size_t bytes;		/* of all this */
	u32 *blocks;		/* for each, the mark in force at its first byte */
	u32 marks[];		/* the last is a gap, at the end */
};

static struct text __rcu *vmlinux __read_mostly;
static struct latch_tree_root modules;	/* under module_mutex */
static unsigned long bytes;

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
	/* Pairs with rcu_assign_pointer() in jf_functions_start(), which fills the list first. */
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

/* A list that is being made.  It has overflowed if it counts more than it has room for. */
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

/* @draft is sorted.  Returns NULL on failure. */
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

/* kallsyms has no sizes here, so a function lasts until the next symbol. */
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

/* If there is no memory for a module's list, its code is left to the kernel. */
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

/* The kernel waits for a grace period too, before it frees a module's code. */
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

/* Before the hook is enabled.  Watch first and scan second, so that no module falls between. */
void jf_functions_start(void)
{
	struct text *text;

	if (!jf_has(JF_COMPILED))
		return;
	text = list_vmlinux();
	if (!text) {
		jf_turn_off(JF_COMPILED, "no room for a list of the kernel's functions");
		return;
	}
	rcu_assign_pointer(vmlinux, text);
	register_module_notifier(&module_notifier);
	jf_lock_modules();
	jf_each_module(add_module);
	jf_unlock_modules();
}

/* After the hook has stopped. */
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
