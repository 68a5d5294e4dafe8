// SPDX-License-Identifier: GPL-2.0
/*
 * Find code that only private structures of the kernel record.  Their layouts
 * come from the kernel's BTF; if it doesn't bear us out, the code stays unknown.
 */
#include <linux/sizes.h>

#include "compat/kernel.h"

#define PACK_SIZE	(SZ_2M * num_possible_nodes())
#define CHUNK_SIZE	64

struct field {
	const char *name;
	u8 kind;	/* of its type */
	u32 size;	/* of its type, if that is a structure and this isn't 0 */
	u32 offset;	/* the result */
};

static bool find_field(const struct btf *btf, const struct btf_type *type, struct field *field)
{
	const struct btf_member *member;
	int i;

	for_each_member(i, type, member) {
		const struct btf_type *its = btf_type_by_id(btf, member->type);

		if (strcmp(jf_call(btf_name_by_offset)(btf, member->name_off), field->name))
			continue;
		field->offset = __btf_member_bit_offset(type, member) / BITS_PER_BYTE;
		return BTF_INFO_KIND(its->info) == field->kind &&
		       (!field->size || its->size == field->size);
	}
	return false;
}

static bool find_fields(const char *name, struct field *fields, unsigned int nr)
{
	const struct btf *btf = jf_call(bpf_get_btf_vmlinux)();
	s32 id = IS_ERR_OR_NULL(btf) ? -ENOENT :
		 jf_call(btf_find_by_name_kind)(btf, name, BTF_KIND_STRUCT);

	while (id > 0 && nr && find_field(btf, btf_type_by_id(btf, id), &fields[nr - 1]))
		nr--;
	if (nr)
		pr_warn_once("the kernel's BTF doesn't confirm struct %s: some older code stays unknown\n",
			     name);
	return !nr;
}

static void each_image(const u8 *pack, const unsigned long *used,
		       size_t (*visit)(const u8 *start, size_t room))
{
	unsigned int chunk, end;

	for_each_set_bitrange(chunk, end, used, PACK_SIZE / CHUNK_SIZE) {
		while (chunk < end) {
			size_t size = visit(pack + chunk * CHUNK_SIZE, (end - chunk) * CHUNK_SIZE);

			chunk += DIV_ROUND_UP(size ?: 1, CHUNK_SIZE);
			cond_resched();
		}
	}
}

/*
 * Visit the allocated parts of BPF's packs, at each place where an image may
 * start.  @visit returns how many bytes it recognised.  Nothing is written to
 * the packs meanwhile.
 */
void jf_each_packed_image(size_t (*visit)(const u8 *start, size_t room))
{
	enum { LIST, PTR, BITMAP };
	struct field fields[] = {
		[LIST]	 = { "list", BTF_KIND_STRUCT, sizeof(struct list_head) },
		[PTR]	 = { "ptr", BTF_KIND_PTR },
		[BITMAP] = { "bitmap", BTF_KIND_ARRAY },
	};
	const struct list_head *node;

	if (!find_fields("bpf_prog_pack", fields, ARRAY_SIZE(fields)))
		return;

	mutex_lock(jf_kernel.pack_mutex);
	list_for_each(node, jf_kernel.pack_list) {
		const void *pack = (const void *)node - fields[LIST].offset;

		mutex_lock(jf_kernel.text_mutex);
		each_image(*(const u8 *const *)(pack + fields[PTR].offset),
			   pack + fields[BITMAP].offset, visit);
		mutex_unlock(jf_kernel.text_mutex);
	}
	mutex_unlock(jf_kernel.pack_mutex);
}

#if !JF_LINUX_FROM(6, 9)
/* The members' trampolines lie in one page, in the members' order. */
static void each_member(unsigned long page, const unsigned long *value, size_t size,
			void (*visit)(unsigned long start, unsigned long end))
{
	unsigned long start = 0;
	size_t i;

	for (i = 0; i < size / sizeof(*value); i++) {
		if (value[i] - page >= PAGE_SIZE || value[i] <= start)
			continue;
		if (start)
			visit(start, value[i]);
		start = value[i];
	}
	if (start)
		visit(start, page + PAGE_SIZE);
}

/* Visit the struct_ops trampolines of kernels that give them no symbol. */
void jf_each_unlisted_struct_ops(void (*visit)(unsigned long start, unsigned long end))
{
	enum { MAP, LOCK, IMAGE, VALUE };
	struct field fields[] = {
		[MAP]	= { "map", BTF_KIND_STRUCT, sizeof(struct bpf_map) },
		[LOCK]	= { "lock", BTF_KIND_STRUCT, sizeof(struct mutex) },
		[IMAGE]	= { "image", BTF_KIND_PTR },
		[VALUE]	= { "kvalue", BTF_KIND_STRUCT },
	};
	struct bpf_map *map;
	u32 id;

	if (!find_fields("bpf_struct_ops_map", fields, ARRAY_SIZE(fields)))
		return;

	for (id = 0; (map = jf_call(bpf_map_get_curr_or_next)(&id)); id++) {
		void *whole = (void *)map - fields[MAP].offset;

		if (map->map_type == BPF_MAP_TYPE_STRUCT_OPS) {
			mutex_lock(whole + fields[LOCK].offset);
			each_member(*(unsigned long *)(whole + fields[IMAGE].offset),
				    whole + fields[VALUE].offset, map->value_size, visit);
			mutex_unlock(whole + fields[LOCK].offset);
		}
		bpf_map_put(map);
	}
}
#else
void jf_each_unlisted_struct_ops(void (*visit)(unsigned long start, unsigned long end))
{
}
#endif
