// SPDX-License-Identifier: GPL-2.0
/*
 * jitframe_root is the one symbol that a debugger needs in order to find the regions of generated
 * code, and the history of freed regions, in a memory dump.  It gives pointers and field offsets,
 * so no debug information for the module is needed.  "The root symbol" in docs/formats.md documents
 * it.
 *
 * Fields may be added at the end of struct jf_root.  Any other change to that structure, or to the
 * layout of the structures that it points to, needs a new value of .version.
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
	/*
	 * The offsets of these fields in struct jf_region.  A region begins with its
	 * latch_tree_node, so the address of that node is the address of the region.
	 */
	u16 start, length, id, born, origin, nr_rows, rows, flags, owner;
	const struct list_head *lines;
	u64 filter_size;	/* the size of the struct jf_filter in a classic filter's region */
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
	.filter_size = sizeof(struct jf_filter),
};

static_assert(OFFSET(node) == 0 && sizeof(struct jitframe_row) == 12);
static_assert(sizeof(struct jf_dead_region) == 192 && sizeof(struct jf_filter_process) == 24);
static_assert(offsetof(struct jf_filter, cgroup) == 24 && __alignof__(struct jf_filter) == 4);
static_assert(offsetof(struct jf_lines, lines) == 40 && sizeof(struct jf_line) == 16);
