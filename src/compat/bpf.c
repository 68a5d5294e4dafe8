// SPDX-License-Identifier: GPL-2.0
/*
 * Some code is recorded only in the kernel's private structures.  Their layouts come
 * from BTF; where that is missing or isn't as expected, the code stays unknown.
 */
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "compat/bpf.h"
#include "compat/btf.h"

#define PACK_SIZE	(SZ_2M * num_possible_nodes())
#define CHUNK_SIZE	64

/* As copy_from_kernel_nofault(), but no instruction is half patched.  It sleeps. */
long jf_copy_bpf_code(void *copy, unsigned long start, size_t size)
{
	long err;

	mutex_lock(jf_kernel.text_mutex);
	err = copy_from_kernel_nofault(copy, (void *)start, size);
	mutex_unlock(jf_kernel.text_mutex);
	return err;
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

	if (!jf_find_fields("bpf_prog_pack", fields, ARRAY_SIZE(fields)))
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
	struct jf_field fields[] = {
		[MAP]	= { "map", BTF_KIND_STRUCT, sizeof(struct bpf_map) },
		[LOCK]	= { "lock", BTF_KIND_STRUCT, sizeof(struct mutex) },
		[IMAGE]	= { "image", BTF_KIND_PTR },
		[VALUE]	= { "kvalue", BTF_KIND_STRUCT },
	};
	struct bpf_map *map;
	u32 id;

	if (!jf_find_fields("bpf_struct_ops_map", fields, ARRAY_SIZE(fields)))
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
