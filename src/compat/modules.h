/* SPDX-License-Identifier: GPL-2.0 */
/* Where a module's code is. */
#ifndef _JF_COMPAT_MODULES_H
#define _JF_COMPAT_MODULES_H

#include <linux/module.h>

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

#endif /* _JF_COMPAT_MODULES_H */
