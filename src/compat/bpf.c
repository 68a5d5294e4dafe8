// SPDX-License-Identifier: GPL-2.0
/*
 * Some code is recorded only in the kernel's private structures.  Their layouts come
 * from BTF; where that is missing or isn't as expected, the code stays unknown.
 */
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "compat/bpf.h"
#include "compat/imports.h"

#define PACK_SIZE	(SZ_2M * num_possible_nodes())
#define CHUNK_SIZE	64

/* As copy_from_kernel_nofault(), but no instruction is half patched.  It sleeps. */
long jf_copy_bpf_code(void *copy, unsigned long start, size_t size)
{
	long err;

	if (!jf_has(JF_LARGE_CODE))
		return -EOPNOTSUPP;
	mutex_lock(jf_kernel.text_mutex);
	err = copy_from_kernel_nofault(copy, (void *)start, size);
	mutex_unlock(jf_kernel.text_mutex);
	return err;
}

static void fill_nothing(void *area, unsigned int size)
{
}

/* Allocate as for a trampoline, and free that after @visit.  Returns false if that failed. */
bool jf_cycle_trampoline_memory(void (*visit)(unsigned long start))
{
	void *memory;
	u8 *code;

	if (jf_bpf_packs_trampolines()) {
		memory = jf_call(arch_alloc_bpf_trampoline)(CHUNK_SIZE);
		if (memory) {
			visit((unsigned long)memory);
			jf_call(arch_free_bpf_trampoline)(memory, CHUNK_SIZE);
		}
		return memory;
	}
	/* A program that is in no pack has pages like theirs. */
	memory = jf_call(bpf_jit_binary_alloc)(CHUNK_SIZE, &code, 1, fill_nothing);
	if (memory) {
		visit((unsigned long)memory);
		jf_call(bpf_jit_binary_free)(memory);
	}
	return memory;
}

void jf_each_bpf_prog(void (*visit)(const struct bpf_prog *prog))
{
	struct bpf_prog *prog;
	u32 id;

	for (id = 0; (prog = jf_call(bpf_prog_get_curr_or_next)(&id)); id++) {
		visit(prog);
		bpf_prog_put(prog);
		cond_resched();
	}
}

/* The kernel's BPF symbols that aren't programs.  @visit can't sleep. */
void jf_each_bpf_image(void (*visit)(const struct bpf_ksym *ksym))
{
	struct bpf_ksym *ksym;

	if (!jf_has(JF_SCAN_TRAMPOLINES))
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(ksym, jf_kernel.bpf_kallsyms, lnode) {
		if (ksym->prog)
			continue;
		/* An image is freed only after its symbol has left the list. */
		spin_lock_irq(jf_kernel.bpf_lock);
		if (ksym->lnode.prev != LIST_POISON2)
			visit(ksym);
		spin_unlock_irq(jf_kernel.bpf_lock);
	}
	rcu_read_unlock();
}

static void lose_layout(enum jf_feature feature, const char *name)
{
	jf_turn_off(feature, "the kernel has no BTF, or that doesn't confirm struct %s", name);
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
	struct jf_field fields[] = {
		[LIST]	 = { "list", BTF_KIND_STRUCT, sizeof(struct list_head) },
		[PTR]	 = { "ptr", BTF_KIND_PTR },
		[BITMAP] = { "bitmap", BTF_KIND_ARRAY },
	};
	const struct list_head *node;

	if (!jf_has(JF_SCAN_FILTERS))
		return;
	if (!jf_find_fields("bpf_prog_pack", fields, ARRAY_SIZE(fields))) {
		lose_layout(JF_SCAN_FILTERS, "bpf_prog_pack");
		return;
	}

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

/* The members' trampolines lie in each page in the members' order. */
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

enum { MAP, LOCK, VALUE, PAGES, NR_MAP_FIELDS };

static bool find_map_fields(struct jf_field *fields)
{
	static const char name[] = "bpf_struct_ops_map";

	fields[MAP] = (struct jf_field){ "map", BTF_KIND_STRUCT, sizeof(struct bpf_map) };
	fields[LOCK] = (struct jf_field){ "lock", BTF_KIND_STRUCT, sizeof(struct mutex) };
	fields[VALUE] = (struct jf_field){ "kvalue", BTF_KIND_STRUCT };
	fields[PAGES] = (struct jf_field){ "image_pages", BTF_KIND_ARRAY };
	if (jf_find_fields(name, fields, NR_MAP_FIELDS))
		return true;
	fields[PAGES] = (struct jf_field){ "image", BTF_KIND_PTR, .length = 1 };
	if (jf_find_fields(name, fields, NR_MAP_FIELDS))
		return true;
	lose_layout(JF_SCAN_STRUCT_OPS, name);
	return false;
}

static void each_page(struct bpf_map *map, const struct jf_field *fields,
		      void (*visit)(unsigned long start, unsigned long end))
{
	void *whole = (void *)map - fields[MAP].offset;
	const unsigned long *pages = whole + fields[PAGES].offset;
	u32 i;

	mutex_lock(whole + fields[LOCK].offset);
	for (i = 0; i < fields[PAGES].length && pages[i]; i++)
		each_member(pages[i], whole + fields[VALUE].offset, map->value_size, visit);
	mutex_unlock(whole + fields[LOCK].offset);
}

/* Visit the trampolines of struct_ops maps, to which only some kernels give a symbol. */
void jf_each_struct_ops(void (*visit)(unsigned long start, unsigned long end))
{
	struct jf_field fields[NR_MAP_FIELDS];
	bool found = false;
	struct bpf_map *map;
	u32 id;

	for (id = 0; (map = jf_call(bpf_map_get_curr_or_next)(&id)); id++) {
		if (map->map_type == BPF_MAP_TYPE_STRUCT_OPS && jf_has(JF_SCAN_STRUCT_OPS)) {
			found = found || find_map_fields(fields);
			if (found)
				each_page(map, fields, visit);
		}
		bpf_map_put(map);
		cond_resched();
	}
}
