// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, of this module and of those that own regions. */
#include <linux/module.h>

#include "compat/imports.h"
#include "watch/sites.h"
#include "debugfs/debugfs.h"
#include "registry/history.h"
#include "hook/hook.h"
#include "providers/provider.h"
#include "registry/registry.h"
#include "hook/symbols.h"
#include "abi/version.h"
#include "api/worker.h"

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

/* With the hook gone, nothing trusts the regions, and deaths may go unseen. */
static void stop_watching(void)
{
	jf_sites_stop();
	jf_hook_drain();
	jf_providers_stop();
	jf_registry_remove_all(THIS_MODULE);
	jf_worker_stop();
	jf_history_exit();
}

static int __init jitframe_init(void)
{
	bool has_debugfs;
	int err;

	err = jf_imports_init() ?: jf_history_init();
	if (err)
		return err;

	/* Watch first and scan second, so that no birth or death falls between. */
	jf_providers_watch();
	jf_symbols_watch();
	jf_hook_watch();
	err = jf_sites_start();
	if (err) {
		jf_history_exit();
		return err;
	}
	jf_providers_scan();
	jf_registry_start_clock();
	jf_worker_flush();

	err = jf_hook_start();
	if (err) {
		stop_watching();
		return err;
	}
	register_module_notifier(&module_notifier);
	has_debugfs = jf_debugfs_start();
	pr_info("loaded: %lu regions, hook=%s%s\n", jf_registry_count(), jf_hook_mode(),
		has_debugfs ? "" : ", no debugfs");
	return 0;
}

static void __exit jitframe_exit(void)
{
	jf_debugfs_stop();
	unregister_module_notifier(&module_notifier);
	jf_hook_stop();
	stop_watching();
}

module_init(jitframe_init);
module_exit(jitframe_exit);

MODULE_DESCRIPTION("Exact stack traces through generated code");
MODULE_LICENSE("GPL");
MODULE_VERSION(JF_VERSION);
