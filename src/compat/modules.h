/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Find the code and the functions of loaded modules, hiding the differences in struct module
 * between kernel versions.  The end of this file also declares the functions of livepatch.c.
 */
#ifndef _JF_COMPAT_MODULES_H
#define _JF_COMPAT_MODULES_H

#include <linux/sched.h>
#include <linux/wait.h>

#include "compat/imports.h"

/* Call @visit for each range of memory that holds code of @module, including its init text. */
static inline void jf_each_module_text(const struct module *module,
				       void (*visit)(unsigned long start, size_t size))
{
#ifdef for_class_mod_mem_type
	for_class_mod_mem_type(type, text)
		visit((unsigned long)module->mem[type].base, module->mem[type].size);
#else
	visit((unsigned long)module->core_layout.base, module->core_layout.text_size);
	visit((unsigned long)module->init_layout.base, module->init_layout.text_size);
#endif
}

/*
 * Store the start of @module's text in *@start, and return its size.  This leaves out the init
 * text, which is freed after the module's init function has run.
 */
static inline unsigned long jf_module_text(const struct module *module, unsigned long *start)
{
#ifdef for_class_mod_mem_type
	*start = (unsigned long)module->mem[MOD_TEXT].base;
	return module->mem[MOD_TEXT].size;
#else
	*start = (unsigned long)module->core_layout.base;
	return module->core_layout.text_size;
#endif
}

/*
 * Call @visit for each range of memory that @module keeps after its init function has run.  The
 * first range starts with the module's text.
 */
static inline void jf_each_module_part(const struct module *module,
				       void (*visit)(unsigned long start, size_t size, void *data),
				       void *data)
{
#ifdef for_class_mod_mem_type
	for_class_mod_mem_type(type, core)
		if (module->mem[type].size)
			visit((unsigned long)module->mem[type].base, module->mem[type].size, data);
#else
	visit((unsigned long)module->core_layout.base, module->core_layout.size, data);
#endif
}

/*
 * Call @visit for each function and variable of @module that outlives its init function.
 *
 * On arm64, a module's PLTs follow its last function and have no symbols, so /proc/kallsyms and
 * the kernel's stack dumps treat the PLTs as a part of that function.  To match them, @visit gets
 * a size for the last function that reaches to the end of the module's text, and not its ELF size.
 */
static inline void jf_each_module_symbol(const struct module *module,
					 void (*visit)(unsigned long start, unsigned long size,
						       const char *name, void *data), void *data)
{
	const struct mod_kallsyms *symbols = &module->core_kallsyms;
	const Elf_Sym *symbol, *const end = symbols->symtab + symbols->num_symtab;
	unsigned long text, last = 0;
	const unsigned long text_size = jf_module_text(module, &text);

	for (symbol = symbols->symtab; symbol < end; symbol++)
		if (symbol->st_size && symbol->st_value - text < text_size)
			last = max_t(unsigned long, last, symbol->st_value);
	for (symbol = symbols->symtab; symbol < end; symbol++)
		if (symbol->st_size && within_module_core(symbol->st_value, module))
			visit(symbol->st_value,
			      symbol->st_value == last ? text + text_size - last : symbol->st_size,
			      symbols->strtab + symbol->st_name, data);
}

/*
 * Return the loaded module that follows @module, or NULL after the last.  To visit every module,
 * start with THIS_MODULE.  The caller holds rcu_read_lock() or module_mutex.
 *
 * The head of the kernel's list of modules isn't exported, so go round the circular list from
 * jitframe's own entry.  The head is not part of a struct module, and must be skipped.  It is
 * recognised as the only entry whose address is in vmlinux.
 */
static inline const struct module *jf_next_module(const struct module *module)
{
	const struct list_head *entry = READ_ONCE(module->list.next);

	if (jf_touches_vmlinux((unsigned long)entry, (unsigned long)entry))
		entry = READ_ONCE(entry->next);
	return entry == &THIS_MODULE->list ? NULL : list_entry(entry, struct module, list);
}

static inline void jf_each_module_function(const struct module *module,
					   void (*visit)(unsigned long start, unsigned long size,
							 void *data), void *data)
{
	const struct mod_kallsyms *symbols = &module->core_kallsyms;
	const Elf_Sym *symbol;

	for (symbol = symbols->symtab; symbol < symbols->symtab + symbols->num_symtab; symbol++)
		if (ELF_ST_TYPE(symbol->st_info) == STT_FUNC)
			visit(symbol->st_value, symbol->st_size, data);
}

#if JF_READS_COMPILED
static inline void jf_lock_modules(void)
{
	mutex_lock(jf_kernel.module_mutex);
}

static inline void jf_unlock_modules(void)
{
	mutex_unlock(jf_kernel.module_mutex);
}

/* Call @visit for each loaded module except jitframe.  The caller holds module_mutex. */
static inline void jf_each_module(void (*visit)(const struct module *module))
{
	const struct module *module = THIS_MODULE;

	lockdep_assert_held(jf_kernel.module_mutex);
	while ((module = jf_next_module(module)))
		visit(module);
}
#endif

/* livepatch.c: examine a task in the way that livepatch does before it switches the task. */
int jf_with_task_pinned(struct task_struct *task, task_call_f examine, void *data);
bool jf_task_is_on_cpu(const struct task_struct *task);
bool jf_livepatch_waits_for(struct task_struct *task, unsigned long ip);
int jf_livepatch_replaced_name(unsigned long ip, char *name, size_t size);

#endif /* _JF_COMPAT_MODULES_H */
