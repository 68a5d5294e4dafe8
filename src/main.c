// SPDX-License-Identifier: GPL-2.0
/* The order of starting and stopping. */
#include <linux/module.h>

#include "abi/version.h"
#include "api/api.h"
#include "compat/imports.h"
#include "compiled/compiled.h"
#include "debugfs/debugfs.h"
#include "hook/hook.h"
#include "proof/proof.h"
#include "providers/providers.h"
#include "registry/history.h"
#include "registry/lines.h"
#include "registry/registry.h"
#include "watch/watch.h"

/* After the sites have stopped. */
static void forget_all(void)
{
	jf_shortcuts_stop();
	jf_providers_stop();
	jf_registry_remove_all(THIS_MODULE);
	jf_worker_stop();
	jf_history_exit();
	jf_lines_exit();
}

/* With the hook gone, nothing trusts the regions, and deaths may go unseen. */
static void stop_watching(void)
{
	jf_sites_stop();
	forget_all();
}

static int __init jitframe_init(void)
{
	bool has_debugfs;
	int err;

	err = jf_imports_init() ?: jf_sites_find() ?: jf_hook_watch() ?: jf_lines_init() ?:
	      jf_history_init();
	if (err)
		return err;

	jf_shortcuts_init();
	/* Watch first and scan second, so that no birth or death falls between. */
	jf_providers_watch();
	jf_symbols_watch();
	err = jf_sites_start();
	if (err) {
		forget_all();
		return err;
	}
	err = jf_hook_start();
	if (err) {
		stop_watching();
		return err;
	}
	err = jf_prove();
	if (err) {
		jf_hook_stop();
		stop_watching();
		return err;
	}
	if (JF_READS_COMPILED)
		jf_functions_start();
	jf_providers_scan();
	jf_registry_start_clock();
	jf_worker_flush();

	jf_shortcuts_start();
	jf_hook_enable();
	jf_audit_start();
	jf_owners_start();
	has_debugfs = jf_debugfs_start();
	pr_info("loaded: %lu regions, hook=%s%s\n", jf_registry_count(), jf_hook_type_name(),
		has_debugfs ? "" : ", no debugfs");
	return 0;
}

static void __exit jitframe_exit(void)
{
	jf_debugfs_stop();
	jf_owners_stop();
	jf_hook_stop();
	if (JF_READS_COMPILED)
		jf_functions_stop();
	stop_watching();
}

module_init(jitframe_init);
module_exit(jitframe_exit);

MODULE_DESCRIPTION("Exact stack traces through generated code");
MODULE_LICENSE("GPL");
MODULE_VERSION(JF_VERSION);
