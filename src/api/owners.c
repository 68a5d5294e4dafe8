// SPDX-License-Identifier: GPL-2.0
/* Remove the regions that a module leaves behind when it is unloaded. */
#include <linux/module.h>

#include "api/owners.h"
#include "registry/registry.h"

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;
	unsigned int left;

	if (state != MODULE_STATE_GOING || module == THIS_MODULE)
		return NOTIFY_DONE;
	left = jf_registry_remove_all(module);
	if (left)
		pr_warn("%s is unloading with %u regions still registered; removed them\n",
			module->name, left);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

void jf_owners_start(void)
{
	register_module_notifier(&module_notifier);
}

void jf_owners_stop(void)
{
	unregister_module_notifier(&module_notifier);
}
