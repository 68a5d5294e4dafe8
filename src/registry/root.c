// SPDX-License-Identifier: GPL-2.0
/*
 * The one symbol from which a debugger finds the regions and the history in a
 * memory dump, with no debug information for the module.  docs/formats.md
 * describes it.  Fields may be added at the end; any other change, to it or to
 * the structures that it leads to, needs a new version.
 */
#include "registry/history.h"
#include "registry/lines.h"
#include "registry/registry.h"

#define OFFSET(field) offsetof(struct jf_region, field)

struct jf_root {
	char magic[8];
	u32 version;
	u32 size;
	const struct latch_tree_root *tree;
	const struct jf_history *history;
	/* Where these are in a region, which begins with its node in the tree. */
	u16 start, length, id, born, origin, nr_rows, rows, flags, owner;
	const struct list_head *lines;
};

static const struct jf_root jitframe_root __used = {
	.magic = { 'j', 'i', 't', 'f', 'r', 'a', 'm', 'e' },
	.version = 1,
	.size = sizeof(struct jf_root),
	.tree = &jf_registry_tree,
	.history = &jf_history,
	.start = OFFSET(start),
	.length = OFFSET(size),
	.id = OFFSET(id),
	.born = OFFSET(born),
	.origin = OFFSET(origin),
	.nr_rows = OFFSET(nr_rows),
	.rows = OFFSET(rows),
	.flags = OFFSET(flags),
	.owner = OFFSET(owner),
	.lines = &jf_kept_lines,
};

static_assert(OFFSET(node) == 0 && sizeof(struct jitframe_row) == 12);
static_assert(sizeof(struct jf_dead_region) == 192 && sizeof(struct jf_filter) == 24);
static_assert(offsetof(struct jf_lines, lines) == 40 && sizeof(struct jf_line) == 16);
