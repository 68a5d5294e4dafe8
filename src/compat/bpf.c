// SPDX-License-Identifier: GPL-2.0
/*
 * Enumerate the code that BPF has generated so far, for jitframe's scans, and provide other access
 * to BPF's unexported internals.
 *
 * Classic filters and some struct_ops trampolines are recorded only in structures that are private
 * to one kernel source file.  The offsets of their members are read from the kernel's BTF.  If
 * there is no BTF, or a structure isn't as expected, the scan for that kind of code is turned off.
 */
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "compat/bpf.h"
#include "compat/imports.h"

/*
 * A pack (struct bpf_prog_pack) is a large block of executable memory, from which the JIT allocates
 * images in chunks.  These two sizes copy BPF_PROG_PACK_SIZE and BPF_PROG_CHUNK_SIZE, which are
 * private to kernel/bpf/core.c.
 */
#define PACK_SIZE	(SZ_2M * num_possible_nodes())
#define CHUNK_SIZE	64
#define IMAGES_PER_HOLD	128	/* how many a scan visits before it releases text_mutex */

/*
 * Copy @size bytes of BPF code from @start to @copy, with copy_from_kernel_nofault().  text_mutex
 * is held meanwhile, so the copy has no instruction that the kernel is halfway through patching.
 * Returns 0 or a negative errno.  May sleep.
 */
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

/*
 * For the load-time self-test: allocate executable memory in the way that this kernel does for a
 * BPF trampoline, call @visit with its address, and free the memory again.  Returns false if the
 * allocation failed.
 */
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
	/*
	 * This kernel gives each trampoline a page of its own, and frees it with
	 * bpf_jit_free_exec().  The memory of a program that is in no pack is allocated and freed
	 * in the same way, so use that instead.
	 */
	memory = jf_call(bpf_jit_binary_alloc)(CHUNK_SIZE, &code, 1, fill_nothing);
	if (memory) {
		visit((unsigned long)memory);
		jf_call(bpf_jit_binary_free)(memory);
	}
	return memory;
}

/* Call @visit for each BPF program that has an id, holding a reference to it.  @visit may sleep. */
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

/*
 * Call @visit for each symbol on the kernel's bpf_kallsyms list that doesn't belong to a program,
 * such as those of trampolines and dispatchers.  @visit runs under bpf_lock with interrupts off, so
 * it must not sleep.
 */
void jf_each_bpf_image(void (*visit)(const struct bpf_ksym *ksym))
{
	struct bpf_ksym *ksym;

	if (!jf_has(JF_SCAN_TRAMPOLINES))
		return;
	rcu_read_lock();
	list_for_each_entry_rcu(ksym, jf_kernel.bpf_kallsyms, lnode) {
		if (ksym->prog)
			continue;
		/*
		 * The kernel unlinks a symbol under bpf_lock, which poisons lnode.prev, before it
		 * frees the code.  So if the symbol is still linked, the code can't be freed until
		 * the lock is released.
		 */
		spin_lock_irq(jf_kernel.bpf_lock);
		if (ksym->lnode.prev != LIST_POISON2)
			visit(ksym);
		spin_unlock_irq(jf_kernel.bpf_lock);
	}
	rcu_read_unlock();
}

static void turn_off_for_unknown_struct(enum jf_feature feature, const char *name)
{
	jf_turn_off(feature,
		    "the kernel has no BTF (CONFIG_DEBUG_INFO_BTF), or an unexpected struct %s",
		    name);
}

/*
 * Do the work of jf_each_packed_image() for one pack.  @pack is the pack's memory, and @used is its
 * bitmap of allocated chunks.
 *
 * The caller holds pack_mutex, so no image in @pack is allocated or freed.  text_mutex keeps the
 * JIT from writing an image while @visit reads it.  That lock is released only after an image that
 * @visit recognised.  Anywhere else we could be inside an image that is allocated but not yet
 * written, and would then take a part of its new code for the header of another image.
 */
static void each_image(const u8 *pack, const unsigned long *used,
		       size_t (*visit)(const u8 *start, size_t room))
{
	unsigned int chunk, end, images = 0;

	mutex_lock(jf_kernel.text_mutex);
	for_each_set_bitrange(chunk, end, used, PACK_SIZE / CHUNK_SIZE) {
		while (chunk < end) {
			size_t size = visit(pack + chunk * CHUNK_SIZE, (end - chunk) * CHUNK_SIZE);

			chunk += DIV_ROUND_UP(size ?: 1, CHUNK_SIZE);
			if (size && ++images % IMAGES_PER_HOLD == 0) {
				mutex_unlock(jf_kernel.text_mutex);
				cond_resched();
				mutex_lock(jf_kernel.text_mutex);
			}
			cond_resched();
		}
	}
	mutex_unlock(jf_kernel.text_mutex);
}

/*
 * Walk the allocated chunks of all BPF packs, and call @visit at each address where a JIT image may
 * start.  @room is the number of allocated bytes from @start up to the next free chunk.  @visit
 * returns the size of the image that it recognised there, which is then skipped, or 0 to go on at
 * the next chunk.
 *
 * pack_mutex and text_mutex are held during @visit, so the image is neither written nor freed
 * meanwhile.  May sleep.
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
	const u8 *done = NULL;

	if (!jf_has(JF_SCAN_FILTERS))
		return;
	if (!jf_find_fields("bpf_prog_pack", fields, ARRAY_SIZE(fields))) {
		turn_off_for_unknown_struct(JF_SCAN_FILTERS, "bpf_prog_pack");
		return;
	}

	/*
	 * Users can fill any number of packs, so hold pack_mutex for only one pack at a time.  The
	 * list may change in between, so take the packs in order of address.
	 */
	do {
		const unsigned long *used = NULL;
		const u8 *next = NULL;

		mutex_lock(jf_kernel.pack_mutex);
		list_for_each(node, jf_kernel.pack_list) {
			const void *pack = (const void *)node - fields[LIST].offset;
			const u8 *start = *(const u8 *const *)(pack + fields[PTR].offset);

			if (start > done && (!next || start < next)) {
				next = start;
				used = pack + fields[BITMAP].offset;
			}
		}
		if (next)
			each_image(next, used, visit);
		mutex_unlock(jf_kernel.pack_mutex);
		cond_resched();
		done = next;
	} while (done);
}

/*
 * Call @visit for each struct_ops trampoline in the page at @page.  @value is the map's ops
 * structure, of @size bytes, whose function pointers point at the trampolines.
 *
 * The kernel writes the trampolines in the order of the structure's members.  So each trampoline is
 * taken to end where the next one starts, and the last at the end of the page.
 */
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

/*
 * Fill in @fields with the layout of struct bpf_struct_ops_map.  Newer kernels keep a map's
 * trampolines in an array of pages, and older ones in a single page.  If the BTF matches neither
 * layout, turn the struct_ops scan off and return false.
 */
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
	turn_off_for_unknown_struct(JF_SCAN_STRUCT_OPS, name);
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

/*
 * Call @visit with the address range of each trampoline of each struct_ops map.  Only some kernels
 * give these trampolines a symbol, so jf_each_bpf_image() may not find them.  May sleep.
 */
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
